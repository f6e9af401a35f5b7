"""Factorising a covariance A = K + noise I, as U A U' = diag(v) with U unit lower triangular.

Row `t` of U turns a series into its surprise at time `t`: the value, less its best forecast from
the times before. No row depends on a later time, so the factors of the longest window and horizon
hold those of every shorter one.

A kernel's factors are the same to the last bit whether it is factorised alone or among others, so
that a search votes as a single backtest does.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from ..arrays import Floats
from ..errors import InputError
from .kernels import Kernels, covariances, gram_matrices, is_named, is_stationary

# Rounding error is about this times 1e-16, so forecasts keep at least six digits.
WORST_CONDITION = 1e10


class Factors(NamedTuple):
    """U and v, for each of several kernels."""

    surprises: Floats  # (kernels, times, times)
    variances: Floats  # (kernels, times)


def factorise(kernels: Kernels, noise: Floats, size: int) -> Factors:
    """The factors over `size` times, by the quickest way. `noise` has a value for each kernel."""
    if is_named(kernels.formula, "linear"):
        return _by_regression(kernels.constant, noise, size)
    if is_stationary(kernels.formula):
        return _by_recursion(covariances(kernels, np.arange(size), 0), noise)
    return by_cholesky(gram_matrices(kernels, size), noise)


def nests_exactly(formula: str | None) -> bool:
    """Whether factors over more times begin with the very bits of those over fewer."""
    return is_named(formula, "linear") or is_stationary(formula)


def least_noise(gram: Floats, past: int) -> float:
    """The noise that keeps A well-conditioned, given that no eigenvalue exceeds the trace."""
    return float(gram[:past, :past].trace()) / WORST_CONDITION


def require_enough_noise(gram: Floats, past: int, noise: float) -> None:
    if noise < (least := least_noise(gram, past)):
        raise InputError(
            f"noise={noise:g} is too small for a right answer from this kernel at past={past}: "
            f"raise noise to at least {least * 1.05:.2g}, or lower past"
        )


def by_cholesky(grams: Floats, noise: Floats) -> Factors:
    """For any kernel (Rasmussen and Williams, algorithm 2.1)."""
    surprises, variances = grams.copy(), np.empty(grams.shape[:2])
    _diagonals(surprises)[:] += noise[:, None]
    for index, covariance in enumerate(surprises):
        lower, failed = dpotrf(covariance.T, lower=1, overwrite_a=1)
        if failed:
            raise InputError("the kernel is no covariance: k(X, X) must be positive semi-definite")
        variances[index] = lower.diagonal() ** 2
        surprises[index] = dtrtri(lower / lower.diagonal(), lower=1, unitdiag=1, overwrite_c=1)[0]
    return Factors(surprises, variances)


def _by_recursion(by_lag: Floats, noise: Floats) -> Factors:
    """For stationary kernels, each row of U follows from the one before (Levinson and Durbin)."""
    count, size = by_lag.shape
    # With the kernels last, each step is a few long loops. A lone kernel needs no axis at all.
    by_lag = by_lag.T.copy().squeeze()
    surprises, variances = np.zeros((count, size, size)), np.empty_like(by_lag)
    by_time = surprises.transpose(1, 2, 0).squeeze()
    row = np.zeros_like(by_lag)  # The latest row of U, by lag: its diagonal comes first.
    row[0] = by_time[0, 0] = 1
    variance = variances[0] = by_lag[0] + noise.squeeze()
    for time in range(1, size):
        terms = row[:time] * by_lag[time:0:-1]
        # Both add the terms in order. `reduce` would add a lone kernel's in pairs.
        unexplained = np.add.reduce(terms) if count > 1 else np.add.accumulate(terms)[-1]
        reflection, weights = unexplained / variance, row[1 : time + 1]
        weights -= reflection * row[time - 1 :: -1]
        variance = variances[time] = variance - reflection * unexplained
        by_time[time, : time + 1] = row[time::-1]
    return Factors(surprises, variances.T.reshape(count, size))


def _by_regression(constant: Floats, noise: Floats, size: int) -> Factors:
    """The linear kernel fits a line by ridge regression, whose 2 by 2 system is solved by hand."""
    t = np.arange(size, dtype=float)
    total, squares = t * (t - 1) / 2, t * (t - 1) * (2 * t - 1) / 6  # Of the times before t.
    slope_prior, level_prior = 1 / noise[:, None], (constant / noise)[:, None]
    both = slope_prior * level_prior
    determinant = both * (t * squares - total**2) + slope_prior * squares + level_prior * t + 1
    # In the forecast of time t, the value at time s has the weight `level + slope * s`.
    slope = (both * (t * t - total) + slope_prior * t) / determinant
    level = (both * (squares - t * total) + level_prior) / determinant
    surprises = slope[:, :, None] * -t
    surprises -= level[:, :, None]
    surprises *= t < t[:, None]
    _diagonals(surprises)[:] = 1
    return Factors(surprises, noise[:, None] * (1 + level + slope * t))


def _diagonals(matrices: Floats) -> Floats:
    return matrices.reshape(len(matrices), -1)[:, :: matrices.shape[1] + 1]
