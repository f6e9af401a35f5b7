"""A DataFrame's rows as raw bars."""

from functools import cache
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
    was_cleaned = "notes" in frame.attrs
    index = frame.index.to_timestamp() if isinstance(frame.index, pd.PeriodIndex) else frame.index
    headings = _headings(frame)
    frame = pd.DataFrame(frame)  # sheds the attrs, which pandas would copy with every column
    cells = [cells for _, cells in frame.items()]
    if isinstance(index, pd.DatetimeIndex) and not _has_clock_apart(index, headings):
        written, of_time = _own_times(index), list[int]()
    else:
        written, of_time = _times_in_columns(index, cells, headings, dayfirst)
    rest = {n: heading for n, heading in enumerate(headings) if n not in of_time}
    values = with_extras(_price_columns(rest, cells, column, symbol), rest)

    @cache
    def numbers(n: int) -> Floats:
        return _numbers(cells, n, values)

    columns, notes = bar_columns(
        values, numbers, in_points=_is_in_points(values, cells, rest, was_cleaned)
    )
    close = rest[values.prices[3]]
    is_flat = frame.columns.nlevels == 1
    for n, heading in (rest if is_flat else of_same_market(rest, close)).items():
        if _is_further(n, heading, values):
            columns.setdefault(frame.columns[n] if is_flat else heading.names[0], cells[n].array)
    symbols = [cells[n].reset_index(drop=True) for n in rest if rest[n].role == "symbol"]
    pair = (pair_of_rows(symbols[0]) if symbols else None) or close.pair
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
    index: pd.Index, cells: list["pd.Series[Any]"], headings: list[Heading], dayfirst: bool | None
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


def _price_columns(
    headings: dict[int, Heading],
    cells: list["pd.Series[Any]"],
    column: str | None,
    symbol: str | None,
) -> list[int]:
    plain = [[n for n, h in headings.items() if h.names == (name,)] for name in COLUMNS]
    if column is None and all(len(found) == 1 for found in plain):
        return [found[0] for found in plain]
    samples = [_sample(column) for column in cells]
    numeric = {n: heading for n, heading in headings.items() if mostly(is_number, samples[n])}
    return by_name(numeric, samples, column, symbol)


def _is_in_points(
    values: ValueColumns,
    cells: list["pd.Series[Any]"],
    headings: dict[int, Heading],
    was_cleaned: bool,
) -> bool | None:
    if len(values.spread) != 1:
        return False
    if is_integer_dtype(cells[values.spread[0]]):
        return True
    return not was_cleaned and (any(h.is_tick_volume for h in headings.values()) or None)


def _is_further(n: int, heading: Heading, values: ValueColumns) -> bool:
    is_plain_volume = heading.role == "volume" and heading.qualifier in ("", "tick", "real")
    is_spread = [n] == values.spread
    return not (n in values.prices or is_spread or (is_plain_volume and n in values.volumes))


def _numbers(cells: list["pd.Series[Any]"], n: int, values: ValueColumns) -> Floats:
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
