"""The forecast as backtrader lines."""

import math
from array import array
from collections.abc import Sequence
from functools import partial
from typing import Any, Unpack

import backtrader as bt
import numpy as np

from ..arrays import Floats
from ..model.forecast import BAND_SIGMAS, forecaster_for
from ..model.signals import price_signals
from ..settings.keywords import ForecastKeywords, IndicatorKeywords
from ..settings.strategy import ForecastSettings, IndicatorSettings
from .broker.install import install_broker_if_needed
from .params import settings_of
from .shortcuts import step_lines


class _WindowIndicator(bt.Indicator):
    """Lines that depend on the last `past + 1` values alone, and so agree in every run mode."""

    def __init__(self, settings: ForecastSettings) -> None:
        self._forecaster = forecaster_for(settings)
        self._past = settings.past
        self.addminperiod(settings.past + 1)
        if (strategy := bt.metabase.findowner(self, bt.Strategy)) is not None:
            install_broker_if_needed(strategy.cerebro)

    def _lines_for(self, values: Floats) -> Sequence[Floats]:
        raise NotImplementedError

    def next(self) -> None:
        window = np.array(self.data.get(size=self._past + 1))
        for line, values in zip(self.lines, self._lines_for(window), strict=False):
            line[0] = values[-1]

    def __len__(self) -> int:
        return int(self.lines.lines[0].lencount)

    def advance(self, size: int = 1) -> None:
        if self.lines.lines[0].lencount < len(self._clock):
            step_lines(self.lines, size)

    def oncestart(self, start: int, end: int) -> None:
        """`once` covers the first bar too."""

    def once(self, start: int, end: int) -> None:
        first = self._minperiod - 1
        if first < end:
            series = np.array(self.data.array[first - self._past : end])
            for line, values in zip(self.lines, self._lines_for(series), strict=False):
                line.array[first:end] = array("d", values[self._past :].tobytes())

    def _plotlabel(self) -> list[Any]:
        return [self.p.kernel if isinstance(self.p.kernel, str) else "custom", self.p.past]


class GPForecast(_WindowIndicator):
    """Votes on any line, and the `mean` and `std` of its next change.

    `vote` runs from -100 to 100; `long` and `short` are its two halves, each from 0 to 100.

    Args:
        source: The feed or line to forecast; by default the strategy's first feed.
        **params: The forecast settings, and `vote`.
    """

    lines: Any = ("vote", "long", "short", "mean", "std")
    params = tuple(IndicatorSettings.defaults().items())
    plotinfo = (("plotyhlines", [-100, 0, 100]), ("plotymargin", 0.05))
    plotlines = tuple((name, {"_plotskip": True}) for name in ("long", "short", "mean", "std"))

    def __init__(self, *source: Any, **params: Unpack[IndicatorKeywords]) -> None:
        super().__init__(settings_of(self.p, IndicatorSettings, params))

    def _lines_for(self, values: Floats) -> Sequence[Floats]:
        vote, mean, std = price_signals(self._forecaster, values, self.p.vote)
        return vote, np.maximum(vote, 0), np.maximum(0 - vote, 0), mean, std


class GPBands(_WindowIndicator):
    """The forecast of the next close (`mid`) and its 95% band, from `bot` to `top`.

    The lines hold a forecast at the bar that made it, so `top[-1]` is the band for this close.
    A plot draws it a bar later, at the close that it was for.

    Args:
        source: The feed or line to forecast; by default the strategy's first feed.
        **params: The forecast settings.
    """

    lines: Any = ("mid", "top", "bot")
    params = tuple(ForecastSettings.defaults().items())
    plotinfo = (("subplot", False),)
    plotlines = (
        ("mid", {"ls": "--"}),
        ("top", {"_samecolor": True}),
        ("bot", {"_samecolor": True}),
    )

    def __init__(self, *source: Any, **params: Unpack[ForecastKeywords]) -> None:
        super().__init__(settings_of(self.p, ForecastSettings, params))

    def _lines_for(self, values: Floats) -> Sequence[Floats]:
        _, mean, std = price_signals(self._forecaster, values, "changes")
        mid = values + mean
        return mid, mid + BAND_SIGMAS * std, mid - BAND_SIGMAS * std

    def _plotinit(self) -> None:
        for line in self.lines:
            line.plotrange = partial(_a_bar_later, line)


def _a_bar_later(line: Any, start: int, end: int) -> list[float]:
    return [math.nan, *line.array[:-1]][start:end]
