"""Where a table's header, dates and prices are, judged from its first rows."""

import re
import statistics
from collections import defaultdict
from dataclasses import dataclass

from .date_spelling import is_date, is_written_date
from .decimals import decimal_mark, is_number
from .fault import FileError
from .frame import COLUMNS
from .headings import Heading, read_heading
from .table import Table

Row = list[str]

_CLOCK = re.compile(r"\d\d?:\d\d.*")
_BARE_CLOCK = re.compile(r"\d{1,6}|\d\d?\.\d\d(\.\d\d)?")
_NAME_THEM = "name the columns Date, Open, High, Low and Close, or keep a date and one price"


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
    header_row = _header_row(head, bar_rows)
    header = [] if header_row is None else head[header_row]
    start = 0 if header_row is None else header_row + 1
    bars = [head[number] for number in bar_rows if number >= start]
    while not any(is_written_date(cell) or is_number(cell) for cell in head[start]) or (
        not header and 2 * _filled(head[start]) <= _filled(bars[len(bars) // 2])
    ):
        start += 1

    width = statistics.mode(map(len, bars))
    columns = [[row[n] for row in bars if n < len(row) and row[n]] for n in range(width)]
    headings = [read_heading(name) for name in [*header, *[""] * width][:width]]
    date = _date_column(columns, headings)
    clock = _clock_column(columns, headings, date)
    rest = [n for n in range(width) if n not in (date, clock)]
    numeric = [n for n in rest if _mostly(list(map(is_number, columns[n])))]
    if header:
        prices = _named_prices(header, {n: headings[n] for n in rest}, numeric)
        volumes = [n for n in rest if headings[n].role == "volume"]
    else:
        prices, volumes = _ordered_prices([n for n in numeric if n > date])
    decimal = decimal_mark(
        [cell for n in prices for cell in columns[n]],
        (cell for n in rest for cell in columns[n]),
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


def _header_row(head: list[Row], bar_rows: list[int]) -> int | None:
    """The row with the most known headings; failing that, a full row of words above the bars."""
    typical = _filled(head[bar_rows[len(bar_rows) // 2]])
    known = {
        number: sum(bool(read_heading(cell).role) for cell in row)
        for number, row in enumerate(head[: bar_rows[-1]])
        if 2 * _filled(row) >= typical and not any(is_date(cell) for cell in row)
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
        and heading.role in ("time", "")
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
    if _mostly([bool(re.search(r"[1-9]\d?:\d\d|:[1-9]|:0[1-9]", cell)) for cell in columns[date]]):
        return None
    for n, (cells, heading) in enumerate(zip(columns, headings, strict=True)):
        is_named = heading.role == "time" and n != date
        if (is_named or n == date + 1) and _mostly([bool(_CLOCK.fullmatch(c)) for c in cells]):
            return n
        if is_named and _mostly([bool(_BARE_CLOCK.fullmatch(cell)) for cell in cells]):
            return n
    return None


def _ordered_prices(numeric: list[int]) -> tuple[list[int], list[int]]:
    """The price and volume columns of a table with no header, in MetaTrader's order."""
    if len(numeric) == 1:
        return numeric * 4, []
    if len(numeric) < 4:
        raise FileError(
            f"{len(numeric)} columns of numbers and no header are not bars (ticks, perhaps); "
            + _NAME_THEM
        )
    return numeric[:4], numeric[4:5]


def _named_prices(header: Row, headings: dict[int, Heading], numeric: list[int]) -> list[int]:
    sets: defaultdict[str, defaultdict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for n, (role, qualifier) in headings.items():
        if role in (*COLUMNS, "last"):
            sets[qualifier][role].append(n)
    choices = {
        qualifier: [found["open"], found["high"], found["low"], found["close"] or found["last"]]
        for qualifier, found in sets.items()
    }
    usable = {qualifier: choice for qualifier, choice in choices.items() if all(choice)}
    if not any(any(choice[:3]) for choice in choices.values()):
        usable = {qualifier: [choice[3]] * 4 for qualifier, choice in choices.items()}
    preferred = [usable[qualifier] for qualifier in ("bid", "", "mid") if qualifier in usable]
    offered = preferred[:1] or list(usable.values())
    if len(offered) == 1 and all(len(found) == 1 for found in offered[0]):
        return [found[0] for found in offered[0]]
    if offered:
        raise FileError("several sets of prices, of several symbols perhaps; keep one in a file")

    unknown = [n for n in numeric if headings[n].role != "volume" and any(header[n : n + 1])]
    if len(unknown) == 1:
        return unknown * 4
    nearest = max(choices.values(), key=lambda choice: sum(map(bool, choice)), default=[[]] * 4)
    missing = ", ".join(name for name, found in zip(COLUMNS, nearest, strict=True) if not found)
    raise FileError(f"no column for {missing} among {', '.join(header)!r:.120}; {_NAME_THEM}")
