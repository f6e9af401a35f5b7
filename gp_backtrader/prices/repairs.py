"""The record of what cleaning did, from which the notes are written."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..arrays import Bools, Times
from ..wording import counted
from .bars import Bars
from .frame import stamp


@dataclass
class Repairs:
    """What was changed, and what was looked at and kept.

    Some faults can only be judged on a whole history, and a slice of it may mislead. `kept` names
    those that were judged to be no fault. It travels in `attrs`, so that the judgement stands
    when the prices, or a part of them, are cleaned again.
    """

    kept: set[str] = field(default_factory=set)
    touched: dict[str, Times] = field(default_factory=dict)

    def record(self, line: str, times: Times) -> None:
        """`line` has `{}` where the count of bars goes, and may name the `{first}` of them."""
        self.touched[line] = np.append(self.touched.get(line, times[:0]), times)

    def drop(self, line: str, bars: Bars, rows: Bools) -> Bars:
        if not rows.any():
            return bars
        self.record(line, bars.times[rows])
        return bars.take(~rows)

    def notes(
        self, first: pd.Timestamp | None = None, last: pd.Timestamp | None = None
    ) -> list[str]:
        """A counted line for each kind of repair, or for those from `first` to `last`."""
        notes = []
        for line, times in self.touched.items():
            if first is not None and last is not None:
                times = times[(times >= first.to_datetime64()) & (times <= last.to_datetime64())]
            if len(times):
                notes.append(line.format(counted(len(times), "bar"), first=stamp(times.min())))
        return notes
