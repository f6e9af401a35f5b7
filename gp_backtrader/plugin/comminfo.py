"""A forex account on the stock broker."""

import math
from datetime import datetime
from typing import Any

import backtrader as bt
import numpy as np

from ..errors import InputError
from ..prices.conversion import conversion_for
from ..rules import account as money
from ..rules.account import Account
from ..rules.sizing import affordable
from ..settings.account import AccountSettings
from ..symbols import as_pair
from .fill import Fill, current_fill, left_after, valuing_one_position, waiting_market_orders

_ACCOUNT_PARAMS = [name for name in AccountSettings.model_fields if name != "cash"]


class ForexCommInfo(bt.CommInfoBase):
    """Margin, spread, commission, swap and currency conversion for one `symbol`.

    Its params are the account's settings, where None is the symbol's default, and `conversion`.
    Under it the broker's cash is the balance, its value is the equity, and sizes are in units
    (100,000 to a lot). An order that the equity cannot margin ends with the status `Margin`.
    """

    params = (
        ("symbol", None),
        ("conversion", None),
        *((name, None) for name in _ACCOUNT_PARAMS),
        ("stocklike", True),
        ("commtype", bt.CommInfoBase.COMM_FIXED),
    )

    def __init__(self, **unknown: Any) -> None:
        super().__init__()
        if not isinstance(self.p.symbol, str):
            raise InputError('ForexCommInfo needs a symbol, such as symbol="GBPJPY"')
        if "cash" in unknown:
            raise InputError("cash is the broker's: set it with cerebro.broker.setcash()")
        given = {name: getattr(self.p, name) for name in _ACCOUNT_PARAMS}
        self.settings = AccountSettings.for_symbol(self.p.symbol, given | unknown)
        self.account = Account.of(self.p.symbol, self.settings)
        currency = self.settings.account_currency
        self._conversion = conversion_for(self.p.symbol, currency, self.p.conversion)
        self._listed_rates: dict[int, float] = {}
        self._has_swap = bool(self.account.swap_long or self.account.swap_short)
        self._feed: Any = None

    def serve(self, broker: Any, data: Any) -> None:
        """Take the date, which backtrader does not pass, from this feed."""
        if data is not self._feed:
            self._refuse_mixed_money(broker, data)
            self._feed = data

    def rate(self, price: float) -> float:
        """What one unit of the quote currency is worth to the account, at the current bar."""
        if self._conversion is None:
            return money.rate_at(self.account, price, 1.0)
        if self._feed is None:
            raise InputError("a third currency's rate depends on the date: ask during a run")
        day = int(self._feed.datetime[0])
        if day not in self._listed_rates:
            self._listed_rates[day] = self._conversion.rates(np.array([day])).item()
        return self._listed_rates[day]

    def get_leverage(self) -> float:
        return math.inf  # So the broker takes nothing from the balance to open a position.

    def getvaluesize(self, size: float, price: float) -> float:
        """Positive for a short too, which keeps it out of the cash, unless it is asked for."""
        units = size if size < 0 and valuing_one_position() else abs(size)
        return units * price * self.rate(price) if size else 0.0

    def getsize(self, price: float, cash: float) -> int:
        return int(cash / self.getvaluesize(1, price))

    def profitandloss(self, size: float, price: float, newprice: float) -> float:
        return money.price_profit(size, price, newprice, self.rate(newprice)) if size else 0.0

    def getcommission(self, size: float, price: float) -> float:
        fill = current_fill()
        if fill is not None:
            self.serve(fill.broker, fill.order.p.data)
        cost = money.fill_cost(self.account, size, self.rate(price))
        if fill is None or not fill.opens:
            return cost
        if cost > fill.balance or not _margin_is_covered(fill, price):
            return math.inf  # Which the broker refuses in its usual way.
        if self._has_swap and fill.previous_close_time is not None:
            # The broker books swap before fills, too early for a position from the last close.
            opened = self._feed.num2date(fill.previous_close_time)
            cost -= self._swap(size, price, opened, self._feed.num2date())
        return cost

    def confirmexec(self, size: float, price: float) -> None:
        """There is nothing to remember of a fill."""

    def get_credit_interest(self, data: Any, pos: Any, dt: datetime) -> float:
        if not self._has_swap:
            return 0.0
        held, broker = pos.size, data.getenvironment().broker
        if broker.p.coc:  # What was closed at the last close was not held overnight.
            orders = waiting_market_orders(broker, data)
            held = left_after(held, [order for order in orders if order.info.get("coc", True)])
        return -self._swap(held, pos.adjbase, pos.datetime, dt)

    def _swap(self, units: float, last_close: float, since: datetime, now: datetime) -> float:
        nights = money.nights_before(now.toordinal()) - money.nights_before(since.toordinal())
        return money.swap(self.account, units, nights, self.rate(last_close))

    def _refuse_mixed_money(self, broker: Any, data: Any) -> None:
        pair, feeds_pair = as_pair(self.p.symbol), as_pair(data._name)
        if pair and feeds_pair and pair != feeds_pair:
            raise InputError(
                f"the feed {data._name} is priced by the ForexCommInfo of {pair}; give each "
                "feed its own, with addcommissioninfo(ForexCommInfo(symbol=...), name=...)"
            )
        currencies = {
            scheme.settings.account_currency or ""
            for scheme in broker.comminfo.values()
            if isinstance(scheme, ForexCommInfo)
        } - {""}
        if len(currencies) > 1:
            raise InputError(
                f"one account cannot be in {' and '.join(sorted(currencies))}; "
                "give every ForexCommInfo the same account_currency"
            )


def account_of(broker: Any, data: Any) -> Account:
    """The feed's account. Under any other scheme than ours, a lot is a single unit."""
    scheme = broker.getcommissioninfo(data)
    if isinstance(scheme, ForexCommInfo):
        return scheme.account
    single_units = {"contract_size": 1, "lot_min": 1, "lot_step": 1, "lot_max": None}
    settings = AccountSettings.for_symbol(data._name, {}).model_copy(update=single_units)
    return Account.of(data._name, settings)


def margin_of(broker: Any, data: Any, units: float, price: float) -> float:
    """What holding `units` ties up, under the feed's scheme."""
    scheme = broker.getcommissioninfo(data)
    if isinstance(scheme, ForexCommInfo):
        scheme.serve(broker, data)
        return money.margin(scheme.account, units, price, scheme.rate(price))
    return float(scheme.getoperationcost(units, price) / scheme.get_leverage())


def can_hold(broker: Any, data: Any, units: float, price: float) -> bool:
    """Whether the equity can margin `units` of this feed, beside the other feeds' positions."""
    needed = margin_of(broker, data, units, price)
    for feed, position in broker.positions.items():
        if feed is not data and position.size:
            kept = left_after(position.size, waiting_market_orders(broker, feed))
            needed += margin_of(broker, feed, kept, feed.close[0])
    return affordable(needed, broker.getvalue())


def _margin_is_covered(fill: Fill, price: float) -> bool:
    checked_when_decided = fill.order.info.get("margin_checked", False)
    return checked_when_decided or can_hold(
        fill.broker, fill.order.p.data, fill.position_after, price
    )
