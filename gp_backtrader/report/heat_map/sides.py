"""The two settings that a heat map is drawn over."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...settings.suggest import unknown
from ...study.grid import Grid, ascending
from ..formats import setting_text

MOST_CELLS = 100  # Along one side. Beyond this, neighbouring values share a cell.
MOST_WRITTEN = 12  # Along one side, for each cell to have room for its figure.


class Side(NamedTuple):
    """A side of the map: its setting, a label a cell, and the cell of each of its values."""

    name: str
    labels: list[str]
    cell_of_value: NDArray[np.int16]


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


def side_of(grid: Grid, name: str, most_cells: int) -> Side:
    values = grid.axes.get(name, [""])
    order = ascending(values)
    width = math.ceil(len(values) / most_cells)
    labels = []
    for first in range(0, len(values), width):
        shared = order[first : first + width]
        ends = dict.fromkeys(setting_text(values[at]) for at in shared[[0, -1]])
        labels.append(" to ".join(ends))
    return Side(name, _told_apart(labels), (order.argsort() // width).astype(np.int16))


def _told_apart(labels: list[str]) -> list[str]:
    """Two kernels may both be called `<lambda>`."""
    counts = Counter(labels)
    return [
        f"{label} ({place})" if counts[label] > 1 else label
        for place, label in enumerate(labels, 1)
    ]
