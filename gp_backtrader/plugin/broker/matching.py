"""A bar's events at the broker, in the order of docs/trading.md. They suit any strategy's orders.

An order may carry these in its `info`:

    margin_checked  its margin was checked when it was decided, so the fill does not check again
    reduce_only     it is live only while a position that it would close is held
"""

import math
from typing import Any

import backtrader as bt

from ...rules import fills
from .instrument import Instrument
from .orders import ALIVE, LIMIT, MARKET, STOP, STOP_KINDS, closed_by

Orders = list[Any]

_AT_ONCE = (MARKET, bt.Order.Historical)
_AT_A_LEVEL = (LIMIT, *STOP_KINDS)


def play_bar(broker: Any) -> None:
    """Book swap and fill orders on the feeds that have a new bar."""
    market, resting = _due_orders(broker)
    swaps_later = _book_early_swaps(broker, market) if broker.swapping else []
    for order in _exits_first(broker, market) if len(market) > 1 else market:
        _fill_at_market(broker, order)
    for instrument in swaps_later:
        broker.book_swap(instrument)
    for instrument, orders in resting.items():
        _fill_entries(broker, instrument, orders)
        _fill_exits_at_start(broker, instrument, orders)
    if _least_cushion(broker) <= 0:
        _stop_out(broker, resting)
    for instrument, orders in resting.items():
        _fill_exits_in_range(broker, instrument, orders)


def _due_orders(broker: Any) -> tuple[Orders, dict[Instrument, Orders]]:
    """The market orders, and each feed's others that this bar may fill. Stale ones expire here."""
    market: Orders = []
    resting: dict[Instrument, Orders] = {}
    for order in tuple(broker.pending):
        instrument, kind = broker.instruments[order.data], order.exectype
        if order.valid and order.status in ALIVE and order.expire():
            broker.withdraw(order)
        elif not instrument.moved:
            continue
        elif kind in _AT_ONCE:
            market.append(order)
        elif kind not in (LIMIT, STOP) or _is_in_range(order, instrument.high, instrument.low):
            resting.setdefault(instrument, []).append(order)
    if len(resting) > 1:
        resting = dict(sorted(resting.items(), key=lambda item: item[0].place))
    return market, resting


def _book_early_swaps(broker: Any, market: Orders) -> list[Instrument]:
    """Returns the feeds whose orders fill at the last close, and so come before the night."""
    later = []
    for instrument in broker.swapping:
        if not instrument.moved:
            continue
        orders = [order for order in market if order.data is instrument.data]
        if (instrument.was_close_only or broker.p.coc) and all(
            _fills_at_close(broker, instrument, order) for order in orders
        ):
            later.append(instrument)
        else:
            broker.book_swap(instrument)
    return later


def _exits_first(broker: Any, market: Orders) -> Orders:
    """Each feed's leading exits, and then the rest. Orders of one feed keep their sequence."""
    # The expert's orders take the feeds' order, though they may come from different bars.
    market.sort(
        key=lambda o: broker.instruments[o.data].place if o.info.get("margin_checked") else 0
    )
    held = {order.data: broker.positions[order.data].size for order in market}
    exits: Orders = []
    rest: Orders = []
    for order in market:
        size = order.executed.remsize
        only_closes = closed_by(size, held[order.data]) == size
        held[order.data] = held[order.data] + size if only_closes else 0
        (exits if only_closes else rest).append(order)
    return exits + rest


def _fills_at_close(broker: Any, instrument: Instrument, order: Any) -> bool:
    if order.exectype != MARKET or not order.info.get("coc", True):
        return False
    return bool(broker.p.coc or (instrument.was_close_only and order.created.dt < instrument.time))


def _fill_at_market(broker: Any, order: Any) -> None:
    instrument = broker.instruments[order.data]
    if not (order.status in ALIVE and order.active()):
        return
    if _fills_at_close(broker, instrument, order):
        broker.attempt(order, broker.fill_at_close)
    elif order.exectype == MARKET:
        bar = instrument.open, instrument.high, instrument.low
        broker.attempt(order, broker._try_exec_market, *bar)
    else:
        broker.attempt(order, broker._try_exec)


def _fill_entries(broker: Any, instrument: Instrument, orders: Orders) -> None:
    """Fill the waiting orders that open or add. Each has then had its turn, and leaves the list."""
    position = instrument.position
    for order in tuple(orders):
        if order.size * position.size < 0 or order.info.get("reduce_only"):
            continue
        orders.remove(order)
        if order.status in ALIVE and order.active():
            bar, was_flat = _path(instrument, order), not position.size
            price = fills.fill_price(_direction(order), order.created.price, *bar)
            _attempt(broker, instrument, order, *bar)
            if was_flat and position.size:
                instrument.entered_at = price if order.exectype in _AT_A_LEVEL else position.price


def _fill_exits_at_start(broker: Any, instrument: Instrument, orders: Orders) -> None:
    for order in orders:
        start, high, low = _path(instrument, order)
        if _is_reached(instrument, order, start, start):
            _attempt(broker, instrument, order, start, high, low)


def _fill_exits_in_range(broker: Any, instrument: Instrument, orders: Orders) -> None:
    """Stops go first: a bar does not tell which level came first, so the worse is assumed."""
    if len(orders) > 1 and orders[0].exectype == LIMIT:
        orders.sort(key=lambda order: order.exectype == LIMIT)
    for order in orders:
        start, high, low = _path(instrument, order)
        if order.exectype not in (LIMIT, STOP):
            if _is_live(instrument, order):
                _attempt(broker, instrument, order, start, high, low)
        elif _is_reached(instrument, order, high, low):
            if order.exectype == STOP and any(
                other.exectype == LIMIT and _is_reached(instrument, other, high, low)
                for other in orders
            ):
                order.addinfo(ambiguous=True)
            _attempt(broker, instrument, order, start, high, low)


def _least_cushion(broker: Any) -> float:
    """A quick bound: the cushion with every price at whichever extreme is worse for it."""
    least: float = broker.cash
    for each in broker.traded:
        if each.position.size:
            least += min(
                each.cushion(each.high, broker.stop_out), each.cushion(each.low, broker.stop_out)
            )
    return least


def _stop_out(broker: Any, resting: dict[Instrument, Orders]) -> None:
    """Close every position where the cushion runs out, as all move to their worst together."""
    level, paths = broker.stop_out, []
    at_start = at_worst = broker.cash
    for instrument in broker.traded:
        if instrument.position.size:
            start, worst = _worst_path(instrument, resting.get(instrument, []))
            paths.append((instrument, start, worst))
            at_start += instrument.cushion(start, level)
            at_worst += instrument.cushion(worst, level)
    share = fills.stop_out_share(level, at_start, at_worst)
    if paths and share >= 0:
        for order in tuple(broker.pending):
            broker.cancel(order)
        for instrument, start, worst in paths:
            broker.liquidate(instrument, fills.price_along(start, worst, share))


def _worst_path(instrument: Instrument, orders: Orders) -> tuple[float, float]:
    """A position's start and worst price. A feed with no new bar stays at its latest close."""
    if not instrument.moved:
        return instrument.close, instrument.close
    size = instrument.position.size
    start, high, low = fills.path_after(
        instrument.entered_at, instrument.open, instrument.high, instrument.low
    )
    side, stop = math.copysign(1, size), math.nan
    for order in orders:
        closes_all = order.exectype in STOP_KINDS and side * (size + order.executed.remsize) <= 0
        if closes_all and order.status in ALIVE and order.active():
            level = order.created.price
            stop = stop if side * stop > side * level else level
    return start, fills.worst_price(side, stop, high, low)


def _path(instrument: Instrument, order: Any) -> tuple[float, float, float]:
    """The start, high and low of the part of the bar in which the order was live."""
    if instrument.entered_at > 0 and order.info.get("reduce_only"):
        return fills.path_after(
            instrument.entered_at, instrument.open, instrument.high, instrument.low
        )
    return instrument.open, instrument.high, instrument.low


def _direction(order: Any) -> float:
    """The way that the price must go to reach the order: a buy stop lies above, a limit below."""
    return 1.0 if (order.size > 0) == (order.exectype != LIMIT) else -1.0


def _is_in_range(order: Any, high: float, low: float) -> bool:
    return fills.reaches(_direction(order), order.created.price, high, low)


def _is_reached(instrument: Instrument, order: Any, high: float, low: float) -> bool:
    at_level = order.exectype in _AT_A_LEVEL and _is_in_range(order, high, low)
    return at_level and _is_live(instrument, order)


def _is_live(instrument: Instrument, order: Any) -> bool:
    size = order.executed.remsize
    if order.info.get("reduce_only") and closed_by(size, instrument.position.size) != size:
        return False
    return bool(order.status in ALIVE and order.active())


def _attempt(
    broker: Any, instrument: Instrument, order: Any, start: float, high: float, low: float
) -> None:
    """Let backtrader price the fill, so that its slippage settings and trailing stops hold."""
    level = order.created.price
    if order.exectype == LIMIT:
        broker.attempt(order, broker._try_exec_limit, start, high, low, level)
    elif order.exectype in STOP_KINDS:
        broker.attempt(order, broker._try_exec_stop, start, high, low, level, instrument.close)
    else:
        broker.attempt(order, broker._try_exec)
