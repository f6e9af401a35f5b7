"""Where a table's separator, header and times are, judged from its first rows."""

import csv
import re
import statistics
from contextlib import suppress
from typing import NamedTuple

from ...errors import InputError
from ..columns.date_spelling import is_date
from ..columns.headings import Column, headed_columns, known_roles
from ..columns.numbers import is_number
from ..columns.time_columns import TimeColumns, find_time_columns
from ..row_error import RowError

Row = list[str]

NOT_TEXT = "this is not text; save the file as CSV, or give encoding= (--encoding)"
_SEPARATORS = "\t;|, "  # where a row has several, the later ones are inside its cells
_TORN = re.compile(r"\d+\s+(\d\d?|\d{4,})")  # what is between the commas of 1500,8 1503,2
_DATE_LIKE = re.compile(r"\d+\W\w+\W\d|\d{8}")
_YEAR_MONTH_DAY = re.compile(r"(^|\n)(\d{4}\n\d\d?\n\d\d?|\d\d?\n\d\d?\n\d{4})\n")


class Layout(NamedTuple):
    separator: str
    start: int  # the first row after the titles and the header, from 0
    header_width: int  # 0 with no header
    columns: list[Column]  # one for each cell of a typical row
    times: TimeColumns

    @property
    def rest(self) -> list[Column]:
        """The columns that hold no time."""
        return [column for column in self.columns if column not in self.times.all]


def split(line: str, separator: str, row: int) -> Row:
    if "\0" not in line:
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            return [cell.strip() for cell in cells]
    raise RowError(NOT_TEXT, row)


def find_layout(lines: list[str]) -> Layout:
    separator, head = _separator_and_rows(lines)
    bar_rows = [number for number, row in enumerate(head) if is_bar(row)]
    if not bar_rows:
        raise InputError(
            "no row has a date and a price or rate; write dates like 2024-01-31 13:00, "
            "or give the file's encoding= (--encoding)"
        )
    header, start = _header_and_start(head, bar_rows)
    bars = [head[number] for number in bar_rows if number >= start]
    columns = headed_columns(header, statistics.mode(map(len, bars)))
    for n, column in enumerate(columns):
        column.sample = [row[n] for row in bars if any(row[n : n + 1])]
    header_width = len(header[-1]) if header else 0
    return Layout(separator, start, header_width, columns, find_time_columns(columns))


def is_bar(row: Row) -> bool:
    date = next((n for n, cell in enumerate(row) if is_date(cell)), None)
    if date is None:
        return bool(_YEAR_MONTH_DAY.search("\n".join(row)))
    return any(is_number(cell) for n, cell in enumerate(row) if n != date)


def _separator_and_rows(lines: list[str]) -> tuple[str, list[Row]]:
    """Of the separators that find bars, the first that also finds a header; or else the first."""
    found = [separator for separator in _SEPARATORS if separator in "".join(lines)] or ["\t"]
    heads = {s: [split(line, s, n) for n, line in enumerate(lines)] for s in found}
    whole = {s: [row for row in heads[s] if not any(map(_TORN.fullmatch, row[1:]))] for s in found}
    bars = {s: sum(map(is_bar, whole[s])) for s in found}
    likely = [s for s in found if 2 * bars[s] >= max(bars.values())]
    headed = (s for s in likely if any(known_roles(row) > 1 for row in heads[s] if not is_bar(row)))
    separator = next(headed, likely[0]) if likely[1:] else likely[0]
    return separator, heads[separator]


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _header_and_start(head: list[Row], bar_rows: list[int]) -> tuple[list[Row], int]:
    typical = head[bar_rows[len(bar_rows) // 2]]
    main = _header_row(head, bar_rows, _filled(typical))
    if main is None:
        return [], next(n for n, row in enumerate(head) if _begins_bars(row, _filled(typical)))
    if any([*map(is_number, head[n])] == [*map(is_number, typical)] for n in bar_rows if n < main):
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
    full = [n for n in range(bar_rows[-1]) if 2 * _filled(head[n]) >= typical_cells]
    known = {
        n: known_roles(head[n])
        for n in sorted({*full} - {*bar_rows})
        if not any(map(is_date, head[n]))
    }
    if max(known.values(), default=0) > 1:  # one known word amid the bars makes no header
        return max(known, key=known.__getitem__)
    above = [n for n in reversed(known) if n < bar_rows[0] and any(head[n][1:])]
    of_words = [n for n in above if 2 * sum(map(is_number, head[n])) <= _filled(head[n])]
    return max(of_words, key=known.__getitem__, default=None)
