"""A grid of settings. A combination is known by its index in the grid's product."""

import math
import random
from collections.abc import Callable, Container, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..errors import InputError
from ..settings.account import AccountSettings
from ..settings.limits import MAX_AXIS_VALUES, MAX_COMBINATIONS

DEFAULT_GRID = {
    "kernel": ["linear", "matern"],
    "past": [5, 10, 20, 30, 45, 60],
    "horizon": [2, 3, 5, 8, 12],
    "noise": [0.1, 1, 10],
    "decrease_factor": [0, 3],
}


def default_grid(fixed: Container[str]) -> dict[str, Any]:
    """The article's two kernels, and the settings that matter most, less those that are fixed."""
    return {name: values for name, values in DEFAULT_GRID.items() if name not in fixed}


@dataclass(frozen=True, eq=False)
class Grid:
    """The product of its axes, of which the last varies fastest.

    Past 2**63 combinations, arrays of indices hold Python's integers, which have no limit.
    """

    axes: dict[str, list[Any]]

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(values) for values in self.axes.values())

    @cached_property
    def size(self) -> int:
        return math.prod(self.shape)

    @cached_property
    def strides(self) -> dict[str, int]:
        """How far apart in index two neighbours along each axis are."""
        return {name: math.prod(self.shape[at + 1 :]) for at, name in enumerate(self.axes)}

    def as_indices(self, numbers: Iterable[int]) -> Ints:
        return np.array(list(numbers), np.int64 if self.size < 2**63 else object)

    def indices(self, samples: int | None, seed: int) -> Ints:
        """The combinations to run, ascending: all of them, or a seeded draw without repeats."""
        if samples is not None and self.size >= 2**63:
            draw = random.Random(seed).randrange
            return self.as_indices(sorted({draw(self.size) for _ in range(samples)}))
        if samples is not None and samples < self.size:
            return np.sort(np.random.default_rng(seed).choice(self.size, samples, replace=False))
        if self.size > MAX_COMBINATIONS:
            raise InputError(
                f"{self.size:,} combinations are over the limit of {MAX_COMBINATIONS:,}; "
                "shrink the grid, draw from it with samples, or use method=evolve"
            )
        return np.arange(self.size, dtype=np.int32)

    def combination(self, index: int) -> dict[str, Any]:
        return {name: values[self.positions(name, index)] for name, values in self.axes.items()}

    def positions(self, name: str, indices: Any) -> Any:
        """Where on the axis `name` each combination lies."""
        laps, length = indices // self.strides[name], len(self.axes[name])
        places = laps - laps // length * length  # NumPy's % takes several times as long.
        return places.astype(int) if self.size >= 2**63 and np.ndim(places) else places

    def keys(self, names: Iterable[str], indices: Ints) -> Ints:
        """A number that combinations share exactly when they agree on `names`."""
        keys = np.zeros(len(indices), indices.dtype)
        for name in names:
            if name in self.axes:
                keys = keys * len(self.axes[name]) + self.positions(name, indices)
        return keys

    def column(self, name: str, indices: Ints) -> Any:
        """The combinations' values of one setting, for a table."""
        values = self._arrays[name]
        if len(indices) > 1_000 + len(values) and all(type(value) is str for value in values):
            values = pd.Series(values).array  # Or pandas would convert each row's text apart.
        return values.take(self.positions(name, indices))

    @cached_property
    def _arrays(self) -> dict[str, Any]:
        return {name: _as_array(values) for name, values in self.axes.items()}


def checked_grid(axes: Mapping[str, Any], check: Callable[[str, Any], Any]) -> Grid:
    """A grid from a user's lists and ranges. `check` returns a setting's value, or refuses it."""
    if not isinstance(axes, Mapping):
        raise InputError('a grid maps settings to lists, like {"past": [10, 20]}')
    return Grid({name: [check(name, v) for v in _listed(name, axes[name])] for name in axes})


def ascending(values: Sequence[Any]) -> Ints:
    """The places of an axis's values from the least, or as given if not all are numbers."""
    numeric = all(isinstance(value, int | float | np.number) for value in values)
    return np.argsort(values, kind="stable") if numeric else np.arange(len(values))


def _listed(name: str, values: Any) -> Sequence[Any]:
    if name in AccountSettings.defaults():
        raise InputError(f"{name} belongs to the account, which cannot be swept; give one value")
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [values]
    if not isinstance(values, Sized):
        values = [value for value, _ in zip(values, range(MAX_AXIS_VALUES + 1), strict=False)]
    if not 0 < len(values) <= MAX_AXIS_VALUES:
        raise InputError(f"the grid needs 1 to {MAX_AXIS_VALUES:,} values of {name}; see its range")
    return list(values)


def _as_array(values: list[Any]) -> Any:
    kinds = set(map(type, values))
    if kinds <= {int, float} or kinds == {bool}:
        return np.array(values)
    return np.fromiter(values, object)
