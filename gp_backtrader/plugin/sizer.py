"""The article's money management."""

import math
from types import SimpleNamespace
from typing import Any, NamedTuple, Unpack

import backtrader as bt

from ..rules import losses, lots
from ..rules.levels import level_from
from ..settings.keywords import SizerKeywords
from ..settings.strategy import ForecastSettings, SizerSettings, risk_without_stop, warm_up_bars
from .atr import KeepBars, rolling_atr, rolling_atr_rises
from .broker.install import install_broker_if_needed
from .broker.margin import can_hold, contract_of, margin_of, others_margin
from .broker.orders import left_after, market_sizes
from .params import settings_of
from .trade_log import Sizing, trade_log_of


class Entry(NamedTuple):
    """What sizing needs to know of an entry, beyond what backtrader tells a sizer."""

    price: float
    stop: float
    is_reversal: bool
    symbols: int  # That share `percent`.


class _Feed:
    """What the sizer keeps for each feed."""

    def __init__(self, broker: Any, data: Any, settings: SizerSettings) -> None:
        self.contract = contract_of(broker, data)
        self.atr = rolling_atr(data, settings.atr_period)
        self.atr_rises = rolling_atr_rises(data, settings)
        self.history = SimpleNamespace(**{name: [0.0] for name in losses.HISTORY})
        self.lost = [0.0] * settings.loss_window


class GPSizer(bt.Sizer):
    """Sizes an entry from the equity, and cuts it after losses if ATR is forecast to rise.

    It works under any strategy, keeps each feed's losses apart, and gives an order against a
    position that position's size.

    Args:
        **params: The sizing settings, and the forecast settings for ATR. Under a strategy of your
            own, `risk` also needs the `stop` that you will set, in pips or, by `distances`, ATRs.
    """

    params = tuple(SizerSettings.defaults().items())

    entry: Entry | None = None  # GPVoteStrategy sets this while it asks for a size.

    def __init__(self, **params: Unpack[SizerKeywords]) -> None:
        self.settings = settings_of(self.p, SizerSettings, params)

    def set(self, strategy: Any, broker: Any) -> None:
        if strategy is self.strategy:  # backtrader may call this twice.
            return
        super().set(strategy, broker)
        install_broker_if_needed(strategy.cerebro)
        hosts = getattr(strategy, "settings", None)
        if isinstance(hosts, ForecastSettings):  # ATR is forecast like the host's prices.
            unset = filter(self.p.isdefault, ForecastSettings.model_fields)
            self.settings = self.settings.model_copy(update={n: getattr(hosts, n) for n in unset})
        self._log, self._trades_counted = trade_log_of(strategy), 0
        self._feeds: dict[Any, _Feed] = {}
        if strategy.cerebro.p.exactbars > 0:
            for data in strategy.datas:
                KeepBars(data, bars=warm_up_bars(self.settings.past, self.settings.atr_period) + 1)

    def _getsizing(self, comminfo: Any, cash: float, data: Any, isbuy: bool) -> float:
        broker, settings, close = self.broker, self.settings, data.close[0]
        held: float = broker.getposition(data).size
        if held:
            held = left_after(held, market_sizes(broker, data))
        if held and (held < 0) == isbuy:
            return abs(held)
        self._count_closed_trades()
        feed, trade = self._feed(data), self._log.open.get(data)
        side = 1 if isbuy else -1
        entry = self.entry or self._market_entry(feed, side, close, trade)
        if math.isnan(entry.stop) and settings.risk and not settings.lots and self.entry:
            raise risk_without_stop()

        # The wizard sizes a reversal while the old position is still open.
        stays = trade is not None and bool(held or (settings.like_wizard and entry.is_reversal))
        kept = trade.units - trade.units_closed if trade and stays else 0.0
        others, scheme = others_margin(broker, data), broker.getcommissioninfo(data)
        base = self._base_steps(feed, scheme, entry, close, others + margin_of(scheme, kept, close))
        sizing = (
            None if math.isnan(base) else self._cut(feed, base, None if stays else trade, close)
        )
        if not (sizing and can_hold(broker, data, abs(held) + sizing.units, close, others)):
            self._log.skip_entry(data)
            return 0
        self._log.sizings[data] = sizing
        return int(sizing.units) if sizing.units.is_integer() else sizing.units

    def _base_steps(
        self, feed: _Feed, scheme: Any, entry: Entry, close: float, used_margin: float
    ) -> float:
        contract, settings, unit_loss = feed.contract, self.settings, math.nan
        if settings.risk:
            unit_loss = abs(entry.price - entry.stop) * scheme.profitandloss(1, close - 1, close)
        step_margin, equity = (
            margin_of(scheme, contract.units_a_step, close),
            self.broker.getvalue(),
        )
        return lots.base_steps_under(
            settings, contract, entry.symbols, step_margin, unit_loss, equity, used_margin
        )

    def _cut(self, feed: _Feed, base: float, closing: Any, close: float) -> Sizing:
        """A trade that is `closing` counts as the newest, at its floating result."""
        contract, factor = feed.contract, self.settings.decrease_factor
        result = losses.outcome(closing.side, closing.entry_price, close) if closing else 0.0
        count = losses.losses(feed.history, 0, len(feed.lost), closing is not None, result)
        rises = count > 0 and factor > 0 and bool(feed.atr_rises.now())
        units = lots.units_for(contract, base * lots.share_kept(count, factor, rises))
        was_cut = rises and units < lots.units_for(contract, base)
        return Sizing(units, base * contract.lot_step, count, was_cut)

    def _market_entry(self, feed: _Feed, side: int, close: float, trade: Any) -> Entry:
        """That of a strategy which knows nothing of this sizer."""
        settings = self.settings
        if settings.risk and not (settings.lots or settings.stop):
            raise risk_without_stop()
        unit = (feed.atr.now() or math.nan) if settings.distances == "atr" else feed.contract.pip
        stop = level_from(feed.contract, close, -side, settings.stop, unit)
        return Entry(close, stop, is_reversal=trade is not None and trade.side != side, symbols=1)

    def _feed(self, data: Any) -> _Feed:
        if data not in self._feeds:
            self._feeds[data] = _Feed(self.broker, data, self.settings)
        return self._feeds[data]

    def _count_closed_trades(self) -> None:
        self._log.update()
        for trade in self._log.closed[self._trades_counted :]:
            feed = self._feed(trade.feed)
            result = losses.outcome(trade.side, trade.entry_price, trade.exit_price)
            feed.history.losing_run[0] = losses.run_after(feed.history.losing_run[0], result)
            if feed.lost:
                losses.slide_window(feed.history, 0, feed.lost, len(feed.lost), result)
        self._trades_counted = len(self._log.closed)
