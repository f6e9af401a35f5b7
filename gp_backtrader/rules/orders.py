"""When to enter and exit, and at which levels. A side is 1 for long, -1 for short, 0 for none.

A stop or target that is not set is NaN, which no price reaches.
"""

import math

import numpy as np

STAY, STOP_OUT, LOSS_CUT, VOTE = range(4)
EXIT_REASONS = {STOP_OUT: "stop_out", LOSS_CUT: "loss_cut", VOTE: "vote"}

# Orders fill at the decision's close when none of this many bars, up to that one, has a range.
RANGELESS_BARS = 10


def entry_side(vote: float, open_threshold: float, side_closed: int) -> int:
    """The side that the vote opens, which is never the one being closed."""
    side = 1 if vote > 0 else -1
    return side if abs(vote) >= open_threshold and side != side_closed else 0


def exit_reason(
    opposite_vote: float,
    close_threshold: float,
    equity: float,
    floating: float,
    margin: float,
    stop_out: float,
    loss_cut: float,
) -> int:
    """The first reason to close a position that holds, or STAY."""
    if stop_out > 0 and 100 * equity <= stop_out * margin:
        return STOP_OUT
    if loss_cut > 0 and -100 * floating > max(loss_cut * (equity - floating), 0.0):
        return LOSS_CUT
    return VOTE if opposite_vote >= close_threshold else STAY


def to_tick(price: float, pip: float) -> float:
    """Round to a tenth of a pip, halves up, giving the very float that a quote there would be."""
    ticks_per_unit = 10 / pip
    if ticks_per_unit > 1 and abs(ticks_per_unit - np.rint(ticks_per_unit)) < 1e-6:
        ticks_per_unit = np.rint(ticks_per_unit)
    return float(np.floor(price * ticks_per_unit + 0.500001) / ticks_per_unit)


def level_from(close: float, direction: int, pips: float, pip: float) -> float:
    """The level `pips` above (1) or below (-1) the close."""
    return to_tick(close + direction * pips * pip, pip) if pips > 0 else math.nan


def trailed(
    stop: float,
    side: int,
    entry_price: float,
    close: float,
    pips: float,
    sigmas: float,
    mean: float,
    std: float,
    pip: float,
) -> float:
    """The stop after trailing `pips` behind the close, then `sigmas` behind its forecast."""
    by_pips = level_from(close, -side, pips, pip)
    by_band = to_tick(close + mean - side * sigmas * std, pip) if sigmas > 0 else math.nan
    for candidate in (by_pips, by_band):
        behind = entry_price if math.isnan(stop) else stop
        if side * behind < side * candidate < side * close:
            stop = candidate
    return stop
