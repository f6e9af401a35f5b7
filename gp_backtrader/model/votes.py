"""From forecast paths to votes. Means have shape (horizon, bars); results have one value a bar."""

from itertools import pairwise

import numpy as np

from ..arrays import Bools, Floats

_FLAT = 1e-12  # Of the series' latest value: below this, a path's shape is rounding error.


def path_shape(mean: Floats, latest: Floats, path: str) -> tuple[Floats, Floats]:
    """How far the `changes` or `levels` path ends above its start, and its top-to-bottom range.

    A flat path has an infinite range, so that its slope is 0.
    """
    if path == "changes":
        rise, extent = mean[-1] - mean[0], mean.max(axis=0) - mean.min(axis=0)
    else:
        levels = mean.copy()
        for earlier, later in pairwise(levels):  # Several times faster than `cumsum`.
            later += earlier
        rise, extent = levels[-1], levels.max(axis=0, initial=0) - levels.min(axis=0, initial=0)
    extent[extent <= _FLAT * np.abs(latest)] = np.inf
    return rise, extent


def rises(mean: Floats, latest: Floats, path: str) -> Bools:
    """Whether the path is not flat and ends above its start."""
    rise, extent = path_shape(mean, latest, path)
    return (rise > 0) & (extent < np.inf)


def slope_votes(mean: Floats, latest: Floats, path: str) -> Floats:
    """The article's vote: the path's rise, as a share of its range."""
    rise, extent = path_shape(mean, latest, path)
    return _whole_percent(rise / extent)


def probability_votes(mean: Floats, latest: Floats, last_level_std: Floats) -> Floats:
    """The chance that the series ends higher, less the chance that it ends lower."""
    from scipy.special import erf  # Slow to import, and seldom needed.

    rise, extent = path_shape(mean, latest, "levels")
    deviation = np.where(extent == np.inf, np.inf, last_level_std)
    return _whole_percent(erf(rise / deviation / np.sqrt(2)))


def _whole_percent(share: Floats) -> Floats:
    # Halves go away from zero; adding 0.0 turns -0.0 into 0.0.
    return np.trunc(100 * share + np.copysign(0.5, share)) + 0.0
