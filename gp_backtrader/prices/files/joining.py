"""The bars of several files as those of one."""

from itertools import pairwise
from typing import Any

import numpy as np

from ...errors import InputError
from ..bars import Bars, RawBars
from ..frame import COLUMNS
from ..spacing import INSTANT, MINUTE, sample_steps
from ..timeframes import timeframe_name

_FEWEST_STEPS = 5


def joined(files: list[tuple[str, RawBars]]) -> RawBars:
    """Named files end to end, earliest first. A column that only some have is 0 in the rest."""
    if len(pairs := sorted({raw.pair for _, raw in files if raw.pair})) > 1:
        raise InputError(f"the files are of {' and '.join(pairs)}; give those of one symbol")
    pair = next(iter(pairs), None)
    files = [(name, raw) for name, raw in files if len(raw.bars)]
    files.sort(key=lambda file: (file[1].bars.span[0], -file[1].bars.span[1]))
    if not (parts := [raw for _, raw in files]):
        raise InputError("no row has a date and a price; export the bars again")
    if len(parts) == 1:
        return parts[0]._replace(pair=pair)
    _refuse_misfits(files)

    def end_to_end(pieces: list[Any], absent: Any) -> Any:
        sized = zip(pieces, (len(part.bars) for part in parts), strict=True)
        return np.concatenate([np.full(n, absent) if one is None else one for one, n in sized])

    names = [n for n in (*COLUMNS, "volume", "spread") if any(n in p.bars.columns for p in parts)]
    columns = {name: end_to_end([p.bars.columns.get(name) for p in parts], 0.0) for name in names}
    bars = Bars(np.concatenate([part.bars.times for part in parts]), {}).with_columns(**columns)
    offsets = end_to_end([part.offsets for part in parts], np.float32("nan"))
    notes = tuple(dict.fromkeys(note for part in parts for note in part.notes))
    return RawBars(bars, offsets, pair, notes, any(part.are_ticks for part in parts))


def _refuse_misfits(files: list[tuple[str, RawBars]]) -> None:
    """The files must be of one time frame, and each must end later than the one before."""
    lengths = {}
    for name, raw in files:
        steps = np.sort(sample_steps(raw.bars.times))
        if len(steps := steps[steps > INSTANT]) >= _FEWEST_STEPS and not raw.are_ticks:
            lengths[steps[len(steps) // 10]] = name  # a short step: a quiet market leaves bars out
    if lengths and (long := max(lengths)) >= MINUTE and long > 1.5 * (short := min(lengths)):
        one, other = (f"{lengths[step]} has {timeframe_name(step)} bars" for step in (short, long))
        raise InputError(f"{one}, and {other}; give a symbol's files in one time frame")
    for (name, raw), (later, next_raw) in pairwise(files):
        if next_raw.bars.span[1] <= raw.bars.span[1]:
            cause = f"a symbol is given twice, as the span of {later} lies within that of {name}"
            raise InputError(f"{cause}; leave one out")
