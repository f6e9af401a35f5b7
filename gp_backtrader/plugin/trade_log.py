"""A strategy's trades, read from its orders. A trade runs from flat to flat on one feed."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import backtrader as bt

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
    """Times are backtrader's numbers."""

    feed: Any
    side: int
    entry_time: float
    vote: float
    stop: float
    target: float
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
    trailed: bool = False
    ambiguous: bool = False

    def add(self, units: float, price: float, cost: float) -> None:
        self.units += units
        self.entry_price += (price - self.entry_price) * (units / self.units)
        self.costs += cost

    def reduce(self, units: float, price: float, profit: float, cost: float, swap: float) -> None:
        self.units_closed += units
        self.exit_price += (price - self.exit_price) * (units / self.units_closed)
        self.price_profit += profit
        self.costs += cost
        self.swap += swap


class TradeLog:
    """One for each strategy, shared by its sizer and analyzer. Call `update` before reading."""

    def __init__(self, strategy: Any) -> None:
        self._strategy = strategy
        self._orders_read = 0
        self.open: dict[Any, Trade] = {}
        self.closed: list[Trade] = []
        self.sizings: dict[Any, Sizing] = {}
        self.refused_entries = 0
        self.skip_times: dict[Any, list[float]] = defaultdict(list)

    def skip_entry(self, data: Any) -> None:
        self.skip_times[data].append(data.datetime[0])

    def update(self) -> None:
        """Read the notifications since the last call, even those not yet delivered."""
        earlier, latest = self._strategy._orders, self._strategy._orderspending
        if self._orders_read == len(earlier) + len(latest):
            return
        unread = earlier[self._orders_read :] + latest[max(self._orders_read - len(earlier), 0) :]
        self._orders_read += len(unread)
        for order in unread:
            self.refused_entries += order.status == bt.Order.Margin
            if order.executed.size:
                for fill in order.executed.iterpending():
                    if fill.closed and order.data in self.open:
                        self._book_exit(order, fill)
                    if fill.opened:
                        self._book_entry(order, fill)

    def drop_orders(self) -> None:
        """Free the strategy's copies of past orders: gigabytes, over a million bars."""
        self.update()
        self._orders_read -= len(self._strategy._orders)
        self._strategy._orders.clear()

    def _book_exit(self, order: Any, fill: Any) -> None:
        trade, info = self.open[order.data], order.info
        if hasattr(fill, "cost_and_swap"):
            cost, swap = fill.cost_and_swap
        else:  # The stock broker adds the interest that it has charged to an exit's commission.
            cost = order.comminfo.getcommission(fill.closed, fill.price)
            swap = cost - fill.closedcomm
        trade.reduce(abs(fill.closed), fill.price, fill.pnl, cost, swap)
        if fill.psize * trade.side <= 0:
            trade.exit_time = fill.dt
            trade.reason = info.get("reason") or _REASONS.get(order.exectype, "signal")
            trade.trailed = trade.reason == "stop" and info.get(
                "trailed", order.exectype == bt.Order.StopTrail
            )
            trade.ambiguous = info.get("ambiguous", False)
            self.closed.append(self.open.pop(order.data))

    def _book_entry(self, order: Any, fill: Any) -> None:
        feed, info = order.data, order.info
        if feed not in self.open:
            sizing = self.sizings.pop(feed, None)
            stop, target = info.get("levels", (math.nan, math.nan))
            self.open[feed] = Trade(
                feed,
                1 if fill.opened > 0 else -1,
                fill.dt,
                info.get("vote", math.nan),
                stop,
                target,
                sizing if sizing and sizing.units == abs(fill.opened) else Sizing(),
            )
        self.open[feed].add(abs(fill.opened), fill.price, fill.openedcomm)


def trade_log_of(strategy: Any) -> TradeLog:
    if "_gp_trade_log" not in vars(strategy):
        strategy._gp_trade_log = TradeLog(strategy)
    log: TradeLog = strategy._gp_trade_log
    return log
