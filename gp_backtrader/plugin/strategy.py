"""The article's expert."""

import math
from operator import attrgetter
from typing import Any, Unpack

import backtrader as bt

from ..errors import InputError
from ..prices.span import bounds_of, too_few_bars
from ..rules.levels import level_from
from ..settings.keywords import VoteStrategyKeywords
from ..settings.strategy import (
    BatchSettings,
    IndicatorSettings,
    SizerSettings,
    SizingSettings,
    StrategySettings,
    warm_up_bars,
)
from ..settings.suggest import unknown
from . import clock
from .atr import KeepBars
from .broker.install import install_broker
from .indicators import GPForecast
from .params import settings_of
from .shortcuts import QuickCollection, QuietStrategy
from .sizer import GPSizer
from .trader import Trader

_DEFAULTS = StrategySettings.defaults()
_FIXED_DURING_A_RUN = {*BatchSettings.model_fields, "loss_window"}
_values_of = attrgetter(*_DEFAULTS)


class GPVoteStrategy(QuietStrategy):
    """Trades on the votes of a GPForecast, with a GPSizer unless another sizer is added.

    A subclass may override `vote` and `levels`, and change settings such as `self.p.stop` as it
    runs. While a feed is being decided, `self.data` and `self.forecast` are that feed's.

    Args:
        start: The first date to trade, year first. Earlier bars only warm up the forecast.
        feeds: "first" trades the first feed; "all" trades every feed, in one account.
        **params: The forecast, signal, order and sizing settings.
    """

    # `_votes` has a list for each feed, in place of its forecast's votes: a user's signal.
    params = (("start", None), ("feeds", "first"), ("_votes", None), *_DEFAULTS.items())

    def __init__(self, **params: Unpack[VoteStrategyKeywords]) -> None:
        if any(isinstance(other, GPVoteStrategy) for other in self.cerebro.runningstrats):
            raise InputError(
                "two GPVoteStrategy in one Cerebro would share a position; use optstrategy"
            )
        if self.p.feeds not in ("first", "all"):
            raise unknown("feeds", self.p.feeds, ("first", "all"))
        self.settings = settings_of(self.p, StrategySettings, params)
        self._checked_params = _values_of(self.p)
        self._is_subclass = type(self) is not GPVoteStrategy

        feeds = self.datas if self.p.feeds == "all" else self.datas[:1]
        self._open_account(len(feeds))
        forecast_settings = IndicatorSettings.among(dict(self.settings))
        self.traders = [
            Trader(self, data, GPForecast(data, **forecast_settings), len(feeds)) for data in feeds
        ]
        if len(feeds) > 1:
            self.broker.ends_with = [trader.instrument for trader in self.traders]
        self._turn_to(self.traders[0])
        self.analyzers.__class__ = QuickCollection
        super().setsizer(GPSizer(**SizerSettings.among(dict(self.settings))))

        self._start_time, self._trading = -math.inf, False
        if self.p.start is not None:
            start = bounds_of(self.p.start, "start")[0].to_pydatetime()
            self._start_time = self.data.date2num(start) - clock.TOLERANCE

    def vote(self) -> float:
        """This bar's vote, from -100 (short) to 100 (long)."""
        trader = self._trader
        if self.p._votes is None:
            return float(trader.votes[0])
        return float(self.p._votes[trader.instrument.place][trader.instrument.bars - 1])

    def levels(self, side: int, price: float) -> tuple[float | None, float | None]:
        """The stop and the target of an entry.

        Args:
            side: 1 for a long, and -1 for a short.
            price: The entry's: this close, or the price of a waiting order.

        Returns:
            Two prices. NaN or None sets no such level.
        """
        contract, settings = self._trader.contract, self.settings
        unit = self._trader.unit(settings)
        return (
            level_from(contract, price, -side, settings.stop, unit),
            level_from(contract, price, side, settings.target, unit),
        )

    def is_trading(self) -> bool:
        """Whether `start` has come and every traded feed's forecasts have warmed up."""
        if not self._trading:
            instruments = [trader.instrument for trader in self.traders]
            warm = min(instrument.bars for instrument in instruments) > self._warm_up
            self._trading = warm and max(each.time for each in instruments) >= self._start_time
        return self._trading

    def setsizer(self, sizer: Any) -> Any:
        sizing = SizingSettings.model_fields
        if silenced := [name for name in sizing if getattr(self.p, name) != _DEFAULTS[name]]:
            raise InputError(
                f"the added sizer would silence the strategy's {', '.join(silenced)}; "
                "drop the sizer (the strategy installs GPSizer itself) or those settings"
            )
        super().setsizer(sizer)
        if isinstance(sizer, GPSizer):
            update = SizingSettings.among(dict(sizer.settings))
            self.settings = self.settings.model_copy(update=update)
        return sizer

    sizer = property(bt.Strategy.getsizer, setsizer)

    def next(self) -> None:
        if not (self._trading or self.is_trading()):
            return
        for trader in self.traders:
            instrument = trader.instrument
            if instrument.moved and instrument.time != trader.decided_at:
                trader.decided_at = instrument.time
                if trader is not self._trader:
                    self._turn_to(trader)
                vote = self.vote()
                if self._is_subclass and _values_of(self.p) != self._checked_params:
                    self._take_changed_params()
                trader.decide(vote, self.settings)
        if self._trader is not self.traders[0]:
            self._turn_to(self.traders[0])

    def clear(self) -> None:
        """backtrader calls this after every `next`, a subclass's too."""
        super().clear()
        for trader in self.traders if self._is_subclass else ():
            if trader.protection is not None:
                trader.protection.follow_position()

    def stop(self) -> None:
        bars = min(trader.instrument.bars for trader in self.traders)
        if bars <= self._warm_up and len(self.traders) > 1:
            raise InputError(f"the feeds share no time after their first {self._warm_up} bars")
        if bars <= self._warm_up:
            raise too_few_bars(bars, self._warm_up)
        if not self.is_trading():
            raise InputError(f"no bars from start={self.p.start} on; choose an earlier start")

    @property
    def _warm_up(self) -> int:
        return warm_up_bars(self.settings.past, self.settings.atr_period)

    def _turn_to(self, trader: Trader) -> None:
        self._trader, self.data, self.forecast = trader, trader.data, trader.forecast

    def _open_account(self, symbols: int) -> None:
        broker = self.broker
        install_broker(broker)
        given = (scheme.p.account_currency for scheme in broker.forex_schemes())
        currency = next(filter(None, given), "USD") if symbols > 1 else None
        for scheme in broker.forex_schemes():
            scheme.default_to(currency)
        if self.settings.stop_out != _DEFAULTS["stop_out"]:
            if broker.stop_out not in (_DEFAULTS["stop_out"], self.settings.stop_out):
                raise InputError("the broker and the strategy differ in stop_out; give it once")
            broker.stop_out = self.settings.stop_out

    def _take_changed_params(self) -> None:
        """Follow a subclass that has changed `self.p`."""
        before, self._checked_params = self._checked_params, _values_of(self.p)
        pairs = zip(_DEFAULTS, before, self._checked_params, strict=True)
        changed = {n: StrategySettings.checked_value(n, new) for n, old, new in pairs if old != new}
        for name in changed.keys() & _FIXED_DURING_A_RUN:
            raise InputError(f"{name} cannot change during a run; give it as a param")
        self.settings = self.settings.model_copy(update=changed)
        self.broker.stop_out = changed.get("stop_out", self.broker.stop_out)
        if isinstance(self.sizer, GPSizer):
            self.sizer.settings = self.sizer.settings.model_copy(
                update=SizerSettings.among(changed)
            )

    def _periodset(self) -> None:
        """backtrader works out here how many bars of each feed it waits for."""
        super()._periodset()
        if not self._is_subclass:  # A feed that nothing reads need not have begun.
            untraded = len(self.datas) - len(self.traders)
            self._minperiods[len(self.traders) :] = [-1] * untraded
        elif len(self.traders) > 1 and self._own_indicators_feeds() == {id(self.data)}:
            raise InputError(
                "the strategy trades several feeds, but its indicators are all on the first; "
                "make one for each, as {data: bt.ind.SMA(data) for data in self.datas}, "
                "and read that of self.data"
            )

    def _own_indicators_feeds(self) -> set[int]:
        """The ids of the feeds under a subclass's own indicators."""
        ours = {id(trader.forecast) for trader in self.traders}
        feed_of = {id(line): id(data) for data in self.datas for line in (data, *data.lines)}
        found = set()
        for source in self.getindicators():
            if id(source) in ours or isinstance(source, KeepBars):
                continue
            while source is not None and id(source) not in feed_of:
                stub = isinstance(source, bt.LineSeriesStub)
                source = source.lines[0] if stub else vars(source).get("_clock", source._owner)
            found.add(feed_of.get(id(source), 0))
        return found
