"""A feed for our prices that loads in bulk."""

import math
from typing import Any

import backtrader as bt
import numpy as np
import pandas as pd

from ..prices.frames import as_prices
from ..settings import suggest
from . import clock
from .broker.install import install_broker_if_needed
from .shortcuts import step_lines


class PriceFeed(bt.feed.DataBase):
    """A feed of a DataFrame, which takes its name and timeframe from the prices.

    Each further column of numbers, such as `spread`, becomes a line of that name.

    Args:
        dataname: The prices, or any frame that `as_prices` takes.
        **params: Those of any backtrader feed, such as `name`, `fromdate` and `todate`.
    """

    def __init__(self, **unknown: Any) -> None:
        for name in unknown:
            raise suggest.unknown("feed param", name, self.params._getkeys())
        prices = self._prices()
        times = prices.index.to_numpy()
        numbers = prices.select_dtypes(["number", "bool"]).items()
        columns = {str(name): column.to_numpy(float, na_value=np.nan) for name, column in numbers}
        columns["datetime"] = clock.to_numbers(times)
        further = [name for name in columns if not hasattr(self, name)]
        for name in further:
            self.lines.lines.append(bt.LineBuffer())
            setattr(self.lines, name, self.lines.lines[-1])
        names = [*self.getlinealiases(), *further]
        nothing = np.zeros(len(prices))  # Not NaN, on which `cerebro.plot()` fails.
        self._columns = np.array([columns.get(name, nothing) for name in names])
        self._times = self._columns[self.DateTime]

        self.p.name = self.p.name or prices.attrs.get("symbol", "")
        if len(times) > 1 and self.p.isdefault("timeframe") and self.p.isdefault("compression"):
            self.p.timeframe, self.p.compression = _bar_size(np.diff(times).min())
        for name in names:  # Spares the broker a slow look-up on every bar.
            setattr(self, name, getattr(self.lines, name))

    def _prices(self) -> pd.DataFrame:
        return as_prices(self.p.dataname)

    def start(self) -> None:
        super().start()
        install_broker_if_needed(self.getenvironment())
        self._next_row = 0
        self._tick_nullify()

    def preload(self) -> None:
        if self._filters or self._tzinput or self.close.extension:  # These work bar by bar.
            super().preload()
            return
        first = self._times.searchsorted(self.fromdate - clock.TOLERANCE)
        stop = self._times.searchsorted(self.todate, "right")
        for line, column in zip(self.lines, self._columns, strict=True):
            line.array.frombytes(column[first:stop].tobytes())
        self._next_row = len(self._times)
        self.home()

    def _load(self) -> bool:
        if self._next_row == len(self._times):
            return False
        for line, value in zip(self.lines, self._columns[:, self._next_row].tolist(), strict=True):
            line[0] = value
        self._next_row += 1
        return True

    def advance(self, size: int = 1, datamaster: Any = None, ticks: bool = True) -> None:
        # A whole bar needs no ticks: without them the broker reads the bar itself.
        if datamaster is None and self.tick_close is None:
            step_lines(self.lines, size)
        else:
            super().advance(size, datamaster, ticks)

    def advance_peek(self) -> Any:
        times = self.datetime
        return times.array[times.lencount] if times.lencount < times.buflen() else math.inf

    def __len__(self) -> int:
        return int(self.lines.lines[0].lencount)


def _bar_size(shortest_gap: np.timedelta64) -> tuple[int, int]:
    seconds = max(int(shortest_gap / np.timedelta64(1, "s")), 1)
    for timeframe, least in [("Months", 28 * 86_400), ("Weeks", 5 * 86_400), ("Days", 23 * 3600)]:
        if seconds >= least:
            return getattr(bt.TimeFrame, timeframe), 1
    return (
        (bt.TimeFrame.Seconds, seconds) if seconds % 60 else (bt.TimeFrame.Minutes, seconds // 60)
    )
