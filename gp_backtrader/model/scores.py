"""Ways to score forecasts against what happened. For a loss, less is better."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .votes import Directions

FEWEST_FORECASTS = 30  # For a score to say anything.


class Hits(NamedTuple):
    """How often a direction was called rightly. A call or a move of zero does not count."""

    calls: Floats
    rate_pct: Floats
    chance_pct: Floats  # The rate of the same calls in a random order, so that drift is no skill.


def crps(error: Floats, std: Floats) -> Floats:
    """The continuous ranked probability score of a normal forecast, a loss in the series' units.

    std (z erf(z / sqrt 2) + 2 pdf(z) - 1 / sqrt pi), with z = error / std.
    """
    from scipy.special import erf  # Slow to import, and seldom needed.

    z = error / std
    density = np.exp(-z * z / 2) / math.sqrt(2 * math.pi)
    return np.asarray(std * (z * erf(z / math.sqrt(2)) + 2 * density - 1 / math.sqrt(math.pi)))


def log_score(error: Floats, std: Floats) -> Floats:
    """Minus the logarithm of a normal forecast's density at the outcome, a loss."""
    return np.asarray(np.log(std * math.sqrt(2 * math.pi)) + (error / std) ** 2 / 2)


def diebold_mariano_p(gains: Floats, lags: int) -> float:
    """The chance of a mean gain this large, were two forecasts equally good. It is one-sided.

    Args:
        gains: the rival's loss less ours, of shape (bars,).
        lags: how many bars apart gains may be correlated. They get Bartlett's weights.
    """
    from scipy.special import stdtr

    count = len(gains)
    # Squared moving sums hold each pair of bars as often as Bartlett's weights ask.
    sums = np.convolve(gains - gains.mean(), np.ones(lags + 1))
    standard_error = math.sqrt(sums @ sums / (lags + 1)) / count
    return float(stdtr(count - 1, -gains.mean() / standard_error)) if standard_error else 1.0


def holm(p_values: Floats) -> Floats:
    """Each p raised to allow for the others that were tried (Holm's step-down rule)."""
    order, adjusted = p_values.argsort(), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def tally(calls: Directions, moves: Directions) -> Floats:
    """Sums along the last axis, which add up over pieces of a series."""
    agreement = calls * moves
    terms = agreement * agreement, agreement, agreement * moves, agreement * calls
    return np.array([term.sum(axis=-1, dtype=np.int32) for term in terms], dtype=float)


def hits(tallied: Floats) -> Hits:
    """From a `tally`, or a sum of them."""
    calls = tallied[0]
    agreement, mean_call, mean_move = share(tallied[1:], calls)
    return Hits(calls, 50 * (1 + agreement), 50 * (1 + mean_call * mean_move))


def share(part: Floats, whole: Floats) -> Floats:
    """`part / whole`, or NaN of nothing."""
    return np.asarray(part / np.where(whole > 0, whole, np.nan))
