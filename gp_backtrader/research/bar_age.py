"""How old a bar is, and whether an order from it can still be trusted."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..prices.spacing import DAY, HOUR, INSTANT, trades_all_weekend
from ..study.market import Market

_MOST_BEHIND_UTC = 8 * HOUR  # A file does not name its clock, which may be California's.


class BarAge(NamedTuple):
    hours: float  # Since the bar ended, if its clock is UTC. Negative if it has not.
    is_stale: bool  # A newer bar should have closed by now.
    may_be_unfinished: bool  # Its file may have been written while the bar was forming.


def bar_age(market: Market, time: np.datetime64, now: np.datetime64) -> BarAge:
    """The age, at `now` in UTC, of the market's bar that begins at `time`."""
    length = market.step
    end = time + length
    traded = now - end
    if length <= DAY and not trades_all_weekend(market.times):
        traded = _weekday_time(now) - _weekday_time(end)
    written = _file_written(market) if time == market.times[-1] else None
    may_be_unfinished = written is not None and written < end + _MOST_BEHIND_UTC
    return BarAge(float((now - end) / HOUR), bool(traded >= length), bool(may_be_unfinished))


def _weekday_time(time: np.datetime64) -> np.timedelta64:
    """The time since 1970, less the weekends."""
    day = time.astype("M8[D]")
    today = time - day if np.is_busday(day) else INSTANT
    return np.timedelta64(int(np.busday_count("1970-01-01", day)), "D") + today


def _file_written(market: Market) -> np.datetime64 | None:
    """When the newest of its files was saved. The other sources hold only finished bars."""
    data = market.prices.attrs.get("origin", {}).get("data", "")
    with suppress(OSError):
        paths = [Path(file) for file in (data if isinstance(data, list) else [data])]
        if all(path.is_absolute() for path in paths):
            return np.datetime64(max(path.stat().st_mtime_ns for path in paths) // 1000, "us")
    return None
