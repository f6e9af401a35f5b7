"""A table's rows as raw bars. Every line has a date, is counted as text, or is an error."""

import numpy as np
import pyarrow as pa

from ...wording import counted
from ..bars import RawBars
from ..columns.dates import count_unit
from ..columns.extras import ValueColumns, pair_of_rows
from ..columns.headings import Column
from ..columns.numbers import decimal_mark, make_floats
from ..columns.price_columns import by_name, head_by_order
from ..columns.time_columns import NOT_A_DATE
from ..pair_names import pair_in
from ..refusals import refuse_close_before_open
from ..row_error import RowError, refuse_first
from .table import Table


def table_bars(
    table: Table, symbol: str | None, column: str | None, dayfirst: bool | None
) -> RawBars:
    """The options are those of `read_prices`."""
    layout = table.layout
    offered = layout.rest if layout.header else head_by_order(layout.rest, layout.times.date[0])
    values = ValueColumns(by_name(offered, column, symbol), offered)
    rows = read_rows(table, list(dict.fromkeys(values.prices)), values.extras, dayfirst)
    is_whole = all(cell.isdigit() for c in values.spread for cell in c.sample)
    raw = values.put_in(rows, in_points=is_whole or None).with_times_only()
    if layout.header:
        return raw._replace(pair=raw.pair or values.prices[3].pair)
    refuse_close_before_open(raw.bars)
    return raw._replace(are_ticks=len(values.spread) == 2)


def read_rows(
    table: Table, needed: list[Column], extras: list[Column], dayfirst: bool | None
) -> RawBars:
    """A time for each line, or NaT. The columns get floats: a word is NaN only in `extras`."""
    layout = table.layout
    others = [column for column in layout.rest if column not in needed]
    decimal = decimal_mark(needed, others, layout.separator)
    symbols = [c for c in others if (c.role == "symbol" if layout.header else c.mostly(pair_in))]
    counts = [c for c in layout.times.date + layout.times.witnesses if c.mostly(count_unit)]
    types = dict.fromkeys([*layout.times.all, *symbols[:1]], "string")
    types |= dict.fromkeys([*needed, *extras, *counts], "float64")
    table.load(types, decimal, close=needed[-1])
    try:
        raw = layout.times.read(dayfirst)
        pa.default_memory_pool().release_unused()
        is_dated = ~np.isnat(raw.bars.times)
        skipped, is_damaged = len(layout.undated) + table.footer_lines, np.zeros_like(is_dated)
        if len(rows := np.flatnonzero(~is_dated)):  # They may be blank, words, or a header again.
            for column in needed + layout.times.date:
                cells = column.cells.take(rows).to_pandas().set_axis(rows).dropna().astype(str)
                is_damaged[cells.index] |= cells.str.contains(r"\d") & ~cells.isin(column.names)
            refuse_first(is_damaged, NOT_A_DATE, layout.times.texts())
            skipped += int(cells.str.strip().ne("").sum())
        for column in needed + extras:
            make_floats(column, decimal, column in needed and is_dated)
        pair = pair_of_rows(symbols[0].cells.to_pandas()[is_dated]) if symbols else None
    except RowError as error:
        raise RowError(str(error), layout.start + error.row) from None
    notes = (f"skipped {counted(skipped, 'line')} with no date",) if skipped else ()
    return raw._replace(pair=pair, notes=notes + raw.notes)
