"""A file of dated swaps, read by the same rules as a file of prices."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import InputError
from .columns.day_order import ASK_ORDER
from .columns.headings import Column, unaccented, words_of
from .columns.numbers import is_number
from .files.layout import Layout
from .files.rows import read_rows
from .files.sources import Source, blaming, sources_in
from .files.table import Table
from .pipeline import in_utc
from .reader import FilePath
from .row_error import RowError
from .spacing import are_bare_dates

_SIDES = {"swap_long": "long|buy|kauf|買", "swap_short": "short|sell|verkauf|売"}
_OTHER_UNIT = re.compile(unaccented("point|pts|percent|pct|ポイント|円"))
_TELLING_ROWS = 12  # swaps change at uneven dates, so the spacing of fewer may mislead


def read_swaps(path: FilePath, dayfirst: bool | None = None) -> pd.DataFrame:
    """Dated swaps from a file.

    Args:
        path: Text or a workbook with a date, a long and a short column: headed in any order, or
            with no header in that order.
        dayfirst: How to read 01/02/2024 where the file itself does not tell.

    Returns:
        A frame with ascending naive times and the columns `swap_long` and `swap_short`, in pips
        a night.

    Raises:
        InputError: Naming the file, the line and the remedy, if anything is ambiguous or broken.
    """
    source, *others = sources_in([Path(path).expanduser()])
    if others:
        raise InputError(f"{path}: the archive holds several files; give the one with the swaps")
    with blaming(source):
        swaps = _swaps_by_line(source, dayfirst)
        if dayfirst is None and len(swaps) < _TELLING_ROWS:
            _refuse_open_order(source, swaps)
        _refuse_any(swaps.isna().any(axis=1), "a swap is missing; write it, or 0 for none")
        swaps = swaps.drop_duplicates()
        is_repeated = swaps["time"].duplicated()
        _refuse_any(is_repeated, "an earlier line has other swaps for this date; keep one")
    return swaps.set_index("time").sort_index()


def _swaps_by_line(source: Source, dayfirst: bool | None) -> pd.DataFrame:
    """The columns `time`, `swap_long` and `swap_short`, with the rows' numbers for an index."""
    table = Table(source, None)
    columns = _long_and_short(table.layout)
    raw = read_rows(table, columns, [], dayfirst)
    pips = {side: column.cells for side, column in zip(_SIDES, columns, strict=True)}
    rows = table.layout.start + np.flatnonzero(~np.isnat(raw.bars.times))
    raw = raw._replace(bars=raw.bars.with_columns(**pips)).with_times_only()
    bars = raw.bars if are_bare_dates(raw.bars.times) else in_utc(raw)
    swaps = pd.DataFrame({"time": bars.times} | bars.columns, rows)
    return swaps.replace([np.inf, -np.inf], np.nan)


def _long_and_short(layout: Layout) -> list[Column]:
    if not layout.header:
        columns = [column for column in layout.rest if column.mostly(is_number)]
        if len(columns) == 2:
            return columns
    words = {column: " ".join(words_of(" ".join(column.names))) for column in layout.rest}
    long, short = (
        [column for column in words if re.search(rf"(\b|swap)({names})", words[column])]
        for names in _SIDES.values()
    )
    if len(long) != 1 or len(short) != 1 or long == short:
        raise InputError("not one long and one short column; head the columns Date, Long and Short")
    if any(_OTHER_UNIT.search(words[column]) for column in long + short):
        raise InputError("the swaps are not in pips; convert them, and head them Long and Short")
    return long + short


def _refuse_open_order(source: Source, swaps: pd.DataFrame) -> None:
    for dayfirst in (True, False):
        times = swaps["time"]
        with suppress(RowError):  # the dates cannot be read that way
            times = _swaps_by_line(source, dayfirst)["time"]
        _refuse_any(times != swaps["time"], f"the day may be first or second; {ASK_ORDER}")


def _refuse_any(is_faulty: "pd.Series[bool]", message: str) -> None:
    if is_faulty.any():
        raise RowError(message, is_faulty.index[is_faulty][0])
