"""The terms on which a symbol trades: its contract, and its rates and swaps at any time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from .arrays import Floats, Times
from .errors import InputError
from .prices.conversion import Conversion, conversion_for
from .prices.frame import stamp
from .rules.money import Contract, contract_for
from .settings.account import AccountSettings, Swap

_EVER = np.datetime64("0001-01-01", "us")


class SwapTable(NamedTuple):
    """Pips a night, each in force from its time on."""

    name: str
    times: Times
    pips: Floats

    def at(self, times: Times) -> Floats:
        """The values in force at ascending `times`. To have none is an error."""
        newest = self.times.searchsorted(times, "right") - 1
        if len(newest) and newest[0] < 0:
            raise InputError(
                f"{self.name} has no value at {stamp(times[0])}, as it begins at "
                f"{stamp(self.times[0])}; add an earlier one, or start later"
            )
        return self.pips[newest]


@dataclass(frozen=True, eq=False)
class Terms:
    """Both engines read a symbol's terms from here."""

    symbol: str
    account: AccountSettings
    contract: Contract
    conversion: Conversion | None  # If the account is kept in a third currency.
    swaps: tuple[SwapTable, ...]  # A long's and a short's; none if both are always 0.


def terms_for(symbol: str, account: AccountSettings, rates: "pd.Series[float] | None") -> Terms:
    """`rates` convert the quote currency to the account's, in place of the bundled ones."""
    swaps = {"swap_long": account.swap_long, "swap_short": account.swap_short}
    return Terms(
        symbol,
        account,
        contract_for(symbol, account),
        conversion_for(symbol, account.account_currency, rates),
        tuple(map(_swap_table, swaps, swaps.values())) if any(swaps.values()) else (),
    )


def _swap_table(name: str, swap: Swap) -> SwapTable:
    times, pips = (list(swap), list(swap.values())) if isinstance(swap, dict) else ([_EVER], [swap])
    return SwapTable(name, np.array(times, "datetime64[us]"), np.array(pips, float))
