"""What trading reads from the forecasts: a few numbers a bar, however long the horizon."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats
from .forecast import Forecast, Forecaster

_VALUES_AT_ONCE = 500_000


def price_signals(forecaster: Forecaster, close: Floats, rule: str) -> Floats:
    """Three rows: the vote, and the next change's mean and deviation."""
    return _in_pieces(
        forecaster,
        close,
        lambda piece: np.array([piece.votes(rule), piece.mean[:, 0], piece.std[:, 0]]),
        deviations=True,
    )


def price_votes(forecaster: Forecaster, close: Floats, rule: str) -> Floats:
    """The first row of `price_signals`, sooner."""
    return _in_pieces(forecaster, close, lambda piece: piece.votes(rule), rule == "probability")


def average_true_range(high: Floats, low: Floats, close: Floats, period: int) -> Floats:
    """MetaTrader's ATR, a plain mean, for the bars from index `period` on."""
    true_range = np.maximum(high[1:], close[:-1]) - np.minimum(low[1:], close[:-1])
    # Unlike a running sum, this gives a bar the same value wherever the series begins.
    return np.convolve(true_range, np.ones(period), "valid") / period


def atr_rises(forecaster: Forecaster, atr: Floats, path: str) -> Bools:
    """Whether ATR is forecast to rise, for each of its values."""
    return _in_pieces(forecaster, atr, lambda piece: piece.rises(path), deviations=False)


def _in_pieces(
    forecaster: Forecaster,
    values: Floats,
    read: Callable[[Forecast], NDArray[Any]],
    deviations: bool,
) -> NDArray[Any]:
    past, step = forecaster.past, _VALUES_AT_ONCE // forecaster.horizon
    if len(values) <= past + step:
        return read(forecaster(values, deviations))
    firsts = range(0, len(values) - past, step)
    pieces = [read(forecaster(values[first : first + past + step], deviations)) for first in firsts]
    return np.concatenate([pieces[0], *(piece[..., past:] for piece in pieces[1:])], axis=-1)
