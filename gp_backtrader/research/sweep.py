"""A search of a grid, ranked."""

from concurrent.futures import BrokenExecutor, Executor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..engines.base import Engine, LateStartError
from ..engines.choice import choose_engine
from ..engines.workers import Progress
from ..errors import InputError
from ..ledger import Ledger
from ..prices.span import When, bounds_of
from ..rules.score import SCORES
from ..settings.research import SearchSettings, objective_sign
from ..study.study import Study
from ..wording import label_of
from .backtest import Result, cross_checked
from .baselines import quick_ledger
from .notes import idle_in_grid, study_notes
from .ranking import Rows, check_ranking, needs_details, standing
from .search import planned_rows, search


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """`table` has a row a combination, best first. If it was cut short, `partial` says why."""

    study: Study  # Of the bars that ranked the rows.
    forward: Study | None  # Of the later bars, on which each was then tried.
    settings: SearchSettings
    engine: str
    table: pd.DataFrame
    indices: Ints  # Each row's combination in the grid.
    qualified_rows: int  # Those that may win, which come first.
    partial: str | None
    _ledgers: dict[int, Ledger] = field(default_factory=dict)

    @property
    def has_winner(self) -> bool:
        return self.qualified_rows > 0

    def row_study(self, rank: int) -> Study:
        return self.study.row(int(self.indices[rank]))

    def combination(self, rank: int) -> dict[str, Any]:
        """The swept settings of the table's row `rank`."""
        return self.study.grid.combination(int(self.indices[rank]))

    def ledger(self, rank: int) -> Ledger:
        """That of the table's row `rank`. The image and the page draw the same few."""
        if rank not in self._ledgers:
            self._ledgers[rank] = quick_ledger(self.row_study(rank)) if rank else self.best.ledger
        return self._ledgers[rank]

    @cached_property
    def best(self) -> Result:
        return self.replay_best()

    def replay_best(self) -> Result:
        """The top row, as a backtest. It is checked in backtrader, and a difference is an error."""
        swept = {name: self.table[name].iloc[0] for name in SCORES}
        result = cross_checked(self.row_study(0), label_of(self.combination(0)), swept)
        return replace(result, picked_from=self)

    @cached_property
    def distinct_ranks(self) -> Ints:
        """The rows whose statistics no better row shares."""
        return np.flatnonzero(~self.table.duplicated(list(SCORES)))

    @cached_property
    def notes(self) -> list[str]:
        """Lines on a partial table, a late start, idle settings and the lack of a winner."""
        idle = self._idle_axes() | idle_in_grid(self.study)
        lines = [*filter(None, [self.partial]), *study_notes(self.study), *idle.values()]
        if not self.has_winner:
            lines.append(f"No row may win: each {why_no_winner(self.settings)}.")
        return lines

    def _idle_axes(self) -> dict[str, str]:
        """Swept settings along which, as it turned out, no final equity differs."""
        grid = self.study.grid
        if len(self.indices) < grid.size:
            return {}
        equity = np.empty(grid.size)
        equity[self.indices] = self.table["final_equity"].fillna(0)
        cube = equity.reshape(grid.shape)
        return {
            name: f"{name} has no effect: it changed no row's result."
            for axis, name in enumerate(grid.axes)
            if cube.shape[axis] > 1 and not np.ptp(cube, axis=axis).any()
        }


def run_sweep(
    study: Study,
    settings: SearchSettings,
    forward: When = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Sweep:
    """Rank the study's grid, on the bars before `forward` if that is given."""
    check_ranking(study.grid, settings)
    work = planned_rows(study, settings) * study.bars
    engine = choose_engine(study, work, settings.engine, settings.jobs, executor)
    study, later = (study, None) if forward is None else _split(study, forward)
    try:
        rows, failure = search(study, settings, engine, progress)
    except LateStartError:  # Only now is a subclass built outside the workers, to measure it.
        study = engine.warmed_up(study)
        rows, failure = search(study, settings, engine, progress)

    ranked = standing(rows, settings)
    order = ranked.order()
    rows = rows.take(order)
    table, indices = rows.table(), rows.indices
    if callable(settings.objective):
        table["objective"] = ranked.objective[order]
    if settings.pick == "plateau":
        table["plateau"] = ranked.merit[order] * objective_sign(settings.objective_name)
    study.refuse_look_ahead_in(int(indices[0]))
    partial = None
    if failure is not None:
        planned = planned_rows(study, settings)
        partial = (
            f"{len(table):,} of {planned:,} combinations had finished when {cause_of(failure)}"
        )
    elif later is not None:
        later = replace(later, warm_up=study.warm_up)
        partial = _add_forward(table, later, indices, settings, engine, progress)
    name = "optstrategy" if engine.name == "backtrader" else engine.name
    qualified, partial = int(ranked.may_win.sum()), partial and f"The table is partial: {partial}."
    return Sweep(study, later, settings, name, table, indices, qualified, partial)


def why_no_winner(settings: SearchSettings) -> str:
    fails = ", fails where" * (settings.where is not None)
    return (
        f"is ruined, has no {settings.objective_name}{fails} or has fewer than "
        f"min_trades={settings.min_trades} trades"
    )


def cause_of(failure: BaseException) -> str:
    if isinstance(failure, KeyboardInterrupt):
        return "it was interrupted"
    if isinstance(failure, BrokenExecutor):
        return "a worker died" if "cluster" not in str(failure) else str(failure)
    return f"a worker failed with {failure!r:.200}"


def _split(study: Study, forward: When) -> tuple[Study, Study]:
    """The study before the date, and from it on."""
    times = study.times
    split = int((pd.DatetimeIndex(times) < bounds_of(forward, "forward")[0]).sum())
    if not 2 <= split <= len(times) - 2:
        raise InputError(
            f"forward={forward} leaves no bars on one side; choose a date well within "
            f"{' to '.join(study.dates)}"
        )
    before = study.part(0, split)
    before_it = replace(study, period=before, asked=study.asked._replace(last=before.last))
    return before_it, study.on(study.part(split, len(times)))


def _add_forward(
    table: pd.DataFrame,
    later: Study,
    indices: Ints,
    settings: SearchSettings,
    engine: Engine,
    progress: Progress | None,
) -> str | None:
    """Add each row's statistics on the later bars. Returns why not, if that was cut short."""
    try:
        [values] = engine.scores(later, indices, (), needs_details(settings), progress).whole()
    except (Exception, KeyboardInterrupt) as failure:
        return f"it has no forward columns, as {cause_of(failure)}"
    rows = Rows(later.grid, indices, values)
    for name in rows.statistics:
        table[f"forward_{name}"] = rows.column(name)
    return None
