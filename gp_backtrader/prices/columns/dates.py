"""A column of written dates or of counts, as times.

Cells that differ only in their digits have one shape, so each part of the date stands in the same
place in all of them, and is read for all at once. pandas checks the distinct days. Its own
parser takes six times as long on dates that are not ISO's, and knows fewer spellings.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ...arrays import Ints, Times
from .date_spelling import DIGITS_AS_ZEROS, SPREADSHEET_DAY, UNIX_UNITS, month_named, spelling_of
from .day_order import Order, settled_times
from .numbers import read_numbers

_BATCH = 1 << 20  # rows at a time, which bounds the memory
_SPREADSHEET_1970 = 25_569


class WrittenTimes(NamedTuple):
    times: Times  # NaT where a cell is unreadable
    offsets: NDArray[np.float32] | None = None  # as in RawBars
    notes: tuple[str, ...] = ()


class _Shape(NamedTuple):
    rows: Ints
    digits: NDArray[np.uint8]  # (rows, bytes of a cell)
    spelling: re.Match[str]

    def number(self, part: str) -> Ints:
        """What each cell has in the place of one of the spelling's parts; 0 if there is none."""
        start, end = (len(self.spelling.string[:at].encode()) for at in self.spelling.span(part))
        number = np.zeros(len(self.rows), np.int32)
        for digit in self.digits.T[start:end]:
            number = 10 * number + digit
        return number


def read_dates(cells: pa.ChunkedArray, dayfirst: bool | None) -> WrittenTimes:
    readings: dict[Order | None, Times] = defaultdict(lambda: np.full(len(cells), "NaT", "M8[us]"))
    offsets = np.full(len(cells), np.nan, np.float32)
    for shape in _shapes(cells):
        clocks = _times_of_day(shape)
        for order, days in _days_by_order(shape).items():
            readings[order][shape.rows] = days + clocks
        if shape.spelling["utc"] or shape.spelling["sign"]:
            minutes = 60 * shape.number("zone_hour") + shape.number("zone_minute")
            offsets[shape.rows] = -minutes if shape.spelling["sign"] == "-" else minutes
    times = settled_times(readings, cells, dayfirst)
    return WrittenTimes(times, None if np.isnan(offsets).all() else offsets)


def read_counts(cells: pa.ChunkedArray, unit: float) -> WrittenTimes:
    """Unix times or a spreadsheet's serial dates, of which the first few count in `unit`."""
    is_text = pa.types.is_string(cells.type)
    counts = read_numbers(pc.replace_substring(cells, ",", ".") if is_text else cells, ".")
    micros, notes = counts * unit, tuple[str, ...]()
    if unit == SPREADSHEET_DAY:
        # A fraction of a day is rounded when it is saved, so 04:00 comes back as 03:59:59.7.
        seconds = (counts.clip(-1e6, 1e6) - _SPREADSHEET_1970) * 86_400
        step = 1 if (np.abs(seconds - 60 * np.rint(seconds / 60)) > 0.9).any() else 60
        micros = np.rint(seconds / step) * step * 1e6
    # Some sites changed their unit midway. A history that passes 1970 has counts of every size.
    elif 0 < 100 * np.fmin.reduce(counts) < np.fmax.reduce(counts):
        for _, high, other_unit in UNIX_UNITS:
            if other_unit != unit and (rows := (counts > high / 4) & (counts < high)).any():
                micros[rows] = counts[rows] * other_unit
                notes = ("the Unix times are in more than one unit; each was read by its size",)
    micros[(micros < -4e15) | (micros > 4e15)] = np.nan  # over about 125 years from 1970
    return WrittenTimes(np.rint(micros, out=micros).astype("M8[us]"), notes=notes)


def _shapes(column: pa.ChunkedArray) -> Iterator[_Shape]:
    for first in range(0, len(column), _BATCH):
        cells = pa.concat_arrays(column.slice(first, _BATCH).chunks)
        _, bounds, text = cells.buffers()
        zeroed = pa.py_buffer(text.to_pybytes().translate(DIGITS_AS_ZEROS))
        shapes = pa.StringArray.from_buffers(len(cells), bounds, zeroed).dictionary_encode()
        codes, starts = shapes.indices.to_numpy(), np.frombuffer(bounds, np.int32)
        by_shape = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
        for shape, rows in zip(shapes.dictionary.to_pylist(), by_shape, strict=True):
            if spelling := spelling_of(shape):
                windows = sliding_window_view(np.frombuffer(text, np.uint8), len(shape.encode()))
                yield _Shape(first + rows, windows[starts[rows]] - ord("0"), spelling)


def _days_by_order(shape: _Shape) -> dict[Order | None, Times]:
    """The days under None; or, if the spelling leaves the order open, with each part first."""
    year, day = shape.number("year"), shape.number("day")
    month = month_named(shape.spelling) or shape.number("month")
    is_year_short = len(shape.spelling["year"]) == 2
    whole_year = _in_full(year) if is_year_short else year
    if "either" not in shape.spelling.groupdict():
        return {None: _days(whole_year, month, day)}
    days: dict[Order | None, Times]
    days = {"day": _days(whole_year, month, day), "month": _days(whole_year, day, month)}
    if is_year_short and len(shape.spelling["day"]) == 2:
        days["year"] = _days(_in_full(day), month, year)
    return days


def _in_full(short_year: Ints) -> Ints:
    next_year = date.today().year + 1
    return next_year - (next_year - short_year) % 100


def _days(year: Ints, month: Ints | int, day: Ints | int) -> Times:
    codes, distinct = pd.factorize(year * 10_000 + month * 100 + day)
    days = pd.to_datetime(distinct.astype(str), format="%Y%m%d", errors="coerce")
    return days.where((distinct > 1700_00_00) & (distinct < 2200_00_00)).to_numpy("M8[us]")[codes]


def _times_of_day(shape: _Shape) -> NDArray[np.timedelta64]:
    hour, minute, second, fraction = map(shape.number, ("hour", "minute", "second", "fraction"))
    exists = (hour < 24) & (minute < 60) & (second <= 60)  # 60 is a leap second
    if half := shape.spelling["half"]:
        exists &= (hour >= 1) & (hour <= 12)
        hour = hour % 12 + (12 if half in "pP" else 0)
    clocks = (hour * 3600 + minute * 60 + second) * np.timedelta64(1_000_000, "us")
    clocks += fraction * 10 ** (6 - len(shape.spelling["fraction"] or ""))
    clocks[~exists] = "NaT"
    return clocks
