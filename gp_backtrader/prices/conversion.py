"""The rate from a symbol's quote currency to a third currency that the account is kept in."""

from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..errors import InputError
from ..symbols import Pair, as_pair, quote_currency
from .bundled import cross_rate, euro_rates
from .frame import day_numbers

_OLDEST_RATE_DAYS = 7
_SAME_MARKET = 0.02  # Two sources of one rate differ by less than this share on a typical day.


class Conversion(NamedTuple):
    """A table of daily rates. A bar sees only those dated before its own day."""

    days: Ints
    values: Floats

    def known_rates(self, days: Ints) -> Floats:
        """The rate for each day (`date.toordinal()`), or NaN where the newest is too old."""
        newest = self.days.searchsorted(days) - 1
        fresh = (newest >= 0) & (days - self.days[newest] <= _OLDEST_RATE_DAYS)
        return np.where(fresh, self.values[newest], np.nan)

    def rates(self, days: Ints) -> Floats:
        """As `known_rates`, but a missing rate is an error."""
        rates = self.known_rates(days)
        if (missing := np.isnan(rates)).any():
            first, last = (date.fromordinal(day) for day in self.days[[0, -1]])
            raise InputError(
                f"no conversion rate in the {_OLDEST_RATE_DAYS} days before "
                f"{date.fromordinal(days[missing.argmax()])} (the rates run from {first} to "
                f"{last}); give a conversion series that covers it, or other dates"
            )
        return rates


def needed_rate(symbol: str, account_currency: str | None) -> Pair | None:
    """The pair that turns the symbol's profits into the account's money, unless its own does."""
    quote = quote_currency(symbol)
    if quote is None or account_currency in (None, quote, *(as_pair(symbol) or ())):
        return None
    return Pair(quote, str(account_currency))


def conversion_for(
    symbol: str, account_currency: str | None, rates: "pd.Series[float] | None"
) -> Conversion | None:
    """The account's table, from `rates` or the bundled ones; None if it needs none."""
    wanted = needed_rate(symbol, account_currency)
    if wanted is None:
        if rates is not None:
            raise InputError(
                "conversion is for an account in a third currency of a pair; "
                "set account_currency to one, or leave conversion out"
            )
        return None
    bundled = cross_rate(wanted)
    if rates is not None:
        return _as_table(_right_way_up(_checked(rates), wanted, bundled))
    if bundled is None:
        raise InputError(
            f"no bundled rate from {wanted.base} to {account_currency} (they cover "
            f"{', '.join(euro_rates().columns)}); give a conversion series"
        )
    return _as_table(bundled)


def _as_table(rates: "pd.Series[float]") -> Conversion:
    return Conversion(day_numbers(pd.DatetimeIndex(rates.index)), np.asarray(rates, float))


def _checked(rates: "pd.Series[float]") -> "pd.Series[float]":
    if not isinstance(rates, pd.Series) or not isinstance(rates.index, pd.DatetimeIndex):
        raise InputError(
            "conversion must be a Series by date, of the account currency that one unit of "
            "the quote currency is worth"
        )
    rates = rates.dropna().astype(float).sort_index(kind="stable").tz_localize(None)
    if rates.empty or not (np.isfinite(rates) & (rates > 0)).all():
        raise InputError("conversion must hold rates, all of them positive")
    return rates


def _right_way_up(
    rates: "pd.Series[float]", wanted: Pair, bundled: "pd.Series[float] | None"
) -> "pd.Series[float]":
    """Brokers quote USDJPY, where an account in dollars needs JPYUSD."""
    named, inverse = as_pair(rates.attrs.get("symbol", "")), Pair(wanted.quote, wanted.base)
    if named not in (None, wanted, inverse):
        raise InputError(f"conversion holds {named}, and this account needs {wanted} or {inverse}")
    if named is None and bundled is not None:
        known = bundled.reindex(rates.index, method="ffill")
        as_given, inverted = (
            (ratio - 1).abs().median() for ratio in (rates / known, rates * known)
        )
        if inverted < _SAME_MARKET < as_given:
            named = inverse
    return 1 / rates if named == inverse else rates
