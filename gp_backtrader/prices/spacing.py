"""What the spacing of times tells: a bar's length, whether weekends trade, and holes."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..arrays import Ints, Times

INSTANT = np.timedelta64(0, "us")
MINUTE = np.timedelta64(60_000_000, "us")
HOUR = 60 * MINUTE
DAY = 24 * HOUR
FRIDAY, SATURDAY, SUNDAY = 4, 5, 6
HOLE_DAYS = 10

_SAMPLE = 2_000


class Hole(NamedTuple):
    """The bars on either side of a hole, and the trading days that it lacks."""

    last_before: pd.Timestamp
    first_after: pd.Timestamp
    trading_days: int


def holes(times: Times) -> list[Hole]:
    """The stretches of more than 10 trading days in which bars are missing.

    Args:
        times: Ascending times of bars of any length.

    Returns:
        The holes, earliest first. Trading days are weekdays, or all days if weekends trade.
    """
    rows = np.flatnonzero(np.diff(times.view(np.int64)) > HOLE_DAYS * DAY.astype(np.int64))
    if not len(rows):
        return []
    week = "1111111" if trades_all_weekend(times) else "1111100"
    days_between = np.busday_count(
        times[rows].astype("M8[D]") + 1, times[rows + 1].astype("M8[D]"), week
    )
    days_in_a_bar = max(1, round(typical_step(times) / DAY * week.count("1") / 7))
    return [
        Hole(pd.Timestamp(times[row]), pd.Timestamp(times[row + 1]), int(days))
        for row, days in zip(rows.tolist(), days_between - (days_in_a_bar - 1), strict=True)
        if days > HOLE_DAYS
    ]


def sample_steps(times: Times) -> NDArray[np.timedelta64]:
    """The steps between times, in whatever order they come, from the middle of a long history."""
    first = max(0, (len(times) - _SAMPLE) // 2)
    micros = np.sort(times[first : first + _SAMPLE].view(np.int64))
    return (micros[1:] - micros[:-1]).view("m8[us]")


def typical_step(times: Times) -> np.timedelta64:
    """The median time between bars; 0 for fewer than two."""
    steps = sample_steps(times).view(np.int64)
    steps = np.sort(steps[steps > 0])
    return np.timedelta64(int(steps[(len(steps) - 1) // 2]) if len(steps) else 0, "us")


def floored(times: Times, length: np.timedelta64) -> Times:
    """Each time rounded down to a multiple of `length`, which divides a day."""
    micros = int(length.astype(np.int64))
    return (times.view(np.int64) // micros * micros).view("M8[us]")


def weekdays(times: Times) -> Ints:
    """Monday is 0."""
    return (times.view(np.int64) // int(DAY.astype(np.int64)) + 3) % 7  # 1970 began on a Thursday


def are_bare_dates(times: Times) -> bool:
    """Whether all are midnights. The first few usually tell that they are not."""
    micros, day = times.view(np.int64), int(DAY.astype(np.int64))
    return not any(np.count_nonzero(some % day) for some in (micros[:2], micros))


def are_dated(times: Times) -> bool:
    """Whether the bars are daily or longer, so that their time of day says nothing."""
    if are_bare_dates(times):
        return True
    if INSTANT < typical_step(times) < 20 * HOUR:
        return False
    # Long histories can begin with daily bars and go on with shorter ones.
    _, bars_a_day = np.unique(floored(np.unique(times), DAY), return_counts=True)
    return bool(bars_a_day.max() <= 2)


def trades_all_weekend(times: Times) -> bool:
    """Whether most weekends pass with no pause of over a day. Forex pauses for two."""
    days = np.arange(times[0].astype("M8[D]") + 1, times[-1].astype("M8[D]") + 1).astype("M8[us]")
    after_saturday = np.searchsorted(times, days[weekdays(days) == SUNDAY])
    if len(after_saturday):
        return bool(np.mean(times[after_saturday] - times[after_saturday - 1] <= DAY) > 0.5)
    # With no whole weekend to go by: forex is shut from noon to noon, in every time zone.
    return bool((weekdays(times - 12 * HOUR) == SATURDAY).any())
