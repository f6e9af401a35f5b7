"""The article's money management."""

from typing import Any

import backtrader as bt
import numpy as np

from ..arrays import Bools
from ..model.forecast import forecaster_for
from ..model.signals import atr_rises, average_true_range
from ..rules.account import Account
from ..rules.sizing import base_steps, losing_run, outcome, share_kept, units_for
from ..settings.strategy import ForecastSettings, SizerSettings, warm_up_bars
from .comminfo import account_of, can_hold, margin_of
from .fill import left_after, waiting_market_orders
from .params import settings_of
from .trade_log import Sizing, TradeLog

_BARS_AT_ONCE = 4096


class GPSizer(bt.Sizer):
    """Sizes an entry from the equity, and cuts it after losses if ATR is forecast to rise.

    Its params are the sizing settings, and the forecast settings for ATR. It works under any
    strategy, keeps each feed's losses apart, and gives an order against a position that
    position's size.
    """

    params = tuple(SizerSettings.defaults().items())

    def __init__(self, **unknown: Any) -> None:
        self.settings = settings_of(self.p, SizerSettings, unknown)

    def set(self, strategy: Any, broker: Any) -> None:
        if strategy is self.strategy:  # backtrader may call this twice.
            return
        super().set(strategy, broker)
        hosts = getattr(strategy, "settings", None)
        if isinstance(hosts, ForecastSettings):  # ATR is forecast like the host's prices.
            unset = filter(self.p.isdefault, ForecastSettings.model_fields)
            self.settings = self.settings.model_copy(update={n: getattr(hosts, n) for n in unset})
        self._forecaster = forecaster_for(self.settings)
        self._bars_needed = warm_up_bars(self.settings.past, self.settings.atr_period) + 1
        self._log = TradeLog.of(strategy)
        self._accounts: dict[Any, Account] = {}
        self._known_rises: dict[Any, tuple[int, Bools]] = {}
        if strategy.cerebro.p.exactbars > 0:
            for data in strategy.datas:
                KeepBars(data, bars=self._bars_needed)

    def _getsizing(self, comminfo: Any, cash: float, data: Any, isbuy: bool) -> float:
        held = 0 if self._log.closing is data else self.broker.getposition(data).size
        if held:
            held = left_after(held, waiting_market_orders(self.broker, data))
        if held and (held < 0) == isbuy:
            return abs(held)

        if data not in self._accounts:
            self._accounts[data] = account_of(self.broker, data)
        account, settings, close = self._accounts[data], self.settings, data.close[0]
        step_margin = margin_of(self.broker, data, account.units_a_step, close)
        equity = self.broker.getvalue()
        base = base_steps(account, settings.lots, settings.percent, equity, step_margin)
        losses = self._losses(data, closing=not held)
        rises = losses > 0 and settings.decrease_factor > 0 and self._atr_rises(data)
        units = units_for(account, base * share_kept(losses, settings.decrease_factor, rises))
        if not can_hold(self.broker, data, abs(held) + units, close):
            self._log.skip_entry()
            return 0
        was_cut = rises and units < units_for(account, base)
        self._log.sizings[data] = Sizing(units, base * account.lot_step, losses, was_cut)
        return int(units) if units.is_integer() else units

    def _losses(self, data: Any, closing: bool) -> float:
        """A position that is being closed counts as the newest trade, at its floating result."""
        self._log.update()
        trade = self._log.open.get(data) if closing else None
        newest = [] if trade is None else [outcome(trade.side, trade.entry_price, data.close[0])]
        if window := self.settings.loss_window:
            return (self._log.outcomes[data][-window:] + newest)[-window:].count(-1)
        return losing_run(self._log.losing_runs[data], sum(newest))

    def _atr_rises(self, data: Any) -> bool:
        """Worked out on demand, since an indicator would delay the host until it had warmed up."""
        bar = len(data)
        if bar < self._bars_needed:
            return False
        if self.settings.atr_rule == "always":
            return True
        first, rises = self._known_rises.get(data, (bar, np.empty(0, bool)))
        if not first < bar < first + len(rises):
            # Preloaded bars are done in bulk; the answer for each uses no later one.
            ahead = 0 if data.replaying else min(max(data.buflen() - bar, 0), _BARS_AT_ONCE)
            high, low, close = (
                np.array(line.get(ahead, self._bars_needed + ahead))
                for line in (data.high, data.low, data.close)
            )
            atr = average_true_range(high, low, close, self.settings.atr_period)
            first = bar
            rises = atr_rises(self._forecaster, atr, self.settings.atr_rule)[self.settings.past :]
            self._known_rises[data] = first, rises
        return bool(rises[bar - first])


class KeepBars(bt.Indicator):
    """Has a feed keep its last `bars` under `exactbars`, without delaying the strategy."""

    lines = ("unused",)
    params = (("bars", 1),)
    plotinfo = (("plot", False),)

    def qbuffer(self, savemem: int = 0) -> None:
        super().qbuffer(savemem)
        self.data.minbuffer(self.p.bars)
