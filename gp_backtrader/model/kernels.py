"""Covariances between the bars 0, 1, 2, ... of a window and its forecast."""

import ast
import math
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..settings.kernel_text import kernel_reads, parse_kernel
from ..settings.strategy import ForecastSettings


class Kernels(NamedTuple):
    """One formula, as text or a callable, at several values of its parameters."""

    formula: Any
    length_scale: Floats
    nu: Floats
    constant: Floats

    @classmethod
    def of(cls, settings: ForecastSettings, length_scale: float) -> Self:
        """The one kernel that these settings name."""
        parameters = np.array([[length_scale], [settings.nu], [settings.constant]], dtype=float)
        return cls(settings.kernel, *parameters)


def is_stationary(formula: Any) -> bool:
    """Whether the covariance is known to depend on the lag alone."""
    return isinstance(formula, str) and not kernel_reads(formula, "constant")


def is_named(formula: Any, name: str) -> bool:
    """Whether the formula is this one kernel, however it is spelled."""
    return isinstance(formula, str) and getattr(parse_kernel(formula), "id", None) == name


def matern(r: Floats, nu: float) -> Floats:
    """2^(1-nu) / Gamma(nu) z^nu K_nu(z), with z = sqrt(2 nu) r (Rasmussen and Williams, 4.14)."""
    z = math.sqrt(2 * nu) * r
    if nu == 0.5:
        return np.exp(-z)
    if nu == 1.5:
        return (1 + z) * np.exp(-z)
    if nu == 2.5:
        return (1 + z + z * z / 3) * np.exp(-z)
    from scipy.special import kv  # Slow to import, and seldom needed.

    with np.errstate(all="ignore"):
        covariance = 2 ** (1 - nu) / math.gamma(nu) * z**nu * kv(nu, z)
    # The factors overflow where the product has reached its limit: 1 near z = 0, and 0 far off.
    return np.where(np.isfinite(covariance), covariance, z < 1)


def rbf(r: Floats) -> Floats:
    """exp(-r^2 / 2)"""
    return np.exp(-r * r / 2)


def gram_matrices(kernels: Kernels, size: int) -> Floats:
    """The covariances of the first `size` times, without noise: shape (kernels, size, size)."""
    times = np.arange(size)
    if callable(kernels.formula):
        return _call(kernels.formula, times[:, None].astype(float))[None]
    return covariances(kernels, times[:, None], times)


def traces(formula: Any, constant: float, size: int) -> Floats:
    """The traces of a kernel's Gram matrices over 1 to `size` times."""
    times = np.arange(size, dtype=float)
    if callable(formula):
        return np.asarray(_call(formula, times[:, None]).diagonal().cumsum())

    def variances(name: str) -> Floats:
        return constant + times * times if name == "linear" else np.ones(size)

    return _evaluate(parse_kernel(formula), variances).cumsum()


def covariances(kernels: Kernels, times: Ints, others: Ints | int) -> Floats:
    """k(times, others), element by element, for a formula in text. Axis 0 is the kernels'."""

    def of_one(name: str) -> Floats:
        if name == "linear":
            return np.asarray(np.add.outer(kernels.constant, times * others))
        lags = np.abs(times - others)
        return np.asarray(_by_lag(name, kernels, int(lags.max()) + 1).take(lags, axis=1))

    return _evaluate(parse_kernel(kernels.formula), of_one)


def _evaluate(node: Any, value_of: Callable[[str], Floats]) -> Floats:
    """A formula's sums and products, given the value of each name in it."""
    if not isinstance(node, ast.BinOp):
        return value_of(node.id)
    left, right = _evaluate(node.left, value_of), _evaluate(node.right, value_of)
    return left + right if isinstance(node.op, ast.Add) else left * right


def _by_lag(name: str, kernels: Kernels, lags: int) -> Floats:
    r = np.arange(lags) / kernels.length_scale[:, None]
    if name == "rbf":
        return rbf(r)
    if name == "ou":
        return matern(r, 0.5)
    by_lag = np.empty_like(r)
    for nu in set(kernels.nu.tolist()):
        of_this_order = kernels.nu == nu
        by_lag[of_this_order] = matern(r[of_this_order], nu)
    return by_lag


def _call(kernel: Any, times: Floats) -> Floats:
    gram = np.array(kernel(times, times), dtype=float)
    square = gram.shape == (len(times), len(times))
    if not (square and np.isfinite(gram).all() and np.allclose(gram, gram.T)):
        raise InputError(
            "a kernel k(X, Y) must return a finite, symmetric matrix of shape (len(X), len(Y))"
        )
    if hasattr(kernel, "diag"):  # scikit-learn's WhiteKernel shows only here, not in k(X, Y).
        np.fill_diagonal(gram, kernel.diag(times))
    return gram
