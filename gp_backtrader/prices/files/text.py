"""A table's rows as raw bars. Every line is a bar, is counted as text, or is an error."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Bools, Floats
from ...wording import counted
from ..bars import Bars, RawBars
from ..columns.extras import bar_columns, pair_of_rows
from ..columns.numbers import read_numbers, refuse_junk
from ..columns.time_columns import read_times, time_cells
from ..refusals import refuse_close_before_open
from ..row_error import RowError
from .layout import Layout, find_layout
from .row_checks import count_text_lines, refuse_shifted_cells
from .table import Body, Table


def text_bars(
    table: Table, *, symbol: str | None, column: str | None, dayfirst: bool | None
) -> RawBars:
    """The table's bars. The options are those of `read_prices`."""
    layout = find_layout(table, column, symbol)
    width = len(layout.headings)
    unheaded = range(len(layout.header) or width, width)  # these must prove to be blank
    types = dict.fromkeys([*layout.times.all, *layout.symbol], "string")
    types |= dict.fromkeys([*layout.values.all, *layout.times.units], "float64")
    types |= dict.fromkeys(unheaded, "string")
    body = table.body(layout.start, width, types, layout.decimal)
    try:
        raw = _bars(layout, body, dayfirst)
    except RowError as error:
        raise RowError(str(error), layout.start + error.row) from None
    if not layout.header:
        refuse_close_before_open(raw.bars)
    return raw


def _bars(layout: Layout, body: Body, dayfirst: bool | None) -> RawBars:
    values, cells = layout.values, body.cells
    written = read_times(layout.times, cells, dayfirst)
    pa.default_memory_pool().release_unused()
    is_bar = ~np.isnat(written.times)
    numbers, is_junk = {}, {}
    for n in values.all:
        numbers[n], is_junk[n] = read_numbers(cells[n], layout.decimal, rounded=n in values.volumes)
    notes = written.notes
    if not is_bar.all() and (text_lines := _text_lines(layout, body, is_bar, numbers, is_junk)):
        notes = (f"skipped {counted(text_lines, 'line')} with no date", *notes)
    refuse_shifted_cells(layout, body, is_bar, ~np.isnan(numbers[values.prices[3]]))
    for n in values.prices:
        refuse_junk(cells[n], is_bar & is_junk[n], layout.decimal)

    rows = slice(None) if is_bar.all() else is_bar
    numbers = {n: column[rows] for n, column in numbers.items()}
    is_whole = all(cell.isdigit() for n in values.spread for cell in layout.samples[n])
    columns, on_spread = bar_columns(values, numbers.__getitem__, in_points=is_whole or None)
    pairs = [pair_of_rows(pd.Series(cells[n].to_pandas())[rows]) for n in layout.symbol]
    return RawBars(
        Bars(written.times[rows], columns),
        None if written.offsets is None else written.offsets[rows],
        next(iter(pairs), None) or layout.headings[values.prices[3]].pair,
        notes + on_spread,
        are_ticks=not layout.header and len(values.spread) == 2,
    )


def _text_lines(
    layout: Layout, body: Body, is_bar: Bools, numbers: dict[int, Floats], is_junk: dict[int, Bools]
) -> int:
    has_price, has_junk = np.zeros((2, len(is_bar)), bool)
    for n in set(layout.values.prices):
        has_price |= ~np.isnan(numbers[n])
        if is_junk[n].any():
            # The header recurs where exports were joined end to end.
            is_heading = pc.is_in(body.cells[n], pa.array(layout.headings[n].names))
            has_junk |= is_junk[n] & ~is_heading.to_numpy()
    return count_text_lines(time_cells(layout.times, body.cells), is_bar, has_price, has_junk)
