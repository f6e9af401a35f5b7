"""A table's rows as raw bars. Every line is a bar, is counted as text, or is an error."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import row_checks
from .dates import read_times, with_clock
from .decimals import MISSING, as_number
from .fault import FileError
from .frame import COLUMNS
from .layout import Layout
from .table import Table, as_bytes

_ROOM = 24  # bytes by which a later cell may outgrow those of the first rows


class _Prices(NamedTuple):
    numbers: NDArray[np.float64]
    is_junk: NDArray[np.bool_]  # neither a number nor marked as missing


def read_bars(table: Table, layout: Layout, dayfirst: bool | None) -> tuple[pd.DataFrame, int]:
    """The bars as `clean` takes them, and the number of lines of text passed over."""
    body = _load(table, layout)
    dates = as_bytes(body[layout.date])
    if layout.clock is not None:
        dates = with_clock(dates, as_bytes(body[layout.clock]))
    times = read_times(dates, _sample(table, layout, layout.date), dayfirst, layout.line(0))
    is_bar = ~np.isnat(times.written)

    parsed = {n: _prices(body[n], layout, n) for n in dict.fromkeys(layout.prices)}
    has_price = np.any([~np.isnan(column.numbers) for column in parsed.values()], axis=0)
    has_junk = np.any([column.is_junk for column in parsed.values()], axis=0)
    text_lines = row_checks.count_text_lines(layout, dates, is_bar, has_price, has_junk)
    row_checks.refuse_long_rows(layout, body, is_bar)
    has_close = ~np.isnan(parsed[layout.prices[3]].numbers)
    row_checks.refuse_short_rows(table, layout, body, is_bar & has_close)
    row_checks.refuse_other_symbols(layout, body, is_bar)
    for n, column in parsed.items():
        row_checks.refuse_junk(layout, body[n], is_bar & column.is_junk)

    has_volume = np.zeros(len(body), bool)
    for n in layout.volumes:
        has_volume |= _has_volume(as_bytes(body[n]))
    columns = {name: parsed[n].numbers for name, n in zip(COLUMNS, layout.prices, strict=True)}
    bars = pd.DataFrame(
        {**columns, "has_volume": has_volume, "offset": times.offset},
        index=pd.DatetimeIndex(times.written),
        copy=False,
    )
    return (bars if is_bar.all() else bars[is_bar]), text_lines


def _load(table: Table, layout: Layout) -> pd.DataFrame:
    """Prices as floats if pandas can read them all, else as text; the other cells as bytes."""
    widest = max(map(len, [layout.header, *table.head[layout.start :]]))
    dtypes: dict[Hashable, Any] = dict.fromkeys(range(widest), "S1")
    dtypes |= dict.fromkeys(layout.volumes, "S8")
    for n in (layout.date, layout.clock, layout.symbol):
        if n is not None:
            longest = max(len(cell.encode()) for cell in ["", *_sample(table, layout, n)])
            dtypes[n] = f"S{min(longest, 64) + _ROOM}"
    try:
        return table.body(
            layout.start,
            dtypes | dict.fromkeys(layout.prices, float),
            decimal=layout.decimal,
            na_values=dict.fromkeys(layout.prices, MISSING),
        )
    except FileError:
        raise
    except ValueError:
        return table.body(layout.start, dtypes | dict.fromkeys(layout.prices, object))


def _sample(table: Table, layout: Layout, column: int) -> list[str]:
    return [row[column] for row in table.head[layout.start :] if column < len(row)]


def _prices(column: "pd.Series[Any]", layout: Layout, n: int) -> _Prices:
    if column.dtype == float:
        return _Prices(column.to_numpy(), np.zeros(len(column), bool))
    # Prices recur, so each distinct text is read once.
    codes, texts = pd.factorize(column.to_numpy(), use_na_sentinel=False)
    heading = layout.header[n : n + 1]  # which recurs where exports were joined end to end
    numbers = [
        np.nan if [text.strip()] == heading else as_number(text, layout.decimal) for text in texts
    ]
    is_junk = np.array([number is None for number in numbers])
    return _Prices(np.array(numbers, float)[codes], is_junk[codes])


def _has_volume(cells: NDArray[np.bytes_]) -> NDArray[np.bool_]:
    """Whether a cell's start has a digit other than 0, which spares reading the likes of 12,5K."""
    characters = cells.astype("S8", copy=False).view(np.uint8)
    return np.asarray((characters - np.uint8(ord("1")) < 9).view(np.uint64) != 0)
