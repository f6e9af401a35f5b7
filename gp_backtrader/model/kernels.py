"""Covariances between the bars 0, 1, 2, ... of a window and its forecast."""

import ast
import math
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..settings.kernel_text import parse_kernel
from ..settings.strategy import ForecastSettings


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


def gram_matrix(settings: ForecastSettings, length_scale: float) -> Floats:
    """The kernel between all `past + horizon` times, without noise."""
    times = np.arange(settings.past + settings.horizon)
    if callable(settings.kernel):
        return _call(settings.kernel, times[:, None].astype(float))

    def evaluate(node: Any) -> Floats:
        if isinstance(node, ast.BinOp):
            left, right = evaluate(node.left), evaluate(node.right)
            return left + right if isinstance(node.op, ast.Add) else left * right
        if node.id == "linear":
            return np.multiply.outer(times, times) + float(settings.constant)
        r = times / length_scale
        by_lag = rbf(r) if node.id == "rbf" else matern(r, 0.5 if node.id == "ou" else settings.nu)
        return np.asarray(by_lag[np.abs(times[:, None] - times)])

    return evaluate(parse_kernel(settings.kernel))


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
