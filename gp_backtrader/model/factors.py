"""Factorising a covariance A = K + noise I, as U A U' = diag(v) with U unit lower triangular.

Row `t` of U turns a series into its surprise at time `t`: the value, less its best forecast from
the times before. No row depends on a later time, so the factors of the longest window and horizon
hold those of every shorter one.

A kernel's factors are the same to the last bit whether it is factorised alone or among others, so
that a search votes as a single backtest does.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from ..arrays import Floats
from ..errors import InputError
from .kernels import Kernels, covariances, gram_matrices, is_named, is_stationary

# Rounding error is about this times 1e-16, so forecasts keep at least six digits.
_WORST_CONDITION = 1e10


class Factors(NamedTuple):
    """U and v, for each of several kernels."""

    surprises: Floats  # (kernels, times, times)
    variances: Floats  # (kernels, times)

    @classmethod
    def blank(cls, count: int, size: int) -> Self:
        return cls(np.zeros((count, size, size)), np.empty((count, size)))


def factorise(groups: Sequence[Kernels], noise: Floats, size: int) -> Factors:
    """The factors over `size` times, by the quickest way for each group of kernels.

    `noise` has a value for each kernel, in the groups' order.
    """
    factors, stop = Factors.blank(len(noise), size), 0
    for kernels in groups:
        own = slice(stop, stop := stop + len(kernels.nu))
        out = Factors(factors.surprises[own], factors.variances[own])
        if is_named(kernels.formula, "linear"):
            _by_regression(kernels.constant, noise[own], out)
        elif is_stationary(kernels.formula):
            _by_recursion(covariances(kernels, np.arange(size), 0), noise[own], out)
        else:
            by_cholesky(gram_matrices(kernels, size), noise[own], out)
    return factors


def nests_exactly(formula: str | None) -> bool:
    """Whether factors over more times begin with the very bits of those over fewer."""
    return is_named(formula, "linear") or is_stationary(formula)


def least_noise(trace: Any) -> Any:
    """The noise that keeps A well-conditioned, given that no eigenvalue exceeds K's trace."""
    return trace / _WORST_CONDITION


def require_enough_noise(trace: float, past: int, noise: float) -> None:
    if noise < (least := least_noise(trace)):
        raise InputError(
            f"noise={noise:g} is too small for a right answer from this kernel at past={past}: "
            f"raise noise to at least {least * 1.05:.2g}, or lower past"
        )


def by_cholesky(grams: Floats, noise: Floats, out: Factors) -> None:
    """For any kernel (Rasmussen and Williams, algorithm 2.1)."""
    out.surprises[:] = grams
    _diagonals(out.surprises)[:] += noise[:, None]
    for matrix, variances in zip(*out, strict=True):
        lower, failed = dpotrf(matrix.T, lower=1, overwrite_a=1)
        if failed:
            raise InputError("the kernel is no covariance: k(X, X) must be positive semi-definite")
        variances[:] = lower.diagonal() ** 2
        matrix[:] = dtrtri(lower / lower.diagonal(), lower=1, unitdiag=1, overwrite_c=1)[0]


def _by_recursion(by_lag: Floats, noise: Floats, out: Factors) -> None:
    """For stationary kernels, each row of U follows from the one before (Levinson and Schur).

    `line` holds, for the latest surprise:
      before `size`: its covariances with the values still to come, and last its own variance;
      from `size` on: its row of U, backwards, and a zero;
      after those: its covariances with the values at times -1, -2 and so on.
    A step takes off as much of the line's mirror image as clears the first of these covariances.
    What is left is the line of a surprise that looks one time further back.
    """
    size = by_lag.shape[1]
    # With the kernels last, each step is a few long loops. A lone kernel needs no axis at all.
    by_lag, variances = by_lag.T.copy().squeeze(), out.variances.T.squeeze()
    surprises = out.surprises.transpose(1, 2, 0).squeeze()
    line = np.concatenate([by_lag[::-1], np.zeros_like(by_lag[:2]), by_lag[1:]])
    line[size - 1] += noise.squeeze()
    line[size] = surprises[0, 0] = 1
    variance = variances[0] = line[size - 1]
    for time in range(1, size):
        needed, cleared = line[time:], size + time + 1
        needed -= line[cleared] / variance * needed[::-1]
        line[cleared] = 0  # Which rounding error may have missed.
        variance = variances[time] = line[size - 1]
        surprises[time, : time + 1] = line[cleared - 1 : size - 1 : -1]


def _by_regression(constant: Floats, noise: Floats, out: Factors) -> None:
    """The linear kernel fits a line by ridge regression, whose 2 by 2 system is solved by hand."""
    t = np.arange(out.variances.shape[1], dtype=float)
    total, squares = t * (t - 1) / 2, t * (t - 1) * (2 * t - 1) / 6  # Of the times before t.
    slope_prior, level_prior = 1 / noise[:, None], (constant / noise)[:, None]
    both = slope_prior * level_prior
    determinant = both * (t * squares - total**2) + slope_prior * squares + level_prior * t + 1
    # In the forecast of time t, the value at time s has the weight `level + slope * s`.
    slope = (both * (t * t - total) + slope_prior * t) / determinant
    level = (both * (squares - t * total) + level_prior) / determinant
    weights = np.multiply(slope[:, :, None], -t, out=out.surprises)
    weights -= level[:, :, None]
    weights *= t < t[:, None]
    _diagonals(out.surprises)[:] = 1
    out.variances[:] = noise[:, None] * (1 + level + slope * t)


def _diagonals(matrices: Floats) -> Floats:
    return matrices.reshape(len(matrices), -1)[:, :: matrices.shape[1] + 1]
