"""The one cleaning step that frames, files and downloads pass through."""

import numpy as np

from ..arrays import Bools
from .bars import Bars
from .late_closes import with_true_closes
from .repairs import Repairs
from .spacing import DAY, FRIDAY, HOUR, SUNDAY, are_bare_dates, floored, typical_step, weekdays

_BACK = 1.25  # a price is back if it is within this factor of where it was


def clean_bars(bars: Bars, repairs: Repairs, *, dated: bool, repair: bool) -> Bars:
    """Bars that can be traded, from raw ones in any order.

    Args:
        bars: The raw bars.
        repairs: Receives the record of every change.
        dated: Whether the bars are daily or longer.
        repair: Whether Yahoo's day-late closes are repaired.
    """
    bars = _priced(bars, repairs)
    if not bars.is_ascending:
        bars = _one_a_time(_in_order(bars, repairs), repairs)
    bars = _without_shut_market(bars, repairs)
    is_daily = dated and bool(typical_step(bars.times) < 4 * DAY)
    if dated:
        bars = _on_trading_dates(bars, is_daily, repairs)
    else:
        repairs.kept.add("times")
    bars = _without_misprints(bars, repairs)
    if is_daily:
        bars = with_true_closes(bars, repairs, repair=repair)
    return _widened(bars, repairs)


def clean_ticks(ticks: Bars, repairs: Repairs) -> Bars:
    """As for bars, except that ticks may share a time and need no volume."""
    has_bid = ~np.isnan(ticks["close"])  # MetaTrader leaves out a bid that has not changed
    ticks = ticks if has_bid.all() else ticks.take(has_bid)
    return _without_misprints(_in_order(_priced(ticks, repairs), repairs), repairs)


def _priced(bars: Bars, repairs: Repairs) -> Bars:
    is_priced = (bars.lowest > 0) & (bars.highest < np.inf)
    return repairs.drop("dropped {} with a missing or non-positive price", bars, ~is_priced)


def _in_order(bars: Bars, repairs: Repairs) -> Bars:
    micros = bars.times.view(np.int64)
    is_early = micros[1:] < micros[:-1]
    if not is_early.any():
        return bars
    repairs.record("sorted {} found out of time order", bars.times[1:][is_early])
    return bars.take(np.argsort(micros, kind="stable"))


def _one_a_time(bars: Bars, repairs: Repairs) -> Bars:
    micros = bars.times.view(np.int64)
    is_superseded = np.zeros(len(bars), bool)
    is_superseded[:-1] = micros[:-1] == micros[1:]
    return repairs.drop("dropped {} whose time is repeated by a later row", bars, is_superseded)


def _without_shut_market(bars: Bars, repairs: Repairs) -> Bars:
    if "volume" not in bars.columns or "flat bars" in repairs.kept:
        return bars
    has_volume = bars["volume"] > 0
    is_shut = ~has_volume & (bars["high"] == bars["low"])
    if 2 * np.count_nonzero(has_volume) > len(bars):
        line = "dropped {} of a shut market, with no volume and no range"
        return repairs.drop(line, bars, is_shut)
    if is_shut.any():
        repairs.kept.add("flat bars")
    return bars


def _on_trading_dates(bars: Bars, is_daily: bool, repairs: Repairs) -> Bars:
    if are_bare_dates(bars.times):
        return bars
    dates = floored(bars.times, DAY)
    days = weekdays(dates)
    if is_daily and (days == SUNDAY).sum() > (days == FRIDAY).sum():
        is_evening = bars.times - dates >= 20 * HOUR
        dates[is_evening] += DAY
        repairs.record("moved {} stamped the evening before to the trading day", dates[is_evening])
    return _one_a_time(bars.with_times(dates), repairs)


def _without_misprints(bars: Bars, repairs: Repairs) -> Bars:
    line = "dropped {} whose price halves or doubles and is back on the next, first at {first}"
    # Dropping one misprint can lay bare its neighbour.
    while "leaps" not in repairs.kept and len(bars.leaps):
        if not (is_misprint := _misprints(bars)).any():
            break
        bars = repairs.drop(line, bars, is_misprint)
    return bars


def _misprints(bars: Bars) -> Bools:
    is_misprint = np.zeros(len(bars), bool)
    rows = bars.leaps[(bars.leaps > 0) & (bars.leaps < len(bars) - 1)]
    before = bars["close"][rows - 1]
    has_left = (bars.highest[rows] / 2 >= before) | (bars.lowest[rows] <= before / 2)
    after = np.array([bars["open"][rows + 1], bars["close"][rows + 1]])
    is_back = ((after / _BACK < before) & (after > before / _BACK)).all(axis=0)
    for row in rows[has_left & is_back]:
        # Seen from a misprint, the sound bar that follows it looks like one too.
        is_misprint[row] = not is_misprint[row - 1]
    return is_misprint


def _widened(bars: Bars, repairs: Repairs) -> Bars:
    if not bars.is_outside_range.any():
        return bars
    line = "widened the high or low of {} to hold the open and close"
    repairs.record(line, bars.times[bars.is_outside_range])
    return bars.with_columns(
        high=np.maximum(bars["high"], np.maximum(bars["open"], bars["close"])),
        low=np.minimum(bars["low"], np.minimum(bars["open"], bars["close"])),
    )
