"""A table's rows as raw bars. Every line has a date, is counted as text, or is an error."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Bools
from ...wording import counted
from ..bars import Bars, RawBars
from ..columns.extras import named_bars, pair_of_rows, with_extras
from ..columns.headings import Column
from ..columns.numbers import decimal_mark, is_filled, read_numbers, refuse_junk
from ..columns.price_columns import by_name, by_order
from ..columns.time_columns import Cells, unit_of
from ..pair_names import pair_in
from ..refusals import refuse_close_before_open
from ..row_error import RowError, quoted
from .layout import Layout, find_layout
from .table import Ragged, Table

_MARGIN = 20  # lines at either end that may hold units, totals or a disclaimer
_MEND = "mend or delete the line"


def table_bars(
    table: Table, symbol: str | None, column: str | None, dayfirst: bool | None
) -> RawBars:
    """The options are those of `read_prices`."""
    layout = find_layout(table.head)
    if layout.header_width or column is not None:
        values = with_extras(by_name(layout.rest, column, symbol), layout.rest)
    else:
        values = by_order([c for c in layout.rest if c.place > layout.times.date[0].place])
    extras = [c for c in values.volumes + values.spread if c not in values.prices]
    rows = read_rows(table, layout, list(dict.fromkeys(values.prices)), extras, dayfirst)
    is_whole = all(cell.isdigit() for c in values.spread for cell in c.sample)
    raw = named_bars(rows.with_times_only(), values, in_points=is_whole or None)
    if layout.header_width:
        return raw._replace(pair=raw.pair or values.prices[3].pair)
    refuse_close_before_open(raw.bars)
    return raw._replace(are_ticks=len(values.spread) == 2)


def read_rows(
    table: Table, layout: Layout, needed: list[Column], extras: list[Column], dayfirst: bool | None
) -> RawBars:
    """A row a line, NaT if undated. A word is refused in a `needed` column, and NaN in `extras`."""
    others = [column for column in layout.rest if column not in needed]
    decimal = decimal_mark(needed, others, layout.separator)
    named = [column for column in others if column.role == "symbol"]
    symbols = (named if layout.header_width else [c for c in others if c.mostly(pair_in)])[:1]
    unheaded = layout.columns[layout.header_width :] if layout.header_width else []
    types = dict.fromkeys([*layout.times.all, *symbols], "string")
    counts = filter(unit_of, layout.times.date[:1] + layout.times.witnesses)
    types |= dict.fromkeys([*needed, *extras, *counts], "float64")
    cells, ragged = table.body(layout, types | dict.fromkeys(unheaded, "string"), decimal)
    try:
        times, offsets, notes = layout.times.read(cells, dayfirst)
        pa.default_memory_pool().release_unused()
        is_dated = ~np.isnat(times)
        numbers = {c: read_numbers(cells[c], decimal, rounded=c in extras) for c in needed + extras}
        is_number = {column: ~np.isnan(numbers[column]) for column in needed}
        if not is_dated.all() and (lines := _count_text_lines(layout, cells, is_dated, is_number)):
            notes = (f"skipped {counted(lines, 'line')} with no date", *notes)
        _refuse_long_rows(layout, [cells[column] for column in unheaded], ragged, is_dated)
        _refuse_short_rows(layout, ragged, is_dated & is_number[needed[-1]])
        for column in needed:
            refuse_junk(cells[column], is_dated & ~is_number[column], decimal)
        pair = pair_of_rows(cells[symbols[0]].to_pandas()[is_dated]) if symbols else None
    except RowError as error:
        raise RowError(str(error), layout.start + error.row) from None
    return RawBars(Bars(times, dict(numbers.items())), offsets, pair, notes)


def _count_text_lines(
    layout: Layout, cells: Cells, is_dated: Bools, is_number: dict[Column, Bools]
) -> int:
    """Count the lines that have no date and are not blank; refuse any that may be a damaged bar."""
    rows = np.flatnonzero(~is_dated)
    cells = {column: cells[column].filter(~is_dated) for column in cells}
    labels = pc.utf8_trim(layout.times.texts(cells).cast("string").fill_null(""), " \t-:")
    # A heading is no value: the header recurs where exports were joined end to end.
    has_value = np.any([is_filled(cells[column], column.names) for column in is_number], axis=0)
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


def _refuse_long_rows(
    layout: Layout, unheaded: list[pa.ChunkedArray], ragged: Ragged, is_dated: Bools
) -> None:
    """A cell too many, or too few, moves the numbers after it into the wrong columns."""
    long = [row for row in ragged if any(ragged[row][layout.header_width or len(layout.columns) :])]
    for cells in unheaded:
        long += np.flatnonzero(pc.not_equal(pc.utf8_trim(cells, ' \t"'), "")).tolist()
    for row in sorted(filter(is_dated.__getitem__, long)):
        usual = "the header" if layout.header_width else "the other rows"
        remedy = "quote any number that holds a comma, or mend the line"
        raise RowError(f"more cells than {usual}; {remedy}", row)


def _refuse_short_rows(layout: Layout, ragged: Ragged, has_close: Bools) -> None:
    is_last_usual = 2 * len(layout.columns[-1].sample) > len(layout.times.date[0].sample)
    for row, cells in ragged.items():
        if is_last_usual and len(cells) < len(layout.columns) and has_close[row]:
            raise RowError(f"fewer cells than the other rows; {_MEND}", row)
