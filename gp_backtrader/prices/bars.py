"""Bars as plain arrays, on which cleaning costs far less than on a DataFrame."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints, Times
from .frame import COLUMNS


@dataclass(frozen=True)
class Bars:
    """`columns` has the four prices, perhaps `volume` and `spread`, and a frame's further ones."""

    times: Times  # always in microseconds
    columns: dict[Hashable, Any]

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, name: str) -> Floats:
        column: Floats = self.columns[name]
        return column

    def take(self, rows: Bools | Ints | slice) -> Self:
        return type(self)(self.times[rows], {n: cells[rows] for n, cells in self.columns.items()})

    def with_times(self, times: Times) -> Self:
        return type(self)(times, self.columns)

    def with_columns(self, **columns: Floats) -> Self:
        return type(self)(self.times, self.columns | dict(columns.items()))

    @cached_property
    def span(self) -> tuple[int, int]:
        """The earliest time and the latest, in microseconds."""
        micros = self.times.view(np.int64)
        return int(micros.min()), int(micros.max())

    @cached_property
    def is_ascending(self) -> bool:
        """Whether each time is later than the one before."""
        micros = self.times.view(np.int64)
        return not np.count_nonzero(micros[1:] <= micros[:-1])

    @cached_property
    def highest(self) -> Floats:
        """The highest of each bar's four prices, which in a faulty bar is not its high."""
        return reduce(np.maximum, (self[name] for name in COLUMNS))

    @cached_property
    def lowest(self) -> Floats:
        return reduce(np.minimum, (self[name] for name in COLUMNS))

    @cached_property
    def is_outside_range(self) -> Bools:
        """Whether a price lies beyond the bar's high or low."""
        return (self.highest > self["high"]) | (self.lowest < self["low"])

    @cached_property
    def leaps(self) -> Ints:
        """The rows in which the price halves or doubles, counting from the close before."""
        if not len(self) or self.highest.max() / 2 < self.lowest.min():
            return np.empty(0, np.intp)
        before = np.append(self["close"][0], self["close"][:-1])
        return np.flatnonzero(
            np.maximum(self.highest, before) / 2 >= np.minimum(self.lowest, before)
        )


class RawBars(NamedTuple):
    """Bars as a source has them: in any order, uncleaned, and at the times that it wrote."""

    bars: Bars
    offsets: NDArray[np.float32] | None = None  # minutes east of UTC; NaN where a row has none
    pair: str | None = None  # the currency pair that the source names
    notes: tuple[str, ...] = ()
    are_ticks: bool = False  # known from the layout; most ticks are told by their times

    def with_times_only(self) -> "RawBars":
        """Without the rows that have no time."""
        has_time = ~np.isnat(self.bars.times)
        if has_time.all():
            return self
        offsets = None if self.offsets is None else self.offsets[has_time]
        return self._replace(bars=self.bars.take(has_time), offsets=offsets)
