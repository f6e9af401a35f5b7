"""Clean prices as arrays. Their DataFrame is slow to make, and waits until it is asked for."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ..arrays import Floats, Times
from .bars import Bars

Attrs = dict[Hashable, Any]


@dataclass(frozen=True, eq=False)
class PriceArrays:
    times: Times
    names: tuple[Hashable, ...]  # The four prices, and any volume and spread.
    numbers: Floats  # A row for each of those.
    further: dict[Hashable, Any]  # A frame's other columns, as pandas' arrays.
    attrs: Attrs
    index: pd.Index | None = None  # The user's own, with its name, unit and frequency.

    @classmethod
    def of(cls, bars: Bars, attrs: Attrs) -> Self:
        """A copy, so that no later change to the user's frame can reach a result."""
        ours = {n: cells for n, cells in bars.columns.items() if isinstance(cells, np.ndarray)}
        further = {n: cells.copy() for n, cells in bars.columns.items() if n not in ours}
        return cls(bars.times, tuple(ours), np.array(list(ours.values())), further, attrs)

    def cut(self, first: int, stop: int) -> Self:
        return replace(
            self,
            times=self.times[first:stop],
            numbers=self.numbers[:, first:stop],
            further={name: cells[first:stop] for name, cells in self.further.items()},
            index=None if self.index is None else self.index[first:stop],
        )

    @cached_property
    def frame(self) -> pd.DataFrame:
        """It shares the arrays' memory."""
        index = pd.DatetimeIndex(self.times, name="time") if self.index is None else self.index
        if self.further:
            columns = dict(zip(self.names, self.numbers, strict=True)) | self.further
            frame = pd.DataFrame(columns, index, copy=False)
        else:  # One block of floats, which pandas builds several times as fast.
            frame = pd.DataFrame(self.numbers.T, index, _labels(self.names).copy(), copy=False)
        frame.attrs = self.attrs
        return frame


@cache
def _labels(names: tuple[Hashable, ...]) -> pd.Index:
    return pd.Index(list(names))
