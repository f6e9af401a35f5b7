"""A table's rows as raw bars."""

from ..bars import RawBars
from ..columns.extras import named_bars, with_extras
from ..columns.price_columns import by_name, by_order
from ..refusals import refuse_close_before_open
from .layout import find_layout
from .rows import read_rows
from .table import Table


def table_bars(
    table: Table, *, symbol: str | None, column: str | None, dayfirst: bool | None
) -> RawBars:
    """The table's bars. The options are those of `read_prices`."""
    layout = find_layout(table)
    if layout.has_header or column is not None:
        values = with_extras(by_name(layout.rest, layout.samples, column, symbol), layout.rest)
    else:
        values = by_order([n for n in layout.rest if n > layout.times.date[0]], layout.samples)
    extras = [n for n in values.volumes + values.spread if n not in values.prices]
    rows = read_rows(table, layout, list(dict.fromkeys(values.prices)), extras, dayfirst)
    is_whole = all(cell.isdigit() for n in values.spread for cell in layout.samples[n])
    raw = named_bars(rows.with_times_only(), values, in_points=is_whole or None)
    if layout.has_header:
        return raw._replace(pair=raw.pair or layout.headings[values.prices[3]].pair)
    refuse_close_before_open(raw.bars)
    return raw._replace(are_ticks=len(values.spread) == 2)
