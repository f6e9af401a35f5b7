"""A Gaussian process whose inputs never change is a linear filter over a sliding window."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dgemm, dtrmm
from scipy.linalg.lapack import dpotrf, dtrtri

from ..arrays import Floats

# Rounding error is about this times 1e-16, so forecasts keep at least six digits.
_WORST_CONDITION = 1e10
_CACHED_VALUES = 65_536


class Posterior(NamedTuple):
    """What a window of changes, at unit amplitude, says of the changes that follow."""

    weights: Floats  # (horizon, past): the mean is `weights @ window`
    deviations: Floats  # (2, horizon): of each change, and of each level


class Prediction(NamedTuple):
    """Forecasts, a column a bar, which is the layout that reduces fastest over the horizon."""

    mean: Floats  # (horizon, bars)
    amplitude: Floats  # (bars,): s2
    deviations: Floats  # (2, horizon, bars or 1), at unit amplitude
    length_scale: Floats | float
    noise: Floats | float


class Filter:
    """The forecast for one kernel and one noise level."""

    def __init__(self, gram: Floats, past: int, length_scale: float, noise: float) -> None:
        self.length_scale, self.noise = length_scale, noise
        self.posterior, self.whitener = factorise(gram, past, noise)

    def predict(self, windows: Floats, with_amplitude: bool) -> Prediction:
        """Forecast from each column of `windows`, after `past` columns of NaN."""
        past, count = windows.shape
        weights, deviations = self.posterior
        mean, amplitude = np.empty((len(weights), past + count)), np.empty(past + count)
        mean[:, :past] = amplitude[: past if with_amplitude else None] = np.nan
        for columns in blocks(count, past):
            bars = slice(past + columns.start, past + columns.stop)
            block = windows[:, columns].copy()
            mean[:, bars] = product(weights, block)
            if with_amplitude:
                white = dtrmm(1, self.whitener, block.T, side=1, lower=1, trans_a=1, overwrite_b=1)
                amplitude[bars] = np.einsum("ij,ij->i", white, white) / past
        return Prediction(mean, amplitude, deviations[..., None], self.length_scale, self.noise)


def factorise(gram: Floats, past: int, noise: float) -> tuple[Posterior, Floats]:
    """The posterior, and the matrix W with W'W = A^-1 (Rasmussen and Williams, algorithm 2.1).

    One Cholesky factor of the window and the forecast together holds both: in
    [[L, 0], [B, R]], W is L^-1, the mean is B W y, and the covariance is R R'.
    """
    if noise < (least := least_noise(gram, past)):
        raise ValueError(
            f"noise={noise:g} is too small for a right answer from this kernel at past={past}: "
            f"raise noise to at least {least * 1.05:.2g}, or lower past"
        )
    factor, failed = dpotrf(gram + noise * np.eye(len(gram)), lower=1)
    if failed:
        raise ValueError("the kernel is no covariance: k(X, X) must be positive semi-definite")
    whitener, _ = dtrtri(factor[:past, :past], lower=1)
    root = factor[past:, past:]
    variances = np.square([root, root.cumsum(axis=0)]).sum(axis=2)
    return Posterior(product(factor[past:, :past], whitener), np.sqrt(variances)), whitener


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
