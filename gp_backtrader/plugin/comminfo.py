"""One symbol's contract and costs."""

from typing import Any, Unpack

import backtrader as bt

from ..errors import InputError
from ..rules import money
from ..settings.account import AccountSettings
from ..settings.keywords import CommInfoKeywords
from ..terms import terms_for

_ACCOUNT_PARAMS = [name for name in AccountSettings.model_fields if name != "cash"]


class ForexCommInfo(bt.CommInfoBase):
    """The margin, spread, commission, swap and currency conversion of one symbol.

    Sizes are in units, of which a lot has 100,000. It needs a `ForexBroker`, which our other
    classes put in place. To change what a fill costs, override `_getcommission`.

    Args:
        symbol: The market, such as "GBPJPY". The defaults follow from it.
        conversion: A Series of what one unit of the quote currency is worth in a third
            `account_currency`, in place of the bundled rates.
        **params: The account's settings, except `cash`, which is the broker's.
    """

    params = (
        ("symbol", None),
        ("conversion", None),
        *((name, None) for name in _ACCOUNT_PARAMS),
        ("stocklike", True),
        ("commtype", bt.CommInfoBase.COMM_FIXED),
    )

    # backtrader tells a scheme neither the date nor the order, so the broker points it to the
    # Instrument that it is being asked about.
    instrument: Any = None

    def __init__(self, **params: Unpack[CommInfoKeywords]) -> None:
        super().__init__()
        if not isinstance(self.p.symbol, str):
            raise InputError('ForexCommInfo needs a symbol, such as symbol="GBPJPY"')
        if "cash" in params:
            raise InputError("cash is the broker's: set it with cerebro.broker.setcash()")
        AccountSettings.checked(params)  # backtrader has taken those that it knows.
        self._default_currency: str | None = ""
        self.default_to(None)

    def default_to(self, currency: str | None) -> None:
        """Keep the account in this currency, unless `account_currency` was given."""
        if currency == self._default_currency:
            return
        self._default_currency = currency
        given = {name: getattr(self.p, name) for name in _ACCOUNT_PARAMS}
        given["account_currency"] = self.p.account_currency or currency
        self.settings = AccountSettings.for_symbol(self.p.symbol, given)
        self.terms = terms_for(self.p.symbol, self.settings, self.p.conversion)
        self.contract = self.terms.contract

    def rate(self, price: float) -> float:
        """What one unit of the quote currency is worth to the account, at the current bar."""
        if self.terms.conversion is None:
            return money.rate_at(self.contract, price, 1.0)
        if self.instrument is None:
            raise InputError("a third currency's rate depends on the date: ask during a run")
        listed_rate: float = self.instrument.listed_rate()
        return listed_rate

    def get_leverage(self) -> float:
        return self.settings.leverage

    def getoperationcost(self, size: float, price: float) -> float:
        return abs(self.getvaluesize(size, price))

    def getvaluesize(self, size: float, price: float) -> float:
        """What `size` is worth in the account's currency; negative for a short."""
        if self.instrument is None:
            raise _wrong_broker()
        return size * price * self.rate(price) if size else 0.0

    def getsize(self, price: float, cash: float) -> int:
        """The units that are worth `cash`."""
        return int(money.tidy(cash / (price * self.rate(price))))

    def profitandloss(self, size: float, price: float, newprice: float) -> float:
        return money.price_profit(size, price, newprice, self.rate(newprice)) if size else 0.0

    def _getcommission(self, size: float, price: float, pseudoexec: bool) -> float:
        """All that a fill costs: half the spread, any slippage, and the commission."""
        bar_spread, slips = (0.0, True) if self.instrument is None else self.instrument.fill_terms
        return money.fill_cost(self.contract, size, price, self.rate(price), bar_spread, slips)

    def confirmexec(self, size: float, price: float) -> None:
        """backtrader's word that a fill is real, which only a subclass can have a use for."""
        if type(self) is not ForexCommInfo:
            super().confirmexec(size, price)

    def cashadjust(self, size: float, price: float, newprice: float) -> float:
        """Only another broker than ours asks for this."""
        raise _wrong_broker()


def _wrong_broker() -> InputError:
    return InputError(
        "ForexCommInfo needs its own broker: add `cerebro.broker = gp.ForexBroker()` before "
        "you set the cash and the ForexCommInfo"
    )
