"""Yahoo's daily forex bars, whose Close is the price at the start of the day."""

import numpy as np

from ..arrays import Bools, Ints
from .bars import Bars
from .repairs import Repairs

_FAULT_BEGAN = np.datetime64("2010-08-04", "us")
_ENOUGH_TO_JUDGE = 20
_MOST = 0.8
_MUCH_NEARER = 4


def with_true_closes(bars: Bars, repairs: Repairs, *, repair: bool) -> Bars:
    """Ascending daily bars, with each close taken from the next open if they have the fault."""
    if "closes" in repairs.kept:
        return bars
    ranges = bars["high"] - bars["low"]
    rows = np.flatnonzero((bars.times >= _FAULT_BEGAN) & (ranges > 0))
    has_no_body = (np.abs(bars["close"] - bars["open"]) <= ranges / 10)[rows]
    if not _has_bodiless_stretch(has_no_body):
        return bars
    repairs.kept.add("closes")
    if repair and has_no_body.mean() > _MOST and _close_far_from_next_open(bars, rows[has_no_body]):
        return _repaired(bars, repairs)
    return bars


def _has_bodiless_stretch(has_no_body: Bools) -> bool:
    so_far = np.append(0, np.cumsum(has_no_body))
    in_stretch = so_far[_ENOUGH_TO_JUDGE:] - so_far[:-_ENOUGH_TO_JUDGE]
    return bool((in_stretch >= _MOST * _ENOUGH_TO_JUDGE).any())


def _close_far_from_next_open(bars: Bars, rows: Ints) -> bool:
    """A pegged price has no body either, but its closes are true, and so near the next open."""
    rows = rows[rows < len(bars) - 1]
    to_own, to_next = (np.abs(bars["close"][rows] - bars["open"][rows + n]).sum() for n in (0, 1))
    return bool(_MUCH_NEARER * to_own < to_next)


def _repaired(bars: Bars, repairs: Repairs) -> Bars:
    is_faulty = bars.times >= _FAULT_BEGAN
    repairs.record(
        "took the close of {} from the next open: Yahoo's forex close is the day's first price",
        bars.times[is_faulty][:-1],
    )
    repairs.record("dropped {} at the end, with no next open to close it", bars.times[-1:])
    closes = np.where(is_faulty, np.roll(bars["open"], -1), bars["close"])
    return bars.with_columns(close=closes).take(slice(-1))
