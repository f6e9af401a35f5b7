"""Money. Amounts arise in the quote currency, and `rate` turns them into the account's."""

import math
from typing import NamedTuple, TypeVar

from ..arrays import Ints
from ..settings.account import SPREAD_SHARE, AccountSettings
from ..symbols import as_pair

Days = TypeVar("Days", int, Ints)

_WEDNESDAY, _SATURDAY = 2, 5


class Contract(NamedTuple):
    """One symbol's terms, as the numbers that the rules read."""

    in_base_currency: float  # 1 if the account is kept in the pair's base currency.
    margin_share: float  # Of a position's worth.
    spread: float  # In units of price.
    spread_share: float  # Of the price, on top of that.
    slippage: float  # In units of price.
    commission: float  # A unit a side.
    contract_size: float
    pip: float
    ticks_a_unit: float  # A tick is a tenth of a pip.
    lot_step: float
    units_a_step: float
    fewest_steps: float
    most_steps: float


def contract_for(symbol: str, account: AccountSettings) -> Contract:
    pair, step = as_pair(symbol), account.lot_step
    return Contract(
        in_base_currency=float(pair is not None and account.account_currency == pair.base),
        margin_share=1 / account.leverage,
        spread=float((account.spread or 0) * account.pip),
        spread_share=SPREAD_SHARE if account.spread is None else 0.0,
        slippage=float(account.slippage * account.pip),
        commission=account.commission / account.contract_size,
        contract_size=float(account.contract_size),
        pip=float(account.pip),
        ticks_a_unit=tidy(10 / account.pip),
        lot_step=float(step),
        units_a_step=tidy(step * account.contract_size),
        fewest_steps=float(round(account.lot_min / step)),
        most_steps=float(round(account.lot_max / step)) if account.lot_max else math.inf,
    )


def tidy(number: float) -> float:
    """0.07 * 100000 is not quite 7000, and such a residue would keep a position open."""
    return float(f"{number:.12g}")


def rate_at(contract: Contract, price: float, listed_rate: float) -> float:
    """The quote currency's worth. `listed_rate` is the day's: 1 unless the currency is a third."""
    return 1 / price if contract.in_base_currency else listed_rate


def price_profit(units: float, entry_price: float, price: float, rate: float) -> float:
    """What the price's move has made for `units`, which are negative for a short."""
    return units * ((price - entry_price) * rate)


def net_profit(gain: float, costs: float, earned_swap: float) -> float:
    """A trade that only paid for itself nets 0, not a rounding error that would count as a win."""
    net = gain - costs + earned_swap
    return net if abs(net) > 1e-9 * (costs + abs(earned_swap)) else 0.0


def margin(contract: Contract, units: float, price: float, rate: float) -> float:
    return abs(units) * (price * rate * contract.margin_share)


def can_margin(needed: float, equity: float) -> bool:
    """Whether the equity covers the margin, allowing for rounding when the two are equal."""
    return needed <= equity * (1 + 1e-12)


def fill_cost(
    contract: Contract, units: float, price: float, rate: float, bar_spread: float, slips: bool
) -> float:
    """Half the wider of the contract's spread and the bar's, any slippage, and the commission."""
    spread = max(contract.spread + contract.spread_share * price, bar_spread)
    lost = spread * 0.5 + (contract.slippage if slips else 0.0)
    return abs(units) * (lost * rate + contract.commission)


def can_pay(cost: float, balance: float) -> bool:
    """An entry whose costs the balance cannot pay is refused. An exit never is."""
    return cost <= balance


def swap(
    contract: Contract, units: float, long_pips: float, short_pips: float, rate: float
) -> float:
    """What `units` earn over some nights, for which a long and a short get those pips in all."""
    return abs(units) * ((long_pips if units > 0 else short_pips) * (contract.pip * rate))


def nights_before(day: Days) -> Days:
    """Swap nights before a `date.toordinal()`, or an array of them. Subtract two to count a span.

    Wednesday counts three nights, and Saturday and Sunday none.
    """
    weeks, weekday = divmod(day - 1, 7)
    return 7 * weeks + weekday + 2 * (weekday > _WEDNESDAY) - (weekday > _SATURDAY)
