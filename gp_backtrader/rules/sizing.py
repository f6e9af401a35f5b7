"""How much to trade. Lots are counted in steps of `lot_step`, and ordered in units."""

import numpy as np

from .account import Account

_STEP_TOLERANCE = 1e-9
_SAME_PRICE = 1e-12


def outcome(side: float, entry_price: float, exit_price: float) -> float:
    """1 for a win, -1 for a loss, 0 for neither, by the price's move alone."""
    move, noise = side * (exit_price - entry_price), _SAME_PRICE * entry_price
    return 1.0 if move > noise else -1.0 if move < -noise else 0.0


def losing_run(run: float, outcome: float) -> float:
    """The run of losses after one more trade: a win ends it, and a zero is passed over."""
    return 0.0 if outcome > 0 else run - outcome


def base_steps(
    account: Account, lots: float, percent: float, equity: float, step_margin: float
) -> float:
    """The fixed `lots`, or else the steps whose margin is `percent` of the equity, rounded down."""
    if lots > 0:
        return lots / account.lot_step
    return float(np.floor(equity * (percent / (100 * step_margin)) + _STEP_TOLERANCE))


def share_kept(losses: float, decrease_factor: float, atr_rises: bool) -> float:
    """What is left of the base lot: it loses a share for each loss if ATR is forecast to rise."""
    return 1 - losses / decrease_factor if decrease_factor > 0 and atr_rises else 1.0


def units_for(account: Account, steps: float) -> float:
    """An order's size: the nearest whole step, halves up, and within the limits."""
    steps = float(np.floor(steps + (0.5 + _STEP_TOLERANCE)))
    return min(max(steps, account.fewest_steps), account.most_steps) * account.units_a_step


def affordable(margin: float, equity: float) -> bool:
    """Whether the equity covers the margin, allowing for rounding when the two are equal."""
    return margin <= equity * (1 + 1e-12)
