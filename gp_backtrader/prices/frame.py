"""What "prices" are: ascending naive times, and positive open, high, low and close."""

import numpy as np
import pandas as pd

from ..arrays import Ints

COLUMNS = ["open", "high", "low", "close"]
UNIX_EPOCH_DAY = 719_163  # date(1970, 1, 1).toordinal()


def stamp(time: pd.Timestamp | np.datetime64) -> str:
    """A bar's time as people write it: the date alone at midnight."""
    return str(pd.Timestamp(time)).removesuffix(" 00:00:00")


def day_numbers(times: pd.DatetimeIndex) -> Ints:
    """Each time's `date.toordinal()`."""
    return times.to_numpy().astype("datetime64[D]").astype(np.int64) + UNIX_EPOCH_DAY
