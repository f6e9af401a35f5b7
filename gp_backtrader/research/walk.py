"""Walk-forward: optimise on the past, trade what follows, and move on."""

from collections.abc import Iterator
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..errors import InputError
from ..ledger import Ledger, Stats, explanations, named_scores
from ..prices.span import Span
from ..settings.research import SearchSettings, WalkSettings
from .cerebro import replay, warmed_up
from .context import quick_ledger
from .engine import Engine
from .run import Record
from .search import idle_in_grid, ranking
from .sentences import walk_sentences
from .study import Study
from .workers import Progress

_ROWS_AT_ONCE = 2_000_000


def fold_spans(study: Study, settings: WalkSettings) -> list[tuple[Span, Span]]:
    """Each fold's training and test span. The last test span may be short."""
    first, stop = study.span
    if study.span.bars < settings.train + 2:
        raise InputError(
            f"too few bars: {first + settings.train + 2} are needed ({first} before the first "
            f"fold, {settings.train} to train and 2 to test), and there are {stop}; lower train"
        )
    return [
        (
            Span(first if settings.anchored else split - settings.train, split),
            Span(split, min(split + settings.test, stop)),
        )
        for split in range(first + settings.train, stop - 1, settings.test)
    ]


class Winner(NamedTuple):
    """The top row of a training span."""

    combination: int
    stats: Stats
    qualified: bool


def train_winners(
    study: Study,
    spans: list[Span],
    indices: Ints,
    search: SearchSettings,
    engine: Engine,
    progress: Progress | None,
) -> Iterator[Winner]:
    """One for each span. Spans are swept together, to share their forecasts and their workers."""
    at_once = max(_ROWS_AT_ONCE // len(indices), 1)
    for first in range(0, len(spans), at_once):
        folds = spans[first : first + at_once]

        def advance(done: int, count: int, before: int = first, now: int = len(folds)) -> None:
            if progress is not None:
                progress(before * count + now * done, len(spans) * count)

        covering = study.on(Span(folds[0].first, folds[-1].stop))
        for rows in engine.scores(covering, indices, advance, folds).whole():
            order, qualified_rows = ranking(rows, search)
            yield Winner(int(indices[order[0]]), named_scores(rows[order[0]]), qualified_rows > 0)


class Walk(Record):
    """Making one runs the walk. Its `equity`, `trades` and `stats` are of the test spans alone.

    `folds` has a row a fold. `promise` is the equity that each fold's winner would have made by
    keeping up the pace of its training span. `whole_study` includes the first training span.
    """

    def __init__(
        self,
        study: Study,
        search: SearchSettings,
        settings: WalkSettings,
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> None:
        study = warmed_up(study)
        self.whole_study, self.search, self.settings = study, search, settings
        spans, times = fold_spans(study, settings), study.prices.index
        trains, indices = (
            [train for train, _ in spans],
            study.grid.indices(search.samples, search.seed),
        )
        size = len(indices) * sum(train.bars for train in trains)
        engine = Engine.chosen(search.engine, search.jobs, executor, study, size)
        winners = train_winners(study, trains, indices, search, engine, progress)
        balance = study.account.cash
        ledgers, folds, paces = [], [], []
        for (train, test), winner in zip(spans, winners, strict=True):
            fold = study.on(test, balance).row(winner.combination)
            ledger = quick_ledger(fold, size) if engine.name == "compiled" else replay(fold)
            ledgers.append(ledger)
            folds.append(
                {
                    "start": times[test.first],
                    "end": times[test.stop - 1],
                    **study.grid.combination(winner.combination),
                    "in_sample": winner.stats[search.objective],
                    "out_of_sample": ledger.stats[search.objective],
                    "cash": balance,
                    "return_pct": ledger.stats["return_pct"],
                    "trades": ledger.stats["trades"],
                    "train_start": times[train.first],
                    "train_end": times[train.stop - 1],
                    "qualified": winner.qualified,
                }
            )
            growth = max(winner.stats["final_equity"] / study.account.cash, 0)
            paces += [np.ones(1), np.full(test.bars - 1, growth ** (1 / (train.bars - 1)))]
            balance = ledger.stats["final_equity"]
            if ledger.stats["ruined"]:
                break

        super().__init__(study.on(Span(spans[0][1].first, test.stop)), Ledger.joined(ledgers))
        self.folds = pd.DataFrame(folds)
        with np.errstate(over="ignore"):  # Hundreds of lucky folds can promise more than a float.
            promised = study.account.cash * np.concatenate(paces).cumprod()
        self.promise = pd.Series(promised, self.equity.index, name="promise")

    @property
    def sentences(self) -> tuple[str, ...]:
        """The verdict, in plain words."""
        return walk_sentences(self, self.folds, self.promise.iloc[-1])

    @property
    def notes(self) -> list[str]:
        lines = [*self.study.notes, *idle_in_grid(self.study).values(), *explanations(self.stats)]
        if unqualified := int((~self.folds["qualified"]).sum()):
            lines.append(
                f"In {unqualified} of the folds no row qualified (see min_trades), "
                "so the top row traded all the same."
            )
        return lines
