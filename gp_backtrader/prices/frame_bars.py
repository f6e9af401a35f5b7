"""A DataFrame's rows as raw bars."""

import re
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_integer_dtype, is_numeric_dtype

from ..errors import InputError
from ..settings.limits import MAX_BARS
from .bars import Bars, RawBars
from .columns.extras import ValueColumns, of_same_market, pair_of_rows
from .columns.headings import Column, headed_columns
from .columns.numbers import decimal_mark, make_floats
from .columns.price_columns import by_name
from .columns.time_columns import NOT_A_DATE, TimeColumns
from .frame import COLUMNS
from .row_error import refuse_first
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
        written, rest = _timed(index, {}), list(cells)
    else:
        written, rest = _times_in_columns(index, cells, dayfirst)
    prices = _plain_prices(rest) if column is None else None
    known = [each for each in rest if not (prices and _is_users_own(each))]
    values = ValueColumns(prices or by_name(_sampled(rest, cells), column, symbol), known)
    for each in dict.fromkeys(values.prices + values.extras):
        _load_floats(cells, each, values.prices)
    raw = written._replace(pair=_pair_in_rows(known, cells) or values.prices[3].pair)
    is_whole = all(is_integer_dtype(cells[each]) for each in values.spread)
    in_points = is_whole or (False if "notes" in frame.attrs else None)  # not converted twice
    raw = values.put_in(raw, in_points=in_points)
    is_flat = frame.columns.nlevels == 1
    for each in _further(rest if is_flat else of_same_market(rest, values.prices[3]), values):
        name = cells[each].name if is_flat else each.names[0]
        raw.bars.columns.setdefault(name, cells[each].array)
    is_lost = np.isnat(raw.bars.times) & ~np.isnan(raw.bars["close"])
    refuse_first(is_lost, "a price has no time; mend or drop the row")
    return raw.with_times_only()


def _bare_prices(frame: pd.DataFrame, index: pd.Index) -> RawBars | None:
    """The short way, for just four columns of floats under our own names; else None."""
    names = frame.columns
    is_ours = len(names) == 4 and names.nlevels == 1 and all(name in names for name in COLUMNS)
    if not (is_ours and isinstance(index, pd.DatetimeIndex)) or index.hasnans:
        return None
    if (prices := frame.to_numpy()).dtype != float:
        return None
    return _timed(index, {name: prices[:, names.get_loc(name)] for name in COLUMNS})


def _cells_of(frame: pd.DataFrame) -> Cells:
    levels = [frame.columns.get_level_values(n) for n in range(frame.columns.nlevels)]
    header = [[str(name).strip() for name in level.tolist()] for level in levels]
    # A new frame sheds the attrs, which pandas would copy with every column.
    cells = [cells for _, cells in pd.DataFrame(frame).items()]
    return dict(zip(headed_columns(header, len(cells)), cells, strict=True))


def _has_clock_apart(index: pd.DatetimeIndex, cells: Cells) -> bool:
    has_clock = any(column.role == "time" for column in cells)
    return has_clock and index.is_normalized and not index.is_unique


def _timed(index: pd.DatetimeIndex, columns: dict[Hashable, Any]) -> RawBars:
    if index.tz is None:
        return RawBars(Bars(index.values.astype("M8[us]", copy=False), columns))
    local, utc = (i.to_numpy("M8[us]") for i in (index.tz_localize(None), index.tz_convert(None)))
    return RawBars(Bars(local, columns), ((local - utc) / MINUTE).astype(np.float32))


def _times_in_columns(
    index: pd.Index, cells: Cells, dayfirst: bool | None
) -> tuple[RawBars, list[Column]]:
    """The times, and the columns that hold none. The index's levels count as columns."""
    is_row_number = is_integer_dtype(index) and index.max() <= MAX_BARS
    names = [name or "" for name in index.names]
    levels = {} if is_row_number else _cells_of(index.to_frame().set_axis(names, axis=1))
    for level in levels:
        level.place -= len(levels)
    every = levels | cells
    found = TimeColumns(_sampled(list(every), every))
    first, rest = every[found.date[0]], [column for column in cells if column not in found.all]
    if len(found.all) == 1 and first.dtype.kind == "M":
        return _timed(pd.DatetimeIndex(first), {}), rest
    for column in found.all:
        column.cells = _texts(every[column])
    written = found.read(dayfirst)
    if (is_unread := np.isnat(written.bars.times) & first.notna().to_numpy()).any():
        refuse_first(is_unread, NOT_A_DATE, found.texts())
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


def _load_floats(cells: Cells, column: Column, prices: list[Column]) -> None:
    if cells[column].dtype == np.float64:
        column.cells = np.asarray(cells[column].values)
    elif cells[column].dtype.kind in "fiu":
        column.cells = cells[column].to_numpy(float, na_value=np.nan)
    else:
        column.cells = _texts(cells[column])
        make_floats(column, decimal_mark(_sampled(prices, cells), [], ""), column in prices)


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
