"""backtrader's orders, made and copied quickly, and questions about those that wait.

The stock constructor and `clone` take most of a run's time. These orders have the same attributes.
"""

from typing import Any

import backtrader as bt
from backtrader.order import OrderData
from backtrader.utils import AutoDict

MARKET, LIMIT, STOP = bt.Order.Market, bt.Order.Limit, bt.Order.Stop
STOP_KINDS = (STOP, bt.Order.StopTrail)
ACCEPTED = bt.Order.Accepted
ALIVE = (bt.Order.Created, bt.Order.Submitted, ACCEPTED, bt.Order.Partial)


class _Figures(OrderData):
    """An order's figures as created or as executed. What is still at its start is the class's."""

    dt = trailamount = trailpercent = margin = None
    size: float = 0
    remsize: float = 0
    p1 = p2 = psize = pprice = 0
    price = pricelimit = _plimit = pclose = value = comm = pnl = 0.0
    exbits: Any = ()


class _QuickOrder:
    """Attributes that are not set come from the params, as in any order."""

    status = bt.Order.Created
    broker = comminfo = _plimit = valid = parent = None
    triggered = False
    _active = True
    position = 0
    executed: Any
    data: Any

    def clone(self) -> Any:
        self.executed.markpending()
        twin, executed = object.__new__(type(self)), object.__new__(_Figures)
        executed.__dict__ = self.executed.__dict__.copy()
        twin.__dict__ = self.__dict__.copy()
        twin.executed = executed
        return twin

    @property
    def dteos(self) -> float:
        """The end of the order's session, which only orders of other kinds need."""
        return float(self.data._getnexteos()[1])


class Buy(_QuickOrder, bt.BuyOrder):
    pass


class Sell(_QuickOrder, bt.SellOrder):
    pass


def quick_order(
    owner: Any, data: Any, size: float, kind: int, price: float | None, tradeid: int, info: Any
) -> Any:
    """A market, limit or stop order with no parent and no expiry. `size` is negative to sell."""
    order_class: Any = Buy if size > 0 else Sell
    order, params = object.__new__(order_class), object.__new__(order_class.params)
    created, executed = object.__new__(_Figures), object.__new__(_Figures)
    created.dt, created.size, created.pclose = data.datetime[0], size, data.close[0]
    created.price = created.pricelimit = price or created.pclose
    executed.remsize, executed.exbits = size, []
    params.owner, params.data, params.size, params.price = owner, data, abs(size), price
    params.exectype, params.tradeid = kind, tradeid
    order.owner, order.data, order.size = owner, data, size
    order.exectype, order.tradeid = kind, tradeid
    order.p = order.params = params
    order.ref, order.created, order.executed = next(bt.Order.refbasis), created, executed
    order.info = AutoDict(info)
    return order


def unfilled(broker: Any) -> list[Any]:
    """The orders that a broker holds, oldest first."""
    return [order for order in (*broker.pending, *broker.submitted) if order is not None]


def market_sizes(broker: Any, data: Any) -> list[float]:
    """What is left of each market order on a feed, oldest first; negative to sell."""
    sizes = []
    for order in (*broker.pending, *broker.submitted):
        if order is not None and order.exectype == MARKET and order.data is data:
            sizes.append(order.executed.remsize)
    return sizes


def left_after(held: float, sizes: list[float]) -> float:
    """What remains of a position once the orders against it have filled."""
    for size in sizes:
        held += closed_by(size, held)
    return held


def closed_by(size: float, held: float) -> float:
    """The part of an order's `size` that closes what is `held`."""
    if size * held >= 0:
        return 0
    return size if abs(size) <= abs(held) else -held
