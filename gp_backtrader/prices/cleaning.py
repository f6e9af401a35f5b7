"""The one cleaning step that files and downloads pass through."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..wording import counted
from .frame import COLUMNS, stamp

# Since this date, the Close of Yahoo's daily forex bars has been the price at the day's start.
YAHOO_FAULT_BEGAN = pd.Timestamp("2010-08-04")
_FRIDAY, _SUNDAY = 4, 6


@dataclass
class Repairs:
    """The bars that each kind of repair touched, by the line that reports it."""

    touched: dict[str, pd.Index] = field(default_factory=dict)

    def record(self, line: str, times: pd.Index) -> None:
        """`line` has `{}` where the count of bars goes, and may name the `{first}` of them."""
        self.touched[line] = self.touched[line].append(times) if line in self.touched else times

    def drop(self, line: str, bars: pd.DataFrame, rows: NDArray[np.bool_]) -> pd.DataFrame:
        if not rows.any():
            return bars
        self.record(line, bars.index[rows])
        return bars[~rows]

    def notes(
        self, first: pd.Timestamp = pd.Timestamp.min, last: pd.Timestamp = pd.Timestamp.max
    ) -> list[str]:
        """A counted line for each kind of repair between two times."""
        notes = []
        for line, times in self.touched.items():
            inside = times[(times >= first) & (times <= last)]
            if len(inside):
                notes.append(line.format(counted(len(inside), "bar"), first=stamp(inside.min())))
        return notes


def typical_step(times: pd.Index) -> pd.Timedelta:
    """The median time between bars, in whatever order they come; 0 for fewer than two."""
    steps = np.diff(np.sort(times.to_numpy("M8[us]"), kind="stable")).astype(np.int64)
    steps = steps[steps > 0]
    return pd.Timedelta(microseconds=int(np.median(steps)) if len(steps) else 0)


def has_dated_bars(times: pd.Index) -> bool:
    """Whether the bars are daily or longer, so that their time of day says nothing."""
    if pd.Timedelta(0) < typical_step(times) < pd.Timedelta(hours=20):
        return False
    # Long histories can begin with daily bars and go on with shorter ones.
    return bool(pd.DatetimeIndex(times).unique().normalize().value_counts().max() <= 2)


def clean(bars: pd.DataFrame, *, dated: bool, repair: bool) -> tuple[pd.DataFrame, Repairs]:
    """Prices from raw bars, which have the price columns and `has_volume`, in any order.

    `dated` says that the bars are daily or longer; `repair` allows the repair of Yahoo's closes.
    """
    repairs = Repairs()
    is_priced = np.logical_and.reduce([(bars[c] > 0) & (bars[c] < np.inf) for c in COLUMNS])
    bars = repairs.drop("dropped {} with a missing or non-positive price", bars, ~is_priced)
    bars = _in_order(bars, repairs)
    bars = _without_shut_market(bars, repairs)
    if dated:
        is_daily = typical_step(bars.index) < pd.Timedelta(days=4)
        bars = _in_order(bars.set_axis(_trading_dates(bars, is_daily, repairs)), repairs)
        if repair and is_daily and _has_yahoo_closes(bars):
            bars = _with_true_closes(bars, repairs)
    prices = _widened(bars[COLUMNS], repairs)
    _flag_leaps(prices, repairs)
    return prices.rename_axis("time"), repairs


def _in_order(bars: pd.DataFrame, repairs: Repairs) -> pd.DataFrame:
    if not bars.index.is_monotonic_increasing:
        times = bars.index.to_numpy()
        repairs.record("sorted {} found out of time order", bars.index[1:][times[1:] < times[:-1]])
        bars = bars.sort_index(kind="stable")
    times = bars.index.to_numpy()
    is_superseded = np.append(times[:-1] == times[1:], False)[: len(bars)]
    return repairs.drop("dropped {} whose time is repeated by a later row", bars, is_superseded)


def _without_shut_market(bars: pd.DataFrame, repairs: Repairs) -> pd.DataFrame:
    if 2 * bars["has_volume"].sum() <= len(bars):
        return bars
    is_shut = (~bars["has_volume"] & (bars["high"] == bars["low"])).to_numpy()
    return repairs.drop("dropped {} of a shut market, with no volume and no range", bars, is_shut)


def _trading_dates(bars: pd.DataFrame, is_daily: bool, repairs: Repairs) -> pd.DatetimeIndex:
    times = pd.DatetimeIndex(bars.index)
    dates = times.normalize()
    if is_daily and (times.day_of_week == _SUNDAY).sum() > (times.day_of_week == _FRIDAY).sum():
        is_evening = np.asarray(times.hour >= 20)
        dates = dates.where(~is_evening, dates + pd.Timedelta(days=1))
        repairs.record("moved {} stamped the evening before to the trading day", dates[is_evening])
    return dates


def _has_yahoo_closes(bars: pd.DataFrame) -> bool:
    ranged = bars[(bars.index >= YAHOO_FAULT_BEGAN) & (bars["high"] > bars["low"])]
    has_no_body = (ranged["close"] - ranged["open"]).abs() <= (ranged["high"] - ranged["low"]) / 10
    return len(ranged) >= 20 and bool(has_no_body.mean() > 0.8)


def _with_true_closes(bars: pd.DataFrame, repairs: Repairs) -> pd.DataFrame:
    is_faulty = bars.index >= YAHOO_FAULT_BEGAN
    repairs.record(
        "took the close of {} from the next open: Yahoo's forex close is the day's first price",
        bars.index[is_faulty][:-1],
    )
    repairs.record("dropped {} at the end, with no next open to close it", bars.index[-1:])
    return bars.assign(close=bars["close"].mask(is_faulty, bars["open"].shift(-1))).iloc[:-1]


def _widened(prices: pd.DataFrame, repairs: Repairs) -> pd.DataFrame:
    opens, highs, lows, closes = (prices[column].to_numpy() for column in COLUMNS)
    high = np.maximum(highs, np.maximum(opens, closes))
    low = np.minimum(lows, np.minimum(opens, closes))
    repairs.record(
        "widened the high or low of {} to hold the open and close",
        prices.index[(high != highs) | (low != lows)],
    )
    return prices.assign(high=high, low=low)


def _flag_leaps(prices: pd.DataFrame, repairs: Repairs) -> None:
    """A slipped decimal mark or an unadjusted split looks like this, but so can a real crash."""
    high, low, close = (prices[column].to_numpy() for column in ("high", "low", "close"))
    before = np.append(close[:1], close[:-1])
    repairs.record(
        "check {} in which the price halves or doubles, first at {first}; kept as written",
        prices.index[np.maximum(high, before) / 2 >= np.minimum(low, before)],
    )
