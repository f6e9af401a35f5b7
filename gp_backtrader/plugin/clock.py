"""backtrader's time: days since year 1 as a float, good to about ten microseconds."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import Floats
from ..prices.frame import UNIX_EPOCH_DAY

TOLERANCE = 1e-9  # Of a day.

_EPOCH = np.datetime64(0, "us")
_MILLISECONDS_A_DAY = 86_400_000


def to_numbers(times: NDArray[np.datetime64]) -> Floats:
    days, rest = np.divmod(times - _EPOCH, np.timedelta64(1, "D"))
    return np.asarray((days + UNIX_EPOCH_DAY) + rest / np.timedelta64(1, "D"))


def to_times(numbers: ArrayLike) -> NDArray[np.datetime64]:
    """Times to the millisecond. A daily bar that a feed stamps 23:59:59.99999 gets its date."""
    days, fraction = np.divmod(np.asarray(numbers, dtype=float), 1)
    clock = np.rint(fraction * _MILLISECONDS_A_DAY) % _MILLISECONDS_A_DAY
    milliseconds = (days - UNIX_EPOCH_DAY) * _MILLISECONDS_A_DAY + clock
    return np.asarray(_EPOCH + milliseconds.astype(np.int64).astype("timedelta64[ms]"))
