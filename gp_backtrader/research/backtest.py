"""One set of settings, traded once."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..engines.base import Engine
from ..engines.cerebro import BacktraderEngine
from ..engines.workers import Progress
from ..last_close import next_orders
from ..ledger import Ledger, Stats, explanations
from ..model.forecast import Forecast, forecaster_for
from ..model.signals import average_true_range
from ..model.votes import rise_of
from ..rules.score import SCORES
from ..settings.strategy import warm_up_bars
from ..study.market import Market
from ..study.study import Study
from ..wording import label_of
from . import baselines, notes
from .luck.drawdowns import resampled_drawdowns

_CHECKED_BARS = 1_000  # Of a winner, in backtrader: enough to show a fault, and soon done.
_FEWEST_CHECKED_TIMES = 60


@dataclass(frozen=True, eq=False, repr=False)
class Traded:
    """What a backtest and a walk-forward test share: a ledger, and the study that it answers."""

    study: Study
    ledger: Ledger

    @property
    def stats(self) -> Stats:
        """Every statistic, by name."""
        return self.ledger.stats

    @property
    def equity(self) -> "pd.Series[float]":
        """The balance plus the floating profit, at each bar's close."""
        return self.ledger.equity

    @property
    def trades(self) -> pd.DataFrame:
        """A row a trade, by entry time and then in the symbols' order."""
        return self.ledger.trades

    @property
    def by_symbol(self) -> pd.DataFrame:
        """A row of trade statistics for each symbol."""
        return self.ledger.by_symbol

    @cached_property
    def buy_and_hold(self) -> Ledger:
        """One long in each symbol, of its first bar's base lot, with the same costs."""
        return baselines.buy_and_hold(self.study)

    @property
    def assumed(self) -> str:
        """One line on the costs, and on a position's worth as a multiple of the equity."""
        return notes.assumptions([(self.study, self.ledger)])

    def drawdowns(self, runs: int = 1000, seed: int = 0) -> pd.DataFrame:
        """How else it might have gone: the equity's returns, resampled in blocks.

        Args:
            runs: How many histories to make, each as long as this one.
            seed: Seeds the draw.

        Returns:
            A row a history, with its `return_pct` and `max_drawdown_pct`.
        """
        return resampled_drawdowns(self.ledger.values, runs, seed)


@dataclass(frozen=True, eq=False, repr=False)
class Result(Traded):
    """A backtest. `label` tells it from others that it is shown beside."""

    label: str
    engine: str
    picked_from: Any = None  # The Sweep, if this is its winner.

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting of the strategy and the account, as used."""
        return self.study.fixed

    @property
    def next_orders(self) -> pd.DataFrame:
        """What to do at the last close: what the backtest would do if another bar came.

        A row has the `symbol`, the `action` (open, close, move_stop or cancel), the position's
        `side` and `lots`, the `price` (NaN at market), and the `stop` and `target`.
        """
        return next_orders(self.ledger.last_closes)

    @cached_property
    def years(self) -> pd.DataFrame:
        """The same settings on each calendar year in the prices."""
        return baselines.by_year(self.study)

    def forecasts_of(self, market: Market) -> pd.DataFrame:
        """At each of a symbol's traded bars: the `vote`, and the next change's `mean` and `std`."""
        study, span = self.study, market.span(self.study.period)
        vote, mean, std = study.forecasts(market, span.first)
        columns = {"vote": study.votes(market) if study.signal else vote, "mean": mean, "std": std}
        return pd.DataFrame(columns, pd.DatetimeIndex(market.times[slice(*span)], name="time"))

    def atr_forecasts_of(self, market: Market) -> pd.DataFrame:
        """At each of a symbol's traded bars: the `atr`, its forecast `rise`, and if it `rises`.

        The rise is that of the path which `atr_rule` names, and only one that `rises` cuts a lot.
        """
        settings, (first, stop) = self.study.settings, market.span(self.study.period)
        known = first - warm_up_bars(settings.past, settings.atr_period)
        high, low, close = (prices[known:stop] for prices in market.ohlc[1:])
        atr = average_true_range(high, low, close, settings.atr_period)
        made, rule = Forecast(forecaster_for(settings), atr), settings.atr_rule
        rise = made.read(lambda piece: rise_of(piece.mean.T, rule))
        rises = np.ones(len(atr), bool) if rule == "always" else made.rises(rule)
        columns = {"atr": atr, "rise": rise, "rises": rises}
        times = pd.DatetimeIndex(market.times[first:stop], name="time")
        return pd.DataFrame({name: each[settings.past :] for name, each in columns.items()}, times)

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        """Those of the only symbol or, for several, of each under its name."""
        each = {market.symbol: self.forecasts_of(market) for market in self.study.markets}
        return pd.concat(each, names=["symbol"]) if len(each) > 1 else each.popitem()[1]

    @cached_property
    def notes(self) -> list[str]:
        """Lines on a late start, idle settings, overridden lots, skipped entries and ruin."""
        study = self.study
        asks_for_grades = study.given.keys() & {"open_threshold", "close_threshold"}
        graded = not asks_for_grades or not np.isin(self.forecasts["vote"], (-100, 0, 100)).all()
        return [
            *notes.study_notes(study),
            *notes.idle_in(study, graded).values(),
            *notes.lot_limit_notes(study, self.ledger),
            *explanations(self.stats),
        ]


def run_backtest(
    study: Study, engine: Engine, label: str | None = None, progress: Progress | None = None
) -> Result:
    """Trade the study's fixed settings."""
    study = engine.warmed_up(study)
    own_label = study.signal.name if study.signal else label_of({"kernel": study.settings.kernel})
    return Result(study, engine.ledger(study, progress), label or own_label, engine.name)


def cross_checked(study: Study, label: str, swept: Mapping[str, Any]) -> Result:
    """The backtest of a sweep's row, which must agree with the `swept` statistics.

    All of it is replayed in backtrader or, if it is long, its last bars.
    """
    backtrader, times = BacktraderEngine(), len(study.times)
    checked = max(_CHECKED_BARS // len(study.markets), _FEWEST_CHECKED_TIMES)
    if study.has_own_strategy or times <= checked:
        result = run_backtest(study, backtrader, label)
    else:
        stretch = study.on(study.part(times - checked, times))
        in_loop, in_backtrader = baselines.quick_ledger(stretch), backtrader.ledger(stretch)
        _require_agreement(label, in_loop.stats, in_backtrader.stats, study.cash)
        result = Result(study, baselines.quick_ledger(study), label, "compiled")
    _require_agreement(label, swept, result.stats, study.cash)
    return result


def _require_agreement(label: str, swept: Mapping[str, Any], replayed: Stats, cash: float) -> None:
    for name in SCORES:
        one, other = float(swept[name]), float(replayed[name])
        scale = cash if name == "net_profit" else 1
        same = math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-9 * scale)
        if not (same or (math.isnan(one) and math.isnan(other))):
            raise RuntimeError(
                f"the engines disagree on {label}: {name} is {one} in the sweep and {other} when "
                "replayed, so trust neither. Unless your strategy, signal or kernel is random, "
                "this is a bug: please report it"
            )
