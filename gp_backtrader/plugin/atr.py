"""A feed's ATR and its forecast, on demand: an indicator would delay the host until it was warm."""

from collections.abc import Callable
from functools import partial
from typing import Any

import backtrader as bt
import numpy as np

from ..arrays import Floats
from ..model.forecast import forecaster_for
from ..model.signals import atr_rises, average_true_range
from ..settings.strategy import SizerSettings, warm_up_bars

_BARS_AT_ONCE = 4096


class Rolling:
    """A figure that depends on a feed's last `bars` highs, lows and closes.

    `compute` takes longer series, and ends with the figure for each bar that has so many.
    """

    def __init__(
        self, data: Any, bars: int, compute: Callable[[Floats, Floats, Floats], Any]
    ) -> None:
        self._data, self.bars, self._compute = data, bars, compute
        self._first = 0
        self._known: list[Any] = []

    def now(self) -> Any:
        """The figure at the current bar; None until the feed has enough."""
        data = self._data
        bar = len(data)
        if bar < self.bars:
            return None
        if not self._first < bar < self._first + len(self._known):
            # Preloaded bars are done in bulk; the answer for each uses no later one.
            ahead = 0 if data.replaying else min(max(data.buflen() - bar, 0), _BARS_AT_ONCE)
            lines = (data.high, data.low, data.close)
            figures = self._compute(*(np.array(x.get(ahead, self.bars + ahead)) for x in lines))
            self._first, self._known = bar, figures[-1 - ahead :].tolist()
        return self._known[bar - self._first]


def rolling_atr(data: Any, period: int) -> Rolling:
    return Rolling(data, period + 1, partial(average_true_range, period=period))


def rolling_atr_rises(data: Any, settings: SizerSettings) -> Rolling:
    """Whether ATR is forecast to rise."""
    forecaster = forecaster_for(settings)

    def rises(high: Floats, low: Floats, close: Floats) -> Any:
        if settings.atr_rule == "always":
            return np.ones(len(close), bool)
        atr = average_true_range(high, low, close, settings.atr_period)
        return atr_rises(forecaster, atr, settings.atr_rule)

    return Rolling(data, warm_up_bars(settings.past, settings.atr_period) + 1, rises)


class KeepBars(bt.Indicator):
    """Has a feed keep its last `bars` under `exactbars`, without delaying the strategy."""

    lines = ("unused",)
    params = (("bars", 1),)
    plotinfo = (("plot", False),)

    def qbuffer(self, savemem: int = 0) -> None:
        super().qbuffer(savemem)
        self.data.minbuffer(self.p.bars)
