"""Margin, on our broker or on the stock one, under our scheme or any other."""

from typing import Any

from ...rules import money
from ...rules.money import Contract, contract_for
from ...settings.account import AccountSettings
from ..comminfo import ForexCommInfo
from .orders import MARKET, left_after, market_sizes, unfilled


def contract_of(broker: Any, data: Any) -> Contract:
    """The feed's contract. Under any other scheme than ours, a lot is a single unit."""
    scheme = broker.getcommissioninfo(data)
    if isinstance(scheme, ForexCommInfo):
        return scheme.contract
    single_units = {"contract_size": 1, "lot_min": 1, "lot_step": 1, "lot_max": None}
    account = AccountSettings.for_symbol(data._name, {}).model_copy(update=single_units)
    return contract_for(data._name, account)


def margin_of(scheme: Any, units: float, price: float) -> float:
    """What holding `units` ties up."""
    if isinstance(scheme, ForexCommInfo):
        return money.margin(scheme.contract, units, price, scheme.rate(price))
    return float(scheme.getoperationcost(units, price) / scheme.get_leverage())


def others_margin(broker: Any, data: Any, with_entries: bool = True) -> float:
    """That of the other feeds' positions that are not being closed, and their unfilled entries."""
    total = 0.0
    for feed in broker.cerebro.datas:
        if feed is data:
            continue
        held, sizes = broker.getposition(feed).size, market_sizes(broker, feed)
        units = abs(left_after(held, sizes))
        if with_entries:
            units = abs(held + sum(sizes)) + _waiting_entries(broker, feed)
        if units:
            total += margin_of(broker.getcommissioninfo(feed), units, feed.close[0])
    return total


def can_hold(broker: Any, data: Any, units: float, price: float, others: float) -> bool:
    """Whether the equity can margin `units` of this feed, beside the margin of the `others`."""
    needed = margin_of(broker.getcommissioninfo(data), units, price)
    return money.can_margin(needed + others, broker.getvalue())


def _waiting_entries(broker: Any, data: Any) -> float:
    """Only orders that say so count: any other limit or stop order may be an exit."""
    return float(
        sum(
            abs(order.executed.remsize)
            for order in unfilled(broker)
            if order.data is data and order.exectype != MARKET and order.info.get("margin_checked")
        )
    )
