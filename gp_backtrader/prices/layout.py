"""Where a table's header, dates and prices are, judged from its first rows."""

import re
import statistics
from dataclasses import dataclass

import numpy as np

from . import price_columns
from .date_spelling import is_date, is_written_date
from .decimals import decimal_mark, is_number
from .fault import FileError
from .headings import Heading, read_heading
from .table import Table

Row = list[str]

_DATE_LIKE = re.compile(r"\d+\W\w+\W\d|\d{8}")
_CLOCK = re.compile(r"\d\d?:\d\d.*")
_NOT_MIDNIGHT = re.compile(r"[1-9]\d?:\d\d|:0?[1-9]")
_BARE_CLOCK = re.compile(r"\d{1,6}|\d\d?\.\d\d(\.\d\d)?")


@dataclass(frozen=True)
class Layout:
    """Rows and columns count from 0."""

    start: int  # the first row after the titles and the header
    header: Row  # empty if the table has none
    width: int  # the cells in a typical bar's row
    date: int
    clock: int | None
    prices: list[int]  # open, high, low and close: one column four times if close-only
    volumes: list[int]
    symbol: int | None
    decimal: str

    def line(self, row: int | np.integer) -> int:
        """The file's line for a row that is counted from `start`."""
        return self.start + int(row) + 1


def holds_bars(table: Table) -> bool:
    try:
        return sum(map(_is_bar, table.head)) > 1
    except FileError:
        return False


def find_layout(table: Table) -> Layout:
    head = table.head
    bar_rows = [number for number, row in enumerate(head) if _is_bar(row)]
    if not bar_rows:
        raise FileError("no row has a date and a price; write dates like 2024-01-31 13:00")
    header, start = _header_and_start(head, bar_rows)
    bars = [head[number] for number in bar_rows if number >= start]
    width = statistics.mode(map(len, bars))
    columns = [[row[n] for row in bars if n < len(row) and row[n]] for n in range(width)]
    headings = [read_heading(name) for name in [*header, *[""] * width][:width]]
    date = _date_column(columns, headings)
    clock = _clock_column(columns, headings, date)
    rest = [n for n in range(width) if n not in (date, clock)]
    numeric = [n for n in rest if _mostly(list(map(is_number, columns[n])))]
    if header:
        prices = price_columns.by_name(
            header, {n: headings[n] for n in rest}, {n: columns[n] for n in numeric}
        )
        volumes = [n for n in rest if headings[n].role == "volume"]
    else:
        prices = price_columns.by_order([n for n in numeric if n > date])
        volumes = [n for n in numeric if n > prices[3]][:1]
    decimal = decimal_mark(
        [cell for n in prices for cell in columns[n]],
        (cell for n in rest if n not in prices for cell in columns[n]),
        table.separator,
    )
    symbol = next((n for n in rest if headings[n].role == "symbol" and n not in prices), None)
    return Layout(start, header, width, date, clock, prices, volumes, symbol, decimal)


def _is_bar(row: Row) -> bool:
    date = next((n for n, cell in enumerate(row) if is_date(cell)), None)
    return date is not None and any(is_number(cell) for n, cell in enumerate(row) if n != date)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _mostly(answers: list[bool]) -> bool:
    return 2 * sum(answers) > len(answers)


def _header_and_start(head: list[Row], bar_rows: list[int]) -> tuple[Row, int]:
    typical = head[bar_rows[len(bar_rows) // 2]]
    header_row = _header_row(head, bar_rows, _filled(typical))
    if header_row is None:
        start = next(n for n, row in enumerate(head) if _begins_bars(row, _filled(typical)))
        return [], start
    numbers_at = list(map(is_number, typical))
    if any(list(map(is_number, head[n])) == numbers_at for n in bar_rows if n < header_row):
        raise FileError("bars stand above the header; move it to the top", header_row + 1)
    # Tickers or units may have rows of their own under the header.
    below = range(header_row + 1, len(head))
    return head[header_row], next(n for n in below if _begins_bars(head[n], 0))


def _begins_bars(row: Row, typical_cells: int) -> bool:
    """Whether a row may be a bar, if a damaged one, rather than a title."""
    is_full = 2 * _filled(row) > typical_cells
    return (is_full and any(map(is_number, row))) or bool(row and _DATE_LIKE.match(row[0]))


def _header_row(head: list[Row], bar_rows: list[int], typical_cells: int) -> int | None:
    """The row with the most known headings; failing that, a full row of words above the bars."""
    known = {
        number: sum(bool(read_heading(cell).role) for cell in row)
        for number, row in enumerate(head[: bar_rows[-1]])
        if 2 * _filled(row) >= typical_cells and not any(is_date(cell) for cell in row)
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
        and not _mostly([is_number(cell) for cell in head[number] if cell])
    ]
    return max(reversed(above), key=known.__getitem__, default=None)


def _date_column(columns: list[list[str]], headings: list[Heading]) -> int:
    """Of several, a column that changes from bar to bar, and not the time of the bar's end."""
    candidates = [
        n
        for n, (cells, heading) in enumerate(zip(columns, headings, strict=True))
        if _mostly(list(map(is_date if heading.role == "time" else is_written_date, cells)))
    ]
    if candidates:
        return max(
            candidates,
            key=lambda n: (
                headings[n].role == "time",
                headings[n].qualifier not in ("close", "end"),
                len(set(columns[n])) > 1,
            ),
        )
    if _mostly(list(map(is_date, columns[0]))) and headings[0].role in ("", "last"):
        return 0
    raise FileError("no column of dates; name it Date, and write dates like 2024-01-31 13:00")


def _clock_column(columns: list[list[str]], headings: list[Heading], date: int) -> int | None:
    if _mostly([bool(_NOT_MIDNIGHT.search(cell)) for cell in columns[date]]):
        return None
    for n, (cells, heading) in enumerate(zip(columns, headings, strict=True)):
        is_named = heading.role == "time" and n != date
        if (is_named or n == date + 1) and _mostly([bool(_CLOCK.fullmatch(c)) for c in cells]):
            return n
        if is_named and _mostly([bool(_BARE_CLOCK.fullmatch(cell)) for cell in cells]):
            return n
    return None
