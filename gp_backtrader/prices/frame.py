"""What "prices" are: ascending naive times, and positive open, high, low and close."""

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..errors import InputError
from ..settings.limits import MAX_BARS

COLUMNS = ["open", "high", "low", "close"]
UNIX_EPOCH_DAY = 719_163  # date(1970, 1, 1).toordinal()

_REMEDY = "mend the prices, or load the file with read_prices, which cleans them"


def checked_prices(prices: pd.DataFrame) -> pd.DataFrame:
    """The four price columns as floats, or an InputError that names the first bad bar."""
    if not isinstance(prices, pd.DataFrame) or not isinstance(prices.index, pd.DatetimeIndex):
        raise InputError("prices must be a DataFrame with a DatetimeIndex; see read_prices")
    if len(prices) > MAX_BARS:
        raise InputError(f"{len(prices):,} bars are over the limit of {MAX_BARS:,}; take fewer")
    if prices.index.tz is not None:
        raise InputError("prices must have naive times; drop the zone with .tz_localize(None)")
    names = [str(name).lower() for name in prices.columns]
    if any(names.count(column) != 1 for column in COLUMNS):
        raise InputError(
            "prices need one column each of open, high, low and close; "
            "for close-only prices, set all four to the close"
        )
    try:
        bars = prices.take([names.index(column) for column in COLUMNS], axis=1).to_numpy(float).T
    except (TypeError, ValueError):
        raise InputError(f"prices must be numbers; {_REMEDY}") from None

    times = prices.index.to_numpy()
    high, low = bars[1], bars[2]
    faults = {
        "has no time": np.isnat(times),
        "has a missing (NaN) or infinite price": ~np.isfinite(bars).all(axis=0),
        "has a price that is not positive": (bars <= 0).any(axis=0),
        "is unsorted or repeated: times must ascend": np.append(False, times[1:] <= times[:-1]),
        "has a price outside its high and low": ((bars > high) | (bars < low)).any(axis=0),
    }
    for fault, rows in faults.items():
        if rows.any():
            raise InputError(f"the bar at {stamp(prices.index[rows.argmax()])} {fault}; {_REMEDY}")
    checked = pd.DataFrame(bars.T, index=prices.index, columns=COLUMNS, copy=False)
    checked.attrs = prices.attrs
    return checked


def stamp(time: pd.Timestamp | np.datetime64) -> str:
    """A bar's time as people write it: the date alone at midnight."""
    return str(pd.Timestamp(time)).removesuffix(" 00:00:00")


def day_numbers(times: pd.DatetimeIndex) -> Ints:
    """Each time's `date.toordinal()`."""
    return times.to_numpy().astype("datetime64[D]").astype(np.int64) + UNIX_EPOCH_DAY
