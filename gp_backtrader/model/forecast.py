"""The forecast of a whole series."""

from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Bools, Floats
from ..errors import InputError
from ..settings.limits import MAX_BARS
from ..settings.strategy import ForecastSettings, VoteSettings
from . import votes
from .bank import Bank
from .filter import Filter, Prediction
from .kernels import gram_matrix

BAND_SIGMAS = 1.959963984540054  # Half the width of a normal distribution's central 95%.

_LARGEST_SHARED_MODEL = 100  # Times, past and ahead. Larger models would crowd memory.
_MOST_SHARED_MODELS = 1024


class Forecast:
    """Row `t` of each array is the forecast made at bar `t`; the first `past` rows are NaN.

    `mean` and `std` are those of the next `horizon` changes. The level `h` bars ahead is the
    latest value plus the first `h` means, and its deviation is `level_std`. `length_scale` and
    `noise` are the values used: under `learn=True`, one a bar.
    """

    def __init__(self, values: Floats, prediction: Prediction) -> None:
        self._values, self._prediction = values, prediction
        self.mean = prediction.mean.T
        self.length_scale, self.noise = prediction.length_scale, prediction.noise

    @cached_property
    def std(self) -> Floats:
        return self._scaled(self._prediction.deviations[0]).T

    @cached_property
    def level_std(self) -> Floats:
        return self._scaled(self._prediction.deviations[1]).T

    @property
    def levels(self) -> Floats:
        """The forecast of the series itself."""
        return np.asarray(self._values[:, None] + self.mean.cumsum(axis=1))

    def votes(self, rule: str = "changes") -> Floats:
        """A whole number from -100 (short) to 100 (long) for each bar."""
        if VoteSettings.checked({"vote": rule}).vote == "probability":
            last_level_std = self._scaled(self._prediction.deviations[1, -1])
            return votes.probability_votes(self.mean.T, self._values, last_level_std)
        return votes.slope_votes(self.mean.T, self._values, rule)

    def rises(self, path: str) -> Bools:
        """Whether the `changes` or `levels` path is not flat and ends above its start."""
        return votes.rises(self.mean.T, self._values, path)

    def _scaled(self, unit_deviations: Floats) -> Floats:
        return unit_deviations * np.sqrt(self._prediction.amplitude)


class Forecaster:
    """One set of settings, factorised once, and then applied to any series."""

    def __init__(self, settings: ForecastSettings) -> None:
        self.past, self.horizon = settings.past, settings.horizon
        self._model: Filter | Bank
        if settings.learn:
            self._model = Bank(settings)
        else:
            length_scale = settings.length_scale or settings.horizon
            gram = gram_matrix(settings, length_scale)
            self._model = Filter(gram, settings.past, length_scale, settings.noise)

    def __call__(self, values: Floats, deviations: bool = True) -> Forecast:
        """Forecast more than `past` values. Without `deviations` it takes a third of the time."""
        changes = values[1:] - values[:-1]
        shape, strides = (self.past, len(values) - self.past), changes.strides * 2
        windows = np.ndarray(shape, float, changes, strides=strides)  # Each column one bar later.
        return Forecast(values, self._model.predict(windows, deviations))


def forecaster_for(settings: ForecastSettings) -> Forecaster:
    """A forecaster, shared with earlier callers if it is small and its kernel cannot change."""
    if callable(settings.kernel) or settings.past + settings.horizon > _LARGEST_SHARED_MODEL:
        return Forecaster(settings)
    key = _forecast_values(settings)
    if (forecaster := _shared.get(key)) is None:
        if len(_shared) >= _MOST_SHARED_MODELS:
            _shared.clear()
        forecaster = _shared[key] = Forecaster(settings)
    return forecaster


_forecast_values = attrgetter(*ForecastSettings.model_fields)
_shared: dict[tuple[Any, ...], Forecaster] = {}


def forecast(values: ArrayLike, **settings: Any) -> Forecast:
    """Forecast the changes of a series of levels, such as prices or ATR, at every bar.

    The settings are `kernel`, `past`, `horizon`, `noise`, `length_scale`, `nu`, `constant` and
    `learn`.
    """
    checked = ForecastSettings.checked(settings)
    series = np.asarray(values, dtype=float)
    if series.ndim != 1:
        raise InputError("forecast takes one series of levels, such as prices['close']")
    if len(series) > MAX_BARS:
        raise InputError(f"{len(series):,} values are over the limit of {MAX_BARS:,}; take fewer")
    if len(series) <= checked.past:
        raise InputError(
            f"too few bars: past={checked.past} needs {checked.past + 1}, "
            f"and there are {len(series)}"
        )
    if not (finite := np.isfinite(series)).all():
        raise InputError(f"value {finite.argmin()} is NaN or infinite; drop or fill it first")
    return forecaster_for(checked)(series.copy())
