"""A position's stop and target, as real orders."""

import math
from typing import Any

import backtrader as bt

from .fill import waiting_market_orders


class Protection:
    """Two orders, of which one cancels the other. A level that is NaN has none."""

    def __init__(self, strategy: Any, entry: Any, units: float, stop: float, target: float) -> None:
        self._strategy, self._entry, self._data = strategy, entry, entry.p.data
        self._position = strategy.broker.getposition(self._data)
        self._side, self._units = math.copysign(1, units), abs(units)
        self.stop, self._target = stop, target
        self._orders: list[Any] = []
        self._place()

    def move_stop(self, level: float) -> None:
        if math.isnan(level) or level == self.stop:
            return
        self.stop = level
        if self._stop_order is None:
            self._place()  # The target too, since the older order wins a bar that reaches both.
        else:
            self._stop_order.created.price = level
            self._set_at = self._data.datetime[0]

    def follow_position(self) -> None:
        """Cover just what will be held at the next open, whatever a subclass has ordered."""
        if self._orders and self._entry.status != bt.Order.Accepted:
            waiting = waiting_market_orders(self._strategy.broker, self._data)
            coming = self._position.size + sum(order.executed.remsize for order in waiting)
            if (units := max(self._side * coming, 0)) != self._units:
                self._units = units
                self._place()

    def cancel(self) -> None:
        for order in self._orders:
            if order.alive():
                self._strategy.cancel(order)

    def _place(self) -> None:
        self.cancel()
        self._set_at = self._data.datetime[0]
        self._stop_order: Any = self._order(bt.Order.Stop, self.stop, None)
        target_order = self._order(bt.Order.Limit, self._target, self._stop_order)
        self._orders = [order for order in (self._stop_order, target_order) if order is not None]

    def _order(self, kind: int, level: float, sibling: Any) -> Any:
        if not (self._units and level > 0):  # backtrader would read 0 as "at the close".
            return None
        send = self._strategy.sell if self._side > 0 else self._strategy.buy
        order = send(size=self._units, price=level, exectype=kind, oco=sibling, _checksubmit=False)
        order.active = self._is_live
        return order

    def _is_live(self) -> bool:
        """From the entry's own bar on, but not when another feed makes the broker revisit a bar."""
        held = self._side * self._position.size >= self._units
        return bool(held and self._data.datetime[0] > self._set_at)
