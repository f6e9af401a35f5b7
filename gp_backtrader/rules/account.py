"""Money. Amounts arise in the quote currency, and `rate` turns them into the account's."""

import math
from typing import NamedTuple, TypeVar

from ..arrays import Ints
from ..settings.account import AccountSettings
from ..symbols import as_pair

Days = TypeVar("Days", int, Ints)

_WEDNESDAY, _SATURDAY = 2, 5


class Account(NamedTuple):
    """The account's settings, as the numbers that the rules read."""

    in_base_currency: bool
    leverage: float
    spread: float
    commission: float
    swap_long: float
    swap_short: float
    contract_size: float
    pip: float
    lot_step: float
    ticks_a_unit: float
    units_a_step: float
    fewest_steps: float
    most_steps: float

    @classmethod
    def of(cls, symbol: str, settings: AccountSettings) -> "Account":
        pair, step = as_pair(symbol), settings.lot_step
        as_they_are = {name: float(value) for name, value in settings if name in cls._fields}
        return cls(
            in_base_currency=pair is not None and settings.account_currency == pair.base,
            ticks_a_unit=_tidy(10 / settings.pip),
            units_a_step=_tidy(step * settings.contract_size),
            fewest_steps=float(round(settings.lot_min / step)),
            most_steps=float(round(settings.lot_max / step)) if settings.lot_max else math.inf,
            **as_they_are,
        )


def _tidy(number: float) -> float:
    """0.07 * 100000 is not quite 7000, and such a residue would keep a position open."""
    return float(f"{number:.12g}")


def rate_at(account: Account, price: float, listed_rate: float) -> float:
    """The quote currency's worth. `listed_rate` is the day's: 1 unless the currency is a third."""
    return 1 / price if account.in_base_currency else listed_rate


def price_profit(units: float, entry_price: float, price: float, rate: float) -> float:
    """What the price's move has made for `units`, which are negative for a short."""
    return units * ((price - entry_price) * rate)


def net_profit(gain: float, costs: float, earned_swap: float) -> float:
    """A trade that only paid for itself nets 0, not a rounding error that would count as a win."""
    net = gain - costs + earned_swap
    return net if abs(net) > 1e-9 * (costs + abs(earned_swap)) else 0.0


def margin(account: Account, units: float, price: float, rate: float) -> float:
    return abs(units) * (price * rate * (1 / account.leverage))


def fill_cost(account: Account, units: float, rate: float) -> float:
    """Half the spread, and one side's commission."""
    half_spread = account.spread * account.pip / 2
    return abs(units) * (half_spread * rate + account.commission / account.contract_size)


def swap(account: Account, units: float, nights: float, rate: float) -> float:
    """What holding `units` earns over `nights`; negative if it costs."""
    pips = account.swap_long if units > 0 else account.swap_short
    return abs(units) * (account.pip * pips * nights * rate)


def nights_before(day: Days) -> Days:
    """Swap nights before a `date.toordinal()`, or an array of them. Subtract two to count a span.

    Wednesday counts three nights, and Saturday and Sunday none.
    """
    weeks, weekday = divmod(day - 1, 7)
    return 7 * weeks + weekday + 2 * (weekday > _WEDNESDAY) - (weekday > _SATURDAY)
