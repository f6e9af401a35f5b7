"""What trading reads from the forecasts: a few numbers a bar, however long the horizon."""

from collections.abc import Callable

import numpy as np

from ..arrays import Bools, Floats
from .forecast import Forecast, Forecaster

_VALUES_AT_ONCE = 500_000


def price_signals(forecaster: Forecaster, close: Floats, rule: str, band: bool = True) -> Floats:
    """Three rows: the vote, and the next change's mean and (if `band`) deviation."""
    return _in_pieces(
        forecaster,
        close,
        lambda piece: np.array([piece.votes(rule), piece.mean[:, 0], piece.std[:, 0]]),
        deviations=band or rule == "probability",
    )


def average_true_range(high: Floats, low: Floats, close: Floats, period: int) -> Floats:
    """MetaTrader's ATR, a plain mean, for the bars from index `period` on."""
    true_range = np.maximum(high[1:], close[:-1]) - np.minimum(low[1:], close[:-1])
    # Unlike a running sum, this gives a bar the same value wherever the series begins.
    return np.convolve(true_range, np.ones(period), "valid") / period


def atr_rises(forecaster: Forecaster, atr: Floats, path: str) -> Bools:
    """Whether ATR is forecast to rise, for each of its values."""
    rises = _in_pieces(forecaster, atr, lambda piece: piece.rises(path), deviations=False)
    return rises.astype(bool, copy=False)


def _in_pieces(
    forecaster: Forecaster,
    values: Floats,
    read: Callable[[Forecast], Floats | Bools],
    deviations: bool,
) -> Floats:
    past, step = forecaster.past, _VALUES_AT_ONCE // forecaster.horizon
    pieces = [
        read(forecaster(values[first : first + past + step], deviations))[
            ..., past if first else 0 :
        ]
        for first in range(0, len(values) - past, step)
    ]
    return np.concatenate(pieces, axis=-1)
