"""From forecast paths to votes. The first axis of a mean or a path runs along the horizon.

No rule here leaves a tie to rounding error, which differs from one way of working to another.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats

Directions = NDArray[np.int8]  # Each 1, -1 or 0.

_NEGLIGIBLE = 1e-12
_HUNDRED = 100 * (1 + 1e-8)  # The excess sends halves away from zero, even if they are a hair off.


def negligible_move(latest: Floats) -> Floats:
    """The largest move that may be rounding error: 1e-12 of the latest value, or of 1 at zero."""
    return np.asarray(_NEGLIGIBLE * (np.abs(latest) + (latest == 0)))


def path_of(mean: Floats, rule: str) -> Floats:
    """The path that a rule reads, measured from its start, which is left out.

    Under `changes` it is that of the forecast changes, and otherwise that of the levels. This is
    linear, so it also turns the weights of a mean into the weights of a path.
    """
    if rule == "changes":
        return np.asarray(mean[1:] - mean[0])
    levels = mean.copy()
    for earlier, later in pairwise(levels):  # Several times faster than `cumsum`.
        later += earlier
    return levels


def rise_of(mean: Floats, rule: str) -> Floats:
    """The end of `path_of`, without the rest."""
    return np.asarray(mean[-1] - mean[0] if rule == "changes" else mean.sum(axis=0))


def rises(rise: Floats, negligible: Floats) -> Bools:
    """Whether a path ends above its start, by more than rounding error."""
    return rise > negligible


def directions(rise: Floats, negligible: Floats) -> Directions:
    """1, -1 or 0, as a path ends above, below or at its start."""
    return rises(rise, negligible).view(np.int8) - (rise < -negligible).view(np.int8)


def slope_votes(path: Floats, negligible: Floats) -> Floats:
    """The article's vote: the path's rise, as a share of its range."""
    extent = np.maximum.reduce(path, initial=0)
    extent -= np.minimum.reduce(path, initial=0)
    extent[extent <= negligible] = np.inf  # A flat path has no slope.
    return _whole_percent(np.divide(path[-1], extent, out=extent))


def probability_votes(rise: Floats, deviation: Floats, negligible: Floats) -> Floats:
    """The chance that the series ends higher, less the chance that it ends lower."""
    from scipy.special import erf  # Slow to import, and seldom needed.

    deviation = np.where(np.abs(rise) <= negligible, np.inf, deviation)
    return _whole_percent(erf(rise / deviation / np.sqrt(2)))


def _whole_percent(share: Floats) -> Floats:
    share *= _HUNDRED
    return np.rint(share, out=share)
