"""A position's stop and target, as real orders."""

import math
from typing import Any

from .broker.orders import ACCEPTED, ALIVE, LIMIT, STOP, market_sizes


class Protection:
    """Two orders, of which one cancels the other. A level that is NaN has none.

    They wait with their entry, and are live from its fill on, even within that bar.
    """

    def __init__(self, strategy: Any, entry: Any, units: float, stop: float, target: float) -> None:
        self._strategy, self.entry, self._data = strategy, entry, entry.data
        self.side, self.units = math.copysign(1, units), abs(units)
        self.stop, self.target = stop, target
        self._trailed = False
        self._stop_order: Any = None
        self._target_order: Any = None

    def place(self) -> None:
        self.cancel()
        self._stop_order = self._order(STOP, self.stop, None)
        self._target_order = self._order(LIMIT, self.target, self._stop_order)

    def move_stop(self, level: float) -> None:
        if math.isnan(level) or level == self.stop:
            return
        self.stop, self._trailed = level, True
        if self._stop_order is None:
            self.place()
        else:
            self._stop_order.created.price = level
            self._stop_order.info["trailed"] = True

    def follow_position(self) -> None:
        """Cover just what will be held at the next open, whatever a subclass has ordered."""
        if self.entry.status != ACCEPTED:
            broker = self._strategy.broker
            coming = broker.getposition(self._data).size + sum(market_sizes(broker, self._data))
            if (units := max(self.side * coming, 0)) != self.units:
                self.units = units
                self.place()

    def cancel(self) -> None:
        for order in (self._stop_order, self._target_order):
            if order is not None and order.status in ALIVE:
                self._strategy.cancel(order)

    def _order(self, kind: int, level: float, sibling: Any) -> Any:
        if not (self.units and level > 0):  # backtrader would read 0 as "at the close".
            return None
        send = self._strategy.sell if self.side > 0 else self._strategy.buy
        return send(
            data=self._data,
            size=self.units,
            price=level,
            exectype=kind,
            oco=sibling,
            reduce_only=True,
            trailed=self._trailed,
            _checksubmit=False,
        )
