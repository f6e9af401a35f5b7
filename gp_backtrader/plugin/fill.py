"""What the stock broker is doing when it asks a commission scheme for a figure.

backtrader gives the scheme a size and a price, but a date, a swap and a margin check
need the order. As backtrader does to find an object's owner, we look up the call stack; nothing
there is changed. The names read are those of the pinned release.
"""

import sys
from types import CodeType, FrameType
from typing import Any, NamedTuple

import backtrader as bt

_EXECUTE = bt.brokers.BackBroker._execute.__code__
_GET_VALUE = bt.brokers.BackBroker.get_value.__code__
_DEEPEST_CALL = 3  # Leaves room for a subclass of the scheme that wraps our method.


class Fill(NamedTuple):
    broker: Any
    order: Any
    opens: bool  # The opening leg of a real fill: not a closing one, nor the trial at submission.
    position_after: float
    balance: float
    previous_close_time: float | None  # Set if the fill is at that close.


def current_fill() -> Fill | None:
    """The fill in progress, or None if the caller was not called by the broker."""
    names = _locals_of(_EXECUTE)
    if names is None:
        return None
    opens = names["ago"] is not None and "popened" in names
    return Fill(names["self"], names["order"], opens, names["psize"], names["cash"], names["dtcoc"])


def valuing_one_position() -> bool:
    """Whether the broker is answering `getvalue([data])`, as for `order_target_percent`."""
    names = _locals_of(_GET_VALUE)
    return names is not None and len(names["datas"]) == 1


def _locals_of(code: CodeType) -> dict[str, Any] | None:
    frame: FrameType | None = sys._getframe(3)
    for _ in range(_DEEPEST_CALL):
        if frame is None or frame.f_code is code:
            return frame and frame.f_locals
        frame = frame.f_back
    return None


def waiting_market_orders(broker: Any, data: Any) -> list[Any]:
    """The market orders on a feed that the broker will fill next, oldest first."""
    if not (broker.pending or broker.submitted):
        return []
    return [
        order
        for order in (*broker.pending, *broker.submitted)
        if order is not None
        and order.p.exectype in (None, bt.Order.Market)
        and order.p.data is data
    ]


def left_after(held: float, orders: list[Any]) -> float:
    """What remains of a position once the orders against it have filled."""
    for order in orders:
        if held * order.size < 0:
            held = held + order.size if abs(order.size) < abs(held) else 0.0
    return held
