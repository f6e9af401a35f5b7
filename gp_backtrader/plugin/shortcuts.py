"""Quicker ways to do two things that backtrader does several times at every bar."""

from collections.abc import Iterator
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
