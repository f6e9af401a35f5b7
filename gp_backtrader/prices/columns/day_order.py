"""Whether the day, the month or the year comes first: settled once for a whole column."""

import numpy as np
import pyarrow as pa

from ...arrays import Floats, Times
from ..row_error import refuse_first

# The times with the "day", the "month" or the "year" first; under "", those that read one way only.
Readings = dict[str, Times]

ASK_ORDER = "write dates like 2024-01-31, or give dayfirst= (--dayfirst or --monthfirst)"
_ONE_WAY = "write all dates one way"
_CLEARLY_MORE_EVEN = 4


def settled(readings: Readings, cells: pa.ChunkedArray, dayfirst: bool | None) -> Times:
    """The times in the one order that every date allows, or that spaces the bars evenly."""
    is_open = np.any([~np.isnat(readings[first]) for first in readings if first], axis=0)
    if not is_open.any():
        return readings[""]
    orders = ["day", "month"]
    # In 23.01.02 the year may come first. Days that are taken for years are a year apart.
    if "year" in readings and np.median(_steps(readings["year"])) < 360:
        orders = ["year"] if np.median(_steps(readings["day"])) >= 360 else [*orders, "year"]
    allowed = [first for first in orders if dayfirst in (None, first == "day")] or orders
    misfits = {first: is_open & np.isnat(readings[first]) for first in allowed}
    nearest = min(allowed, key=lambda first: np.count_nonzero(misfits[first]))
    remedy = _ONE_WAY if dayfirst is None else "leave out dayfirst (--dayfirst, --monthfirst)"
    refuse_first(misfits[nearest], f"{{}} cannot have the {nearest} first; {remedy}", cells)

    fits = [np.where(is_open, readings[f], readings[""]) for f in allowed if not misfits[f].any()]
    # Unevenness is the longest step between rows, in typical steps.
    unevenness = np.array([days.max() / np.median(days) for days in map(_steps, fits)])
    best = fits[unevenness.argmin()]
    remedy = ASK_ORDER if dayfirst is None else "write the years in four digits"
    for rival in np.array(fits)[unevenness <= _CLEARLY_MORE_EVEN * unevenness.min()]:
        days = best.astype("M8[D]"), rival.astype("M8[D]")
        refuse_first(is_open & (best != rival), "{} may be {} or {}; " + remedy, cells, *days)
    # A spreadsheet rewrites the dates that it can take the wrong way round, and leaves the rest.
    moves = np.diff(best[~np.isnat(best)]).view(np.int64)
    if (moves < 0).any() and (moves > 0).any():
        is_odd = min(~np.isnat(readings[""]), is_open, key=np.sum)
        refuse_first(is_odd, f"{{}} is among dates of two forms, out of order; {_ONE_WAY}", cells)
    return best


def _steps(times: Times) -> Floats:
    """The days from each row to the next; a single day if there are none."""
    days = np.abs(np.diff(times[~np.isnat(times)])) / np.timedelta64(1, "D")
    return days[days > 0] if days.any() else np.ones(1)
