"""The forecast of a whole series."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..settings.keywords import ForecastKeywords
from ..settings.limits import MAX_BARS
from ..settings.strategy import ForecastSettings, VoteSettings
from . import votes
from .bank import Bank, make_bank
from .filter import Filter, make_filter
from .windows import change_windows

if TYPE_CHECKING:
    import pandas as pd

BAND_SIGMAS = 1.959963984540054  # Half the width of a normal distribution's central 95%.
MAX_VALUES = 250_000_000  # In one array or table, which is then 2 GB.

_VALUES_AT_ONCE = 250_000
_LARGEST_SHARED_MODEL = 100  # Times, past and ahead. Larger models would crowd memory.
_MOST_SHARED_MODELS = 1024
_TABLE = ("mean", "std", "levels", "level_std")


class Forecaster(NamedTuple):
    """One set of settings, factorised once, and then applied to any series."""

    settings: ForecastSettings
    model: Filter | Bank


@dataclass(frozen=True, eq=False, repr=False)
class Forecast:
    """The forecasts made at every bar of a series. Each array is worked out when first read.

    Row `t` of an array is the forecast made at bar `t`, and the first `past` rows are NaN.

    Attributes:
        values: the series, of shape (bars,).
        index: its dates, if it was a pandas Series.
    """

    _forecaster: Forecaster
    values: Floats
    index: "pd.Index[Any] | None" = None

    @property
    def settings(self) -> ForecastSettings:
        """The settings used, defaults included."""
        return self._forecaster.settings

    @cached_property
    def mean(self) -> Floats:
        """The next `horizon` changes: shape (bars, horizon)."""
        return self._at_each_bar(self._forecaster.model.write_mean, self.settings.horizon).T

    @cached_property
    def std(self) -> Floats:
        """The deviation of each of those changes: shape (bars, horizon)."""
        return self.deviations(of_levels=False).T

    @property
    def levels(self) -> Floats:
        """The next `horizon` values of the series itself: shape (bars, horizon)."""
        levels = votes.path_of(self.mean.T, "levels")
        levels += self.values
        return levels.T

    @cached_property
    def level_std(self) -> Floats:
        """The deviation of each of those levels: shape (bars, horizon)."""
        return self.deviations(of_levels=True).T

    @property
    def length_scale(self) -> Floats | float:
        """The length scale used: under `learn=True`, one a bar."""
        if isinstance(model := self._forecaster.model, Bank):
            return self._padded(model.length_scales[self._chosen])
        return _length_scale(self.settings)

    @property
    def noise(self) -> Floats | float:
        """The noise level used: under `learn=True`, one a bar."""
        if isinstance(model := self._forecaster.model, Bank):
            return self._padded(model.noises[self._chosen])
        return self.settings.noise

    def deviations(self, of_levels: bool, steps: int | slice = slice(None)) -> Floats:
        """Some columns of `std` or `level_std`, transposed, without the cost of the others."""
        unit = self._forecaster.model.deviations[int(of_levels), steps].take(self._chosen, axis=-1)
        if isinstance(self._forecaster.model, Bank):
            unit = self._padded(unit)
        return np.asarray(unit * self._root_amplitude)

    def votes(self, rule: str = "changes") -> Floats:
        """A whole number from -100 (short) to 100 (long) for each bar.

        Args:
            rule: `changes`, `levels` or `probability`, as for the setting `vote`.
        """
        rule = VoteSettings.checked({"vote": rule}).vote
        return self.read(lambda piece: piece._votes(rule))

    def rises(self, path: str) -> Bools:
        """Whether the path forecast at each bar ends above its start.

        Args:
            path: `changes` or `levels`, as for the setting `atr_rule`.
        """
        return self.read(lambda piece: piece._rises(path))

    def to_frame(self) -> "pd.DataFrame":
        """A table with a row a bar, under the dates of the series if it had them.

        Its columns have two levels: `mean`, `std`, `levels` or `level_std`, and the bars ahead.
        """
        import pandas as pd  # Slow to import, and a forecast of an array needs none of it.

        _require_room(len(self.values), len(_TABLE) * self.settings.horizon)
        steps = range(1, self.settings.horizon + 1)
        columns = pd.MultiIndex.from_product([_TABLE, steps], names=[None, "ahead"])
        table = np.hstack([getattr(self, name) for name in _TABLE])
        return pd.DataFrame(table, self.index, columns, copy=False)

    def latest(self) -> "Forecast":
        """The forecast of the last window alone, whose last rows are those of this one."""
        return Forecast(self._forecaster, self.values[-self.settings.past - 1 :])

    def pieces(self) -> Iterator[tuple[int, "Forecast"]]:
        """Forecasts of stretches that fit in memory, each with the index of its first bar.

        A stretch begins with the last `past` bars of the one before, so no forecast is lost.
        """
        past, step = self.settings.past, _VALUES_AT_ONCE // self.settings.horizon
        for first in range(0, len(self.values) - past, step):
            stretch = self.values[first : first + past + step]
            whole = len(stretch) == len(self.values)
            yield first, self if whole else Forecast(self._forecaster, stretch)

    def read(self, reader: Callable[["Forecast"], NDArray[Any]]) -> NDArray[Any]:
        """What `reader` makes of each piece, joined along its last axis, which has the bars."""
        first, *later = (reader(piece) for _, piece in self.pieces())
        parts = [first, *(part[..., self.settings.past :] for part in later)]
        return np.concatenate(parts, axis=-1) if later else first

    def __repr__(self) -> str:
        latest, settings = self.latest(), self.settings
        levels, half_bands = latest.levels[-1], BAND_SIGMAS * latest.level_std[-1]
        when = "" if self.index is None else f" on {self.index[-1]}".removesuffix(" 00:00:00")
        lines = [
            f"Forecast of {len(self.values):,} bars: kernel={settings.kernel}, "
            f"past={settings.past}, horizon={settings.horizon}{', learn=True' * settings.learn}",
            f"From {self.values[-1]:.6g}{when}, with 95% bands:",
        ]
        shown = [step for step in range(settings.horizon) if step < 5 or step == len(levels) - 1]
        lines += [f"{i + 1:>5} ahead  {levels[i]:.6g} ± {half_bands[i]:.3g}" for i in shown]
        return "\n".join(lines)

    @cached_property
    def _windows(self) -> Floats:
        return change_windows(self.values, self.settings.past)

    @cached_property
    def _chosen(self) -> Ints:
        return self._forecaster.model.choose(self._windows)

    @cached_property
    def _root_amplitude(self) -> Floats:
        return np.sqrt(self._at_each_bar(self._forecaster.model.write_amplitude))

    def _at_each_bar(self, write: Callable[[Floats, Ints, Floats], None], *shape: int) -> Floats:
        past, out = self.settings.past, np.empty((*shape, len(self.values)))
        out[..., :past] = np.nan
        write(self._windows, self._chosen, out[..., past:])
        return out

    def _padded(self, by_window: Floats) -> Floats:
        unknown = np.full((*by_window.shape[:-1], self.settings.past), np.nan)
        return np.concatenate([unknown, by_window], axis=-1)

    def _votes(self, rule: str) -> Floats:
        mean, negligible = self.mean.T, votes.negligible_move(self.values)
        if rule == "probability":
            deviation = self.deviations(of_levels=True, steps=-1)
            cast = votes.probability_votes(votes.rise_of(mean, rule), deviation, negligible)
        else:
            cast = votes.slope_votes(votes.path_of(mean, rule), negligible)
        return cast + 0.0  # Which turns -0.0 into 0.0.

    def _rises(self, path: str) -> Bools:
        return votes.rises(votes.rise_of(self.mean.T, path), votes.negligible_move(self.values))


def forecaster_for(settings: ForecastSettings) -> Forecaster:
    """A forecaster, shared with earlier callers if it is small and its kernel cannot change."""
    key = _forecast_values(settings)
    if callable(settings.kernel) or settings.past + settings.horizon > _LARGEST_SHARED_MODEL:
        return _make_forecaster(key)
    if (forecaster := _shared.get(key)) is None:
        if len(_shared) >= _MOST_SHARED_MODELS:
            _shared.clear()
        forecaster = _shared[key] = _make_forecaster(key)
    return forecaster


_forecast_values = attrgetter(*ForecastSettings.model_fields)
_shared: dict[tuple[Any, ...], Forecaster] = {}


def _make_forecaster(values: tuple[Any, ...]) -> Forecaster:
    settings = ForecastSettings(**dict(zip(ForecastSettings.model_fields, values, strict=True)))
    if settings.learn:
        return Forecaster(settings, make_bank(settings))
    return Forecaster(settings, make_filter(settings, _length_scale(settings)))


def _length_scale(settings: ForecastSettings) -> float:
    return settings.length_scale or settings.horizon


def forecast(values: ArrayLike, **settings: Unpack[ForecastKeywords]) -> Forecast:
    """Forecast the changes of a series at every bar.

    Args:
        values: levels, such as prices or ATR, of shape (bars,) and oldest first. A pandas Series
            keeps its dates. Bars times `horizon` may be at most 250 million.
        **settings: `kernel`, `past`, `horizon`, `noise`, `length_scale`, `nu`, `constant` and
            `learn`.

    Returns:
        A `Forecast`, whose arrays have shape (bars, horizon).
    """
    checked = ForecastSettings.checked(settings)
    series = checked_series(values, checked.past)
    _require_room(len(series), checked.horizon)
    index = getattr(values, "index", None)  # That of a list is a method.
    return Forecast(forecaster_for(checked), series, None if callable(index) else index)


def checked_series(values: ArrayLike, past: int) -> Floats:
    """A copy of `values` as floats, or an InputError if they cannot be forecast."""
    try:
        series = np.array(values, dtype=float)
    except (TypeError, ValueError):
        series = np.empty(())
    if series.ndim != 1:
        raise InputError("forecast takes one series of levels, such as prices['close']")
    if len(series) > MAX_BARS:
        raise InputError(f"{len(series):,} values are over the limit of {MAX_BARS:,}; take fewer")
    if len(series) <= past:
        raise InputError(f"too few bars: past={past} needs {past + 1}, and there are {len(series)}")
    if not (finite := np.isfinite(series)).all():
        raise InputError(f"value {finite.argmin()} is NaN or infinite; drop or fill it first")
    return series


def _require_room(bars: int, columns: int) -> None:
    if bars * columns > MAX_VALUES:
        raise InputError(
            f"{bars:,} bars of {columns:,} values each are over the limit of {MAX_VALUES:,} "
            "values; take fewer bars, or a shorter horizon"
        )
