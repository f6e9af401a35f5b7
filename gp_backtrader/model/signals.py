"""What trading reads from the forecasts: a few numbers a bar, however long the horizon."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats
from .forecast import Forecast, Forecaster


class Signals(NamedTuple):
    """Each array has a row for each forecast, and a column for each bar."""

    vote: NDArray[np.int8]
    atr_rises: Bools
    mean: Floats  # Of the next change. Like `std`, it has shape (0, 0) unless it was asked for.
    std: Floats


def price_signals(forecaster: Forecaster, close: Floats, rule: str) -> Floats:
    """The vote, and the next change's mean and deviation: shape (3, bars)."""

    def read(piece: Forecast) -> Floats:
        deviation = piece.deviations(of_levels=False, steps=0)
        return np.array([piece.votes(rule), piece.mean[:, 0], deviation])

    return Forecast(forecaster, close).read(read)


def price_votes(forecaster: Forecaster, close: Floats, rule: str) -> Floats:
    """The first row of `price_signals`, sooner."""
    return Forecast(forecaster, close).votes(rule)


def average_true_range(high: Floats, low: Floats, close: Floats, period: int) -> Floats:
    """MetaTrader's ATR, a plain mean, for the bars from index `period` on."""
    true_range = np.maximum(high[1:], close[:-1]) - np.minimum(low[1:], close[:-1])
    # Unlike a running sum, this gives a bar the same value wherever the series begins.
    return np.convolve(true_range, np.ones(period), "valid") / period


def atr_rises(forecaster: Forecaster, atr: Floats, path: str) -> Bools:
    """Whether ATR is forecast to rise, for each of its values."""
    return Forecast(forecaster, atr).rises(path)
