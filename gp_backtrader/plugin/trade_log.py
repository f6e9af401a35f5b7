"""A strategy's trades, read from its orders. A trade runs from flat to flat on one feed."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import backtrader as bt

from ..rules.sizing import losing_run, outcome

_REASONS = {
    bt.Order.Limit: "target",
    **dict.fromkeys(
        (bt.Order.Stop, bt.Order.StopLimit, bt.Order.StopTrail, bt.Order.StopTrailLimit), "stop"
    ),
}


class Sizing(NamedTuple):
    """How GPSizer came to an order's size."""

    units: float = math.nan
    base_lot: float = math.nan
    losses: float = math.nan
    lot_cut: bool = False


@dataclass(slots=True)
class Trade:
    feed: Any
    side: int
    entry_time: float
    vote: float
    sizing: Sizing
    units: float = 0.0
    units_closed: float = 0.0
    entry_price: float = 0.0
    exit_price: float = 0.0
    exit_time: float = math.nan
    price_profit: float = 0.0
    costs: float = 0.0
    swap: float = 0.0
    reason: str = ""

    def add(self, units: float, price: float) -> None:
        self.units += units
        self.entry_price += (price - self.entry_price) * (units / self.units)

    def reduce(self, units: float, price: float, price_profit: float) -> None:
        self.units_closed += units
        self.exit_price += (price - self.exit_price) * (units / self.units_closed)
        self.price_profit += price_profit

    def charge(self, cost: float, charged: float) -> None:
        """What the broker `charged` beyond a fill's `cost` was swap."""
        self.costs += cost
        self.swap += cost - charged


class TradeLog:
    """One for each strategy, shared by its sizer and analyzer. Call `update` before reading."""

    def __init__(self, strategy: Any) -> None:
        self._strategy = strategy
        self._orders_read = 0
        self.open: dict[Any, Trade] = {}
        self.closed: list[Trade] = []
        self.outcomes: dict[Any, list[float]] = defaultdict(list)
        self.losing_runs: dict[Any, float] = defaultdict(float)
        self.sizings: dict[Any, Sizing] = {}
        self.closing: Any = None  # The feed, while its reversal is sized ahead of its order.
        self.refused_entries = 0
        self.skip_times: list[float] = []

    @classmethod
    def of(cls, strategy: Any) -> "TradeLog":
        if "_gp_trade_log" not in vars(strategy):
            strategy._gp_trade_log = cls(strategy)
        log: TradeLog = strategy._gp_trade_log
        return log

    def skip_entry(self) -> None:
        self.skip_times.append(self._strategy.datetime[0])

    def update(self) -> None:
        """Read the notifications since the last call, even those not yet delivered."""
        earlier, latest = self._strategy._orders, self._strategy._orderspending
        unread = earlier[self._orders_read :] + latest[max(self._orders_read - len(earlier), 0) :]
        self._orders_read += len(unread)
        for order in unread:
            self.refused_entries += order.status == bt.Order.Margin
            if order.executed.size:
                for fill in order.executed.iterpending():
                    self._book(order, fill)

    def drop_orders(self) -> None:
        """Free the strategy's copies of past orders: gigabytes, over a million bars."""
        self.update()
        self._orders_read -= len(self._strategy._orders)
        self._strategy._orders.clear()

    def _book(self, order: Any, fill: Any) -> None:
        feed = order.p.data
        scheme = self._strategy.broker.getcommissioninfo(feed)
        if fill.closed and feed in self.open:
            trade = self.open[feed]
            trade.reduce(abs(fill.closed), fill.price, fill.pnl)
            trade.charge(scheme.getcommission(fill.closed, fill.price), fill.closedcomm)
            if fill.psize * trade.side <= 0:
                trade.exit_time = fill.dt
                trade.reason = order.info.get("reason") or _REASONS.get(order.exectype, "signal")
                self.closed.append(self.open.pop(feed))
                result = outcome(trade.side, trade.entry_price, trade.exit_price)
                self.outcomes[feed].append(result)
                self.losing_runs[feed] = losing_run(self.losing_runs[feed], result)
        if fill.opened:
            if feed not in self.open:
                sizing = self.sizings.pop(feed, Sizing())
                self.open[feed] = Trade(
                    feed,
                    side=1 if fill.opened > 0 else -1,
                    entry_time=fill.dt,
                    vote=order.info.get("vote", math.nan),
                    sizing=sizing if sizing.units == abs(fill.opened) else Sizing(),
                )
            self.open[feed].add(abs(fill.opened), fill.price)
            self.open[feed].charge(scheme.getcommission(fill.opened, fill.price), fill.openedcomm)
