"""A guided search of a grid too large to run: SciPy's differential evolution, with restarts."""

from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..study.grid import Grid, ascending

Energies = Callable[[Ints], Floats]  # Runs some combinations. Less is better.

_POPULATION = 60
_PATIENCE = 2  # Generations with no better row, after which the search starts afresh.
_REACH = 10  # Of a climb, in steps along one setting.


class _BudgetSpentError(Exception):
    pass


class _Explorer:
    """Runs each combination at most once, and no more of them than the budget."""

    def __init__(self, grid: Grid, budget: int, energies: Energies) -> None:
        self._grid, self._budget, self._energies = grid, budget, energies
        self.known: dict[int, float] = {}
        # A point's coordinates count an axis's values from the least, so neighbours are alike.
        self._steps = [
            grid.as_indices(int(place) * grid.strides[name] for place in ascending(values))
            for name, values in grid.axes.items()
        ]

    def __call__(self, points: Any) -> Floats:
        """The energy of each column of `points`."""
        indices = sum(
            steps[row.astype(int)] for steps, row in zip(self._steps, points, strict=True)
        )
        wanted = np.atleast_1d(indices).tolist()
        new = [index for index in dict.fromkeys(wanted) if index not in self.known]
        if new := new[: self._budget - len(self.known)]:
            self.known |= zip(new, self._energies(self._grid.as_indices(new)), strict=True)
        if len(self.known) >= self._budget:
            raise _BudgetSpentError
        return np.array([self.known[index] for index in wanted])


def evolve(grid: Grid, budget: int, seed: int, energies: Energies) -> None:
    """Call `energies` on `budget` different combinations, a generation at a time."""
    explore, random = _Explorer(grid, budget, energies), np.random.default_rng(seed)
    with suppress(_BudgetSpentError):
        while True:
            _climb(explore, grid, _descend(explore, grid, random))


def _descend(explore: _Explorer, grid: Grid, random: np.random.Generator) -> Ints:
    """Evolve a fresh population until it stalls. Returns its best point."""
    # Slow to import, and seldom needed. Its type hints know nothing of `vectorized`.
    differential_evolution: Any = import_module("scipy.optimize").differential_evolution
    bests: list[float] = []

    def has_stalled(intermediate_result: Any) -> bool:
        bests.append(intermediate_result.fun)
        return len(bests) > _PATIENCE and bests[-1] >= bests[-1 - _PATIENCE]

    found = differential_evolution(
        explore,
        [(0, length - 1) for length in grid.shape],
        strategy="best1bin",
        init=random.integers(0, grid.shape, (_POPULATION, len(grid.shape))),
        integrality=[True] * len(grid.shape),
        vectorized=True,
        updating="deferred",
        callback=has_stalled,
        tol=0,
        polish=False,
        seed=random,
    )
    return np.asarray(found.x, int)


def _climb(explore: _Explorer, grid: Grid, point: Ints) -> None:
    """Move to the best row that differs in one setting, while that is better."""
    while True:
        rivals = [point]
        for axis, length in enumerate(grid.shape):
            for place in range(max(point[axis] - _REACH, 0), min(point[axis] + _REACH + 1, length)):
                rivals.append(np.where(np.arange(len(point)) == axis, place, point))
        if not (best := int(explore(np.transpose(rivals)).argmin())):
            return
        point = rivals[best]
