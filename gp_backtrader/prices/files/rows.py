"""A table's times and numbers. Every line has a date, is counted as text, or is an error."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Bools
from ...wording import counted
from ..bars import Bars, RawBars
from ..columns.extras import pair_of_rows
from ..columns.numbers import decimal_mark, is_filled, read_numbers, refuse_junk
from ..columns.time_columns import read_times, time_cells
from ..row_error import RowError, quoted
from .layout import Layout
from .table import Body, Table, read_body

_MARGIN = 20  # lines at either end that may hold units, totals or a disclaimer
_MEND = "mend or delete the line"


def read_rows(
    table: Table, layout: Layout, needed: list[int], extras: list[int], dayfirst: bool | None
) -> RawBars:
    """A row for each line from `layout.start` on, with the columns keyed by their numbers.

    Args:
        table: The text.
        layout: Where its times are. A line with no date gets the time NaT.
        needed: The columns of numbers in which a word is refused.
        extras: Those in which a word counts as a missing number.
        dayfirst: As for `read_prices`.
    """
    others = (cell for n in layout.rest if n not in needed for cell in layout.samples[n])
    decimal = decimal_mark([c for n in needed for c in layout.samples[n]], others, table.separator)
    symbols = [n for n in layout.symbols if n not in needed][:1]
    types = dict.fromkeys([*layout.times.all, *symbols], "string")
    types |= dict.fromkeys([*needed, *extras, *layout.times.units], "float64")
    types |= dict.fromkeys(layout.unheaded, "string")
    body = read_body(table, layout.start, len(layout.headings), types, decimal)
    cells = body.cells
    try:
        times, offsets, notes = read_times(layout.times, cells, dayfirst)
        pa.default_memory_pool().release_unused()
        is_dated = ~np.isnat(times)
        numbers = {n: read_numbers(cells[n], decimal, rounded=n in extras) for n in needed + extras}
        is_number = {n: ~np.isnan(numbers[n]) for n in needed}
        if not is_dated.all() and (lines := _count_text_lines(layout, body, is_dated, is_number)):
            notes = (f"skipped {counted(lines, 'line')} with no date", *notes)
        _refuse_shifted_cells(layout, body, is_dated, is_number[needed[-1]])
        for n in needed:
            refuse_junk(cells[n], is_dated & ~is_number[n], decimal)
        pair = pair_of_rows(cells[symbols[0]].to_pandas()[is_dated]) if symbols else None
    except RowError as error:
        raise RowError(str(error), layout.start + error.row) from None
    return RawBars(Bars(times, dict(numbers.items())), offsets, pair, notes)


def _count_text_lines(
    layout: Layout, body: Body, is_dated: Bools, is_number: dict[int, Bools]
) -> int:
    """Count the lines that have no date and are not blank; refuse any that may be a damaged bar."""
    rows = np.flatnonzero(~is_dated)
    cells = {n: column.filter(~is_dated) for n, column in body.cells.items()}
    labels = pc.utf8_trim(time_cells(layout.times, cells).cast("string").fill_null(""), " \t-:")
    # A heading is no value: the header recurs where exports were joined end to end.
    has_value = np.any([is_filled(cells[n], layout.headings[n].names) for n in is_number], axis=0)
    text_lines = np.flatnonzero(has_value | pc.not_equal(labels, "").to_numpy())
    first, last = is_dated.argmax(), len(is_dated) - 1 - is_dated[::-1].argmax()
    for line, label in zip(text_lines, labels.take(text_lines).to_pylist(), strict=True):
        row, has_digit = rows[line], bool(re.search(r"\d", label))
        if row < min(first, _MARGIN) or last < row <= last + _MARGIN:
            has_price = any(column[row] for column in is_number.values())
            is_suspect = label[:1].isdigit() or (has_digit and has_price)
        else:
            is_suspect = has_digit or has_value[line]
        if is_suspect:
            remedy = _MEND if label.isascii() else f"{_MEND}, or give encoding= (--encoding)"
            raise RowError(f"{quoted(label)} is not a date like 2024-01-31 13:00; {remedy}", row)
    return len(text_lines)


def _refuse_shifted_cells(layout: Layout, body: Body, is_dated: Bools, has_close: Bools) -> None:
    """A cell too many or too few moves the numbers after it into the wrong columns."""
    is_long = np.zeros(len(is_dated), bool)
    is_long[[row for row, cells in body.ragged.items() if any(cells[layout.width :])]] = True
    for n in layout.unheaded:
        is_long |= pc.not_equal(pc.utf8_trim_whitespace(body.cells[n]), "").to_numpy()
    if (is_long := is_long & is_dated).any():
        usual = "the header" if layout.has_header else "the other rows"
        remedy = "quote any number that holds a comma, or mend the line"
        raise RowError(f"more cells than {usual}; {remedy}", is_long.argmax())
    is_last_usual = 2 * len(layout.samples[-1]) > len(layout.samples[layout.times.date[0]])
    for row, cells in body.ragged.items():
        if is_last_usual and len(cells) < len(layout.headings) and is_dated[row] and has_close[row]:
            raise RowError(f"fewer cells than the other rows; {_MEND}", row)
