"""Whether the day or the month comes first: settled once for a whole file."""

from dataclasses import dataclass
from datetime import date
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from .fault import FileError, quoted

Order = Literal["day", "month", "year"]

_NO_TIME = np.datetime64("NaT", "us")
_FIRST_YEAR, _END_YEAR = 1700, 2200
_MONTH_STARTS = np.arange(f"{_FIRST_YEAR}-01", f"{_END_YEAR}-02", dtype="M8[M]").astype("M8[D]")
_MONTH_LENGTHS = np.diff(_MONTH_STARTS).astype(np.int16)
_CLEARLY_MORE_EVEN = 4
_ASK = "pass dayfirst=True or False (--dayfirst or --monthfirst)"


@dataclass
class DateParts:
    """Each row's date. Where it is in `either_order`, `day` is merely its first number."""

    year: NDArray[np.int16]
    month: NDArray[np.int16]
    day: NDArray[np.int16]
    clock: NDArray[np.int64]  # microseconds since midnight; negative for no readable time
    either_order: NDArray[np.bool_]
    short_year: NDArray[np.bool_]

    @classmethod
    def unread(cls, rows: int) -> Self:
        year, month, day = np.zeros((3, rows), np.int16)
        either_order, short_year = np.zeros((2, rows), bool)
        return cls(year, month, day, np.full(rows, -1), either_order, short_year)

    def times(self, first: Order) -> NDArray[np.datetime64]:
        """The times with that part first; NaT where the calendar has no such date."""
        year, month, day = self.year, self.month, self.day
        if first == "month":
            day, month = np.where(self.either_order, [month, day], [day, month])
        elif first == "year":
            day, year = np.where(self.either_order, [year, day], [day, year])
        if self.short_year.any():
            next_year = date.today().year + 1
            year = np.where(self.short_year, next_year - (next_year - year) % 100, year)
        exists = (year >= _FIRST_YEAR) & (year < _END_YEAR) & (month >= 1) & (month <= 12)
        months = np.where(exists, (year - _FIRST_YEAR) * 12 + month - 1, 0)
        exists &= (day >= 1) & (day <= _MONTH_LENGTHS[months]) & (self.clock >= 0)
        days = _MONTH_STARTS.view(np.int64)[months] + (day - 1)
        times = (days * 86_400_000_000 + self.clock).view("M8[us]")
        times[~exists] = _NO_TIME
        return times


def settled_times(
    parts: DateParts, cells: NDArray[np.bytes_], dayfirst: bool | None, first_line: int
) -> NDArray[np.datetime64]:
    """The times in the one order that every date allows, or that spaces the bars evenly."""
    if not parts.either_order.any():
        return parts.times("day")
    readings = _readings(parts)
    readable = np.logical_or.reduce([~np.isnat(times) for times in readings.values()])
    allowed = [first for first in readings if dayfirst in (None, first == "day")]
    misfits = {first: readable & np.isnat(readings[first]) for first in allowed}
    fitting = [readings[first] for first in allowed if not misfits[first].any()]
    if not fitting:
        nearest = min(allowed, key=lambda first: int(misfits[first].sum()))
        row = int(misfits[nearest].argmax())
        remedy = (
            "write all dates one way"
            if dayfirst is None
            else "leave out dayfirst (--dayfirst, --monthfirst)"
        )
        message = f"{quoted(cells[row])} cannot have the {nearest} first; {remedy}"
        raise FileError(message, first_line + row)
    if len(fitting) == 1:
        return fitting[0]

    best, *others = sorted(fitting, key=_unevenness)
    for other in others:
        differs = readable & (best != other)
        if differs.any() and _unevenness(other) <= _CLEARLY_MORE_EVEN * _unevenness(best):
            row = int(differs.argmax())
            one, another = (times[row].astype("M8[D]") for times in (best, other))
            remedy = _ASK if dayfirst is None else "write the years in four digits"
            message = f"{quoted(cells[row])} may be {one} or {another}; {remedy}"
            raise FileError(message, first_line + row)
    return best


def _readings(parts: DateParts) -> dict[Order, NDArray[np.datetime64]]:
    readings: dict[Order, NDArray[np.datetime64]]
    readings = {"day": parts.times("day"), "month": parts.times("month")}
    if parts.short_year[parts.either_order].all():
        # In 23.01.02 the year may come first. Days that are taken for years are a year apart.
        year_first = parts.times("year")
        if np.median(_steps(year_first)) < 360:
            if np.median(_steps(readings["day"])) >= 360:
                readings["day"][:] = readings["month"][:] = _NO_TIME
            readings["year"] = year_first
    return readings


def _steps(times: NDArray[np.datetime64]) -> NDArray[np.float64]:
    """The days from each row to the next; a single day if there are none."""
    days = np.abs(np.diff(times[~np.isnat(times)])) / np.timedelta64(1, "D")
    return days[days > 0] if days.any() else np.ones(1)


def _unevenness(times: NDArray[np.datetime64]) -> float:
    """The longest step between rows, in typical steps."""
    steps = _steps(times)
    return float(steps.max() / np.median(steps))
