"""How much to trade. Lots are counted in steps of `lot_step`, and ordered in units."""

import math
from typing import Any

import numpy as np

from .money import Contract


def rounded_down(steps: float) -> float:
    """A number that is whole but for rounding error stays whole."""
    return float(np.floor(steps + 1e-9))


def steps_by_margin(percent: float, step_margin: float, equity: float) -> float:
    """The steps whose margin is `percent` of the equity."""
    return rounded_down(equity * percent * (0.01 / step_margin))


def steps_like_wizard(
    contract: Contract, percent: float, step_margin: float, free_margin: float
) -> float:
    """The wizard takes `percent` of the free margin, to the nearest 0.01 lots, and then down."""
    hundredths = rounded_down(free_margin * percent * (contract.lot_step / step_margin) + 0.5)
    return rounded_down(hundredths * (0.01 / contract.lot_step))


def steps_by_risk(contract: Contract, risk: float, unit_loss: float, equity: float) -> float:
    """The steps that lose `risk`% of the equity at the stop, where one unit loses `unit_loss`.

    There are none, so NaN, if the stop is at the entry's own price.
    """
    if not unit_loss > 0:
        return math.nan
    # A short distance between two prices has lost digits, which must not cost a whole step.
    return rounded_down(0.01 * (1 + 1e-10) * risk * equity / (unit_loss * contract.units_a_step))


def base_steps(
    contract: Contract, lots: float, risk: float, by_risk: float, by_percent: float
) -> float:
    """The fixed `lots`; or else the steps by `risk`; or else those by percent."""
    unfixed = by_risk if risk > 0 else by_percent
    return lots * (1 / contract.lot_step) if lots > 0 else unfixed


def base_steps_under(
    settings: Any,
    contract: Contract,
    symbols: int,
    step_margin: float,
    unit_loss: float,
    equity: float,
    used_margin: float,
) -> float:
    """One entry's base lot, by whichever rule the settings name. The loop gives each a pass."""
    percent = settings.percent / symbols
    if settings.like_wizard:
        by_percent = steps_like_wizard(contract, percent, step_margin, equity - used_margin)
    else:
        by_percent = steps_by_margin(percent, step_margin, equity)
    by_risk = steps_by_risk(contract, settings.risk, unit_loss, equity)
    return base_steps(contract, settings.lots, settings.risk, by_risk, by_percent)


def share_kept(losses: float, decrease_factor: float, atr_rises: bool) -> float:
    """What is left of the base lot: it loses a share for each loss if ATR is forecast to rise."""
    return 1 - losses / decrease_factor if (decrease_factor > 0) & atr_rises else 1.0


def units_for(contract: Contract, steps: float) -> float:
    """An order's size: the nearest whole step, halves up, and within the limits."""
    steps = rounded_down(steps + 0.5)
    return min(max(steps, contract.fewest_steps), contract.most_steps) * contract.units_a_step
