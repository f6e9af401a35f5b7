"""Finding the line that would be misread. Each mask has a value for each row of the body."""

import re
from itertools import compress, islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .fault import FileError, quoted
from .layout import Layout
from .table import Table, as_bytes

Mask = NDArray[np.bool_]

_MARGIN = 20  # lines at either end that may hold units, totals or a disclaimer
_MEND = "mend or delete the line"


def count_text_lines(
    layout: Layout, dates: NDArray[np.bytes_], is_bar: Mask, has_price: Mask, has_junk: Mask
) -> int:
    """Count the lines that have no date and are not blank; refuse any that may be a damaged bar."""
    rows = np.flatnonzero(~is_bar)
    rows = rows[has_price[rows] | has_junk[rows] | (np.strings.strip(dates[rows]) != b"")]
    first_bar, last_bar = is_bar.argmax(), len(is_bar) - 1 - is_bar[::-1].argmax()
    for row in rows:
        label = dates[row].strip()
        has_digit = bool(re.search(rb"\d", label))
        if row < min(first_bar, _MARGIN) or last_bar < row <= last_bar + _MARGIN:
            is_suspect = label[:1].isdigit() or (has_digit and has_price[row])
        else:
            is_suspect = has_digit or has_price[row] or has_junk[row]
        if is_suspect:
            message = f"{quoted(label)} is not a date like 2024-01-31 13:00; {_MEND}"
            raise FileError(message, layout.line(row))
    return len(rows)


def refuse_junk(layout: Layout, prices: "pd.Series[Any]", is_junk: Mask) -> None:
    if is_junk.any():
        row = int(is_junk.argmax())
        message = f"{quoted(prices.iloc[row])} is not a price like 1234{layout.decimal}5; {_MEND}"
        raise FileError(message, layout.line(row))


def refuse_long_rows(layout: Layout, body: pd.DataFrame, is_bar: Mask) -> None:
    """A cell too many moves the prices after it into the wrong columns."""
    for column in body.columns[len(layout.header) or layout.width :]:
        is_long = is_bar & (np.strings.strip(as_bytes(body[column])) != b"")
        if is_long.any():
            raise FileError(
                f"more cells than {'the header' if layout.header else 'the other rows'}; "
                "quote any number that holds a comma, or mend the line",
                layout.line(is_long.argmax()),
            )


def refuse_short_rows(table: Table, layout: Layout, body: pd.DataFrame, is_priced: Mask) -> None:
    """pandas pads a short row, so where the last cell is oddly blank the line itself must tell."""
    last_column = layout.width - 1
    if last_column in layout.prices:
        return
    is_blank = is_priced & (as_bytes(body[last_column]) == b"")
    if 0 < 2 * is_blank.sum() < is_priced.sum():
        rows = enumerate(islice(table.rows(), layout.start, None))
        for row, cells in compress(rows, np.trim_zeros(is_blank, "b")):
            if len(cells) < layout.width:
                raise FileError(f"fewer cells than the other rows; {_MEND}", layout.line(row))


def refuse_other_symbols(layout: Layout, body: pd.DataFrame, is_bar: Mask) -> None:
    if layout.symbol is None:
        return
    symbols = np.strings.strip(as_bytes(body[layout.symbol]))
    is_named = is_bar & (symbols != b"")
    first = symbols[is_named.argmax()]
    is_other = is_named & (symbols != first)
    if is_other.any():
        row = is_other.argmax()
        message = f"{quoted(symbols[row])} follows {quoted(first)}; keep one symbol in a file"
        raise FileError(message, layout.line(row))
