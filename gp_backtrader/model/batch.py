"""The signals of many forecasts at once: which of them share their work, and what is kept."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Bools, Floats
from ..settings.strategy import ForecastSettings
from .bank import LENGTH_SCALES
from .columns import Columns, Formulas, as_columns, run_starts, runs
from .factors import least_noise, nests_exactly
from .forecast import Forecaster, forecaster_for
from .kernels import traces
from .signals import Signals, atr_rises, average_true_range, price_signals, price_votes
from .stack import Stack, make_stack

_Settings = Mapping[str, Sequence[Any]]

_MOST_KEPT = 32_000_000  # Values, so 256 MB. The rest of a batch is factorised anew at each use.
_MOST_IN_A_STACK = 2_000_000  # Values.
_FEWEST_TO_STACK = 3
_ATRS_KEPT = 4  # Periods.
_SMALL = 128  # Times, past and ahead. Up to here, padding costs less than another stack would.


class _Single(NamedTuple):
    """A forecast that is made just as a single backtest makes it."""

    row: int
    forecaster: Forecaster
    vote: str
    atr_rule: str
    atr_period: int

    def write_votes(self, close: Floats, out: Signals) -> None:
        past, row = self.forecaster.settings.past, self.row
        close = close[-out.vote.shape[1] - past :]
        if out.std.size:
            lines = price_signals(self.forecaster, close, self.vote)
            out.vote[row], out.mean[row], out.std[row] = lines[:, past:]
        else:
            out.vote[row] = price_votes(self.forecaster, close, self.vote)[past:]

    def write_atr_rises(self, atr_for: Callable[[int], Floats], out: Bools) -> None:
        if self.atr_rule != "always":
            past = self.forecaster.settings.past
            atr = atr_for(self.atr_period)[-out.shape[1] - past :]
            out[self.row] = atr_rises(self.forecaster, atr, self.atr_rule)[past:]


class _Recipe(NamedTuple):
    make: Callable[[], Stack | _Single]
    size: int  # About how many values the result holds.


class Batch(NamedTuple):
    """Factorised forecasts. It never changes, so any number of threads may use it at once."""

    forecasts: int
    warm_up: int  # No forecast looks further back than this many bars.
    kept: list[Stack | _Single]
    too_large: list[_Recipe]

    def signals(
        self, high: Floats, low: Floats, close: Floats, first: int, band: bool, atr: bool
    ) -> Signals:
        """What each forecast says at each bar.

        Args:
            high, low, close: one market's prices, each of shape (bars,).
            first: the first bar wanted. It is at least every forecast's `past + atr_period`.
            band: whether the next change's `mean` and `std` are wanted.
            atr: whether `atr_rises` is wanted. If not, it is all True.

        Returns:
            Arrays of shape (forecasts, bars - first).
        """
        shape = self.forecasts, len(close) - first
        mean, std = np.empty((2, *shape) if band else (2, 0, 0))
        out = Signals(np.empty(shape, np.int8), np.ones(shape, bool), mean, std)
        needed = slice(max(first - self.warm_up, 0), None)
        bars = high[needed], low[needed], close[needed]
        atr_for = lru_cache(_ATRS_KEPT)(partial(average_true_range, *bars))
        for part in self._parts():
            part.write_votes(close, out)
            if atr:
                part.write_atr_rises(atr_for, out.atr_rises)
        return out

    def _parts(self) -> Iterator[Stack | _Single]:
        yield from self.kept
        yield from (recipe.make() for recipe in self.too_large)


def make_batch(settings: _Settings) -> Batch:
    """Factorise many forecasts, sharing what they have in common.

    Args:
        settings: for each setting of a forecast, and for `vote`, `atr_rule` and `atr_period`, a
            list of checked values with one for each forecast.

    Raises:
        InputError: if a single forecast with any of these settings would.
    """
    kept, too_large, room = [], [], _MOST_KEPT
    for recipe in _recipes(settings):
        part = recipe.make()  # Even if it cannot be kept, so that a bad one is refused now.
        if recipe.size <= room:
            kept.append(part)
            room -= recipe.size
        else:
            too_large.append(recipe)
    warm_up = max(settings["past"]) + max(settings["atr_period"])
    return Batch(len(settings["past"]), warm_up, kept, too_large)


def _recipes(settings: _Settings) -> list[_Recipe]:
    alone = np.ones(len(settings["past"]), dtype=bool)
    stacks: list[_Recipe] = []
    if len(alone) >= _FEWEST_TO_STACK:
        formulas, forecasts = as_columns(settings)
        for family in _families(formulas, forecasts):
            alone[family.row] = False
            stacks += _stack_recipes(formulas, family)
    return [*(_single_recipe(settings, row) for row in alone.nonzero()[0].tolist()), *stacks]


def _single_recipe(settings: _Settings, row: int) -> _Recipe:
    one = ForecastSettings(**{name: settings[name][row] for name in ForecastSettings.model_fields})
    rules = [settings[name][row] for name in ("vote", "atr_rule", "atr_period")]
    size = (one.past + one.horizon) ** 2 * (len(LENGTH_SCALES) if one.learn else 1)
    return _Recipe(lambda: _Single(row, forecaster_for(one), *rules), size)


def _families(formulas: Formulas, forecasts: Columns) -> Iterator[Columns]:
    """Forecasts that can be stacked together. Those that share their factors are adjacent."""
    past, horizon = forecasts.past, forecasts.horizon
    nests = np.array([nests_exactly(text) for text in formulas])[forecasts.kernel]
    size_class = np.ceil(np.log2(np.maximum(past + horizon, _SMALL))).astype(int)
    # Factors that do not nest exactly are shared only by forecasts of the very same shape.
    keys = np.where(nests, size_class, past), np.where(nests, 0, horizon)
    order = np.lexsort((*forecasts.factor_keys(), *keys))
    order = order[_can_stack(formulas, forecasts)[order]]
    for run in runs(*(key[order] for key in keys)):
        if run.stop - run.start >= _FEWEST_TO_STACK:
            yield forecasts.take(order[run])


def _can_stack(formulas: Formulas, forecasts: Columns) -> Bools:
    """Not callables, nor `learn`, nor any that the single forecast might refuse for its noise."""
    longest, largest = forecasts.past.max(), forecasts.constant.max()
    by_past = np.full((len(formulas), longest), np.inf)
    for index, formula in enumerate(formulas):
        if formula:
            by_past[index] = traces(formula, largest, longest)
    least = least_noise(by_past[forecasts.kernel, forecasts.past - 1])
    return np.asarray((forecasts.noise > 2 * least) & ~forecasts.learn)


def _stack_recipes(formulas: Formulas, family: Columns) -> Iterator[_Recipe]:
    factor_size = family.times_needed() ** 2
    weight_sizes = (family.horizon + 4) * family.past.max()  # A path, and four single rows.
    sizes = run_starts(*family.factor_keys()) * factor_size + weight_sizes
    for part in runs(sizes.cumsum() // _MOST_IN_A_STACK):
        size = factor_size + int(sizes[part].sum())
        yield _Recipe(partial(make_stack, formulas, family.take(part)), size)
