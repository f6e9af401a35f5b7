"""Where orders fill, given only a bar's open, high and low.

A side is 1 for long, -1 for short and 0 for none. A level that is not set is NaN, which no price
reaches. A position's path through a bar begins at its `start`, and lies between a high and a low.
"""

import math
from typing import Any

RANGELESS_BARS = 10


def is_close_only(bar: Any, last_bar_with_range: Any) -> Any:
    """Whether the prices have no open to fill at, so that an order fills at its decision's close.

    The arguments are bars' numbers, or arrays of them.
    """
    return bar - last_bar_with_range >= RANGELESS_BARS


def reaches(direction: float, level: float, high: float, low: float) -> bool:
    """Whether the price gets up to the level (direction 1), or down to it (-1); never for 0."""
    return ((direction > 0) & (high >= level)) | ((direction < 0) & (low <= level))


def fill_price(direction: float, level: float, start: float, high: float, low: float) -> float:
    """The start, if that is already past the level; else the level, if reached; else NaN."""
    touched = level if reaches(direction, level, high, low) else math.nan
    return start if reaches(direction, level, start, start) else touched


def path_after(fill: float, open_: float, high: float, low: float) -> tuple[float, float, float]:
    """The start, high and low of a position that a waiting order has just opened at `fill`.

    Only the extreme beyond the fill is known to have come later. With no fill, it is the whole bar.
    """
    if not fill > 0:
        return open_, high, low
    return fill, (fill if fill < open_ else high), (fill if fill > open_ else low)


def worst_price(side: float, stop: float, high: float, low: float) -> float:
    """The far end of a position's path: its stop if that is reached, or else the bar's extreme."""
    if reaches(-side, stop, high, low):
        return stop
    return low if side > 0 else high


def cushion(equity: float, margin: float, stop_out: float) -> float:
    """What can still be lost before the broker closes everything. It adds up over positions."""
    return equity - 0.01 * stop_out * margin


def stop_out_share(stop_out: float, at_start: float, at_worst: float) -> float:
    """How far along the paths the cushion is used up: from 0 to 1, or NaN if it lasts."""
    if not stop_out > 0 or min(at_start, at_worst) > 0:
        return math.nan
    return at_start / (at_start - at_worst) if at_start > 0 else 0.0


def price_along(start: float, worst: float, share: float) -> float:
    return start + share * (worst - start)
