"""A sweep of a grid, ranked."""

import math
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..ledger import SCORE_TYPES, Ledger
from ..rules.score import SCORES
from ..settings.idle import idle_settings
from ..settings.research import SearchSettings
from .cerebro import LateStartError, warmed_up
from .context import quick_ledger
from .engine import Engine
from .run import Run, label_of
from .study import Study
from .workers import Progress

AnyRun = TypeVar("AnyRun", bound=Run)

_LARGE_TABLE = 50_000  # Rows, past which its columns are worth building on several cores.


def merits(rows: Floats, settings: SearchSettings) -> tuple[Floats, Bools]:
    """Each row's objective, signed so that more is better, and whether the row may win."""
    column = dict(zip(SCORES, rows.T, strict=True))
    merit = column[settings.objective] * objective_sign(settings.objective)
    qualified = (column["trades"] >= settings.min_trades) & (column["ruined"] == 0)
    return merit, qualified & ~np.isnan(merit)


def objective_sign(objective: str) -> int:
    return -1 if objective == "max_drawdown_pct" else 1


def ranking(rows: Floats, settings: SearchSettings) -> tuple[Ints, int]:
    """The rows' order, best first, and how many may win: the rest come last. Ties keep theirs."""
    merit, qualified = merits(rows, settings)
    order = np.argsort(-merit, kind="stable")
    may_win = qualified[order]
    return np.concatenate([order[may_win], order[~may_win]]), int(may_win.sum())


def idle_in_grid(study: Study) -> dict[str, str]:
    """A line for each setting that was fixed or swept, but can matter to no combination."""
    values = study.values
    # These forecasts of changes only ever rise or fall, and so vote 100 or -100.
    monotonic = set(values["horizon"]) == {2} or all(
        kernel in ("linear", "ou") for kernel in values["kernel"]
    )
    graded = study.has_own_strategy or set(values["vote"]) != {"changes"} or not monotonic
    return idle_settings([*study.given, *study.grid.axes], values, graded)


class Search:
    """Making one runs the sweep.

    `table` has a row a combination, best first. If the sweep was cut short, `partial` says why.
    """

    def __init__(
        self,
        study: Study,
        settings: SearchSettings,
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> None:
        indices = study.grid.indices(settings.samples, settings.seed)
        size = len(indices) * study.span.bars
        engine = Engine.chosen(settings.engine, settings.jobs, executor, study, size)
        try:
            [rows], finished, failure = engine.scores(study, indices, progress)
        except LateStartError:  # Only now is a subclass built outside the workers, to measure it.
            study = warmed_up(study)
            [rows], finished, failure = engine.scores(study, indices, progress)
        self.study, self.settings, self.engine = study, settings, engine.name

        self.partial: str | None = None
        if failure is not None:
            self.partial = (
                f"The table is partial: {finished.sum():,} of {len(indices):,} combinations "
                f"had finished when {_cause(failure)}."
            )
            rows, indices = rows[finished], indices[finished]
        order, self.qualified_rows = ranking(rows, settings)
        self.indices: Ints = indices[order]
        self.table = self._table(rows.take(order, axis=0), engine.jobs)
        self._ledgers: dict[int, Ledger] = {}

    @property
    def has_winner(self) -> bool:
        return self.qualified_rows > 0

    def row_study(self, rank: int) -> Study:
        return self.study.row(int(self.indices[rank]))

    def ledger(self, rank: int) -> Ledger:
        """That of the table's row `rank`. The image and the page draw the same few."""
        if rank not in self._ledgers:
            self._ledgers[rank] = quick_ledger(self.row_study(rank)) if rank else self.best.ledger
        return self._ledgers[rank]

    def combination(self, rank: int) -> dict[str, Any]:
        """The swept settings of the table's row `rank`."""
        return self.study.grid.combination(int(self.indices[rank]))

    @cached_property
    def best(self) -> Run:
        """The top row, replayed in backtrader."""
        return self._replay_best(Run)

    @cached_property
    def distinct_ranks(self) -> Ints:
        """The rows whose statistics no better row shares."""
        return np.flatnonzero(~self.table.duplicated(list(SCORES)))

    @cached_property
    def notes(self) -> list[str]:
        """Lines on a partial table, a late start, idle settings and the lack of a winner."""
        idle = self._idle_axes() | idle_in_grid(self.study)
        lines = [*filter(None, [self.partial]), *self.study.notes, *idle.values()]
        if not self.has_winner:
            lines.append(
                f"No row may win: each is ruined, has no {self.settings.objective} or has fewer "
                f"than min_trades={self.settings.min_trades} trades."
            )
        return lines

    def _table(self, rows: Floats, jobs: int) -> pd.DataFrame:
        def column(name: str) -> Any:
            if name in SCORES:
                return rows[:, SCORES.index(name)].astype(SCORE_TYPES[name])
            return self.study.grid.column(name, self.indices)

        names = [*self.study.grid.axes, *SCORES]
        with ThreadPoolExecutor(jobs) as pool:
            columns = (pool.map if len(rows) > _LARGE_TABLE else map)(column, names)
            return pd.DataFrame(dict(zip(names, columns, strict=True)), copy=False)

    def _idle_axes(self) -> dict[str, str]:
        """Swept settings along which, as it turned out, no final equity differs."""
        grid = self.study.grid
        if len(self.indices) < grid.size:
            return {}
        equity = np.empty(grid.size)
        equity[self.indices] = self.table["final_equity"].fillna(0)
        cube = equity.reshape([len(values) for values in grid.axes.values()])
        return {
            name: f"{name} has no effect: it changed no row's result."
            for axis, name in enumerate(grid.axes)
            if cube.shape[axis] > 1 and not np.ptp(cube, axis=axis).any()
        }

    def _replay_best(self, kind: type[AnyRun]) -> AnyRun:
        run = kind(self.row_study(0), label_of(self.combination(0)))
        run.picked_from = self
        for name in SCORES:
            swept, replayed = float(self.table[name].iloc[0]), float(run.stats[name])
            scale = self.study.account.cash if name == "net_profit" else 1
            same = math.isclose(swept, replayed, rel_tol=1e-9, abs_tol=1e-9 * scale)
            if not (same or (math.isnan(swept) and math.isnan(replayed))):
                raise RuntimeError(
                    f"the engines disagree on {run.label}: {name} is {swept} in the sweep and "
                    f"{replayed} in backtrader, so trust neither. Unless your strategy or kernel "
                    "is random, this is a bug: please report it"
                )
        return run


def _cause(failure: BaseException) -> str:
    if isinstance(failure, KeyboardInterrupt):
        return "the sweep was interrupted"
    if isinstance(failure, BrokenExecutor):
        return "a worker died"
    return f"a worker failed with {failure!r:.200}"
