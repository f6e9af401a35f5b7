"""The equity curves that a picture or a page compares."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..ledger import Stats
from ..research.backtest import Result, Traded
from ..research.sweep import Sweep
from ..research.walk_forward import WalkForward
from ..wording import label_of
from .palette import GREY, LOSS, Dash, line_style

_TOP_CURVES = 5
_LINEAR_GROWTH = 10  # A curve that multiplies by more would flatten the others on a linear scale.
_RUIN_FLOOR, _LOWEST_FLOOR = 0.1, 1e-4  # Shares of the starting balance.


class Curve(NamedTuple):
    """One without `stats` is a projection that nobody traded."""

    label: str
    equity: "pd.Series[float]"
    stats: Stats | None
    colour: str
    dash: Dash


class Fall(NamedTuple):
    """A drawdown: its depth, and the times of its peak, its trough and its recovery, if any."""

    depth_pct: float
    peak: pd.Timestamp
    trough: pd.Timestamp
    recovery: pd.Timestamp | None


def run_curves(runs: Sequence[Result]) -> list[Curve]:
    own = [Curve(run.label, run.equity, run.stats, *line_style(at)) for at, run in enumerate(runs)]
    return [*own, _held(runs[0])]


def top_ranks(sweep: Sweep) -> list[int]:
    """The best few rows that differ in their results."""
    return [int(rank) for rank in sweep.distinct_ranks[:_TOP_CURVES]]


def top_curves(sweep: Sweep) -> list[Curve]:
    curves = []
    for at, rank in enumerate(top_ranks(sweep)):
        ledger = sweep.ledger(rank)
        label = f"#{rank + 1} {label_of(sweep.combination(rank))}".strip()
        curves.append(Curve(label, ledger.equity, ledger.stats, *line_style(at)))
    return [*curves, _held(sweep.best)]


def walk_curves(walk: WalkForward) -> list[Curve]:
    promise = walk.promise.where(np.isfinite(walk.promise))
    return [
        Curve("Out of sample", walk.equity, walk.stats, *line_style(0)),
        Curve("Promised by the training spans", promise, None, LOSS, "dotted"),
        _held(walk),
    ]


def _held(record: Traded) -> Curve:
    held = record.buy_and_hold
    return Curve("Buy and hold", held.equity, held.stats, GREY, "solid")


def needs_log_scale(curves: Sequence[Curve]) -> bool:
    return any(curve.equity.max() > _LINEAR_GROWTH * curve.equity.iloc[0] for curve in curves)


def log_floor(curves: Sequence[Curve]) -> float:
    """Where a log scale ends. It has no zero, so a ruined curve leaves by its foot."""
    cash, lows = curves[0].equity.iloc[0], [curve.equity.min() for curve in curves]
    lowest = min(low if low > 0 else _RUIN_FLOOR * cash for low in lows)
    return float(max(lowest, _LOWEST_FLOOR * cash)) / 1.2


def drawdown_pct(equity: "pd.Series[float]") -> "pd.Series[float]":
    """The change since the highest equity so far: 0 or less."""
    values = equity.to_numpy()
    return pd.Series(100 * (values / np.fmax.accumulate(values) - 1), equity.index)


def worst_fall(equity: "pd.Series[float]") -> Fall | None:
    """The deepest drawdown in percent; None if the equity never fell."""
    falls, times = drawdown_pct(equity).to_numpy(), equity.index
    trough = int(falls.argmin())
    if not falls[trough] < 0:
        return None
    peaks = np.flatnonzero(falls == 0)
    later = int(peaks.searchsorted(trough))
    recovers = later < len(peaks) and falls[trough] > -100  # Ruin is the end of an account.
    recovery = times[peaks[later]] if recovers else None
    return Fall(-falls[trough], times[peaks[later - 1]], times[trough], recovery)


def year_returns(years: pd.DataFrame) -> "pd.Series[float]":
    """Each year's return in percent. A ruined one lost all, whatever it made later on paper."""
    return years["return_pct"].mask(years["ruined"], -100)


def period_returns(equity: "pd.Series[float]", unit: str) -> "pd.Series[float]":
    """The return in percent of each month (`M`) or year (`Y`) that has bars, by its first day.

    That of ruin is -100, even if the equity came back on paper, and those after it are NaN.
    """
    times, values = equity.index.to_numpy(), equity.to_numpy()
    first, last = times[[0, -1]].astype(f"datetime64[{unit}]")
    stops = times.searchsorted(np.arange(first + 1, last + 2).astype(times.dtype))
    ends = np.unique(stops) - 1
    starts = np.append(0, ends[:-1])
    is_alive = np.minimum.accumulate(values) > 0
    opening = np.where(is_alive[starts], values[starts], np.nan)
    closing = np.where(is_alive[ends], values[ends], 0)
    first_days = pd.DatetimeIndex(times[ends].astype(first.dtype).astype("datetime64[s]"))
    return pd.Series(100 * (closing / opening - 1), first_days)
