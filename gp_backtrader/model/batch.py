"""The signals of many forecasts at once."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats
from ..settings.strategy import ForecastSettings
from .forecast import Forecaster, forecaster_for
from .signals import atr_rises, average_true_range, price_signals


class Signals(NamedTuple):
    """A row for each forecast, and a column for each bar."""

    vote: NDArray[np.int8]
    atr_rises: Bools
    mean: Floats
    std: Floats


class Batch(NamedTuple):
    """Forecasts that are factorised, and ready for any prices."""

    forecasters: list[Forecaster]
    settings: Mapping[str, Sequence[Any]]

    def signals(
        self, high: Floats, low: Floats, close: Floats, first: int, band: bool, atr: bool
    ) -> Signals:
        shape = len(self.forecasters), len(close) - first
        vote, rises = np.empty(shape, np.int8), np.ones(shape, bool)
        mean, std = np.empty((2, *shape))
        for row, forecaster in enumerate(self.forecasters):
            past = forecaster.past
            rule, path = self.settings["vote"][row], self.settings["atr_rule"][row]
            lines = price_signals(forecaster, close[first - past :], rule)
            vote[row], mean[row], std[row] = lines[:, past:]
            if atr and path != "always":
                ranges = average_true_range(high, low, close, self.settings["atr_period"][row])
                rises[row] = atr_rises(forecaster, ranges[-past - shape[1] :], path)[past:]
        return Signals(vote, rises, *((mean, std) if band else np.empty((2, 0, 0))))


def make_batch(settings: Mapping[str, Sequence[Any]]) -> Batch:
    """Factorise the forecasts, given a list of checked values for each setting."""
    names = list(ForecastSettings.model_fields)
    rows = zip(*(settings[name] for name in names), strict=True)
    each = (ForecastSettings.checked(dict(zip(names, row, strict=True))) for row in rows)
    return Batch([forecaster_for(one) for one in each], settings)
