"""Whether the day or the month comes first: settled once for a whole column."""

from typing import Literal

import numpy as np
import pyarrow as pa

from ...arrays import Floats, Times
from ..row_error import RowError, quoted

Order = Literal["day", "month", "year"]

_CLEARLY_MORE_EVEN = 4
ASK_ORDER = "write dates like 2024-01-31, or give dayfirst= (--dayfirst or --monthfirst)"
_ONE_WAY = "write all dates one way"


def settled_times(
    readings: dict[Order | None, Times], cells: pa.ChunkedArray, dayfirst: bool | None
) -> Times:
    """The times in the one order that every date allows, or that spaces the bars evenly.

    `readings` has the times with each part first, and under None those that read one way only.
    """
    certain = readings[None]
    if len(readings) == 1:
        return certain
    is_open = np.isnat(certain)
    whole = {first: np.where(is_open, times, certain) for first, times in readings.items() if first}
    times = _best_reading(_plausible(whole), cells, dayfirst)
    rows = np.flatnonzero(~np.isnat(times))
    is_later = times[rows[1:]] > times[rows[:-1]]
    is_earlier = times[rows[1:]] < times[rows[:-1]]
    # A spreadsheet rewrites the dates that it can take the wrong way round, and leaves the rest.
    if not is_open.all() and is_later.any() and is_earlier.any():
        row = int(rows[1:][min(is_later, is_earlier, key=np.sum).argmax()])
        message = f"{quoted(cells[row])} is out of order among dates of two forms; {_ONE_WAY}"
        raise RowError(message, row)
    return times


def _plausible(readings: dict[Order, Times]) -> dict[Order, Times]:
    """In 23.01.02 the year may come first. Days that are taken for years are a year apart."""
    if "year" in readings and np.median(_steps(readings["year"])) < 360:
        is_day_yearly = np.median(_steps(readings["day"])) >= 360
        return {"year": readings["year"]} if is_day_yearly else readings
    return {first: times for first, times in readings.items() if first != "year"}


def _best_reading(
    readings: dict[Order, Times], cells: pa.ChunkedArray, dayfirst: bool | None
) -> Times:
    readable = np.logical_or.reduce([~np.isnat(times) for times in readings.values()])
    allowed = [first for first in readings if dayfirst in (None, first == "day")] or list(readings)
    misfits = {first: readable & np.isnat(readings[first]) for first in allowed}
    fitting = [readings[first] for first in allowed if not misfits[first].any()]
    if not fitting:
        nearest = min(allowed, key=lambda first: int(misfits[first].sum()))
        row = int(misfits[nearest].argmax())
        remedy = _ONE_WAY if dayfirst is None else "leave out dayfirst (--dayfirst, --monthfirst)"
        raise RowError(f"{quoted(cells[row])} cannot have the {nearest} first; {remedy}", row)

    best, *others = sorted(fitting, key=_unevenness) if len(fitting) > 1 else fitting
    for other in others:
        differs = readable & (best != other)
        if differs.any() and _unevenness(other) <= _CLEARLY_MORE_EVEN * _unevenness(best):
            row = int(differs.argmax())
            one, another = (times[row].astype("M8[D]") for times in (best, other))
            remedy = ASK_ORDER if dayfirst is None else "write the years in four digits"
            raise RowError(f"{quoted(cells[row])} may be {one} or {another}; {remedy}", row)
    return best


def _steps(times: Times) -> Floats:
    """The days from each row to the next; a single day if there are none."""
    days = np.abs(np.diff(times[~np.isnat(times)])) / np.timedelta64(1, "D")
    return days[days > 0] if days.any() else np.ones(1)


def _unevenness(times: Times) -> float:
    """The longest step between rows, in typical steps."""
    steps = _steps(times)
    return float(steps.max() / np.median(steps))
