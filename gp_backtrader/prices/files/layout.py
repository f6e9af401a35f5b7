"""Where a table's header and times are, judged from its first rows."""

import re
import statistics
from typing import NamedTuple

from ...errors import InputError
from ..columns.date_spelling import is_date
from ..columns.headings import Heading, known_roles, read_header
from ..columns.numbers import is_number
from ..columns.time_columns import Samples, TimeColumns, find_time_columns, mostly
from ..pair_names import pair_in
from ..row_error import RowError
from .table import Row, Table, split

_DATE_LIKE = re.compile(r"\d+\W\w+\W\d|\d{8}")
_YEAR_MONTH_DAY = re.compile(r"(^|,)(\d{4},\d\d?,\d\d?|\d\d?,\d\d?,\d{4}),")


class Layout(NamedTuple):
    """Rows and columns count from 0."""

    start: int  # the first row after the titles and the header
    has_header: bool
    width: int  # of the header, or else of a typical row
    headings: list[Heading]  # one for each cell of a typical row
    samples: Samples
    times: TimeColumns
    rest: dict[int, Heading]  # the columns that hold no time
    symbols: list[int]

    @property
    def unheaded(self) -> range:
        """The columns past the header's end, which must prove to be blank."""
        return range(self.width, len(self.headings))


def holds_bars(table: Table) -> bool:
    return sum(map(_is_bar, _first_rows(table))) > 1


def find_layout(table: Table) -> Layout:
    head = _first_rows(table)
    bar_rows = [number for number, row in enumerate(head) if _is_bar(row)]
    if not bar_rows:
        raise InputError(
            "no row has a date and a number; write dates like 2024-01-31 13:00, "
            "or give the file's encoding= (--encoding)"
        )
    header_rows, start = _header_and_start(head, bar_rows)
    bars = [head[number] for number in bar_rows if number >= start]
    width = statistics.mode(map(len, bars))
    samples = [[row[n] for row in bars if n < len(row) and row[n]] for n in range(width)]
    header = read_header(header_rows)
    headings = [*header, *[Heading(names=("",))] * width][:width]
    times = find_time_columns(headings, samples)
    rest = {n: heading for n, heading in enumerate(headings) if n not in times.all}
    symbols = [
        n for n in rest if (rest[n].role == "symbol" if header else mostly(pair_in, samples[n]))
    ]
    return Layout(
        start, bool(header), len(header) or width, headings, samples, times, rest, symbols
    )


def _first_rows(table: Table) -> list[Row]:
    return [split(line, table.separator, row) for row, line in enumerate(table.head)]


def _is_bar(row: Row) -> bool:
    date = next((n for n, cell in enumerate(row) if is_date(cell)), None)
    if date is None:
        return bool(_YEAR_MONTH_DAY.search(",".join(row)))
    return any(is_number(cell) for n, cell in enumerate(row) if n != date)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _header_and_start(head: list[Row], bar_rows: list[int]) -> tuple[list[Row], int]:
    typical = head[bar_rows[len(bar_rows) // 2]]
    main = _header_row(head, bar_rows, _filled(typical))
    if main is None:
        return [], next(n for n, row in enumerate(head) if _begins_bars(row, _filled(typical)))
    numbers_at = list(map(is_number, typical))
    if any(list(map(is_number, head[n])) == numbers_at for n in bar_rows if n < main):
        raise RowError("bars stand above the header; move it to the top", main)
    start = next(n for n in range(main + 1, len(head)) if _begins_bars(head[n], 0))
    # Tickers, units or names in another language may have rows of their own beside the header.
    beside = [row for row in head[max(0, main - 1) : start] if row is not head[main]]
    full = [row for row in beside if _filled(row) >= _filled(head[main]) - 1 > 0]
    return [*full, head[main]], start


def _begins_bars(row: Row, typical_cells: int) -> bool:
    """Whether a row may be a bar, if a damaged one, rather than a title."""
    is_full = 2 * _filled(row) > typical_cells
    return (is_full and any(map(is_number, row))) or bool(row and _DATE_LIKE.match(row[0]))


def _header_row(head: list[Row], bar_rows: list[int], typical_cells: int) -> int | None:
    """The row with the most known headings; failing that, a full row of words above the bars."""
    known = {
        number: known_roles(row)
        for number, row in enumerate(head[: bar_rows[-1]])
        if 2 * _filled(row) >= typical_cells and not _is_bar(row) and not any(map(is_date, row))
    }
    best = max(known, key=known.__getitem__, default=None)
    # One known word amid the bars, or in a title, makes no header.
    if best is not None and known[best] > 1:
        return best
    above = [
        number
        for number in known
        if number < bar_rows[0]
        and any(head[number][1:])
        and not mostly(is_number, filter(None, head[number]))
    ]
    return max(reversed(above), key=known.__getitem__, default=None)
