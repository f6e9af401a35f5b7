"""Raw bars that no cleaning could make right."""

import numpy as np
import pandas as pd

from ..errors import InputError
from ..settings.limits import MAX_BARS
from .bars import Bars
from .frame import COLUMNS, stamp

_TOO_FEW_TO_JUDGE = 4


def refuse_past_limit(rows: int) -> None:
    if rows > MAX_BARS:
        raise InputError(f"over the limit of {MAX_BARS:,} bars or ticks; take a shorter span")


def refuse_clashing_times(bars: Bars) -> None:
    """A few repeated times are corrections, and exact copies are harmless; more are a loss."""
    if bars.is_ascending:
        return
    repeated = bars.take(pd.Index(bars.times.view(np.int64)).duplicated(keep=False))
    rows = pd.DataFrame({"time": repeated.times} | {name: repeated[name] for name in COLUMNS})
    times = rows.dropna().drop_duplicates()["time"]
    clashes = times[times.duplicated()]
    if len(clashes) >= _TOO_FEW_TO_JUDGE and len(clashes) > len(bars) / 10:
        raise InputError(
            f"{len(clashes):,} rows repeat a time with other prices, "
            f"first at {stamp(clashes.iloc[0])}; give bars of one symbol, with their times of day"
        )


def refuse_wrong_columns(bars: Bars) -> None:
    if np.count_nonzero(bars.is_outside_range) > max(_TOO_FEW_TO_JUDGE - 1, len(bars) / 2):
        raise InputError(
            "most opens or closes lie outside the high and low, so the columns are not those of "
            "bars; head them Date, Open, High, Low and Close in the order that they have"
        )


def refuse_close_before_open(bars: Bars) -> None:
    """A bar opens near the close before. yfinance's order, with its header cut off, fails this."""
    sample = bars.take(np.argsort(bars.times[:200]))
    sample = sample.take((sample.lowest > 0) & (sample.highest < np.inf))
    if len(sample) < 20 or sample.is_outside_range.mean() > 0.5:
        return
    gap = np.median(np.abs(sample["open"][1:] - sample["close"][:-1]))
    gap_if_swapped = np.median(np.abs(sample["close"][1:] - sample["open"][:-1]))
    if gap_if_swapped < gap / 4:
        raise InputError("the close seems to come before the open; add a header that names them")
