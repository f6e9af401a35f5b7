"""How many lots to trade."""

import numpy as np

from .account import Account

_STEP_TOLERANCE = 1e-9
_SAME_PRICE = 1e-12


def outcome(side: int, entry_price: float, exit_price: float) -> int:
    """1 for a win, -1 for a loss, 0 for neither, by the price's move alone."""
    move, noise = side * (exit_price - entry_price), _SAME_PRICE * entry_price
    return int(move > noise) - int(move < -noise)


def losing_run(run: int, outcome: int) -> int:
    """The run of losses after one more trade: a win ends it, and a zero is passed over."""
    return 0 if outcome > 0 else run - outcome


def base_lot(
    account: Account, lots: float, percent: float, equity: float, lot_margin: float
) -> float:
    """The fixed `lots`, or else those whose margin is `percent` of the equity, rounded down."""
    if lots > 0:
        return lots
    steps = equity * (percent / (100 * lot_margin * account.lot_step))
    return float(np.floor(steps + _STEP_TOLERANCE)) * account.lot_step


def cut_lot(base: float, losses: int, decrease_factor: float, atr_rises: bool) -> float:
    """The base lot, less a share for each loss if ATR is forecast to rise."""
    return base * (1 - losses / decrease_factor) if decrease_factor > 0 and atr_rises else base


def units_for(account: Account, lot: float) -> float:
    """An order's size: the lot on its nearest step, halves up, and within its limits."""
    steps = np.floor(lot * (1 / account.lot_step) + (0.5 + _STEP_TOLERANCE))
    units = min(max(steps * account.lot_step, account.lot_min), account.lot_max)
    units *= account.contract_size
    # 0.29 * 100000 is not quite 29000, and such a residue would keep a position open.
    whole = np.rint(units)
    return float(whole if abs(units - whole) < 1e-12 * units else units)


def affordable(margin: float, equity: float) -> bool:
    """Whether the equity covers the margin, allowing for rounding when the two are equal."""
    return margin <= equity * (1 + 1e-12)
