"""One feed's orders that wait for a price: which of them a bar reaches, and in what order.

Each has one turn in a bar, after which it leaves the list of `orders`.
"""

import math
from typing import Any

import backtrader as bt

from ...rules import fills
from .instrument import Instrument
from .orders import ALIVE, LIMIT, STOP, STOP_KINDS, closed_by

Orders = list[Any]

_AT_A_LEVEL = (LIMIT, *STOP_KINDS)


def fill_at_start(broker: Any, instrument: Instrument, orders: Orders) -> None:
    for order in tuple(orders):
        start = _path(instrument, order)[0]
        if _is_reached(instrument, order, start, start):
            attempt(broker, instrument, orders, order)


def fill_entry(broker: Any, instrument: Instrument, orders: Orders) -> bool:
    """Open a position inside the range, by the nearest order that will. Returns whether one did."""
    entries = [o for o in orders if o.exectype != bt.Order.Close and _is_live(instrument, o)]
    for order in sorted(entries, key=lambda order: _distance(instrument, order)):
        level = order.created.price
        attempt(broker, instrument, orders, order)
        if instrument.position.size:
            at_level = order.exectype in _AT_A_LEVEL
            instrument.entered_at = level if at_level else instrument.position.price
            return True
    return False


def first_on_the_way(instrument: Instrument, orders: Orders) -> Any:
    """The first order that the price meets as it moves against the position, if any."""
    first, (_, high, low) = None, instrument.path()
    for order in orders:
        is_met = _is_against(instrument, order) and is_in_range(order, high, low)
        if is_met and _is_live(instrument, order):
            is_nearer = first is None or _distance(instrument, order) < _distance(instrument, first)
            first = order if is_nearer else first
    return first


def is_final_stop(instrument: Instrument, order: Any) -> bool:
    """Whether it is sure to close all of the position."""
    size = instrument.position.size
    return order.exectype in STOP_KINDS and closed_by(order.executed.remsize, size) == -size


def fill_in_range(broker: Any, instrument: Instrument, orders: Orders) -> None:
    """A bar does not tell which level came first, so those against the position are assumed to."""
    if len(orders) > 1:
        orders.sort(
            key=lambda o: (
                o.exectype == bt.Order.Close,
                not _is_against(instrument, o),
                _distance(instrument, o),
            )
        )
    for order in tuple(orders):
        _, high, low = _path(instrument, order)
        if order.exectype not in (LIMIT, STOP):  # These may trail, or wait for the close.
            if _is_live(instrument, order):
                attempt(broker, instrument, orders, order)
        elif _is_reached(instrument, order, high, low):
            if order.exectype == STOP and any(
                other.exectype == LIMIT and _is_reached(instrument, other, high, low)
                for other in orders
            ):
                order.addinfo(ambiguous=True)
            attempt(broker, instrument, orders, order)


def attempt(broker: Any, instrument: Instrument, orders: Orders, order: Any) -> None:
    """Let backtrader price the fill, so that its slippage settings and trailing stops hold."""
    orders[:] = [other for other in orders if other is not order]
    level, (start, high, low) = order.created.price, _path(instrument, order)
    if instrument.was_close_only and high == low and is_in_range(order, high, low):
        high, low = math.inf, -math.inf  # A lone close is no range to hold slippage to.
    if order.exectype == LIMIT:
        broker.attempt(order, broker._try_exec_limit, start, high, low, level)
    elif order.exectype in STOP_KINDS:
        broker.attempt(order, broker._try_exec_stop, start, high, low, level, instrument.close)
    else:
        broker.attempt(order, broker._try_exec)


def is_in_range(order: Any, high: float, low: float) -> bool:
    return fills.reaches(_direction(order), order.created.price, high, low)


def _path(instrument: Instrument, order: Any) -> tuple[float, float, float]:
    """The start, high and low of the part of the bar in which the order was live."""
    if instrument.entered_at > 0 and order.info.get("reduce_only"):
        return instrument.path()
    return instrument.open, instrument.high, instrument.low


def _direction(order: Any) -> float:
    """The way that the price must go to reach the order: a buy stop lies above, a limit below."""
    return 1.0 if (order.size > 0) == (order.exectype != LIMIT) else -1.0


def _distance(instrument: Instrument, order: Any) -> float:
    return float(abs(order.created.price - instrument.open))


def _is_against(instrument: Instrument, order: Any) -> bool:
    """Whether the position must lose for the price to reach it. A triggered order is a limit."""
    waits = order.exectype != bt.Order.Close and not order.triggered
    return bool(waits and _direction(order) * instrument.position.size < 0)


def _is_reached(instrument: Instrument, order: Any, high: float, low: float) -> bool:
    at_level = order.exectype in _AT_A_LEVEL and is_in_range(order, high, low)
    return at_level and _is_live(instrument, order)


def _is_live(instrument: Instrument, order: Any) -> bool:
    size = order.executed.remsize
    if order.info.get("reduce_only") and closed_by(size, instrument.position.size) != size:
        return False
    return bool(order.status in ALIVE and order.active())
