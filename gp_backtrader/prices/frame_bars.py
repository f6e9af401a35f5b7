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
from .columns.headings import Heading, read_header
from .columns.numbers import decimal_mark, read_numbers, refuse_junk
from .columns.price_columns import by_name
from .columns.time_columns import find_time_columns, read_times, time_cells
from .frame import COLUMNS
from .row_error import RowError, quoted
from .spacing import MINUTE

Columns = list["pd.Series[Any]"]

_SAMPLE_ROWS = 300
_VARIABLE = re.compile(r"\w+", re.A)
_KNOWN_VARIABLE = re.compile(r"(tick_?|real_?)?volume|tickvol|spread|symbol|ticker|pair", re.I)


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
    if column is None and isinstance(index, pd.DatetimeIndex) and (raw := _as_it_is(frame, index)):
        return raw
    headings = _headings(frame)
    # A new frame sheds the attrs, which pandas would copy with every column.
    cells = [cells for _, cells in pd.DataFrame(frame).items()]
    if isinstance(index, pd.DatetimeIndex) and not _has_clock_apart(index, headings):
        written, of_time = _own_times(index), list[int]()
    else:
        written, of_time = _times_in_columns(index, cells, headings, dayfirst)
    rest = {n: heading for n, heading in enumerate(headings) if n not in of_time}
    prices = _plain_prices(rest) if column is None else None
    known = {n: h for n, h in rest.items() if not (prices and _is_users_own(h))}
    values = with_extras(prices or by_name(rest, list(map(_sample, cells)), column, symbol), known)
    wanted = dict.fromkeys(values.prices + values.volumes + values.spread)
    numbers: dict[Hashable, Floats] = {n: _numbers(cells, n, values) for n in wanted}
    pair = _pair_in_rows(known, cells) or rest[values.prices[3]].pair
    raw = RawBars(Bars(written.times, numbers), written.offsets, pair, written.notes)
    is_whole = all(is_integer_dtype(cells[n]) for n in values.spread)
    in_points = is_whole or (False if "notes" in frame.attrs else None)  # not converted twice
    raw = named_bars(raw, values, in_points=in_points)
    for n, name in _further_columns(frame, rest, values).items():
        raw.bars.columns.setdefault(name, cells[n].array)
    if (is_lost := np.isnat(written.times) & ~np.isnan(raw.bars["close"])).any():
        raise RowError("a price has no time; mend or drop the row", is_lost.argmax())
    return raw.with_times_only()


def _as_it_is(frame: pd.DataFrame, index: pd.DatetimeIndex) -> RawBars | None:
    """Four columns of floats under our own names leave nothing to find."""
    if frame.columns.tolist() != COLUMNS or (prices := frame.to_numpy()).dtype != float:
        return None
    times, offsets, _ = _own_times(index)
    bars = Bars(times, dict(zip(COLUMNS, prices.T, strict=True)))
    return None if np.isnat(times).any() else RawBars(bars, offsets)


def _headings(frame: pd.DataFrame) -> list[Heading]:
    levels = [frame.columns.get_level_values(n) for n in range(frame.columns.nlevels)]
    return read_header([[str(name).strip() for name in level.tolist()] for level in levels])


def _has_clock_apart(index: pd.DatetimeIndex, headings: list[Heading]) -> bool:
    has_clock = any(heading.role == "time" for heading in headings)
    return has_clock and index.is_normalized and not index.is_unique


def _own_times(index: pd.DatetimeIndex) -> WrittenTimes:
    if index.tz is None:
        return WrittenTimes(index.values.astype("M8[us]", copy=False))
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


def _plain_prices(headings: dict[int, Heading]) -> list[int] | None:
    """The columns called just open, high, low and close: in lower case, or else in any."""
    for spelled in (str, str.lower):
        names = {n: spelled(" ".join(heading.names)) for n, heading in headings.items()}
        found = [[n for n in names if names[n] == name] for name in COLUMNS]
        if all(len(columns) == 1 for columns in found):
            return [columns[0] for columns in found]
    return None


def _is_users_own(heading: Heading) -> bool:
    """Beside plain prices, `vol` or `pair_signal` is the user's figure; `Vol.` is a vendor's."""
    name = heading.names[0]
    is_extra = heading.role in ("volume", "spread", "symbol")
    return is_extra and bool(_VARIABLE.fullmatch(name)) and not _KNOWN_VARIABLE.fullmatch(name)


def _further_columns(
    frame: pd.DataFrame, headings: dict[int, Heading], values: ValueColumns
) -> dict[int, Hashable]:
    """The name of each column of this market, except those that are now ours."""
    is_flat = frame.columns.nlevels == 1
    own = headings if is_flat else of_same_market(headings, headings[values.prices[3]])
    ours = values.prices + [n for n in values.volumes if own[n].names[0].lower() == "volume"]
    ours += values.spread if len(values.spread) == 1 else []
    names = frame.columns.tolist()
    return {n: names[n] if is_flat else own[n].names[0] for n in own if n not in ours}


def _pair_in_rows(headings: dict[int, Heading], cells: Columns) -> str | None:
    for n, heading in headings.items():
        if heading.role == "symbol" and not (heading.qualifier and is_numeric_dtype(cells[n])):
            return pair_of_rows(cells[n].reset_index(drop=True))
    return None


def _numbers(cells: Columns, n: int, values: ValueColumns) -> Floats:
    if cells[n].dtype == np.float64:
        return np.asarray(cells[n].values)
    if cells[n].dtype.kind in "fiu":
        return cells[n].to_numpy(float, na_value=np.nan)
    texts = _texts(cells[n])
    decimal = decimal_mark([cell for p in values.prices for cell in _sample(cells[p])], [], "")
    numbers = read_numbers(texts, decimal, rounded=n in values.volumes)
    if n in values.prices:
        refuse_junk(texts, np.isnan(numbers), decimal)
    return numbers


def _sample(cells: "pd.Series[Any]") -> list[str]:
    return [text for text in _strings(cells.dropna().iloc[:_SAMPLE_ROWS]) if text]


def _texts(cells: "pd.Series[Any]") -> pa.ChunkedArray:
    return pa.chunked_array([_strings(cells)], pa.string())


def _strings(cells: "pd.Series[Any]") -> list[str]:
    """As a file would have them. One gap turns whole numbers into floats, which is undone."""
    texts = cells.astype(str).where(cells.notna(), "").str.strip()
    return list((texts.str.removesuffix(".0") if cells.dtype.kind == "f" else texts).tolist())
