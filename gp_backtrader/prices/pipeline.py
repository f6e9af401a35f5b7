"""The way from raw bars to prices, which is the same whatever their source."""

import numpy as np

from ..arrays import Times
from ..errors import InputError
from ..wording import counted
from .bars import Bars, RawBars
from .cleaning import clean_bars, clean_ticks
from .frame import stamp
from .price_arrays import Attrs, PriceArrays
from .refusals import refuse_clashing_times, refuse_past_limit, refuse_wrong_columns
from .repairs import Repairs
from .spacing import (
    HOLE_DAYS,
    MINUTE,
    are_dated,
    floored,
    holes,
    sample_steps,
    typical_step,
)
from .timeframes import Timeframe, longer_bars

_LEAP = "in which the price halves or doubles"
_HOLE = f"of more than {HOLE_DAYS} trading days"


def prices_from(
    raw: RawBars, attrs: Attrs, timeframe: Timeframe | None, *, repair: bool = True
) -> PriceArrays:
    """Clean prices, with `attrs` and a note for each kind of repair.

    Args:
        raw: Bars or ticks as the source has them.
        attrs: What is known of the prices, including the notes of any earlier cleaning.
        timeframe: The longer bars to build, if any.
        repair: Whether Yahoo's day-late closes are repaired.
    """
    refuse_past_limit(len(raw.bars))
    repairs = Repairs(kept=set(attrs.get("kept", ())))
    dated = "times" not in repairs.kept and are_dated(raw.bars.times)
    bars = raw.bars if dated else in_utc(raw)
    may_be_ticks = not dated and (timeframe is not None or "times" not in repairs.kept)
    are_ticks = raw.are_ticks or (may_be_ticks and _look_like_ticks(bars, timeframe))
    if not are_ticks:
        refuse_clashing_times(bars)
        refuse_wrong_columns(bars)
        bars = clean_bars(bars, repairs, dated=dated, repair=repair)
    elif timeframe:
        bars = clean_ticks(bars, repairs)
    else:
        raise InputError("these are ticks; give a timeframe (--timeframe), such as M5, for bars")
    if not len(bars):
        raise InputError("no row has all its prices above zero; check the source")
    if timeframe:
        bars = longer_bars(bars, timeframe, repairs, are_ticks=are_ticks)
        if not len(bars):
            raise InputError(f"no {timeframe.name} bar is finished; take a shorter timeframe")
    notes = [*attrs.get("notes", ()), *raw.notes, *repairs.notes()]
    return noted_prices(bars, attrs | {"notes": notes}, repairs)


def noted_prices(bars: Bars, attrs: Attrs, repairs: Repairs) -> PriceArrays:
    """Clean bars as prices, with notes on what is doubtful but was left as it is."""
    notes = list(attrs["notes"])
    for kind, note in ((_LEAP, _leap_note(bars)), (_HOLE, _hole_note(bars.times))):
        if note and not any(kind in earlier for earlier in notes):
            notes.append(note)
    kept: Attrs = {"kept": sorted(repairs.kept)} if repairs.kept else {}
    return PriceArrays.of(bars, attrs | {"notes": notes} | kept)


def in_utc(raw: RawBars) -> Bars:
    """The bars at their times in UTC, if the source gave offsets."""
    if raw.offsets is None or (is_naive := np.isnan(raw.offsets)).all():
        return raw.bars
    if is_naive.any():
        raise InputError(
            f"the bar at {stamp(raw.bars.times[is_naive.argmax()])} has no UTC offset, "
            "as others have; write all times one way"
        )
    return raw.bars.with_times(raw.bars.times - raw.offsets.astype(np.int64) * MINUTE)


def _look_like_ticks(bars: Bars, timeframe: Timeframe | None) -> bool:
    """Single prices at uneven times. If they are sparse, they can also pass for bars."""
    if len(bars) <= 4 or ((bars["high"] > bars["low"]) | (bars["high"] < bars["low"])).any():
        return False
    step, first = typical_step(bars.times), bars.times[:300]
    if np.mean(first == floored(first, MINUTE)) > 0.5 and step > MINUTE / 2:
        return False
    is_uneven = step < MINUTE / 60 or np.mean(sample_steps(bars.times) == step) < 0.8
    return bool(is_uneven and (step < MINUTE or timeframe))


def _leap_note(bars: Bars) -> str | None:
    """An unadjusted split looks like this, but so can a real crash."""
    if not len(bars.leaps):
        return None
    count, first = counted(len(bars.leaps), "bar"), stamp(bars.times[bars.leaps[0]])
    return f"check {count} {_LEAP}, first at {first}; kept as written"


def _hole_note(times: Times) -> str | None:
    if not (found := holes(times)):
        return None
    before, after, days = max(found, key=lambda hole: hole.trading_days)
    return (
        f"check {counted(len(found), 'hole')} {_HOLE}: "
        f"{'the longest' if len(found) > 1 else 'it'} lacks {days:,}, "
        f"between {stamp(before)} and {stamp(after)}"
    )
