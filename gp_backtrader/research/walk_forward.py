"""Walk-forward: optimise on the past, trade what follows, and move on."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..engines.base import Engine, statistics
from ..engines.choice import choose_engine
from ..engines.workers import Progress
from ..errors import InputError
from ..ledger import Ledger, explanations, joined
from ..prices.span import Period, Span
from ..settings.research import SearchSettings, WalkSettings
from ..study.study import Study
from .backtest import Traded
from .notes import idle_in_grid, lot_limit_notes, study_notes
from .ranking import Rows, check_ranking, needs_details, objectives, standing
from .search import evolves, planned_rows, search
from .sweep import cause_of

_ROWS_AT_ONCE = 2_000_000
_SECONDS_AT_ONCE = 3  # Of training, which is what Ctrl-C can lose.


class Winner(NamedTuple):
    """The top row of a training span."""

    combination: int
    objective: float
    final_equity: float
    qualified: bool


class Fold(NamedTuple):
    """Its spans are of the whole study's times."""

    train: Span
    test: Span
    winner: Winner
    ledger: Ledger


@dataclass(frozen=True, eq=False, repr=False)
class WalkForward(Traded):
    """Its `equity`, `trades` and `stats` are of the test spans alone."""

    whole_study: Study  # With the first training span.
    search: SearchSettings
    settings: WalkSettings
    traded_folds: Sequence[Fold]
    next_winner: Winner | None
    partial: str | None  # Why the walk was cut short, if it was.

    @property
    def next_settings(self) -> dict[str, Any] | None:
        """The swept settings to trade next: the winner of a training span that ends with the
        last bar. A walk that was cut short or ruined has none.
        """
        winner = self.next_winner
        return None if winner is None else self.study.grid.combination(winner.combination)

    @property
    def next_training(self) -> Period:
        """The span that picked `next_settings`."""
        return self.whole_study.part(*_training_span(len(self.whole_study.times), self.settings))

    @cached_property
    def folds(self) -> pd.DataFrame:
        """A row a fold."""
        times, grid = pd.DatetimeIndex(self.whole_study.times), self.study.grid
        folds, names = self.traded_folds, statistics(detailed=True)
        tested = Rows(
            grid,
            grid.as_indices(fold.winner.combination for fold in folds),
            np.array([[fold.ledger.stats[name] for name in names] for fold in folds], float),
        )
        return pd.DataFrame(
            {
                "start": times[test.first],
                "end": times[test.stop - 1],
                **grid.combination(winner.combination),
                "in_sample": winner.objective,
                "out_of_sample": objective,
                "cash": ledger.cash,
                **{name: ledger.stats[name] for name in ("return_pct", "trades", "ruined")},
                "train_start": times[train.first],
                "train_end": times[train.stop - 1],
                "qualified": winner.qualified,
            }
            for (train, test, winner, ledger), objective in zip(
                folds, objectives(tested, self.search), strict=True
            )
        )

    @cached_property
    def promise(self) -> "pd.Series[float]":
        """The equity that each fold's winner would have made at the pace of its training span."""
        cash, paces = self.study.cash, list[Floats]()
        for train, test, winner, _ in self.traded_folds:
            pace = max(winner.final_equity / cash, 0) ** (1 / (train.bars - 1))
            paces += [np.ones(1), np.full(test.bars - 1, pace)]
        with np.errstate(over="ignore"):  # Hundreds of lucky folds can promise more than a float.
            promised = cash * np.concatenate(paces).cumprod()
        return pd.Series(promised, self.equity.index, name="promise")

    @property
    def notes(self) -> list[str]:
        """Lines on a walk cut short, idle settings, skipped entries, weak winners and ruin."""
        lines = [*filter(None, [self.partial]), *study_notes(self.study)]
        lines += idle_in_grid(self.study).values()
        lines += [*lot_limit_notes(self.study, self.ledger), *explanations(self.stats)]
        if unqualified := int((~self.folds["qualified"]).sum()):
            lines.append(
                f"In {unqualified} of the folds no row qualified (see min_trades), "
                "so the top row traded all the same."
            )
        return lines


def run_walk_forward(
    study: Study,
    search: SearchSettings,
    settings: WalkSettings,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> WalkForward:
    """Ctrl-C or a failed worker keeps the folds that had finished, if there are any."""
    check_ranking(study.grid, search)
    engine = choose_engine(
        study, walk_work(study, search, settings), search.engine, search.jobs, executor
    )
    study = engine.warmed_up(study)
    spans, last = fold_spans(study, settings), len(study.times)
    trains = [*(train for train, _ in spans), _training_span(last, settings)]
    winners, folds = train_winners(study, trains, search, engine, progress), list[Fold]()
    next_winner = partial = None
    try:
        folds.extend(traded_folds(study, spans, winners, engine))
        next_winner = None if folds[-1].ledger.stats["ruined"] else next(winners)
    except (Exception, KeyboardInterrupt) as failure:
        if not folds:
            raise
        finished = f"{len(folds):,} of {len(spans):,} folds had finished"
        partial = f"The walk is partial: {finished} when {cause_of(failure)}."
    if study.signal is not None:
        for combination in {fold.winner.combination for fold in folds}:
            study.refuse_look_ahead_in(combination)
    tested = study.on(study.part(folds[0].test.first, folds[-1].test.stop))
    ledger = joined([fold.ledger for fold in folds])
    return WalkForward(tested, ledger, study, search, settings, folds, next_winner, partial)


def walk_work(study: Study, search: SearchSettings, settings: WalkSettings) -> int:
    trained = sum(train.bars for train, _ in fold_spans(study, settings))
    return planned_rows(study, search) * trained * len(study.markets)


def fold_spans(study: Study, settings: WalkSettings) -> list[tuple[Span, Span]]:
    """Each fold's training and test span, of the study's times. The last test may be short."""
    times, train = len(study.times), settings.train
    if times < train + 2:
        before = study.markets[0].span(study.period).first
        raise InputError(
            f"too few bars: {before + train + 2} are needed ({before} before the first fold, "
            f"{train} to train and 2 to test), and there are {before + times}; lower train"
        )
    return [
        (_training_span(split, settings), Span(split, min(split + settings.test, times)))
        for split in range(train, times - 1, settings.test)
    ]


def _training_span(stop: int, settings: WalkSettings) -> Span:
    return Span(0 if settings.anchored else stop - settings.train, stop)


def traded_folds(
    study: Study, spans: list[tuple[Span, Span]], winners: Iterator[Winner], engine: Engine
) -> Iterator[Fold]:
    """Each starts flat, with the balance that the last one left. Ruin ends the walk."""
    balance = study.cash
    for (train, test), winner in zip(spans, winners, strict=False):
        ledger = engine.ledger(study.on(study.part(*test), balance).row(winner.combination))
        yield Fold(train, test, winner, ledger)
        if ledger.stats["ruined"]:
            return
        balance = ledger.stats["final_equity"]


def train_winners(
    study: Study,
    spans: list[Span],
    settings: SearchSettings,
    engine: Engine,
    progress: Progress | None = None,
) -> Iterator[Winner]:
    """One for each span. Spans are swept together, to share their forecasts and their workers."""
    count, periods = planned_rows(study, settings), [study.part(*span) for span in spans]
    work = count * spans[-1].bars * len(study.markets)
    at_once = max(min(_ROWS_AT_ONCE // count, _SECONDS_AT_ONCE * engine.work_a_second // work), 1)
    at_once = 1 if evolves(study, settings) else at_once
    for first in range(0, len(spans), at_once):
        some = periods[first : first + at_once]

        def advance(done: int, _: int, before: int = first, now: int = len(some)) -> None:
            if progress is not None:
                progress(before * count + now * done, len(spans) * count)

        for rows in _searched(study, some, settings, engine, advance):
            ranked = standing(rows, settings)
            top = ranked.top()
            equity, may_win = rows.column("final_equity")[top], bool(ranked.may_win[top])
            yield Winner(int(rows.indices[top]), ranked.objective[top], equity, may_win)


def _searched(
    study: Study,
    periods: list[Period],
    settings: SearchSettings,
    engine: Engine,
    progress: Progress,
) -> list[Rows]:
    covering = study.on(Period(periods[0].first, periods[-1].last))
    if len(periods) == 1:
        return [search(covering, settings, engine, progress).whole()]
    indices = study.grid.indices(settings.samples, settings.seed)
    scores = engine.scores(covering, indices, periods, needs_details(settings), progress)
    return [Rows(study.grid, indices, values) for values in scores.whole()]
