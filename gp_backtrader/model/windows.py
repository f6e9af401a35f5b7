"""Sliding windows over a series, and products with them that stay in the processor's cache."""

import numpy as np
from scipy.linalg.blas import dgemm

from ..arrays import Floats

_CACHED_VALUES = 32_768
_NARROWEST_BLOCK = 256


def sliding(values: Floats, height: int) -> Floats:
    """A view of contiguous `values` whose column `i` is `values[i : i + height]`."""
    shape = height, len(values) - height + 1
    return np.ndarray(shape, float, values, strides=(values.itemsize,) * 2)


def change_windows(values: Floats, past: int) -> Floats:
    """A column for each bar from index `past` on: its last `past` changes, the oldest first."""
    return sliding(values[1:] - values[:-1], past)


def blocks(count: int, height: int) -> list[slice]:
    """`count` columns of `height` values, cut into even pieces that fit the cache."""
    pieces = max(count // max(_CACHED_VALUES // height, _NARROWEST_BLOCK), 1)
    return [slice(count * i // pieces, count * (i + 1) // pieces) for i in range(pieces)]


def product(left: Floats, right: Floats) -> Floats:
    """`left @ right` on SciPy's BLAS: alternating with NumPy's makes their thread pools fight."""
    return dgemm(1, right.T, left.T).T
