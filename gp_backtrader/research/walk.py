"""Walk-forward: optimise on the past, trade what follows, and move on."""

from concurrent.futures import Executor
from typing import Any

import numpy as np
import pandas as pd

from ..ledger import Ledger, explanations, named_scores
from ..prices.span import Span
from ..settings.research import SearchSettings, WalkSettings
from .cerebro import replay
from .engine import Engine, Progress
from .run import Record
from .search import idle_in_grid, merits, ranking
from .sentences import walk_sentences
from .study import Study


def fold_spans(study: Study, settings: WalkSettings) -> list[tuple[Span, Span]]:
    """Each fold's training and test span. The last test span may be short."""
    first, stop = study.span
    if study.span.bars < settings.train + 2:
        raise ValueError(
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
        self.whole_study, self.search, self.settings = study, search, settings
        spans = fold_spans(study, settings)
        indices = study.grid.indices(search.samples, search.seed)
        size = len(indices) * sum(train.bars for train, _ in spans)
        engine = Engine.chosen(search.engine, search.jobs, executor, study, size)

        balance, objective = study.account.cash, search.objective
        ledgers: list[Ledger] = []
        folds: list[dict[str, Any]] = []
        paces = []
        for train, test in spans:
            rows = engine.scores(study.on(train), indices).whole()
            top = ranking(rows, search)[0]
            trained = named_scores(rows[top])
            ledger = replay(study.on(test, balance).row(int(indices[top])))
            ledgers.append(ledger)
            folds.append(
                {
                    "start": study.prices.index[test.first],
                    "end": study.prices.index[test.stop - 1],
                    **study.grid.combination(int(indices[top])),
                    "in_sample": trained[objective],
                    "out_of_sample": ledger.stats[objective],
                    "cash": balance,
                    "return_pct": ledger.stats["return_pct"],
                    "trades": ledger.stats["trades"],
                    "train_start": study.prices.index[train.first],
                    "train_end": study.prices.index[train.stop - 1],
                    "qualified": bool(merits(rows[[top]], search)[1][0]),
                }
            )
            pace = max(trained["final_equity"] / study.account.cash, 0) ** (1 / (train.bars - 1))
            paces += [np.ones(1), np.full(test.bars - 1, pace)]
            balance = ledger.stats["final_equity"]
            if progress is not None:
                progress(len(folds), len(spans))
            if ledger.stats["ruined"]:
                break

        super().__init__(study.on(Span(spans[0][1].first, test.stop)), Ledger.joined(ledgers))
        self.folds = pd.DataFrame(folds)
        growth = np.concatenate(paces).cumprod()
        self.promise = pd.Series(study.account.cash * growth, self.equity.index, name="promise")

    @property
    def sentences(self) -> tuple[str, ...]:
        """The verdict, in plain words."""
        return walk_sentences(self, self.folds, self.promise.iloc[-1])

    @property
    def notes(self) -> list[str]:
        lines = [*idle_in_grid(self.study).values(), *explanations(self.stats)]
        if unqualified := int((~self.folds["qualified"]).sum()):
            lines.append(
                f"In {unqualified} of the folds no row qualified (see min_trades), "
                "so the top row traded all the same."
            )
        return lines
