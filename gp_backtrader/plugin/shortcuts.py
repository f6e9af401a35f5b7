"""Quicker ways to do what backtrader does at every bar."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import backtrader as bt


def step_lines(lines: Any, size: int) -> None:
    """As `lines.advance(size)`, for buffers that hold all their bars."""
    for line in lines.lines:
        if line.mode == line.QBuffer:
            line.advance(size)
        else:
            line._idx += size
            line.lencount += size


class QuickCollection(bt.metabase.ItemCollection):
    """The stock one can be looped over only by counting until that raises an error."""

    _items: list[Any]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)


class QuietStrategy(bt.Strategy):
    """Keeps no Trades and spreads no news of the cash, if only our own classes could hear of them.

    Those read nothing but the orders.
    """

    @cached_property
    def _is_overheard(self) -> bool:
        parts = [self, self.sizer, *self.analyzers, *self.getobservers()]
        is_patched = any(name.startswith("notify_") for name in vars(self))
        are_ours = all(type(part).__module__.startswith(f"{__package__}.") for part in parts)
        return bool(is_patched or self.cerebro.p.quicknotify or not are_ours)

    def _addnotification(self, order: Any, quicknotify: bool = False) -> None:
        if self._is_overheard:
            super()._addnotification(order, quicknotify)
        else:
            self._orderspending.append(order)

    def _notify(self, qorders: Any = (), qtrades: Any = ()) -> None:
        if self._is_overheard:
            super()._notify(qorders, qtrades)
            return
        for order in self._orderspending:
            for analyzer in self.analyzers:
                analyzer.notify_order(order)
