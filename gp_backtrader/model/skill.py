"""What a forecast is worth, apart from any trading: its scores against "no change"."""

import math
from collections.abc import Iterable, Mapping
from itertools import islice, product
from typing import Any, Unpack

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats
from ..errors import InputError
from ..prices.frames import as_prices
from ..prices.span import Span, When, asked_span
from ..settings.kernel_text import KERNEL_NAMES
from ..settings.keywords import IndicatorKeywords
from ..settings.strategy import IndicatorSettings
from . import scores, votes
from .forecast import BAND_SIGMAS, checked_series, forecaster_for
from .signals import price_signals

MAX_ROWS = 10_000
MAX_FORECASTS = 1_000_000_000  # Rows times bars, which is a few minutes' work.


def skill(
    prices: "pd.DataFrame | pd.Series[float]",
    grid: Mapping[str, Any] | None = None,
    *,
    start: When = None,
    end: When = None,
    **settings: Unpack[IndicatorKeywords],
) -> pd.DataFrame:
    """Score forecasts of the next bar against "no change" with the same window's deviation.

    Args:
        prices: bars, whose close is forecast; or any Series of levels, such as ATR.
        grid: lists of values for the settings of a forecast, and for `vote`. By default it
            compares the four kernels, unless `kernel` is fixed.
        start, end: the dates to judge, both included. Earlier bars fill the first windows.
        **settings: the settings that all rows share.

    Returns:
        A row for each combination, the least `crps` first. All are judged on the same bars.
        docs/forecasts.md explains the columns.
    """
    if grid is None:
        grid = {} if "kernel" in settings else {"kernel": KERNEL_NAMES}
    rows = _combinations(grid, dict(settings))
    pasts = {row.past for row in rows}
    values, span = _values_and_span(prices, start, end, max(pasts))
    if len(rows) * span.bars > MAX_FORECASTS:
        raise InputError(
            f"{len(rows):,} combinations on {span.bars:,} bars are over the limit of "
            f"{MAX_FORECASTS:,} forecasts; shrink the grid, or take fewer bars"
        )
    judged = _judged_bars(values, span, min(pasts))
    table = pd.DataFrame(
        {name: getattr(row, name) for name in grid} | _scores(row, values, span, judged)
        for row in rows
    )
    after_p = list(table.columns).index("p_value") + 1
    table.insert(after_p, "p_adjusted", scores.holm(table["p_value"].to_numpy()))
    return table.sort_values("crps", kind="stable", ignore_index=True)


def _combinations(grid: Mapping[str, Any], fixed: dict[str, Any]) -> list[IndicatorSettings]:
    if not isinstance(grid, Mapping):
        raise InputError('a grid maps settings to lists, like {"past": [10, 20]}')
    axes = {name: _listed(name, values) for name, values in grid.items()}
    if both := [name for name in axes if name in fixed]:
        raise InputError(f"{both[0]} is both fixed and in the grid; give it once")
    if math.prod(map(len, axes.values())) > MAX_ROWS:
        raise InputError(f"the grid is over the limit of {MAX_ROWS:,} combinations; shrink it")
    combinations = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
    return [IndicatorSettings.checked(fixed | combination) for combination in combinations]


def _listed(name: str, values: Any) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [values]
    if not (listed := list(islice(values, MAX_ROWS + 1))):
        raise InputError(f"the grid has no values of {name}; give it at least one")
    return listed


def _values_and_span(prices: Any, start: When, end: When, past: int) -> tuple[Floats, Span]:
    """The series, and the bars whose forecasts have a full window and a known outcome."""
    series = as_prices(prices)["close"] if isinstance(prices, pd.DataFrame) else prices
    values, times = checked_series(series, past), getattr(series, "index", None)
    if isinstance(times, pd.DatetimeIndex):
        if not times.is_monotonic_increasing:
            raise InputError("the dates must ascend; sort them with .sort_index()")
        asked = asked_span(times.tz_localize(None).to_numpy(), start, end)
    elif start is None and end is None:
        asked = Span(0, len(values))
    else:
        raise InputError("start and end need dates; give the series a DatetimeIndex")
    return values, Span(max(asked.first, past), asked.stop - 1)


def _judged_bars(values: Floats, span: Span, shortest_past: int) -> Bools:
    """A flat window claims a deviation of zero, which has no score. No row is judged there."""
    judged = np.zeros(0, dtype=bool)
    if span.bars > 0:
        negligible = votes.negligible_move(values[span.first : span.stop])
        judged = _window_deviation(values, span, shortest_past) > negligible
    if judged.sum() < scores.FEWEST_FORECASTS:
        raise InputError(
            f"too few bars: {scores.FEWEST_FORECASTS} forecasts of a moving series are needed, "
            f"and there are {judged.sum()}; give more bars, or lower past"
        )
    return judged


def _window_deviation(values: Floats, span: Span, past: int) -> Floats:
    """The root mean square of the last `past` changes, at each bar of `span`."""
    changes = np.diff(values[span.first - past : span.stop])
    return np.sqrt(np.convolve(changes * changes, np.ones(past), "valid") / past)


def _scores(row: IndicatorSettings, values: Floats, span: Span, judged: Bools) -> dict[str, Any]:
    seen = values[span.first - row.past : span.stop]
    vote, mean, std = price_signals(forecaster_for(row), seen, row.vote)[:, row.past :][:, judged]
    move = np.diff(values[span.first : span.stop + 1])[judged]
    plain_std = _window_deviation(values, span, row.past)[judged]
    negligible = votes.negligible_move(seen[row.past :][judged])
    moved, voted = votes.directions(move, negligible), np.sign(vote).astype(np.int8)
    losses, plain_losses = scores.crps(move - mean, std), scores.crps(move, plain_std)
    # A short window's deviation is too narrow, so that any wider band beats it, even on a random
    # walk. The forecast must therefore also beat "no change" with its own band.
    rivals, lags = (plain_losses, scores.crps(move, std)), math.ceil(len(move) ** (1 / 3))
    return {
        "crps": losses.mean(),
        "crps_no_change": plain_losses.mean(),
        "p_value": max(scores.diebold_mariano_p(rival - losses, lags) for rival in rivals),
        "log_score": scores.log_score(move - mean, std).mean(),
        "log_score_no_change": scores.log_score(move, plain_std).mean(),
        "band_held_pct": 100 * np.mean(np.abs(move - mean) <= BAND_SIGMAS * std),
        "hit_rate_pct": _hit_rate(votes.directions(mean, negligible), moved),
        "vote_hit_rate_pct": _hit_rate(voted, moved),
        "forecasts": len(move),
    }


def _hit_rate(calls: votes.Directions, moves: votes.Directions) -> float:
    return float(scores.hits(scores.tally(calls, moves)).rate_pct)
