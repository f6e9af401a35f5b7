"""The European Central Bank's daily reference rates, which ship inside the package."""

from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

from ..errors import InputError
from ..symbols import Pair, as_pair, usual_pip
from .frame import COLUMNS

SOURCE = "European Central Bank reference rates: one fixing a day, not a broker's bars"


@cache
def euro_rates() -> pd.DataFrame:
    """Units of each currency that one euro cost, a row a day. Shared: do not change it."""
    with files(__package__).joinpath("ecb_rates.csv").open("rb") as table:
        rates = pd.read_csv(table, index_col="date", parse_dates=True, date_format="%Y-%m-%d")
    return rates.assign(EUR=1.0).rename_axis("time")


def cross_rate(pair: Pair) -> "pd.Series[float] | None":
    """The pair's unrounded daily price; None if either currency is not bundled."""
    rates = euro_rates()
    return rates[pair.quote] / rates[pair.base] if set(pair) <= set(rates) else None


def bundled_prices(symbol: str = "GBPJPY") -> pd.DataFrame:
    """Close-only daily prices since 1999, from the European Central Bank's reference rates.

    They are one fixing a day, not a broker's bars.

    Args:
        symbol: Any pair of USD, JPY, GBP, CHF, CAD, AUD, NZD and EUR.
    """
    pair = as_pair(symbol)
    cross = None if pair is None else cross_rate(pair)
    if pair is None or cross is None:
        raise InputError(
            f"no bundled prices for {symbol!r}: they cover pairs of "
            f"{', '.join(euro_rates().columns)}; for other symbols use a file or Yahoo"
        )
    ticks_per_unit = round(10 / usual_pip(pair))
    close = np.rint(cross * ticks_per_unit) / ticks_per_unit
    prices = pd.DataFrame(dict.fromkeys(COLUMNS, close))
    prices.attrs = {
        "symbol": str(pair),
        "source": SOURCE,
        "notes": [],
        "origin": {"data": "bundled"},
    }
    return prices
