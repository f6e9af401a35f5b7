"""A column of dates, as times.

Cells that differ only in their digits have one shape. A pattern is matched once for each shape,
and the digits of all its cells are then read as arrays, so that any spelling is as quick as ISO's.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .date_spelling import COUNT, SPREADSHEET_DAY, Spelling, count_unit, spelling_of
from .day_order import DateParts, settled_times

_MINUTE = 60_000_000
_SPREADSHEET_1970 = 25_569


class Times(NamedTuple):
    """Times as written (NaT where unreadable), and their minutes east of UTC (NaN if not given)."""

    written: NDArray[np.datetime64]
    offset: NDArray[np.float32]


@dataclass
class _Shape:
    rows: NDArray[np.intp] | slice
    characters: NDArray[np.uint8]

    @property
    def example(self) -> str:
        return bytes(self.characters[0]).rstrip(b"\0").decode(errors="replace")

    def number(self, match: re.Match[str], part: str) -> NDArray[np.int64]:
        """What each cell has in the place where the example has `part`; 0 if it has none."""
        digits = match.groupdict().get(part) or ""
        if not digits:
            return np.zeros(1, np.int64)
        start = len(match.string[: match.start(part)].encode())
        number = np.zeros(len(self.characters), np.int64)
        for place in range(start, start + len(digits)):
            number *= 10
            number += self.characters[:, place] & 0x0F
        return number


def read_times(
    cells: NDArray[np.bytes_], sample: list[str], dayfirst: bool | None, first_line: int
) -> Times:
    """Read `cells`, of which `sample` holds the first few, the first being on `first_line`."""
    [(unit, _)] = Counter(count_unit(cell) for cell in sample if cell).most_common(1)
    offset = np.full(len(cells), np.nan, np.float32)
    if unit is not None:
        return Times(_counted_times(cells, unit), offset)
    parts = DateParts.unread(len(cells))
    for shape in _shapes(cells):
        if spelling := spelling_of(shape.example):
            _read_parts(shape, spelling, parts)
            offset[shape.rows] = _offset(shape, spelling.match)
    return Times(settled_times(parts, cells, dayfirst, first_line), offset)


def with_clock(dates: NDArray[np.bytes_], clocks: NDArray[np.bytes_]) -> NDArray[np.bytes_]:
    """Dates and times of day from two columns, as one."""
    clocks = np.strings.strip(clocks)
    is_bare = np.strings.isdigit(clocks)
    if is_bare.any():  # 093000 or 0930, from which a spreadsheet strips the zeros in front
        width = int(np.strings.str_len(clocks[is_bare]).max())
        if width > 2 or (clocks[is_bare].astype(int) == 0).all():
            clocks = np.where(is_bare, np.strings.zfill(clocks, 6 if width > 4 else 4), clocks)
    return np.strings.add(np.strings.add(dates, b" "), clocks)


def _shapes(cells: NDArray[np.bytes_]) -> Iterator[_Shape]:
    words = int(np.strings.str_len(cells).max()) // 8 + 1
    characters = cells.astype(f"S{8 * words}").view(np.uint8).reshape(len(cells), -1)
    forms = characters - np.uint8(ord("0"))
    forms *= forms > 9  # every digit becomes 0
    masked = forms.view(np.uint64)  # compared eight characters at a time
    if (masked[1:] == masked[:-1]).all():
        yield _Shape(slice(None), characters)
        return
    for rows in pd.DataFrame(masked).groupby(list(range(words)), sort=False).indices.values():
        yield _Shape(np.asarray(rows), characters[rows])


def _read_parts(shape: _Shape, spelling: Spelling, parts: DateParts) -> None:
    match, rows = spelling.match, shape.rows
    if not all(digit.isascii() for digit in re.findall(r"\d", match.string)):
        return
    hour, minute, second = (shape.number(match, part) for part in ("hour", "minute", "second"))
    is_clock = (hour <= (12 if match["half"] else 23)) & (minute < 60) & (second < 60)
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] in "pP" else 0)
    fraction = shape.number(match, "fraction") * 10 ** (6 - len(match["fraction"] or ""))
    clock = ((hour * 60 + minute) * 60 + second) * 1_000_000 + fraction
    parts.clock[rows] = np.where(is_clock, clock, -1)
    parts.year[rows] = shape.number(match, "year")
    parts.month[rows] = spelling.month or shape.number(match, "month")
    parts.day[rows] = shape.number(match, "day")
    parts.either_order[rows] = "either" in match.groupdict()
    parts.short_year[rows] = len(match["year"]) == 2


def _offset(shape: _Shape, match: re.Match[str]) -> NDArray[np.int64] | float:
    if not (match["zone"] or "").strip():
        return np.nan
    minutes = 60 * shape.number(match, "zone_hour") + shape.number(match, "zone_minute")
    return -minutes if match["sign"] == "-" else minutes


def _counted_times(cells: NDArray[np.bytes_], unit: float) -> NDArray[np.datetime64]:
    counts = np.full(len(cells), np.nan)
    for shape in _shapes(cells):
        if shape.example.isascii() and (match := COUNT.fullmatch(shape.example)):
            fraction = shape.number(match, "fraction") / 10 ** len(match["fraction"] or "")
            count = shape.number(match, "whole") + fraction
            counts[shape.rows] = -count if match["sign"] else count
    if unit == SPREADSHEET_DAY:
        # A fraction of a day is rounded when it is saved, so 04:00 comes back as 03:59:59.7.
        minutes = (counts - _SPREADSHEET_1970) * 1440
        has_seconds = (np.abs(minutes - np.rint(minutes)) > 0.9 / 60).any()
        micros = np.rint(minutes * 60) * 1e6 if has_seconds else np.rint(minutes) * _MINUTE
    else:
        micros = np.rint(counts * unit)
    micros[np.abs(micros) > 4e15] = np.nan  # over about 125 years from 1970
    return np.asarray(micros.astype("M8[us]"))
