"""backtrader's orders, made and copied quickly, and questions about those that wait.

The stock constructor and `clone` take most of a run's time. These orders have the same attributes.
"""

from typing import Any

import backtrader as bt
from backtrader.order import OrderData
from backtrader.utils import AutoOrderedDict

MARKET, LIMIT, STOP = bt.Order.Market, bt.Order.Limit, bt.Order.Stop
STOP_KINDS = (STOP, bt.Order.StopTrail)
ACCEPTED = bt.Order.Accepted
ALIVE = (bt.Order.Created, bt.Order.Submitted, ACCEPTED, bt.Order.Partial)

_DEFAULTS = dict(bt.Order.params._getitems())


class _QuickOrder:
    executed: Any
    data: Any

    def clone(self) -> Any:
        self.executed.markpending()
        twin, executed = object.__new__(type(self)), object.__new__(OrderData)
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
    owner: Any, data: Any, size: float, kind: int, price: float | None, tradeid: int
) -> Any:
    """A market, limit or stop order with no parent and no expiry. `size` is negative to sell."""
    order_class: Any = Buy if size > 0 else Sell
    order, params = object.__new__(order_class), object.__new__(order_class.params)
    given = {"owner": owner, "data": data, "price": price, "exectype": kind, "tradeid": tradeid}
    close = data.close[0]
    params.__dict__ = {"size": abs(size), **given}
    order.__dict__ = {
        **_DEFAULTS,
        **given,
        "size": size,
        "p": params,
        "params": params,
        "ref": next(bt.Order.refbasis),
        "status": bt.Order.Created,
        "info": AutoOrderedDict(),
        "created": OrderData(data.datetime[0], size, price or close, None, 0, close, None, None),
        "executed": OrderData(remsize=size),
        "broker": None,
        "comminfo": None,
        "triggered": False,
        "position": 0,
        "_active": True,
        "_plimit": None,
    }
    return order


def unfilled(broker: Any) -> list[Any]:
    """The orders that a broker holds, oldest first."""
    return [order for order in (*broker.pending, *broker.submitted) if order is not None]


def market_sizes(broker: Any, data: Any) -> list[float]:
    """What is left of each market order on a feed, oldest first; negative to sell."""
    return [
        order.executed.remsize
        for order in unfilled(broker)
        if order.exectype == MARKET and order.data is data
    ]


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
