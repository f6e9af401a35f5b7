"""Where a table's separator, header and times are, judged from its first rows."""

import csv
import re
import statistics
from contextlib import suppress

from ...errors import InputError
from ..columns.dates import is_date
from ..columns.headings import Column, headed_columns, known_roles
from ..columns.numbers import is_number
from ..columns.time_columns import TimeColumns
from ..row_error import RowError

Row = list[str]
MOST_REMARKS = 20  # lines at either end that may hold units, totals or a disclaimer
_NO_BARS = "no row has a date and a price or rate; write dates like 2024-01-31 13:00"
_SEPARATORS = "\t;|, "  # where a row has several, the later ones are inside its cells
# A row's cells, one to a line, if `2024-01-31 1500,8` or `1500,8 1503,2` is split at its commas.
_TORN = re.compile(r"^.*[ \t]\d{4}\n\d\d?$|\n\d+[ \t]+(\d\d?|\d{4,})(\n|$)")
_YEAR_MONTH_DAY = re.compile(r"(^|\n)(\d{4}\n\d\d?\n\d\d?|\d\d?\n\d\d?\n\d{4})\n")


class Layout:
    def __init__(self, lines: list[str]) -> None:
        self.separator, head = _separator_and_rows(lines)
        if not (bar_rows := [n for n, row in enumerate(head) if is_bar(row)]):
            raise InputError(f"{_NO_BARS}, or give the file's encoding= (--encoding)")
        self.header, below = _header(head, bar_rows)
        bars = [head[n] for n in bar_rows if n >= below]
        self.columns = headed_columns(self.header, statistics.mode(map(len, bars)))
        for n, column in enumerate(self.columns):
            column.sample = [row[n] for row in bars if any(row[n : n + 1])]
        self.headed = len(self.header[-1] if self.header else self.columns)
        self.times = TimeColumns(self.columns)
        self.rest = [column for column in self.columns if column not in self.times.all]
        start = next(n for n in range(below, len(head)) if not self.is_remark(head[n]))
        self.undated = [n for n in range(below, start) if any(map(is_number, head[n]))]
        self.start = min([start, *self.undated[MOST_REMARKS:]])

    def is_remark(self, row: Row) -> bool:
        """Whether a row at either end is a title, a unit or a total, and not even a damaged bar."""
        time = next((row[c.place] for c in self.times.all if any(row[c.place :][:1])), "")
        is_priced = re.search(r"\d", time) and 2 * sum(map(is_number, row)) >= len(self.rest)
        return not (is_date(time) or is_priced or re.match(r"\d+\W\w+\W\d|\d{8}", time))

    def fault_in(self, line: str, close: Column) -> str | None:
        """A cell too many, or too few, moves the numbers after it into the wrong columns."""
        row, date, width = split(line, self.separator), self.times.date[0], len(self.columns)
        if line.count('"') % 2 and any(c.lstrip()[:1] == '"' for c in line.split(self.separator)):
            return "a quote is never closed; remove it"
        if any(row[self.headed :]):
            return "more cells than are due; quote any number that holds a comma, or mend the line"
        is_last_due = 2 * len(self.columns[-1].sample) > len(date.sample) and is_bar(row)
        is_short = len(row) <= date.place or (is_last_due and close.place < len(row) < width)
        return "fewer cells than the other rows; mend or delete the line" if is_short else None


def split(line: str, separator: str) -> Row:
    with suppress(csv.Error):  # the wrong separator can make a cell too long
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        return [cell.strip() for cell in cells]
    return [line]


def is_bar(row: Row) -> bool:
    date = next((n for n, cell in enumerate(row) if is_date(cell)), None)
    if date is None:
        return bool(_YEAR_MONTH_DAY.search("\n".join(row)))
    return any(is_number(cell) for n, cell in enumerate(row) if n != date)


def _separator_and_rows(lines: list[str]) -> tuple[str, list[Row]]:
    """Of the separators that find bars, the first that also finds a header; or else the first."""
    found = [separator for separator in _SEPARATORS if separator in "".join(lines)] or ["\t"]
    heads = {s: [split(line, s) for line in lines] for s in found}
    bars = {s: sum(is_bar(r) and not _TORN.search("\n".join(r)) for r in heads[s]) for s in found}
    likely = [s for s in found if 2 * bars[s] >= max(bars.values())]
    headed = (s for s in likely if any(known_roles(row) > 1 for row in heads[s] if not is_bar(row)))
    separator = next(headed, likely[0]) if likely[1:] else likely[0]
    return separator, heads[separator]


def _header(head: list[Row], bar_rows: list[int]) -> tuple[list[Row], int]:
    """The header's rows, with the best known last, and the number of the row below that one."""
    filled = [sum(map(bool, row)) for row in head]
    numbers = [list(map(is_number, row)) for row in head]
    typical = bar_rows[len(bar_rows) // 2]
    full = [n for n in range(bar_rows[-1]) if 2 * filled[n] >= filled[typical]]
    known = {n: known_roles(head[n]) for n in full if not any(map(is_date, head[n]))}
    # One known word amid the bars makes no header; failing more, it is a row of words above them.
    above = [n for n in reversed(known) if n < bar_rows[0] and 2 * sum(numbers[n]) <= filled[n]]
    rows = [n for n in known if known[n] > 1] or [n for n in above if any(head[n][1:])]
    if (main := max(rows, key=known.__getitem__, default=None)) is None:
        return [], 0
    if any(numbers[n] == numbers[typical] for n in bar_rows if n < main):
        raise RowError("bars stand above the header; move it to the top", main)
    # Tickers, units or names in another language may have rows of their own beside the header.
    between = range(main + 1, next(n for n in bar_rows if n > main))
    beside = [*range(main)[-1:], *(n for n in between if n in known and not any(numbers[n]))]
    return [*(head[n] for n in beside if filled[n] >= filled[main] - 1 > 0), head[main]], main + 1
