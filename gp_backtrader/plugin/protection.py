"""A position's stop and target, as real orders."""

import math
from typing import Any

import backtrader as bt


class Protection:
    """Two orders, of which one cancels the other. A level that is NaN has none."""

    def __init__(self, strategy: Any, entry: Any, units: float, stop: float, target: float) -> None:
        self._strategy, self._entry, self._data = strategy, entry, entry.p.data
        self._units, self.stop, self._target = units, stop, target
        self._stop_order: Any = None
        self._orders: list[Any] = []
        self._place()

    def move_stop(self, level: float) -> None:
        if math.isnan(level) or level == self.stop:
            return
        self.stop = level
        if self._stop_order is None:
            self.cancel()  # The target is made anew: the older order wins a bar that reaches both.
            self._place()
        else:
            self._stop_order.created.price = level
            self._set_at = self._data.datetime[0]

    def cancel(self) -> None:
        for order in self._orders:
            if order.alive():
                self._strategy.cancel(order)

    def _place(self) -> None:
        self._set_at = self._data.datetime[0]
        self._stop_order = self._order(bt.Order.Stop, self.stop, None)
        target_order = self._order(bt.Order.Limit, self._target, self._stop_order)
        self._orders = [order for order in (self._stop_order, target_order) if order is not None]

    def _order(self, kind: int, level: float, sibling: Any) -> Any:
        if not level > 0:  # No price gets there, and backtrader reads 0 as "at the close".
            return None
        submit = self._strategy.sell if self._entry.isbuy() else self._strategy.buy
        order = submit(
            size=self._units, price=level, exectype=kind, oco=sibling, _checksubmit=False
        )
        order.active = self._is_live
        return order

    def _is_live(self) -> bool:
        """From the entry's own bar on, but not when another feed makes the broker revisit a bar."""
        entered = self._entry.status == bt.Order.Completed
        return bool(entered and self._data.datetime[0] > self._set_at)
