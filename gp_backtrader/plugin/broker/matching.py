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
from .orders import ALIVE, LIMIT, MARKET, STOP, closed_by
from .resting import (
    Orders,
    attempt,
    fill_at_start,
    fill_entry,
    fill_in_range,
    first_on_the_way,
    is_final_stop,
    is_in_range,
)

_AT_ONCE = (MARKET, bt.Order.Historical)


def play_bar(broker: Any) -> None:
    """Book swap and fill orders on the feeds that have a new bar."""
    market, resting = _due_orders(broker)
    swaps_later = _book_early_swaps(broker, market) if broker.swapping else []
    for order in _exits_first(broker, market) if len(market) > 1 else market:
        _fill_at_market(broker, order)
    for instrument in swaps_later:
        broker.book_swap(instrument)
    for instrument, orders in resting.items():
        fill_at_start(broker, instrument, orders)
        if not instrument.position.size and fill_entry(broker, instrument, orders):
            fill_at_start(broker, instrument, orders)
    _go_to_the_worst(broker, resting)
    for instrument, orders in resting.items():
        fill_in_range(broker, instrument, orders)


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
        elif kind not in (LIMIT, STOP) or is_in_range(order, instrument.high, instrument.low):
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
        for child in broker._toactivate:  # For a bracket, this is the bar after its entry.
            if child.parent is order:
                child.activate()
    elif order.exectype == MARKET:
        bar = instrument.open, instrument.high, instrument.low
        broker.attempt(order, broker._try_exec_market, *bar)
    else:
        broker.attempt(order, broker._try_exec)


def _go_to_the_worst(broker: Any, resting: dict[Instrument, Orders]) -> None:
    """Move every position against its holder, and close them all if the cushion runs out.

    An order on the way that leaves a position, such as a partial stop, begins a new stretch.
    """
    reached: dict[Instrument, float] = {}
    while True:
        firsts, turns = {}, {}
        for each, orders in resting.items():
            if orders and (first := first_on_the_way(each, orders)):
                firsts[each] = first
                if not is_final_stop(each, first):
                    turns[each] = first
        if not turns and _least_cushion(broker) > 0:
            return
        paths = {
            each: _stretch(each, reached.get(each), firsts.get(each))
            for each in broker.traded
            if each.position.size
        }
        if _stop_out(broker, paths) or not turns:
            return
        reached |= {each: worst for each, (_, worst) in paths.items()}
        for each, order in turns.items():
            attempt(broker, each, resting[each], order)


def _least_cushion(broker: Any) -> float:
    """A quick bound: the cushion with every price at whichever extreme is worse for it."""
    least: float = broker.cash
    for each in broker.traded:
        if each.position.size:
            least += each.least_cushion(broker.stop_out)
    return least


def _stop_out(broker: Any, paths: dict[Instrument, tuple[float, float]]) -> bool:
    """Close every position where the cushion runs out, if it does, as all move together."""
    level = broker.stop_out
    at_start = at_worst = broker.cash
    for instrument, (start, worst) in paths.items():
        at_start += instrument.cushion(start, level)
        at_worst += instrument.cushion(worst, level)
    if not (paths and (share := fills.stop_out_share(level, at_start, at_worst)) >= 0):
        return False
    for order in tuple(broker.pending):
        broker.cancel(order)
    for instrument, (start, worst) in paths.items():
        broker.liquidate(instrument, fills.price_along(start, worst, share))
    return True


def _stretch(instrument: Instrument, since: float | None, order: Any) -> tuple[float, float]:
    """Where a position starts, and its worst price: the `order`'s, or else the bar's extreme."""
    if not instrument.moved:
        return instrument.close, instrument.close
    start, high, low = instrument.path()
    level = math.nan if order is None else order.created.price
    side = math.copysign(1, instrument.position.size)
    return since or start, fills.worst_price(side, level, high, low)
