"""A Gaussian process whose inputs never change is a linear filter over a sliding window."""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg.blas import dtrmm
from scipy.linalg.lapack import dtrtri

from ..arrays import Floats, Ints
from ..settings.strategy import ForecastSettings
from .factors import Factors, factorise, require_enough_noise
from .kernels import Kernels, traces
from .windows import blocks, product, sliding


class Filter(NamedTuple):
    """The forecast for one kernel and one noise level: a `Bank` with only one candidate."""

    weights: Floats  # (horizon, past)
    whitener: Floats  # (past, past)
    deviations: Floats  # (2, horizon, 1): of each change and of each level, at unit amplitude

    def choose(self, windows: Floats) -> Ints:
        """The candidate for all the windows."""
        return np.zeros(1, dtype=int)

    def write_mean(self, windows: Floats, chosen: Ints, out: Floats) -> None:
        """The changes forecast from each column of `windows`: shape (horizon, windows)."""
        for columns in blocks(windows.shape[1], max(self.weights.shape)):
            out[:, columns] = product(self.weights, windows[:, columns].copy())

    def write_amplitude(self, windows: Floats, chosen: Ints, out: Floats) -> None:
        """The most likely amplitude s2 of each column of `windows`."""
        out[:] = amplitudes(self.whitener, windows)


def refuse_ill_conditioned(kernel: Any, constant: float, past: int, noise: float) -> None:
    """Refuse a forecast that rounding error would spoil."""
    require_enough_noise(traces(kernel, constant, past)[-1], past, noise)


def make_filter(settings: ForecastSettings, length_scale: float) -> Filter:
    past, horizon = settings.past, settings.horizon
    refuse_ill_conditioned(settings.kernel, settings.constant, past, settings.noise)
    kernels = Kernels.of(settings, length_scale)
    factors = factorise([kernels], np.array([settings.noise], dtype=float), past + horizon)
    weights, feedback = weights_and_feedback(factors, np.array([0]), np.array([past]), horizon)
    [roots] = future_roots(feedback, factors.variances[:, past:])
    deviations = np.linalg.norm([roots, roots.cumsum(axis=0)], axis=2, keepdims=True)
    return Filter(weights[:, 0].copy(), whitener(factors, 0, past), deviations)


def weights_and_feedback(
    factors: Factors, kernel: Ints, past: Ints, horizon: int
) -> tuple[Floats, Floats]:
    """The weights of several forecasts, and how each change to come feeds into the later ones.

    The surprises still to come are `U21 window + U22 future`, and are expected to be zero. So the
    mean is `-U22^-1 U21 window`.

    Args:
        factors: over at least `past.max() + horizon` times.
        kernel: for each forecast, the index of its factors.
        past: for each forecast, the length of its window.
        horizon: the number of changes to forecast.

    Returns:
        The weights, of shape (horizon, forecasts, longest past), with zeros before a shorter
        window; and the feedback -U22, of shape (forecasts, horizon, horizon).
    """
    size, longest = factors.variances.shape[1], int(past.max())
    ahead = past + np.arange(horizon)[:, None]
    # Rows are cut so that all windows end together. The cut for a shorter window then begins in
    # the zeros that end the row above.
    starts = (kernel * size + ahead) * size + past - longest
    rows = sliding(factors.surprises.ravel(), longest + horizon).T[starts]
    np.negative(rows, out=rows)
    weights, feedback = rows[:, :, :longest], rows[:, :, longest:].swapaxes(0, 1)
    by_forecast = weights.swapaxes(0, 1)
    for step in range(1, horizon):  # Forward substitution.
        row = by_forecast[:, step, None]
        row += feedback[:, step, None, :step] @ by_forecast[:, :step]
    return weights, feedback


def future_roots(feedback: Floats, variances: Floats) -> Floats:
    """Roots of the covariances of the changes to come, from -U22 and their surprises' variances."""
    inverses = [dtrtri(-each, lower=1, unitdiag=1)[0] for each in feedback]
    return np.asarray(inverses * np.sqrt(variances[:, None]))


def whitener(factors: Factors, kernel: int, past: int) -> Floats:
    """The matrix that turns a window into its surprises, each of unit variance."""
    deviations = np.sqrt(factors.variances[kernel, :past, None])
    return np.asarray(factors.surprises[kernel, :past, :past] / deviations, order="F")


def amplitudes(whitener: Floats, windows: Floats) -> Floats:
    """s2 = y' A^-1 y / past, for each column y of `windows`."""
    past, count = windows.shape
    sums = np.empty(count)
    for columns in blocks(count, past):
        block = windows[:, columns].copy().T
        white = dtrmm(1, whitener, block, side=1, lower=1, trans_a=1, overwrite_b=1)
        sums[columns] = np.einsum("ij,ij->i", white, white)
    return np.asarray(sums / past)
