"""Finding the line that would be misread. Each mask has a value for each row of the body."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Bools
from ..row_error import RowError, quoted
from .layout import Layout
from .table import Body

_MARGIN = 20  # lines at either end that may hold units, totals or a disclaimer
_MEND = "mend or delete the line"


def count_text_lines(
    dates: pa.ChunkedArray, is_bar: Bools, has_price: Bools, has_junk: Bools
) -> int:
    """Count the lines that have no date and are not blank; refuse any that may be a damaged bar."""
    rows = np.flatnonzero(~is_bar)
    labels = pc.utf8_trim(dates.take(rows).cast("string").fill_null(""), " \t-:")
    is_filled = has_price[rows] | has_junk[rows] | pc.not_equal(labels, "").to_numpy()
    first_bar, last_bar = is_bar.argmax(), len(is_bar) - 1 - is_bar[::-1].argmax()
    for row, label in zip(rows[is_filled], labels.filter(is_filled).to_pylist(), strict=True):
        has_digit = bool(re.search(r"\d", label))
        if row < min(first_bar, _MARGIN) or last_bar < row <= last_bar + _MARGIN:
            is_suspect = label[:1].isdigit() or (has_digit and has_price[row])
        else:
            is_suspect = has_digit or has_price[row] or has_junk[row]
        if is_suspect:
            remedy = _MEND if label.isascii() else f"{_MEND}, or give encoding= (--encoding)"
            raise RowError(f"{quoted(label)} is not a date like 2024-01-31 13:00; {remedy}", row)
    return int(is_filled.sum())


def refuse_shifted_cells(layout: Layout, body: Body, is_bar: Bools, has_close: Bools) -> None:
    """A cell too many or too few moves the prices after it into the wrong columns."""
    width = len(layout.headings)
    named = len(layout.header) or width
    long_rows = [row for row, cells in body.ragged.items() if is_bar[row] and any(cells[named:])]
    for n in range(named, width):
        is_filled = pc.not_equal(pc.utf8_trim_whitespace(body.cells[n]), "").to_numpy()
        long_rows += list(np.flatnonzero(is_bar & is_filled)[:1])
    if long_rows:
        raise RowError(
            f"more cells than {'the header' if layout.header else 'the other rows'}; "
            "quote any number that holds a comma, or mend the line",
            min(long_rows),
        )
    is_last_usual = 2 * len(layout.samples[-1]) > len(layout.samples[layout.times.date[0]])
    for row, cells in body.ragged.items():
        if is_last_usual and len(cells) < width and is_bar[row] and has_close[row]:
            raise RowError(f"fewer cells than the other rows; {_MEND}", row)
