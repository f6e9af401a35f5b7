"""The forecast from the latest bar, and the record of such forecasts."""

import math
from dataclasses import dataclass
from typing import SupportsFloat

import numpy as np
import pandas as pd

from ..model.forecast import BAND_SIGMAS, forecast
from ..prices.span import Span
from ..settings.strategy import ForecastSettings, IndicatorSettings
from .context import FEWEST_BARS


@dataclass(frozen=True)
class Outlook:
    """`steps` has a row for each bar ahead: the `close` forecast, its 95% band from `low` to
    `high`, and the record of the `forecasts` made that far ahead in the past.
    """

    time: pd.Timestamp
    close: float
    vote: int
    steps: pd.DataFrame
    sentence: str


def outlook(prices: pd.DataFrame, span: Span, settings: IndicatorSettings) -> Outlook:
    """From the last bar of `span`, with the record of the forecasts made within it."""
    close = prices["close"].to_numpy()[max(span.first - settings.past, 0) : span.stop]
    made = forecast(close, **ForecastSettings.among(dict(settings)))
    levels, rows = made.levels, []
    for step in range(1, settings.horizon + 1):
        judged = slice(settings.past, -step)
        level, half_band = levels[:, step - 1], BAND_SIGMAS * made.level_std[:, step - 1]
        origin, outcome = close[judged], close[settings.past + step :]
        calls = np.sign(level[judged] - origin) * np.sign(outcome - origin)
        error = np.abs(outcome - level[judged])
        rows.append(
            {
                "step": step,
                "close": level[-1],
                "low": level[-1] - half_band[-1],
                "high": level[-1] + half_band[-1],
                "forecasts": len(outcome),
                "calls": np.count_nonzero(calls),
                "hit_rate_pct": _share(100 * np.sum(calls > 0), np.count_nonzero(calls)),
                "error_ratio": _share(np.linalg.norm(error), np.linalg.norm(outcome - origin)),
                "band_held_pct": _share(100 * np.sum(error <= half_band[judged]), len(outcome)),
            }
        )
    vote = int(made.votes(settings.vote)[-1])
    return Outlook(
        prices.index[span.stop - 1], close[-1], vote, pd.DataFrame(rows), _sentence(rows[0])
    )


def _share(part: SupportsFloat, whole: SupportsFloat) -> float:
    return float(part) / float(whole) if whole else math.nan


def _sentence(next_bar: dict[str, float]) -> str:
    calls, hit_rate, error = next_bar["calls"], next_bar["hit_rate_pct"], next_bar["error_ratio"]
    if calls < FEWEST_BARS:
        return "There are too few past forecasts to judge this one by."
    margin = 100 / math.sqrt(calls)  # Two standard errors of a fair coin's rate.
    comparison = "no different from" if abs(hit_rate - 50) <= margin else "worse than"
    if hit_rate - 50 > margin:
        comparison = "better than"
    return (
        f"One bar ahead it called the direction {hit_rate:.1f}% of the time, {comparison} a coin "
        f'(50% ± {margin:.1f}), and its error was {error:.3f} times that of "no change".'
    )
