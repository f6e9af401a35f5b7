"""How much to trade. Lots are counted in steps of `lot_step`, and ordered in units."""

import numpy as np

from .money import Contract


def rounded_down(steps: float) -> float:
    """A number that is whole but for rounding error stays whole."""
    return float(np.floor(steps + 1e-9))


def steps_by_margin(
    contract: Contract,
    percent: float,
    step_margin: float,
    equity: float,
    used_margin: float,
    like_wizard: bool,
) -> float:
    """The steps whose margin is `percent` of the equity or, for the wizard, of the free margin."""
    steps_a_coin = percent * (0.01 / step_margin)
    if not like_wizard:
        return rounded_down(equity * steps_a_coin)
    hundredths = rounded_down((equity - used_margin) * steps_a_coin * 100 * contract.lot_step + 0.5)
    return rounded_down(hundredths * (0.01 / contract.lot_step))


def base_steps(
    contract: Contract, lots: float, risk: float, unit_loss: float, equity: float, by_margin: float
) -> float:
    """The fixed `lots`; or else the steps that lose `risk`% at the stop; or else `by_margin`.

    `unit_loss` is what one unit loses at the stop.
    """
    if lots > 0:
        return lots * (1 / contract.lot_step)
    if risk > 0 and unit_loss > 0:
        # A short distance between two prices has lost digits, which must not cost a whole step.
        return rounded_down(
            0.01 * (1 + 1e-10) * risk * equity / (unit_loss * contract.units_a_step)
        )
    return by_margin


def can_size(lots: float, risk: float, unit_loss: float) -> bool:
    """No lot risks a share of the equity if its stop is at its own price."""
    return lots > 0 or risk == 0 or unit_loss > 0


def share_kept(losses: float, decrease_factor: float, atr_rises: bool) -> float:
    """What is left of the base lot: it loses a share for each loss if ATR is forecast to rise."""
    return 1 - losses / decrease_factor if decrease_factor > 0 and atr_rises else 1.0


def units_for(contract: Contract, steps: float) -> float:
    """An order's size: the nearest whole step, halves up, and within the limits."""
    steps = rounded_down(steps + 0.5)
    return min(max(steps, contract.fewest_steps), contract.most_steps) * contract.units_a_step
