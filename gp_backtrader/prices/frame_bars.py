"""A DataFrame's rows as raw bars."""

import re
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_integer_dtype, is_numeric_dtype

from ..arrays import Floats
from ..errors import InputError
from ..settings.limits import MAX_BARS
from .bars import Bars, RawBars
from .columns.dates import WrittenTimes
from .columns.extras import ValueColumns, named_bars, of_same_market, pair_of_rows, with_extras
from .columns.headings import Column, headed_columns
from .columns.numbers import decimal_mark, read_numbers, refuse_junk
from .columns.price_columns import by_name
from .columns.time_columns import find_time_columns
from .frame import COLUMNS
from .row_error import RowError, quoted
from .spacing import MINUTE

Cells = dict[Column, "pd.Series[Any]"]

_SAMPLE_ROWS = 300
_VARIABLE = re.compile(r"\w+", re.A)
_KNOWN_VARIABLE = re.compile(r"(tick_?|real_?)?volume|tickvol|spread|symbol|ticker|pair", re.I)


def frame_bars(
    frame: pd.DataFrame, symbol: str | None, column: str | None = None, dayfirst: bool | None = None
) -> RawBars:
    """The frame's bars, with its further columns. The options are those of `read_prices`."""
    if 0 in frame.shape:
        raise InputError("the prices are empty; give at least one bar")
    index = frame.index.to_timestamp() if isinstance(frame.index, pd.PeriodIndex) else frame.index
    if column is None and (raw := _bare_prices(frame, index)):
        return raw
    cells = _cells_of(frame)
    if isinstance(index, pd.DatetimeIndex) and not _has_clock_apart(index, cells):
        written, rest = _own_times(index), list(cells)
    else:
        written, rest = _times_in_columns(index, cells, dayfirst)
    prices = _plain_prices(rest) if column is None else None
    known = [each for each in rest if not (prices and _is_users_own(each))]
    values = with_extras(prices or by_name(_sampled(rest, cells), column, symbol), known)
    wanted = dict.fromkeys(values.prices + values.volumes + values.spread)
    numbers: dict[Hashable, Floats] = {each: _numbers(cells, each, values) for each in wanted}
    pair = _pair_in_rows(known, cells) or values.prices[3].pair
    raw = RawBars(Bars(written.times, numbers), written.offsets, pair, written.notes)
    is_whole = all(is_integer_dtype(cells[each]) for each in values.spread)
    in_points = is_whole or (False if "notes" in frame.attrs else None)  # not converted twice
    raw = named_bars(raw, values, in_points=in_points)
    is_flat = frame.columns.nlevels == 1
    for each in _further(rest if is_flat else of_same_market(rest, values.prices[3]), values):
        name = cells[each].name if is_flat else each.names[0]
        raw.bars.columns.setdefault(name, cells[each].array)
    if (is_lost := np.isnat(written.times) & ~np.isnan(raw.bars["close"])).any():
        raise RowError("a price has no time; mend or drop the row", is_lost.argmax())
    return raw.with_times_only()


def _bare_prices(frame: pd.DataFrame, index: pd.Index) -> RawBars | None:
    """The short way, for just four columns of floats under our own names; else None."""
    names = frame.columns
    is_ours = len(names) == 4 and names.nlevels == 1 and all(name in names for name in COLUMNS)
    if not (is_ours and isinstance(index, pd.DatetimeIndex)) or index.hasnans:
        return None
    if (prices := frame.to_numpy()).dtype != float:
        return None
    times, offsets, _ = _own_times(index)
    return RawBars(Bars(times, {name: prices[:, names.get_loc(name)] for name in COLUMNS}), offsets)


def _cells_of(frame: pd.DataFrame) -> Cells:
    levels = [frame.columns.get_level_values(n) for n in range(frame.columns.nlevels)]
    header = [[str(name).strip() for name in level.tolist()] for level in levels]
    # A new frame sheds the attrs, which pandas would copy with every column.
    cells = [cells for _, cells in pd.DataFrame(frame).items()]
    return dict(zip(headed_columns(header, len(cells)), cells, strict=True))


def _has_clock_apart(index: pd.DatetimeIndex, cells: Cells) -> bool:
    has_clock = any(column.role == "time" for column in cells)
    return has_clock and index.is_normalized and not index.is_unique


def _own_times(index: pd.DatetimeIndex) -> WrittenTimes:
    if index.tz is None:
        return WrittenTimes(index.values.astype("M8[us]", copy=False))
    local, utc = (i.to_numpy("M8[us]") for i in (index.tz_localize(None), index.tz_convert(None)))
    return WrittenTimes(local, ((local - utc) / MINUTE).astype(np.float32))


def _times_in_columns(
    index: pd.Index, cells: Cells, dayfirst: bool | None
) -> tuple[WrittenTimes, list[Column]]:
    """The times, and the columns that hold none. The index's levels count as columns."""
    is_row_number = is_integer_dtype(index) and index.max() <= MAX_BARS
    names = [name or "" for name in index.names]
    levels = {} if is_row_number else _cells_of(index.to_frame().set_axis(names, axis=1))
    for level in levels:
        level.place -= len(levels)
    every = levels | cells
    found = find_time_columns(_sampled(list(every), every))
    first, rest = every[found.date[0]], [column for column in cells if column not in found.all]
    if len(found.all) == 1 and first.dtype.kind == "M":
        return _own_times(pd.DatetimeIndex(first)), rest
    texts = {column: _texts(every[column]) for column in found.all}
    written = found.read(texts, dayfirst)
    for row in np.flatnonzero(np.isnat(written.times) & first.notna().to_numpy())[:1]:
        cell = found.texts(texts)[int(row)]
        raise RowError(f"{quoted(cell)} is not a date like 2024-01-31 13:00; mend it", row)
    return written, rest


def _plain_prices(columns: list[Column]) -> list[Column] | None:
    """The columns called just open, high, low and close: in lower case, or else in any."""
    for spelled in (str, str.lower):
        found = [[c for c in columns if spelled(" ".join(c.names)) == name] for name in COLUMNS]
        if all(len(claims) == 1 for claims in found):
            return [claims[0] for claims in found]
    return None


def _is_users_own(column: Column) -> bool:
    """Beside plain prices, `vol` or `pair_signal` is the user's figure; `Vol.` is a vendor's."""
    name = column.names[0]
    is_extra = column.role in ("volume", "spread", "symbol")
    return is_extra and bool(_VARIABLE.fullmatch(name)) and not _KNOWN_VARIABLE.fullmatch(name)


def _further(columns: list[Column], values: ValueColumns) -> list[Column]:
    """All but those that are now ours."""
    ours = values.prices + [c for c in values.volumes if c.names[0].lower() == "volume"]
    ours += values.spread if len(values.spread) == 1 else []
    return [column for column in columns if column not in ours]


def _pair_in_rows(columns: list[Column], cells: Cells) -> str | None:
    for column in columns:
        if column.role == "symbol" and not (column.qualifier and is_numeric_dtype(cells[column])):
            return pair_of_rows(cells[column].reset_index(drop=True))
    return None


def _numbers(cells: Cells, column: Column, values: ValueColumns) -> Floats:
    if cells[column].dtype == np.float64:
        return np.asarray(cells[column].values)
    if cells[column].dtype.kind in "fiu":
        return cells[column].to_numpy(float, na_value=np.nan)
    texts, decimal = _texts(cells[column]), decimal_mark(_sampled(values.prices, cells), [], "")
    numbers = read_numbers(texts, decimal, rounded=column in values.volumes)
    if column in values.prices:
        refuse_junk(texts, np.isnan(numbers), decimal)
    return numbers


def _sampled(columns: list[Column], cells: Cells) -> list[Column]:
    """With their samples, which take time and which most frames never need."""
    for column in columns:
        if not column.sample:
            column.sample = list(filter(None, _strings(cells[column].dropna().iloc[:_SAMPLE_ROWS])))
    return columns


def _texts(cells: "pd.Series[Any]") -> pa.ChunkedArray:
    return pa.chunked_array([_strings(cells)], pa.string())


def _strings(cells: "pd.Series[Any]") -> list[str]:
    """As a file would have them. One gap turns whole numbers into floats, which is undone."""
    texts = cells.astype(str).where(cells.notna(), "").str.strip()
    return list((texts.str.removesuffix(".0") if cells.dtype.kind == "f" else texts).tolist())
