"""Whether the day or the month comes first: settled once for a whole file."""

from dataclasses import dataclass
from datetime import date
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from .fault import FileError, quoted

Order = Literal["day", "month", "year"]

NO_TIME = np.datetime64("NaT", "us")
_FIRST_YEAR, _END_YEAR = 1700, 2200
_MONTH_STARTS = np.arange(f"{_FIRST_YEAR}-01", f"{_END_YEAR}-02", dtype="M8[M]").astype("M8[D]")
_MONTH_LENGTHS = np.diff(_MONTH_STARTS).astype(np.int16)
_CLEARLY_MORE_EVEN = 4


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
        times[~exists] = NO_TIME
        return times


def settled_times(
    parts: DateParts, cells: NDArray[np.bytes_], dayfirst: bool | None, first_line: int
) -> NDArray[np.datetime64]:
    """The times in the one order that every date allows, or that spaces the bars evenly."""
    if not parts.either_order.any():
        return parts.times("day")
    orders: list[Order] = ["day", "month"]
    if parts.short_year[parts.either_order].all():
        orders.append("year")
    readings = {first: parts.times(first) for first in orders}
    readable = np.logical_or.reduce([~np.isnat(times) for times in readings.values()])
    misfits = {first: readable & np.isnat(times) for first, times in readings.items()}
    allowed = [first for first in orders if dayfirst in (None, first == "day")]
    fitting = [readings[first] for first in allowed if not misfits[first].any()]
    if not fitting:
        nearest = min(allowed, key=lambda first: int(misfits[first].sum()))
        row = int(misfits[nearest].argmax())
        cause = (
            ", as other dates have; write them all one way"
            if dayfirst is None
            else "; leave out the dayfirst or monthfirst option"
        )
        raise FileError(
            f"{quoted(cells[row])} cannot have the {nearest} first{cause}", first_line + row
        )
    if len(fitting) == 1:
        return fitting[0]

    ranked = sorted(
        ((_unevenness(times[readable]), times) for times in fitting), key=lambda r: r[0]
    )
    (least, best), *others = ranked
    for unevenness, other in others:
        differs = readable & (best != other)
        if differs.any() and unevenness <= _CLEARLY_MORE_EVEN * least:
            row = int(differs.argmax())
            remedy = (
                "pass dayfirst=True or False (--dayfirst or --monthfirst)"
                if dayfirst is None
                else "write the years in four digits"
            )
            raise FileError(
                f"{quoted(cells[row])} may be {best[row].astype('M8[D]')} or "
                f"{other[row].astype('M8[D]')}; {remedy}",
                first_line + row,
            )
    return best


def _unevenness(times: NDArray[np.datetime64]) -> float:
    """The longest step between rows, in typical steps."""
    days = np.abs(np.diff(times)) / np.timedelta64(1, "D")
    days = days[days > 0]
    if len(days) == 0:
        return 1.0
    typical = float(np.median(days))
    # Bars a year apart are days that were taken for years.
    return np.inf if typical > 360 else float(days.max()) / typical
