"""A table's rows as raw bars. Every line is a bar, is counted as text, or is an error."""

import re
from collections.abc import Hashable
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .dates import read_times, with_clock
from .decimals import MISSING, as_number
from .fault import FileError, quoted
from .frame import COLUMNS
from .layout import Layout
from .table import Table

_MARGIN = 20  # lines at either end that may hold units, totals or a disclaimer
_ROOM = 24  # bytes by which a later cell may outgrow those of the first rows
_MEND = "mend or delete the line"


def read_bars(table: Table, layout: Layout, dayfirst: bool | None) -> tuple[pd.DataFrame, int]:
    """The bars as `clean` takes them, and the number of lines of text passed over."""
    body = _load(table, layout)
    first_line = layout.start + 1
    cells = _bytes(body[layout.date])
    if layout.clock is not None:
        cells = with_clock(cells, _bytes(body[layout.clock]))
    times = read_times(cells, _sample(table, layout, layout.date), dayfirst, first_line)
    is_bar = ~np.isnat(times.written)

    read = {n: _prices(body[n], layout, n) for n in set(layout.prices)}
    prices = [read[n][0] for n in layout.prices]
    junk = {n: is_junk for n, (_, is_junk) in read.items()}
    text_lines = _count_text_lines(cells, is_bar, prices, list(junk.values()), first_line)
    _check_widths(table, layout, body, is_bar & ~np.isnan(prices[3]))
    for n, is_junk in junk.items():
        for row in np.flatnonzero(is_junk & is_bar)[:1]:
            raise FileError(
                f"{quoted(body[n].iloc[row])} is not a price like 1234{layout.decimal}5; {_MEND}",
                first_line + int(row),
            )
    if layout.symbol is not None:
        _check_one_symbol(_bytes(body[layout.symbol]), is_bar, first_line)

    has_volume = np.zeros(len(body), bool)
    for n in layout.volumes:
        has_volume |= _has_volume(_bytes(body[n]))
    columns = dict(zip(COLUMNS, prices, strict=True), has_volume=has_volume, offset=times.offset)
    bars = pd.DataFrame(columns, index=pd.DatetimeIndex(times.written), copy=False)
    return (bars if is_bar.all() else bars[is_bar]), text_lines


def _load(table: Table, layout: Layout) -> pd.DataFrame:
    """Prices as floats if pandas can read them all, else as text; the other cells as bytes."""
    widest = max(map(len, [layout.header, *table.head[layout.start :]]))
    dtypes: dict[Hashable, Any] = dict.fromkeys(range(widest), "S1")
    for n in (layout.date, layout.clock, layout.symbol, *layout.volumes):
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


def _bytes(column: "pd.Series[Any]") -> NDArray[np.bytes_]:
    return np.ascontiguousarray(column, dtype=np.bytes_)


def _prices(
    column: "pd.Series[Any]", layout: Layout, n: int
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The column's numbers, and which of its cells are neither a number nor marked missing."""
    if column.dtype == float:
        return column.to_numpy(), np.zeros(len(column), bool)
    codes, texts = pd.factorize(column.to_numpy(), use_na_sentinel=False)
    heading = layout.header[n : n + 1]  # which recurs where exports were joined end to end
    numbers = [
        np.nan if [text.strip()] == heading else as_number(text, layout.decimal) for text in texts
    ]
    is_junk = np.array([number is None for number in numbers])
    return np.array(numbers, float)[codes], is_junk[codes]


def _has_volume(cells: NDArray[np.bytes_]) -> NDArray[np.bool_]:
    """Whether a cell has a digit other than 0, which spares reading the likes of 12,5K."""
    characters = cells.view(np.uint8).reshape(len(cells), -1)
    return np.asarray((characters - np.uint8(ord("1")) < 9).any(axis=1))


def _count_text_lines(
    dates: NDArray[np.bytes_],
    is_bar: NDArray[np.bool_],
    prices: list[NDArray[np.float64]],
    junk: list[NDArray[np.bool_]],
    first_line: int,
) -> int:
    """Count the lines with no date, and refuse any that may be a damaged bar."""
    rows = np.flatnonzero(~is_bar)
    has_price = np.any([~np.isnan(column[rows]) for column in prices], axis=0)
    has_junk = np.any([column[rows] for column in junk], axis=0)
    is_text = has_price | has_junk | (np.strings.strip(dates[rows]) != b"")
    first, last = is_bar.argmax(), len(is_bar) - 1 - is_bar[::-1].argmax()
    for row, priced, worded in zip(
        rows[is_text], has_price[is_text], has_junk[is_text], strict=True
    ):
        label = dates[row].strip()
        has_digit = bool(re.search(rb"\d", label))
        if row < min(first, _MARGIN) or last < row <= last + _MARGIN:
            is_suspect = label[:1].isdigit() or (has_digit and priced)
        else:
            is_suspect = has_digit or priced or worded
        if is_suspect:
            raise FileError(
                f"{quoted(label)} is not a date like 2024-01-31 13:00; {_MEND}",
                first_line + int(row),
            )
    return int(is_text.sum())


def _check_widths(
    table: Table, layout: Layout, body: pd.DataFrame, is_priced: NDArray[np.bool_]
) -> None:
    """A cell too many or too few moves prices into the wrong columns."""
    for n in body.columns[len(layout.header) or layout.width :]:
        for row in np.flatnonzero(is_priced & (np.strings.strip(_bytes(body[n])) != b""))[:1]:
            raise FileError(
                f"more cells than {'the header' if layout.header else 'the other rows'}; "
                "quote any number that holds a comma, or mend the line",
                layout.start + int(row) + 1,
            )
    last = layout.width - 1
    if last in layout.prices:
        return
    # pandas pads a short row, so where the last cell is oddly blank the line itself must tell.
    is_blank = is_priced & (_bytes(body[last]) == b"")
    if 0 < 2 * is_blank.sum() < is_priced.sum():
        rows = islice(
            table.rows(), layout.start, layout.start + int(np.flatnonzero(is_blank)[-1]) + 1
        )
        for row, cells in enumerate(rows):
            if is_blank[row] and len(cells) < layout.width:
                raise FileError(f"fewer cells than the other rows; {_MEND}", layout.start + row + 1)


def _check_one_symbol(
    cells: NDArray[np.bytes_], is_bar: NDArray[np.bool_], first_line: int
) -> None:
    cells = np.strings.strip(cells)
    is_named = is_bar & (cells != b"")
    symbol = cells[is_named.argmax()]
    for row in np.flatnonzero(is_named & (cells != symbol))[:1]:
        raise FileError(
            f"{quoted(cells[row])} follows {quoted(symbol)}; keep one symbol in a file",
            first_line + int(row),
        )
