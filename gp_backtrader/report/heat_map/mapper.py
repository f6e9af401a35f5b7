"""From a sweep's rows to the cells of its heat maps."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...arrays import Bools, Floats, Ints
from ...research.sweep import Sweep
from ...settings.research import objective_sign
from ...settings.suggest import unknown
from .cells import Cells
from .sides import MOST_CELLS, MOST_WRITTEN, Side, chosen_axes, side_of

# What a cell may show of the rows that differ only in the other settings.
MODES = {
    "winner": "held at those ranked first",
    "median": "the median row",
    "best": "the best row",
}


@dataclass(frozen=True)
class Mapper:
    """A sweep's rows, worst first, from which any of its heat maps is soon made."""

    sweep: Sweep
    ranks: Ints  # Each row's place in the table.
    values: Floats
    ruined: Bools
    positions: dict[str, Ints]  # Of each row, along each swept setting.

    @classmethod
    def of(cls, sweep: Sweep) -> "Mapper":
        """A ruined row is worse than any other. One with no value is left out."""
        grid, objective = sweep.study.grid, sweep.settings.objective_name
        ruined = sweep.table["ruined"].to_numpy()
        values = np.where(ruined, np.nan, sweep.table[objective].to_numpy(float))
        valued = np.flatnonzero(~np.isnan(values))[::-1]  # The table is nearly in order already.
        by_merit = np.argsort(values[valued] * objective_sign(objective), kind="stable")
        ranks = np.append(np.flatnonzero(ruined), valued[by_merit])
        indices = sweep.indices[ranks]
        positions = {
            name: grid.positions(name, indices).astype(np.min_scalar_type(len(axis)))
            for name, axis in grid.axes.items()
        }
        return cls(sweep, ranks, values[ranks], ruined[ranks], positions)

    @property
    def is_sparse(self) -> bool:
        return 2 * len(self.sweep.table) < self.sweep.study.grid.size

    @property
    def modes(self) -> list[str]:
        """The default first. A sparse search has run too few of the winner's neighbours to map."""
        default = "median" if self.is_sparse else "winner"
        return sorted(MODES, key=lambda mode: mode != default)

    @property
    def most_cells(self) -> int:
        """Along one side. A sparse search has fewer, so that a cell holds a few rows."""
        filled = max(math.isqrt(len(self.sweep.table) // 4), MOST_WRITTEN)
        return min(filled, MOST_CELLS) if self.is_sparse else MOST_CELLS

    def cells(self, x: str, y: str, mode: str, most_cells: int) -> Cells:
        across, up = (side_of(self.sweep.study.grid, name, most_cells) for name in (x, y))
        shape, rows = (len(up.labels), len(across.labels)), self._rows(x, y, mode)
        cell = self._cells_along(up, rows) * np.int16(shape[1]) + self._cells_along(across, rows)
        counts = np.bincount(cell, minlength=math.prod(shape))
        barred = np.bincount(cell[self._may_win[rows]], minlength=len(counts)) == 0
        values, ruined = self._summaries(rows[cell.argsort(kind="stable")], counts, mode)
        arrays = values.reshape(shape), ruined.reshape(shape), barred.reshape(shape)
        return Cells(self.sweep, mode, across, up, *arrays)

    def _summaries(self, rows: Ints, counts: Ints, mode: str) -> tuple[Floats, Bools]:
        """Each cell's value, and if it is ruined. `rows` are by cell, and then worst first."""
        filled = counts > 0
        best, others = counts.cumsum()[filled] - 1, 0 if mode == "best" else counts[filled] - 1
        worse, better = rows[best - (others + 1) // 2], rows[best - others // 2]  # The middle two.
        values, ruined = np.full(len(counts), np.nan), np.zeros(len(counts), bool)
        with np.errstate(invalid="ignore"):  # Halfway between -inf and inf there is no value.
            values[filled] = (self.values[worse] + self.values[better]) / 2
        ruined[filled] = self.ruined[worse]
        return values, ruined

    @cached_property
    def _may_win(self) -> Bools:
        return self.ranks < self.sweep.qualified_rows

    @cached_property
    def _near_the_top_row(self) -> Ints:
        """The rows that differ from it in two settings at most."""
        differences = np.zeros(len(self.ranks), np.int8)
        for name, position in self._top_positions.items():
            differences += self.positions[name] != position
        return np.flatnonzero(differences <= 2)

    @cached_property
    def _top_positions(self) -> dict[str, int]:
        grid = self.sweep.study.grid
        return {name: grid.positions(name, int(self.sweep.indices[0])) for name in grid.axes}

    def _rows(self, x: str, y: str, mode: str) -> Ints:
        if mode == "median":
            return np.arange(len(self.ranks))
        if mode == "best":
            return np.flatnonzero(self._may_win)
        rows = self._near_the_top_row
        for name, position in self._top_positions.items():
            if name not in (x, y):
                rows = rows[self.positions[name][rows] == position]
        return rows

    def _cells_along(self, side: Side, rows: Ints) -> NDArray[np.int16]:
        if not side.name:
            return np.zeros(len(rows), np.int16)
        return side.cell_of_value[self.positions[side.name][rows]]


def cells_of(
    sweep: Sweep, x: str | None = None, y: str | None = None, mode: str | None = None
) -> Cells:
    """One heat map: by default, over the settings with the most values."""
    if mode not in (None, *MODES):
        raise unknown("mode", mode, MODES)
    mapper, axes = Mapper.of(sweep), chosen_axes(sweep.study.grid, x, y)
    return mapper.cells(*axes, mode or mapper.modes[0], mapper.most_cells)
