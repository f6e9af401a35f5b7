"""A Gaussian process whose inputs never change is a linear filter over a sliding window."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dgemm, dtrmm, dtrsm
from scipy.linalg.lapack import dpotrf, dtrtri

from ..arrays import Floats
from ..errors import InputError

# Rounding error is about this times 1e-16, so forecasts keep at least six digits.
_WORST_CONDITION = 1e10
_CACHED_VALUES = 32_768
_UNKNOWN = np.empty(0)


class Prediction(NamedTuple):
    """Forecasts, a column a bar, which is the layout that reduces fastest over the horizon."""

    mean: Floats  # (horizon, bars)
    amplitude: Floats  # (bars,): s2
    deviations: Floats  # (2, horizon, bars or 1), at unit amplitude
    length_scale: Floats | float
    noise: Floats | float


class Filter:
    """The forecast for one kernel and one noise level (Rasmussen and Williams, algorithm 2.1).

    One Cholesky factor of the window and the forecast together holds it all. In [[L, 0], [B, R]],
    the mean is B L^-1 y, the covariance is s2 R R', and s2 is the mean square of L^-1 y.
    """

    def __init__(self, gram: Floats, past: int, length_scale: float, noise: float) -> None:
        if noise < (least := least_noise(gram, past)):
            raise InputError(
                f"noise={noise:g} is too small for a right answer from this kernel at past={past}: "
                f"raise noise to at least {least * 1.05:.2g}, or lower past"
            )
        joint = gram.copy()
        joint.ravel()[:: len(joint) + 1] += noise
        factor, failed = dpotrf(joint.T, lower=1, overwrite_a=1)
        if failed:
            raise InputError("the kernel is no covariance: k(X, X) must be positive semi-definite")
        self._lower, self._root = factor[:past, :past], factor[past:, past:]
        self._settings = length_scale, noise
        self.weights: Floats = dtrsm(1, self._lower, factor[past:, :past].T, lower=1, trans_a=1).T

    @cached_property
    def deviations(self) -> Floats:
        """Of each change ahead, and of each level, at unit amplitude: shape (2, horizon, 1)."""
        roots = np.array([self._root, self._root.cumsum(axis=0)])
        return np.asarray(np.linalg.norm(roots, axis=2, keepdims=True))

    @cached_property
    def _whitener(self) -> Floats:
        return np.asarray(dtrtri(self._lower, lower=1)[0])

    def predict(self, windows: Floats, with_deviations: bool) -> Prediction:
        """Forecast from each column of `windows`, after `past` columns of NaN."""
        past, count = windows.shape
        mean, amplitude = np.empty((len(self.weights), past + count)), np.empty(past + count)
        mean[:, :past] = amplitude[:past] = np.nan
        for columns in blocks(count, past):
            bars = slice(past + columns.start, past + columns.stop)
            block = windows[:, columns].copy()
            mean[:, bars] = product(self.weights, block)
            if with_deviations:
                white = dtrmm(1, self._whitener, block.T, side=1, lower=1, trans_a=1, overwrite_b=1)
                amplitude[bars] = np.einsum("ij,ij->i", white, white) / past
        if not with_deviations:
            return Prediction(mean, _UNKNOWN, _UNKNOWN, *self._settings)
        return Prediction(mean, amplitude, self.deviations, *self._settings)


def least_noise(gram: Floats, past: int) -> float:
    """The noise that keeps A well-conditioned, given that no eigenvalue exceeds the trace."""
    return float(gram[:past, :past].trace()) / _WORST_CONDITION


def product(left: Floats, right: Floats) -> Floats:
    """`left @ right` on SciPy's BLAS: alternating with NumPy's makes their thread pools fight."""
    return dgemm(1, right.T, left.T).T


def blocks(count: int, height: int) -> list[slice]:
    """`count` columns of `height` values, cut into pieces that stay in the processor's cache."""
    width = max(_CACHED_VALUES // height, 256)
    return [slice(first, min(first + width, count)) for first in range(0, count, width)]
