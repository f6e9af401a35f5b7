"""The bars of several files as those of one."""

from itertools import pairwise

import numpy as np

from ...errors import InputError
from ..bars import Bars, RawBars
from ..frame import COLUMNS
from ..spacing import INSTANT, MINUTE, sample_steps
from ..timeframes import timeframe_name
from .sources import Source

_FEWEST_STEPS = 5


def joined(files: list[tuple[Source, RawBars]]) -> RawBars:
    """The files' bars end to end, earliest first. A column that only some have is 0 in the rest."""
    pairs = sorted({raw.pair for _, raw in files if raw.pair})
    if len(pairs) > 1:
        raise InputError(f"the files are of {' and '.join(pairs)}; give those of one symbol")
    _refuse_mixed_timeframes(files)
    parts = _in_order([(source, raw) for source, raw in files if len(raw.bars)])
    if not parts:
        raise InputError("no row has a date and a price; export the bars again")

    def end_to_end(pieces: list[np.ndarray | None], absent: float) -> np.ndarray:
        filled = [
            np.full(len(part.bars), absent) if piece is None else piece
            for part, piece in zip(parts, pieces, strict=True)
        ]
        return filled[0] if len(filled) == 1 else np.concatenate(filled)

    names = [n for n in (*COLUMNS, "volume", "spread") if any(n in p.bars.columns for p in parts)]
    bars = Bars(
        end_to_end([part.bars.times for part in parts], 0),
        {name: end_to_end([part.bars.columns.get(name) for part in parts], 0.0) for name in names},
    )
    offsets = [part.offsets for part in parts]
    return RawBars(
        bars,
        None if all(given is None for given in offsets) else end_to_end(offsets, np.nan),
        next(iter(pairs), None),
        tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        any(part.are_ticks for part in parts),
    )


def _refuse_mixed_timeframes(files: list[tuple[Source, RawBars]]) -> None:
    """Each file is judged by its shorter steps, since a quiet market leaves bars out."""
    named = []
    for source, raw in files if len(files) > 1 else ():
        steps = np.sort(sample_steps(raw.bars.times))
        if len(steps := steps[steps > INSTANT]) >= _FEWEST_STEPS and not raw.are_ticks:
            named.append((steps[len(steps) // 10], source.name))
    if not named:
        return
    (short, one), (long, other) = min(named), max(named)
    if long >= MINUTE and long > 1.5 * short:
        raise InputError(
            f"{one} has {timeframe_name(short)} bars, and {other} has {timeframe_name(long)}; "
            "give a symbol's files in one time frame"
        )


def _in_order(files: list[tuple[Source, RawBars]]) -> list[RawBars]:
    """Each file must begin and end later than the one before, or it adds nothing."""
    files = sorted(files, key=lambda file: file[1].bars.span)
    for (source, raw), (next_source, next_raw) in pairwise(files):
        (first, last), (next_first, next_last) = raw.bars.span, next_raw.bars.span
        if next_first == first or next_last <= last:
            inner, outer = (next_source, source) if next_last <= last else (source, next_source)
            raise InputError(
                f"a symbol is given twice, as the span of {inner.name} lies within that of "
                f"{outer.name}; leave one out"
            )
    return [raw for _, raw in files]
