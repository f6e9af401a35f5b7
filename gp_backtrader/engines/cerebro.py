"""The engine that runs a study in backtrader, with the plugin's classes and real orders."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import backtrader as bt
import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..ledger import STAT_TYPES, Ledger
from ..plugin.broker.forex import ForexBroker
from ..plugin.comminfo import ForexCommInfo
from ..plugin.feed import PriceFeed
from ..plugin.stats import GPStats
from ..prices.span import Period
from ..study.study import Study
from . import workers
from .base import Engine, LateStartError, statistics
from .workers import Progress

_WORK_A_CHUNK = 4_000
_BARS_A_REPORT = 5_000
_MOST_TRIALS = 100  # Of an axis's values, in looking for its longest warm-up.
# The row of a combination for which a subclass raised StrategySkipError.
_SKIPPED = {name: math.nan if kind is float else 0 for name, kind in STAT_TYPES.items()}


@dataclass(frozen=True)
class BacktraderEngine(Engine):
    """Sweeps go through `optstrategy`, on processes."""

    name = "backtrader"
    work_a_second = 20_000
    worth_sharing = 10_000

    def ledger(self, study: Study, progress: Progress | None = None) -> Ledger:
        study = study.trimmed()
        cerebro = _cerebro(study)
        cerebro.addstrategy(study.strategy, **_params(study))
        if progress is not None and study.bars > 2 * _BARS_A_REPORT:
            cerebro.addanalyzer(_Reporter, progress=progress)
        for strategy in cerebro.run():
            ledger: Ledger = strategy.analyzers.gpstats.ledger
            return ledger
        raise InputError("the strategy raised StrategySkipError for these settings; choose others")

    def warmed_up(self, study: Study) -> Study:
        """Allows for the longest warm-up that a subclass's own indicators need."""
        if not study.has_own_strategy:
            return study
        longest = {name: values[-1] for name, values in study.grid.axes.items()}
        for name, values in study.grid.axes.items():
            trials = [*values[:_MOST_TRIALS], values[-1]]
            longest[name] = max(trials, key=lambda value: _warm_up(study, longest | {name: value}))
        return study.after_warm_up(_warm_up(study, longest))

    def _chunks(self, study: Study, indices: Ints, bars: int, most: int) -> list[Ints]:
        looked_back = sum(market.span(study.period).first for market in study.trimmed().markets)
        size = max(min(_WORK_A_CHUNK // (looked_back + bars), most), 1)
        return np.split(np.arange(len(indices)), range(size, len(indices), size))

    def _task(self, study: Study, periods: Sequence[Period], detailed: bool) -> workers.Task:
        return partial(_optstrategy_rows, study.trimmed(), periods, statistics(detailed))

    def _on_cores(self, task: workers.Task, chunks: list[Ints], jobs: int) -> workers.Results:
        return workers.on_processes(task, chunks, jobs)


class _CheckedFeed(PriceFeed):
    """A study's prices are clean. Cleaning a part or a shuffle of them again might change it."""

    def _prices(self) -> Any:
        return self.p.dataname


class _OnTime(bt.Analyzer):  # type: ignore[misc]
    """Holds a run to the study's period, so that all rows cover the same bars."""

    params = (("known_bars", 0),)  # Before the first that is traded.

    def start(self) -> None:
        if (warm_up := self.strategy._minperiod - 1) > self.p.known_bars:
            raise LateStartError(warm_up)  # backtrader would start late without a word.
        self.strategy.broker.ends_with = ()  # The feeds are cut to the period already.


class _Reporter(bt.Analyzer):  # type: ignore[misc]
    params = (("progress", None),)

    def next(self) -> None:
        if not len(self.data) % _BARS_A_REPORT:
            self.p.progress(len(self.data), self.data.buflen())


def _warm_up(study: Study, swept: dict[str, Any]) -> int:
    markets = tuple(market.cut(0, 2) for market in study.markets)
    probe = replace(study, markets=markets, given=study.given | swept, signal=None)
    cerebro = _cerebro(probe, known_bars=0)
    cerebro.addstrategy(study.strategy, **_own_params(probe), feeds="all")
    try:
        cerebro.run()
    except LateStartError as late:
        return int(late.args[0])
    return 0  # The strategy skips these settings.


def _optstrategy_rows(
    study: Study, periods: Sequence[Period], names: Sequence[str], indices: Ints
) -> Floats:
    rows = []
    for part in (study.on(period).trimmed() for period in periods):
        cerebro = _cerebro(part)
        cerebro.optstrategy(study.strategy)
        # In place of the product of lists that `optstrategy` would make.
        cerebro.strats[-1] = [(study.strategy, (), _params(part.row(i))) for i in indices.tolist()]
        runs = cerebro.run(maxcpus=1)
        each = (run[0].analyzers.gpstats.get_analysis() if run else _SKIPPED for run in runs)
        rows.append([[stats[name] for name in names] for stats in each])
    return np.array(rows, float)


def _params(study: Study) -> dict[str, Any]:
    params = _own_params(study) | {"start": study.times[0], "feeds": "all"}
    if study.signal is not None:
        params["_votes"] = [
            study.signal_votes(market, study.given, study.forecasts(market)[0])
            for market in study.markets
        ]
    return params


def _own_params(study: Study) -> dict[str, Any]:
    """The given settings, less those that are only a signal's."""
    names = study.strategy.params._getkeys()
    return {name: value for name, value in study.given.items() if name in names}


def _cerebro(study: Study, known_bars: int | None = None) -> Any:
    cerebro = bt.Cerebro(stdstats=False)
    cerebro.broker = ForexBroker(cash=study.cash)
    for market in study.markets:
        account = {name: value for name, value in market.account if name != "cash"}
        scheme = ForexCommInfo(symbol=market.symbol, conversion=market.conversion, **account)
        cerebro.adddata(_CheckedFeed(dataname=market.prices), name=market.symbol)
        cerebro.broker.addcommissioninfo(scheme, name=market.symbol)
    if known_bars is None:
        known_bars = min(market.bars_until(study.times[0]) - 1 for market in study.markets)
    cerebro.addanalyzer(GPStats)
    cerebro.addanalyzer(_OnTime, known_bars=known_bars)
    return cerebro
