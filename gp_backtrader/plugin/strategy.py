"""The article's expert."""

import math
from typing import Any

import backtrader as bt

from ..errors import InputError
from ..prices.span import period_of, too_few_bars
from ..rules import orders
from ..settings.strategy import (
    IndicatorSettings,
    SizerSettings,
    SizingSettings,
    StrategySettings,
    warm_up_bars,
)
from . import clock
from .close_fills import CloseFills
from .comminfo import account_of, can_hold, margin_of
from .fill import waiting_market_orders
from .indicators import GPForecast
from .params import settings_of
from .protection import Protection
from .sizer import GPSizer, KeepBars
from .trade_log import TradeLog

_ORDERS_KEPT = 1000


class GPVoteStrategy(bt.Strategy):
    """Trades the first feed on the votes of a GPForecast, from the date `start` on.

    Its other params are the forecast, signal, exit and sizing settings. It installs a GPSizer
    unless another sizer is added. Override `vote` to filter or replace the signal.
    """

    params = (("start", None), *StrategySettings.defaults().items())

    def __init__(self, **unknown: Any) -> None:
        if any(isinstance(other, GPVoteStrategy) for other in self.cerebro.runningstrats):
            raise InputError(
                "two GPVoteStrategy in one Cerebro would share a position; use optstrategy"
            )
        self.settings = settings_of(self.p, StrategySettings, unknown)
        self.forecast = GPForecast(self.data, **IndicatorSettings.among(dict(self.settings)))
        super().setsizer(GPSizer(**SizerSettings.among(dict(self.settings))))
        if self.cerebro.p.exactbars > 0:
            KeepBars(self.data, bars=orders.RANGELESS_BARS)

        self._start_time = -math.inf
        if self.p.start is not None:
            start = period_of(self.p.start, "start")[0].to_pydatetime()
            self._start_time = self.data.date2num(start) - clock.TOLERANCE
        self._warm_up = warm_up_bars(self.settings.past, self.settings.atr_period)
        self._trading = False
        self._decided_at = math.nan
        self._account = account_of(self.broker, self.data)
        self._scheme = self.broker.getcommissioninfo(self.data)
        self._votes = self.forecast.lines.vote
        self._log = TradeLog.of(self)
        self._protection: Protection | None = None
        self._close_fills = CloseFills(self.broker, self.data)

    def vote(self) -> float:
        """This bar's vote, from -100 (short) to 100 (long)."""
        return float(self._votes[0])

    def is_trading(self) -> bool:
        """Whether `start` has come and the forecasts have warmed up."""
        if not self._trading:
            warm = len(self.data) > self._warm_up
            self._trading = warm and self.data.datetime[0] >= self._start_time
        return self._trading

    def setsizer(self, sizer: Any) -> Any:
        defaults = SizingSettings.defaults()
        if silenced := [
            name for name in defaults if getattr(self.settings, name) != defaults[name]
        ]:
            raise InputError(
                f"the added sizer would silence the strategy's {', '.join(silenced)}; "
                "drop the sizer (the strategy installs GPSizer itself) or those settings"
            )
        super().setsizer(sizer)
        if isinstance(sizer, GPSizer):
            self._warm_up = warm_up_bars(self.settings.past, sizer.settings.atr_period)
        return sizer

    sizer = property(bt.Strategy.getsizer, setsizer)

    def next(self) -> None:
        now = self.data.datetime[0]
        if now == self._decided_at or not self.is_trading():  # Another feed can repeat a bar.
            return
        self._decided_at = now
        close, equity, vote = self.data.close[0], self.broker.getvalue(), self.vote()
        if not close > 0 or math.isnan(equity):
            raise InputError(
                f"the bar at {self.data.num2date()} has a NaN or non-positive price; drop it"
            )
        if waiting_market_orders(self.broker, self.data):  # A subclass's, or one not yet filled.
            return

        position, side, reason = self.broker.getposition(self.data), 0, orders.STAY
        if position.size:
            side = 1 if position.size > 0 else -1
            reason = self._exit_reason(position, -side * vote, close, equity)
            if reason == orders.STAY:
                self._trail(side, position.price, close)
                return
        if self._protection is not None:
            self._protection.cancel()
            self._protection = None
        entry_side = orders.entry_side(vote, self.settings.open_threshold, side)
        units = self._entry_units(entry_side, close) if entry_side else 0
        if position.size or units:
            self._replace(
                position.size, units, close, vote=vote, reason=orders.EXIT_REASONS.get(reason)
            )

    def clear(self) -> None:
        """backtrader calls this after every `next`, a subclass's too."""
        super().clear()
        if self._protection is not None:
            self._protection.follow_position()
        self._close_fills.prepare()

    def stop(self) -> None:
        self._close_fills.switch(False)
        if len(self.data) <= self._warm_up:
            raise too_few_bars(len(self.data), self._warm_up)
        if not self.is_trading():
            raise InputError(f"no bars from start={self.p.start} on; choose an earlier start")

    def _exit_reason(
        self, position: Any, opposite_vote: float, close: float, equity: float
    ) -> float:
        settings = self.settings
        return orders.exit_reason(
            opposite_vote,
            settings.close_threshold,
            equity,
            self._scheme.profitandloss(position.size, position.price, close),
            margin_of(self.broker, self.data, position.size, close),
            settings.stop_out,
            settings.loss_cut,
        )

    def _trail(self, side: int, entry_price: float, close: float) -> None:
        pips, sigmas = self.settings.trail, self.settings.trail_sigmas
        if (pips or sigmas) and self._protection is not None:
            mean, std = self.forecast.lines.mean[0], self.forecast.lines.std[0]
            stop = self._protection.stop
            self._protection.move_stop(
                orders.trailed(
                    self._account, stop, side, entry_price, close, pips, sigmas, mean, std
                )
            )

    def _entry_units(self, side: float, close: float) -> float:
        """Negative for a short, and 0 if the entry is skipped."""
        self._log.closing = self.data
        units: float = abs(self.getsizing(self.data, isbuy=side > 0))
        self._log.closing = None
        if units and not can_hold(self.broker, self.data, units, close):
            self._log.skip_entry()
            return 0
        return units if side > 0 else -units

    def _replace(self, held: float, units: float, close: float, **info: Any) -> None:
        """Close what is `held`, and open `units`."""
        # Orders take most of a run's time, so a reversal is one, unless its sum would be inexact.
        for size in [-held, units] if held % 1 or units % 1 else [units - held]:
            if size:
                send = self.buy if size > 0 else self.sell
                # The check at submission would refuse even an exit once the balance is negative.
                order = send(size=abs(size), _checksubmit=False, margin_checked=True, **info)
        if units:
            side, settings = math.copysign(1, units), self.settings
            stop = orders.level_from(self._account, close, -side, settings.stop)
            target = orders.level_from(self._account, close, side, settings.target)
            self._protection = Protection(self, order, units, stop, target)
        if len(self._orders) > _ORDERS_KEPT:
            self._log.drop_orders()
