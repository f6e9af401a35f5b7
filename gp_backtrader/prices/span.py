"""From the dates that a user asks for to the bars that are traded."""

from datetime import date, datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Times
from ..errors import InputError
from .frame import stamp

When = str | date | np.datetime64 | None


class Span(NamedTuple):
    """The bars from index `first` up to, but not including, `stop`."""

    first: int
    stop: int

    @property
    def bars(self) -> int:
        return self.stop - self.first


class Period(NamedTuple):
    """The times from `first` to `last`, both included."""

    first: np.datetime64
    last: np.datetime64


def bounds_of(when: When, name: str) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The first and last instant of a year, month or day, written year first, or of a time."""
    if isinstance(when, datetime | np.datetime64) and not pd.isna(when):
        time = pd.Timestamp(when).tz_localize(None)
        return time, time
    text = str(when).strip()
    try:
        if text[:4].isdigit():  # Which rules out 01/02/2023, read differently around the world.
            period = pd.Period(text.replace(".", "-", 2))
            return period.start_time, period.start_time if ":" in text else period.end_time
    except ValueError:
        pass
    raise InputError(f"{name} must be a date, year first, like 2023-01-31, not {text[:40]!r}")


def asked_span(times: Times, start: When, end: When) -> Span:
    """The bars from `start` to `end`, both included."""
    if not len(times):
        raise InputError("the prices hold no bars")
    first = 0 if start is None else (pd.Index(times) < bounds_of(start, "start")[0]).sum()
    stop = len(times) if end is None else (pd.Index(times) <= bounds_of(end, "end")[1]).sum()
    if first >= stop:
        raise InputError(
            f"no bars from {start or 'the start'} to {end or 'the end'}; "
            f"choose dates within {stamp(times[0])} to {stamp(times[-1])}, the earlier first"
        )
    return Span(int(first), int(stop))


def too_few_bars(bars: int, warm_up: int) -> InputError:
    return InputError(
        f"too few bars: {warm_up + 2} are needed ({warm_up} to warm up and 2 to trade), and "
        f"there are {bars}; give more bars, or shorten the warm-up with past and atr_period"
    )
