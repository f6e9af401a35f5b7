"""The cells of a heat map: a sweep's objective over two of its settings."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..research.sweep import Sweep
from ..settings.suggest import unknown
from ..study.grid import Grid
from .formats import setting_text
from .palette import GAIN, LOSS, NEUTRAL

MOST_CELLS = 100  # Along one side. Beyond this, neighbouring values share a cell.
_MOST_WRITTEN = 12  # Along one side, for each cell to have room for its figure.


class Side(NamedTuple):
    """A side of the map: its setting, a label a cell, and the cell of each row of the table."""

    name: str
    labels: list[str]
    places: Ints


@dataclass(frozen=True)
class Cells:
    """`values[y, x]` is the objective of that cell's best qualified row, or NaN."""

    objective: str
    x: Side
    y: Side
    values: Floats

    @classmethod
    def of(cls, sweep: Sweep, x: str | None = None, y: str | None = None) -> "Cells":
        grid, objective = sweep.study.grid, sweep.settings.objective_name
        indices = sweep.indices[: sweep.qualified_rows]
        across, up = (_side(grid, name, indices) for name in chosen_axes(grid, x, y))
        best_rank = np.full((len(up.labels), len(across.labels)), len(indices))
        np.minimum.at(best_rank, (up.places, across.places), np.arange(len(indices)))
        scores = np.append(sweep.table[objective].to_numpy()[: len(indices)], np.nan)
        return cls(objective, across, up, scores[best_rank])

    @property
    def winner(self) -> tuple[int, int] | None:
        """Its column and row."""
        return (int(self.x.places[0]), int(self.y.places[0])) if len(self.x.places) else None

    @property
    def has_room_for_figures(self) -> bool:
        return max(len(self.x.labels), len(self.y.labels)) <= _MOST_WRITTEN

    @property
    def scale(self) -> tuple[float, float, list[tuple[float, str]]]:
        """The ends of the colour scale, and its colours from 0 to 1. White is breaking even."""
        finite = self.values[np.isfinite(self.values)]
        if self.objective == "max_drawdown_pct":
            return 0, float(finite.max(initial=0)) or 1, [(0, NEUTRAL), (1, LOSS)]
        even = break_even(self.objective)
        reach = float(np.abs(finite - even).max(initial=0)) or 1
        low, high = 0 if even else -reach, even + reach  # A profit factor is never negative.
        return low, high, [(0, LOSS), ((even - low) / (high - low), NEUTRAL), (1, GAIN)]

    @property
    def caption(self) -> str:
        best = "lowest" if self.objective == "max_drawdown_pct" else "highest"
        text = (
            f"Each cell shows its best qualified row, by the {best} {self.objective}, "
            "whatever the other settings."
        )
        if self.winner:
            text += " The winner is outlined."
        if np.isnan(self.values).any():
            text += " In a grey cell no row was run, or none qualified."
        return text


def break_even(objective: str) -> int:
    return 1 if objective == "profit_factor" else 0


def chosen_axes(grid: Grid, x: str | None, y: str | None) -> tuple[str, str]:
    """Those asked for, or else the settings with the most values; empty if too few are swept."""
    for name in (x, y):
        if name is not None and name not in grid.axes:
            if not grid.axes:
                raise InputError(f"{name!r} is not swept, nor is any setting; leave x and y out")
            raise unknown("swept setting", name, grid.axes)
    if x is not None and x == y:
        raise InputError(f"x and y are both {x!r}; choose two different settings")
    by_length = sorted(grid.axes, key=lambda name: -len(grid.axes[name]))
    spare = (name for name in by_length if name not in (x, y))
    return x or next(spare, ""), y or next(spare, "")


def _side(grid: Grid, name: str, indices: Ints) -> Side:
    if not name:
        return Side("", [""], np.zeros_like(indices))
    values = grid.axes[name]
    numeric = all(isinstance(value, int | float) for value in values)
    order = np.argsort(values, kind="stable") if numeric else np.arange(len(values))
    width = math.ceil(len(values) / MOST_CELLS)
    labels = []
    for first in range(0, len(values), width):
        shared = order[first : first + width]
        ends = dict.fromkeys(setting_text(values[at]) for at in shared[[0, -1]])
        labels.append(" to ".join(ends))
    return Side(name, _told_apart(labels), order.argsort()[grid.positions(name, indices)] // width)


def _told_apart(labels: list[str]) -> list[str]:
    """Two kernels may both be called `<lambda>`."""
    counts = Counter(labels)
    return [
        f"{label} ({place})" if counts[label] > 1 else label
        for place, label in enumerate(labels, 1)
    ]
