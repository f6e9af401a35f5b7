"""A DataFrame's rows as raw bars."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_bool_dtype, is_integer_dtype, is_numeric_dtype

from ..arrays import Floats
from ..errors import InputError
from ..settings.limits import MAX_BARS
from .bars import Bars, RawBars
from .columns.dates import WrittenTimes
from .columns.extras import ValueColumns, bar_columns, of_same_market, pair_of_rows, with_extras
from .columns.headings import Heading, read_header
from .columns.numbers import decimal_mark, is_number, read_numbers, refuse_junk
from .columns.price_columns import by_name
from .columns.time_columns import find_time_columns, mostly, read_times, time_cells
from .frame import COLUMNS
from .row_error import RowError, quoted
from .spacing import MINUTE

Columns = list["pd.Series[Any]"]

_SAMPLE_ROWS = 300


def frame_bars(
    frame: pd.DataFrame,
    *,
    symbol: str | None = None,
    column: str | None = None,
    dayfirst: bool | None = None,
) -> RawBars:
    """The frame's bars, with its further columns. The options are those of `read_prices`."""
    if frame.empty:
        raise InputError("the prices are empty; give at least one bar")
    index = frame.index.to_timestamp() if isinstance(frame.index, pd.PeriodIndex) else frame.index
    headings = _headings(frame)
    # A new frame sheds the attrs, which pandas would copy with every column.
    cells = [cells for _, cells in pd.DataFrame(frame).items()]
    if isinstance(index, pd.DatetimeIndex) and not _has_clock_apart(index, headings):
        written, of_time = _own_times(index), list[int]()
    else:
        written, of_time = _times_in_columns(index, cells, headings, dayfirst)
    rest = {n: heading for n, heading in enumerate(headings) if n not in of_time}
    values = _value_columns(rest, cells, column, symbol)
    numbers = {n: _numbers(cells, n, values) for n in values.all}
    is_whole = all(is_integer_dtype(cells[n]) for n in values.spread)
    in_points = is_whole or (False if "notes" in frame.attrs else None)  # not converted twice
    columns, notes = bar_columns(values, numbers.__getitem__, in_points=in_points)
    close, is_flat = rest[values.prices[3]], frame.columns.nlevels == 1
    for n, heading in (rest if is_flat else of_same_market(rest, close)).items():
        if _is_further(n, heading, values):
            columns.setdefault(frame.columns[n] if is_flat else heading.names[0], cells[n].array)
    pair = _pair_in_rows(rest, cells) or close.pair
    bars = Bars(written.times, columns)
    return _with_times(RawBars(bars, written.offsets, pair, written.notes + notes))


def _headings(frame: pd.DataFrame) -> list[Heading]:
    levels = [frame.columns.get_level_values(n) for n in range(frame.columns.nlevels)]
    return read_header([[str(name).strip() for name in level.tolist()] for level in levels])


def _has_clock_apart(index: pd.DatetimeIndex, headings: list[Heading]) -> bool:
    has_clock = any(heading.role == "time" for heading in headings)
    return has_clock and index.is_normalized and not index.is_unique


def _own_times(index: pd.DatetimeIndex) -> WrittenTimes:
    if index.tz is None:
        return WrittenTimes(index.to_numpy("M8[us]"))
    local, utc = (i.to_numpy("M8[us]") for i in (index.tz_localize(None), index.tz_convert(None)))
    return WrittenTimes(local, ((local - utc) / MINUTE).astype(np.float32))


def _times_in_columns(
    index: pd.Index, cells: Columns, headings: list[Heading], dayfirst: bool | None
) -> tuple[WrittenTimes, list[int]]:
    """The times, and the columns that they came from. The index's levels count as columns."""
    is_row_number = is_integer_dtype(index) and index.max() <= MAX_BARS
    levels = [] if is_row_number else [cells for _, cells in index.to_frame().items()]
    names = [str(name or "") for name in index.names[: len(levels)]]
    cells = levels + cells
    found = find_time_columns(read_header([names]) + headings, [_sample(c) for c in cells])
    of_time = [n - len(levels) for n in found.all]
    first = cells[found.date[0]]
    if len(found.all) == 1 and first.dtype.kind == "M":
        return _own_times(pd.DatetimeIndex(first)), of_time
    texts = {n: _texts(cells[n]) for n in found.all}
    written = read_times(found, texts, dayfirst)
    for row in np.flatnonzero(np.isnat(written.times) & first.notna().to_numpy())[:1]:
        cell = time_cells(found, texts)[int(row)]
        raise RowError(f"{quoted(cell)} is not a date like 2024-01-31 13:00; mend it", row)
    return written, of_time


def _with_times(raw: RawBars) -> RawBars:
    """Without blank rows. A price with no time is refused."""
    has_time = ~np.isnat(raw.bars.times)
    if has_time.all():
        return raw
    is_lost = ~has_time & ~np.isnan(raw.bars["close"])
    if is_lost.any():
        raise RowError("a price has no time; mend or drop the row", is_lost.argmax())
    offsets = None if raw.offsets is None else raw.offsets[has_time]
    return raw._replace(bars=raw.bars.take(has_time), offsets=offsets)


def _value_columns(
    headings: dict[int, Heading], cells: Columns, column: str | None, symbol: str | None
) -> ValueColumns:
    plain = [[n for n, h in headings.items() if h.names == (name,)] for name in COLUMNS]
    if column is None and all(len(found) == 1 for found in plain):
        # Beside our own four names, the likes of `vol` are the user's figures, and no volume.
        known = {n: h for n, h in headings.items() if h.role != "volume" or _is_plain_volume(h)}
        return with_extras([found[0] for found in plain], known)
    samples = [_sample(column) for column in cells]
    numeric = {n: heading for n, heading in headings.items() if mostly(is_number, samples[n])}
    return with_extras(by_name(numeric, samples, column, symbol), headings)


def _is_plain_volume(heading: Heading) -> bool:
    return heading.qualifier in ("", "tick", "real") and heading.names[0] not in ("v", "vol")


def _is_further(n: int, heading: Heading, values: ValueColumns) -> bool:
    is_volume = n in values.volumes and _is_plain_volume(heading)
    return not (n in values.prices or is_volume or [n] == values.spread)


def _pair_in_rows(headings: dict[int, Heading], cells: Columns) -> str | None:
    for n, heading in headings.items():
        if heading.role == "symbol" and not (heading.qualifier and is_numeric_dtype(cells[n])):
            return pair_of_rows(cells[n].reset_index(drop=True))
    return None


def _numbers(cells: Columns, n: int, values: ValueColumns) -> Floats:
    if is_numeric_dtype(cells[n]) and not is_bool_dtype(cells[n]):
        return cells[n].to_numpy(float, na_value=np.nan)
    texts = _texts(cells[n])
    decimal = decimal_mark([cell for p in values.prices for cell in _sample(cells[p])], [], "")
    numbers, is_junk = read_numbers(texts, decimal, rounded=n in values.volumes)
    if n in values.prices:
        refuse_junk(texts, is_junk, decimal)
    return numbers


def _sample(cells: "pd.Series[Any]") -> list[str]:
    return [text for text in _strings(cells.dropna().iloc[:_SAMPLE_ROWS]) if text]


def _texts(cells: "pd.Series[Any]") -> pa.ChunkedArray:
    return pa.chunked_array([_strings(cells)], pa.string())


def _strings(cells: "pd.Series[Any]") -> list[str]:
    """As a file would have them. One gap turns whole numbers into floats, which is undone."""
    texts = cells.astype(str).where(cells.notna(), "").str.strip()
    return list((texts.str.removesuffix(".0") if cells.dtype.kind == "f" else texts).tolist())
