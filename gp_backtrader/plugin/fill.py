"""Which fill the stock broker is pricing.

backtrader gives a commission scheme a size and a price, but a date, a swap and a margin check
need the order. As backtrader does to find an object's owner, we look up the call stack; nothing
there is changed. The names read are those of the pinned release.
"""

import sys
from types import FrameType
from typing import Any, NamedTuple

import backtrader as bt

_EXECUTE = bt.brokers.BackBroker._execute.__code__
_DEEPEST_CALL = 4  # Leaves room for subclasses that wrap `getcommission`.


class Fill(NamedTuple):
    broker: Any
    order: Any
    opens: bool  # The opening leg of a real fill: not a closing one, nor the trial at submission.
    position_after: float
    balance: float
    previous_close_time: float | None  # Set if the fill is at that close.


def current_fill() -> Fill | None:
    """The fill in progress, or None if the caller was not called by the broker."""
    frame: FrameType | None = sys._getframe(1)
    for _ in range(_DEEPEST_CALL):
        if frame is None:
            break
        if frame.f_code is _EXECUTE:
            names = frame.f_locals
            opens = names["ago"] is not None and "popened" in names
            return Fill(
                names["self"], names["order"], opens, names["psize"], names["cash"], names["dtcoc"]
            )
        frame = frame.f_back
    return None


def waiting_market_orders(broker: Any, data: Any) -> list[Any]:
    """The market orders on a feed that the broker will fill next, oldest first."""
    waiting = [*getattr(broker, "pending", ()), *getattr(broker, "submitted", ())]
    return [
        order
        for order in waiting
        if order is not None and order.p.data is data and order.exectype == bt.Order.Market
    ]


def left_after(held: float, orders: list[Any]) -> float:
    """What remains of a position once the orders against it have filled."""
    for order in orders:
        if held * order.size < 0:
            held = held + order.size if abs(order.size) < abs(held) else 0.0
    return held
