"""Counting a symbol's losses, for which its next lot is cut.

A history has a sequence for each name in HISTORY, with a place, or lane, for each run. It starts
at 0. `lost` is one lane's ring of its last `window` trades, with 1 for a loss.
"""

from typing import Any

HISTORY = ("losing_run", "losers_in_window", "oldest_lost", "trades_in_window")

_SAME_PRICE = 1e-12


def outcome(side: float, entry_price: float, exit_price: float) -> float:
    """1 for a win, -1 for a loss, 0 for neither, by the price's move alone."""
    move, noise = side * (exit_price - entry_price), _SAME_PRICE * entry_price
    return 1.0 if move > noise else -1.0 if move < -noise else 0.0


def run_after(losing_run: float, result: float) -> float:
    """The run of losses after one more trade: a win ends it, and a zero is passed over."""
    return 0.0 if result > 0 else losing_run - result


def losers_after(history: Any, lane: int, result: float) -> float:
    """The losers in the window after one more trade, which pushes the oldest out."""
    losers: float = history.losers_in_window[lane] - history.oldest_lost[lane]
    return losers + (1.0 if result < 0 else 0.0)


def slide_window(history: Any, lane: int, lost: Any, window: int, result: float) -> None:
    """Add a trade's outcome to the window."""
    trades = int(history.trades_in_window[lane])
    history.losers_in_window[lane] = losers_after(history, lane, result)
    lost[trades % window] = 1.0 if result < 0 else 0.0
    history.oldest_lost[lane] = lost[(trades + 1) % window] if trades + 1 >= window else 0.0
    history.trades_in_window[lane] = trades + 1


def losses(history: Any, lane: int, window: float, closing: bool, result: float) -> float:
    """The losses that cut a lot. A position that is `closing` is the newest trade."""
    run: float = history.losing_run[lane]
    losers: float = history.losers_in_window[lane]
    if closing:
        run, losers = run_after(run, result), losers_after(history, lane, result)
    return losers if window > 0 else run
