"""A heat map's cells, with their figures and their colours."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats
from ...research.sweep import Sweep
from ..formats import break_even, stat_text
from ..palette import NEUTRAL, PALE_GAIN, PALE_LOSS, PALE_PURPLE
from .sides import MOST_WRITTEN, Side


class Scale(NamedTuple):
    """The values at the ends of the colours, and the colours from 0 to 1."""

    low: float
    high: float
    colours: list[tuple[float, str]]


@dataclass(frozen=True)
class Cells:
    """The arrays are indexed `[y, x]`. A value is NaN if its cell is ruined or has no row."""

    sweep: Sweep
    mode: str
    x: Side
    y: Side
    values: Floats
    ruined: Bools
    barred: Bools  # None of the rows that it stands for may win.

    @property
    def objective(self) -> str:
        return self.sweep.settings.objective_name

    @property
    def winner(self) -> tuple[int, int] | None:
        """Its column and row."""
        grid, index = self.sweep.study.grid, int(self.sweep.indices[0])
        column, row = (
            int(side.cell_of_value[grid.positions(side.name, index) if side.name else 0])
            for side in (self.x, self.y)
        )
        return (column, row) if self.sweep.has_winner else None

    @property
    def has_room_for_figures(self) -> bool:
        return max(len(self.x.labels), len(self.y.labels)) <= MOST_WRITTEN

    @cached_property
    def figures(self) -> list[list[str]]:
        return [
            [self._figure(*cell) for cell in zip(*row, strict=True)]
            for row in zip(self.values.tolist(), self.ruined, self.barred, strict=True)
        ]

    def _figure(self, value: float, ruined: bool, barred: bool) -> str:
        if math.isnan(value):
            return "ruined" if ruined else ""
        return stat_text(self.objective, value) + ("*" if barred else "")

    @property
    def even(self) -> float | None:
        return break_even(self.objective, self.sweep.study.cash)

    @property
    def scale(self) -> Scale:
        finite, even = self.values[np.isfinite(self.values)], self.even
        if even is None:
            low, high = (finite.min(), finite.max()) if len(finite) else (0, 0)
            return Scale(low, high if high > low else low + 1, [(0, NEUTRAL), (1, PALE_PURPLE)])
        reach = float(np.abs(finite - even).max(initial=0)) or 1
        low = 0 if self.objective == "profit_factor" else even - reach  # It is never negative.
        white = (even - low) / (even + reach - low)
        return Scale(low, even + reach, [(0, PALE_LOSS), (white, NEUTRAL), (1, PALE_GAIN)])
