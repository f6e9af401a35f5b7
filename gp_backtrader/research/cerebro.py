"""Running a study in backtrader."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import backtrader as bt
import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..ledger import SCORE_TYPES, Ledger
from ..plugin.comminfo import ForexCommInfo
from ..plugin.feed import PriceFeed
from ..plugin.stats import GPStats
from ..prices.span import Span
from ..rules.score import SCORES
from .study import Study
from .workers import Progress

_BARS_A_REPORT = 5_000
_MOST_TRIALS = 100  # Of an axis's values, in looking for its longest warm-up.
# The row of a combination for which a subclass raised StrategySkipError.
_SKIPPED = {name: math.nan if kind is float else 0 for name, kind in SCORE_TYPES.items()}


class LateStartError(InputError):
    """A subclass's indicators are not ready at the first bar. Its argument is their warm-up."""

    def __str__(self) -> str:
        return f"the strategy's indicators need {self.args[0]} bars first; choose a later start"


class _OnTime(bt.Analyzer):  # type: ignore[misc]
    """backtrader would start late without a word, and rows would then cover different bars."""

    params = (("first", 0),)

    def start(self) -> None:
        if (warm_up := self.strategy._minperiod - 1) > self.p.first:
            raise LateStartError(warm_up)


class _Reporter(bt.Analyzer):  # type: ignore[misc]
    params = (("progress", None),)

    def next(self) -> None:
        if not len(self.data) % _BARS_A_REPORT:
            self.p.progress(len(self.data), self.data.buflen())


def replay(study: Study, progress: Progress | None = None) -> Ledger:
    """The study's fixed settings, with real orders on the stock broker."""
    cerebro = _cerebro(study.trimmed())
    cerebro.addstrategy(study.strategy, start=study.times[0], **study.given)
    if progress is not None and study.span.bars > 2 * _BARS_A_REPORT:
        cerebro.addanalyzer(_Reporter, progress=progress)
    for strategy in cerebro.run():
        ledger: Ledger = strategy.analyzers.gpstats.ledger
        return ledger
    raise InputError("the strategy raised StrategySkipError for these settings; choose others")


def warmed_up(study: Study) -> Study:
    """The study, allowing for the longest warm-up that a subclass's own indicators need."""
    if not study.has_own_strategy:
        return study
    longest = {name: values[-1] for name, values in study.grid.axes.items()}
    for name, values in study.grid.axes.items():
        trials = [*values[:_MOST_TRIALS], values[-1]]
        longest[name] = max(trials, key=lambda value: _warm_up(study, longest | {name: value}))
    return study.after_warm_up(_warm_up(study, longest))


def _warm_up(study: Study, swept: dict[str, Any]) -> int:
    cerebro = _cerebro(replace(study, prices=study.prices[:2], span=Span(0, 2)))
    cerebro.addstrategy(study.strategy, **study.given, **swept)
    try:
        cerebro.run()
    except LateStartError as late:
        return int(late.args[0])
    return 0  # The strategy skips these settings.


def optstrategy_scores(study: Study, spans: Sequence[Span], indices: Ints) -> Floats:
    """The SCORES, in an array of shape (spans, combinations, scores)."""
    return np.array([_optstrategy(study.on(span).trimmed(), indices) for span in spans], float)


def _optstrategy(study: Study, indices: Ints) -> list[list[float]]:
    """`optstrategy` takes a product, so it gets each run of combinations along the last axis."""
    axes, rows = list(study.grid.axes), []
    keys = study.grid.keys(axes[:-1], indices)
    for group in np.split(indices, np.flatnonzero(np.diff(keys)) + 1):
        combinations = [study.grid.combination(index) for index in group.tolist()]
        shared = study.given | combinations[0] | {"start": study.times[0]}
        params = {name: [value] for name, value in shared.items()}
        params |= {name: [values[name] for values in combinations] for name in axes[-1:]}
        cerebro = _cerebro(study)
        cerebro.optstrategy(study.strategy, **params)
        for runs in cerebro.run(maxcpus=1):
            stats = runs[0].analyzers.gpstats.get_analysis() if runs else _SKIPPED
            rows.append([stats[name] for name in SCORES])
    return rows


def _cerebro(study: Study) -> Any:
    account = dict(study.account)
    cerebro = bt.Cerebro(stdstats=False)
    cerebro.adddata(PriceFeed(dataname=study.prices, name=study.symbol))
    cerebro.broker.setcash(account.pop("cash"))
    cerebro.broker.addcommissioninfo(
        ForexCommInfo(symbol=study.symbol, conversion=study.conversion, **account)
    )
    cerebro.addanalyzer(GPStats)
    if study.has_own_strategy:
        cerebro.addanalyzer(_OnTime, first=study.span.first)
    return cerebro
