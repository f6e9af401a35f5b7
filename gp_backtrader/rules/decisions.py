"""What the expert decides at a close. A side is 1 for long, -1 for short and 0 for none."""

# Why a position is closed. Floats, like all else in the loop's lanes.
STAY, VOTE, LOSS_CUT, STOP_OUT, STOP, TARGET, END = 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0
EXIT_REASONS = {
    STOP_OUT: "stop_out",
    LOSS_CUT: "loss_cut",
    VOTE: "vote",
    STOP: "stop",
    TARGET: "target",
    END: "end",
}


def opposes(vote: float, side: float, close_threshold: float) -> bool:
    """Whether the vote is enough to close a position on `side`, or to cancel an entry on it."""
    return -side * vote >= close_threshold


def exit_reason(opposed: bool, floating: float, balance: float, loss_cut: float) -> float:
    """The first reason to close a position that holds, or STAY."""
    is_cut = (loss_cut > 0) & (-100 * floating > max(loss_cut * balance, 0.0))
    return LOSS_CUT if is_cut else VOTE if opposed else STAY


def has_lapsed(bars_waited: float, expiry: float) -> bool:
    return (expiry > 0) & (bars_waited >= expiry)


def entry_side(
    vote: float, open_threshold: float, side_closed: float, reason: float, like_wizard: bool
) -> float:
    """The side that the vote opens. Only the wizard, after a loss cut, reopens the one closed."""
    side = 1.0 if vote > 0 else -1.0
    allowed = (side != side_closed) | (like_wizard & (reason == LOSS_CUT))
    return side if (abs(vote) >= open_threshold) & allowed else 0.0


def is_reversal(opposed: bool, entry_offset: float) -> bool:
    """Whether an entry turns a position round in one deal, as a market order can."""
    return opposed & (entry_offset == 0)
