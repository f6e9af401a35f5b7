"""backtrader's time: days since year 1 as a float in UTC, good to about ten microseconds."""

from datetime import datetime
from typing import Any

import backtrader as bt
import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Times
from ..errors import InputError
from ..prices.frame import UNIX_EPOCH_DAY

TOLERANCE = 1e-9  # Of a day.

_A_SECOND = 1 / 86_400
_EPOCH = np.datetime64(0, "us")
_MILLISECONDS_A_DAY = 86_400_000


def to_numbers(times: Times) -> Floats:
    days, rest = np.divmod(times - _EPOCH, np.timedelta64(1, "D"))
    return np.asarray((days + UNIX_EPOCH_DAY) + rest / np.timedelta64(1, "D"))


def to_times(numbers: ArrayLike) -> Times:
    """Times to the millisecond. A daily bar that a feed stamps 23:59:59.99999 gets its date."""
    days, fraction = np.divmod(np.asarray(numbers, dtype=float), 1)
    clock = np.rint(fraction * _MILLISECONDS_A_DAY) % _MILLISECONDS_A_DAY
    milliseconds = (days - UNIX_EPOCH_DAY) * _MILLISECONDS_A_DAY + clock
    return np.asarray(_EPOCH + milliseconds.astype(np.int64).astype("timedelta64[ms]"))


def local(data: Any, number: float) -> float:
    """The time on the feed's own clock, which differs if it was given a `tz`."""
    if data._tz is None:
        return number
    # A daily bar has its session's last instant, which `num2date` would round to the next day.
    session_end = datetime.combine(data.num2date(number - _A_SECOND).date(), data.p.sessionend)
    is_session_end = data.date2num(session_end) == number
    return float(bt.date2num(session_end if is_session_end else data.num2date(number)))


def require_ascending(data: Any, before: float, now: float) -> None:
    """Check the time of a feed's new bar. Only ticks and the like may share one."""
    if now < before:
        raise InputError(
            f"the feed's bar at {data.num2date(now)} follows a later one: times must ascend, "
            "so sort the prices oldest first"
        )
    if now == before and data._timeframe >= bt.TimeFrame.Days:
        raise InputError(
            f"the feed has several bars on {data.num2date(now).date()}; if they are shorter than "
            "a day, give it a timeframe, such as timeframe=bt.TimeFrame.Minutes"
        )
