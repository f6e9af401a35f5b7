"""When to enter and exit, and at which levels. A side is 1 for long, -1 for short, 0 for none.

A stop or target that is not set is NaN, which no price reaches.
"""

import math

import numpy as np

from .account import Account

STAY, STOP_OUT, LOSS_CUT, VOTE, STOP, TARGET, END = 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0
EXIT_REASONS = {
    STOP_OUT: "stop_out",
    LOSS_CUT: "loss_cut",
    VOTE: "vote",
    STOP: "stop",
    TARGET: "target",
    END: "end",
}

# Orders fill at the decision's close when none of this many bars, up to that one, has a range.
RANGELESS_BARS = 10


def entry_side(vote: float, open_threshold: float, side_closed: float) -> float:
    """The side that the vote opens, which is never the one being closed."""
    side = 1.0 if vote > 0 else -1.0
    return side if abs(vote) >= open_threshold and side != side_closed else 0.0


def exit_reason(
    opposite_vote: float,
    close_threshold: float,
    equity: float,
    floating: float,
    margin: float,
    stop_out: float,
    loss_cut: float,
) -> float:
    """The first reason to close a position that holds, or STAY."""
    if stop_out > 0 and 100 * equity <= stop_out * margin:
        return STOP_OUT
    if loss_cut > 0 and -100 * floating > max(loss_cut * (equity - floating), 0.0):
        return LOSS_CUT
    return VOTE if opposite_vote >= close_threshold else STAY


def to_tick(account: Account, price: float) -> float:
    """Round to a tenth of a pip, halves up, giving the very float that a quote there would be."""
    return float(np.floor(price * account.ticks_a_unit + 0.500001)) / account.ticks_a_unit


def level_from(account: Account, close: float, direction: float, pips: float) -> float:
    """The level `pips` above (1) or below (-1) the close."""
    return to_tick(account, close + direction * pips * account.pip) if pips > 0 else math.nan


def trailed(
    account: Account,
    stop: float,
    side: float,
    entry_price: float,
    close: float,
    pips: float,
    sigmas: float,
    mean: float,
    std: float,
) -> float:
    """The stop after trailing `pips` behind the close, then `sigmas` behind its forecast."""
    by_pips = level_from(account, close, -side, pips)
    by_band = to_tick(account, close + mean - side * sigmas * std) if sigmas > 0 else math.nan
    stop = tightened(stop, by_pips, side, entry_price, close)
    return tightened(stop, by_band, side, entry_price, close)


def tightened(
    stop: float, candidate: float, side: float, entry_price: float, close: float
) -> float:
    """The candidate, if it lies between the close and the stop (or, with none, the entry)."""
    behind = entry_price if math.isnan(stop) else stop
    return candidate if side * behind < side * candidate < side * close else stop
