"""Longer bars from shorter ones, or from ticks."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Floats, Ints, Times
from ..errors import InputError
from ..wording import significant
from .bars import Bars
from .frame import stamp
from .repairs import Repairs
from .spacing import (
    DAY,
    HOUR,
    INSTANT,
    MINUTE,
    SATURDAY,
    floored,
    sample_steps,
    trades_all_weekend,
    weekdays,
)

_WEEK = 7 * DAY
_UNITS = {"M": MINUTE, "H": HOUR, "D": DAY, "W": _WEEK}
_TO_TRADING_DAY = np.array([0, 0, 0, 0, 0, -1, 1]) * DAY  # by weekday, from Monday


@dataclass(frozen=True)
class Timeframe:
    name: str
    length: np.timedelta64

    @classmethod
    def named(cls, name: str) -> Self:
        """From MetaTrader's name for it, in either case."""
        match = re.fullmatch(r"([MH])([1-9]\d{0,3})|([DW])1", str(name).strip().upper())
        if match:
            length = _UNITS[match[1] or match[3]] * int(match[2] or 1)
            if match[3] or DAY % length == INSTANT:
                return cls(match[0], length)
        raise InputError(
            f"unknown timeframe {name!r}; give D1, W1, or minutes or hours that divide a day, "
            "such as M5 or H4"
        )

    def starts(self, times: Times, all_weekend: bool) -> Times:
        """The start of the bar to which each time belongs."""
        if self.length < DAY:
            return floored(times, self.length)
        days = floored(times, DAY)
        if not all_weekend:
            days += _TO_TRADING_DAY[weekdays(days)]
        return days - weekdays(days) * DAY if self.length == _WEEK else days


def timeframe_name(step: np.timedelta64) -> str:
    """MetaTrader's name for bars that far apart, or else the seconds between them."""
    if 28 * DAY <= step <= 31 * DAY:
        return "MN1"
    for letter, unit in reversed(_UNITS.items()):
        if not step % unit:
            return f"{letter}{step // unit}"
    return f"{significant(60 * float(step / MINUTE), 3)} s"


def longer_bars(bars: Bars, timeframe: Timeframe, repairs: Repairs, *, are_ticks: bool) -> Bars:
    """Finished bars of the timeframe, each labelled by its start, from clean bars or ticks."""
    all_weekend = trades_all_weekend(bars.times)
    starts = timeframe.starts(bars.times, all_weekend)
    ends = bars.times
    if not are_ticks:
        length = _bar_length(bars.times)
        # One step between two bars may well be a weekend.
        if (length <= timeframe.length or len(bars) == 2) and np.array_equal(starts, bars.times):
            return bars
        ends = bars.times + length
        ends[:-1] = np.minimum(ends[:-1], bars.times[1:])
        last_starts = timeframe.starts(ends - np.timedelta64(1, "us"), all_weekend)
        _refuse_overhang(bars.times[last_starts > starts], timeframe)
    longer, last_rows = _merged(bars, starts)
    # The shorter bars have been judged, and bear out whatever looks odd in the longer ones.
    repairs.kept = {"flat bars", "times" if timeframe.length < DAY else "closes"}
    if len(longer.leaps):
        repairs.kept.add("leaps")
    if _is_last_finished(longer.times, ends[last_rows], timeframe, all_weekend):
        return longer
    repairs.record("dropped {} at the end, which was unfinished", longer.times[-1:])
    return longer.take(slice(-1))


def _bar_length(times: Times) -> np.timedelta64:
    """The commonest step. The median would be too long where quiet minutes have no bar."""
    steps, counts = np.unique(sample_steps(times), return_counts=True)
    return np.timedelta64(steps[counts.argmax()]) if len(steps) else INSTANT


def _refuse_overhang(times: Times, timeframe: Timeframe) -> None:
    """A bar that straddles two longer ones would put later prices into the first."""
    if len(times):
        raise InputError(
            f"the bar at {stamp(times[0])} does not fit in one {timeframe.name} bar; "
            "give shorter bars, or a timeframe that is made of whole ones"
        )


def _merged(bars: Bars, starts: Times) -> tuple[Bars, Ints]:
    """One bar for each run of equal `starts`, and the last row of each run."""
    last_rows = np.flatnonzero(np.append(starts[1:] != starts[:-1], True))
    first_rows = np.append(0, last_rows[:-1] + 1)
    merged: dict[str, Floats]
    merged = {name: bars[name][first_rows] for name in ("open", "spread") if name in bars.columns}
    for name, merge in (("high", np.maximum), ("low", np.minimum), ("volume", np.add)):
        if name in bars.columns:
            merged[name] = merge.reduceat(bars[name], first_rows)
    # The close and any further column take their last value.
    return bars.with_times(starts).take(last_rows).with_columns(**merged), last_rows


def _is_last_finished(starts: Times, ends: Times, timeframe: Timeframe, all_weekend: bool) -> bool:
    """`ends` says how far the prices reach in each of the longer bars."""
    if all_weekend or timeframe.length < DAY:
        return bool(ends[-1] >= starts[-1] + timeframe.length)
    due = starts + min(timeframe.length, 5 * DAY)
    overruns = (ends - due)[:-1][weekdays(due[:-1]) == SATURDAY]
    # In a clock east of London, Friday's trading runs on into Saturday.
    if weekdays(due[-1:]) == SATURDAY and len(overruns):
        due += max(INSTANT, overruns[-1])
    return bool(ends[-1] >= due[-1])
