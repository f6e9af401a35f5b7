"""The forecast from the latest bar, beside the track record of the earlier ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..prices.span import Span
from ..settings.strategy import IndicatorSettings
from . import scores, votes
from .forecast import BAND_SIGMAS, Forecast, checked_series, forecaster_for
from .windows import sliding


@dataclass(frozen=True)
class LatestForecast:
    """What the last bar foresees, and how far to trust it.

    Attributes:
        time, close, vote: those of the last bar.
        steps: a row for each `step` ahead, with the `close` forecast, its 95% band from `low` to
            `high`, and the columns of `track_record`.
        sentence: the track record in words.
    """

    time: pd.Timestamp
    close: float
    vote: int
    steps: pd.DataFrame
    sentence: str


def latest_forecast(
    prices: pd.DataFrame, span: Span, settings: IndicatorSettings
) -> LatestForecast:
    """Forecast from the last bar of `span`, and judge the forecasts made within it.

    Args:
        prices: bars with a `close` column.
        span: the bars to use. Earlier ones only fill the first windows.
        settings: those of the forecast and of its vote.
    """
    close = prices["close"].to_numpy()[max(span.first - settings.past, 0) : span.stop]
    made = Forecast(forecaster_for(settings), checked_series(close, settings.past))
    latest, record = made.latest(), track_record(made, settings.vote)
    level, half_band = latest.levels[-1], BAND_SIGMAS * latest.level_std[-1]
    band = {"close": level, "low": level - half_band, "high": level + half_band}
    steps = pd.DataFrame({"step": np.arange(1, settings.horizon + 1), **band, **record})
    vote = int(latest.votes(settings.vote)[-1])
    return LatestForecast(prices.index[span.stop - 1], close[-1], vote, steps, _sentence(record))


def track_record(made: Forecast, rule: str) -> dict[str, Any]:
    """How the forecasts of a series fared, worked out piece by piece.

    Returns:
        Arrays of shape (horizon,), for 1, 2, ... bars ahead:
        `forecasts`: how many have a known outcome.
        `error_ratio`: their root mean square error, over that of "no change".
        `band_held_pct`: how often the outcome lay in the 95% band.
        `calls`, `hit_rate_pct`: how often the mean called a direction, and was right.
        `chance_pct`, `margin_pct`: the hit rate of guessing, and two standard errors of it.
        `vote_calls`, `vote_hit_rate_pct`, ...: the last four again, for the vote.
    """
    past, horizon = made.settings.past, made.settings.horizon
    later = sliding(np.append(made.values[1:], np.full(horizon, np.nan)), horizon)
    sums = np.zeros((11, horizon))
    for first, piece in made.pieces():
        sums += _sums(piece, later[:, first + past : first + len(piece.values)], rule)
    held, squared_error, squared_move = sums[:3]
    steps = np.arange(1, horizon + 1)
    forecasts = np.maximum(len(made.values) - past - steps, 0)
    record = {
        "forecasts": forecasts,
        "error_ratio": np.sqrt(scores.share(squared_error, squared_move)),
        "band_held_pct": 100 * scores.share(held, forecasts),
    }
    for prefix, tallied in (("", sums[3:7]), ("vote_", sums[7:])):
        hits = scores.hits(tallied)
        record[f"{prefix}calls"] = hits.calls.astype(int)
        record[f"{prefix}hit_rate_pct"] = hits.rate_pct
        record[f"{prefix}chance_pct"] = hits.chance_pct
        # Outcomes `step` bars ahead overlap, so only one in `step` counts as a fresh toss.
        record[f"{prefix}margin_pct"] = 100 * np.sqrt(scores.share(steps.astype(float), hits.calls))
    return record


def _sums(piece: Forecast, later: Floats, rule: str) -> Floats:
    """What `track_record` adds up. `later` has the outcomes, of shape (horizon, forecasts)."""
    bars = slice(piece.settings.past, None)
    origin = piece.values[bars]
    foreseen, moves = votes.path_of(piece.mean.T[:, bars], "levels"), later - origin
    errors, negligible = np.abs(moves - foreseen), votes.negligible_move(origin)
    moved = votes.directions(moves, negligible)
    held = errors <= BAND_SIGMAS * piece.level_std.T[:, bars]
    return np.vstack(
        [
            held.sum(axis=1),
            np.nansum(errors * errors, axis=1),
            np.nansum(moves * moves, axis=1),
            scores.tally(votes.directions(foreseen, negligible), moved),
            scores.tally(np.sign(piece.votes(rule)[bars]).astype(np.int8), moved),
        ]
    )


def _sentence(record: Mapping[str, Any]) -> str:
    if record["calls"][0] < scores.FEWEST_FORECASTS:
        return "There are too few past forecasts to judge this one by."
    horizon = len(record["calls"])
    return (
        f"One bar ahead, the vote {_calls(record, 'vote_', 1)}. The mean {_calls(record, '', 1)}, "
        f'and its error was {record["error_ratio"][0]:.3f} times that of "no change". '
        f"{horizon} bars ahead, where outcomes overlap, "
        f"the vote {_calls(record, 'vote_', horizon)}."
    )


def _calls(record: Mapping[str, Any], prefix: str, step: int) -> str:
    names = "calls", "hit_rate_pct", "chance_pct", "margin_pct"
    calls, rate, chance, margin = (record[prefix + name][step - 1] for name in names)
    if calls / step < scores.FEWEST_FORECASTS:
        return "made too few calls to judge"
    comparison = "more often than" if rate > chance else "less often than"
    if abs(rate - chance) <= margin:
        comparison = "no different from"
    return (
        f"called the direction {rate:.1f}% of the time, "
        f"{comparison} guessing ({chance:.1f}% ± {margin:.1f})"
    )
