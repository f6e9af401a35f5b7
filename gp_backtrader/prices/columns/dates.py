"""A column of written dates, or of counts from an epoch, as times.

Cells that differ only in their digits have one shape: that of 31/01/2024 is 00/00/0000. A pattern
finds the parts in the shape, they are read from all its cells at once, and pandas checks the days.
Its own parser takes six times as long on dates that are not ISO's, and knows fewer spellings.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ...arrays import Floats, Ints, Times
from ..bars import Bars, RawBars
from .day_order import Readings
from .numbers import read_numbers

# How each month begins in the languages of Western Europe. The Finnish marraskuu is not March.
_MONTHS = r"""(j[aä]n|ene|gen) | (f[eé][bv]) | (m[aä]r(?!r)|mr[zt]|maa) | (a[pvb]r)
    | (ma[yig]|mei) | (jun|juin|giu) | (jul|juil|lug) | (aug|ao[uû]|ago)
    | (se[pt]) | (o[cktu]t) | (nov) | (d[eé][cz]|dic)"""
_GAP = r"\s?[-/.年月년월]\s?"
_NAME = rf"[-/.\s]*(?:de\s)?(?P<month>(?:{_MONTHS})[^\W\d_]*)[-/.,\s]*(?:de\s)?"
_DAY = r"(?P<day>00?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>0000|00)(?!0)"
_DATES = [
    rf"(?P<year>0000){_GAP}(?P<month>00?){_GAP}{_DAY}(?!0)[.日일]?",
    r"(?P<year>0000)(?P<month>00)(?P<day>00)",
    rf"(?P<either>){_DAY}{_GAP}(?P<month>00?){_GAP}{_YEAR}",  # or the month, then the day
    rf"{_DAY}{_NAME}{_YEAR}",
    rf"{_NAME}{_DAY}[-/,\s]+{_YEAR}",
    rf"(?P<year>0000){_NAME}{_DAY}(?!0)",
]
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?"
_CLOCK = r"""(?:\s?\(\w{1,3}\))?  # a weekday, as Japanese dates have it
    (?:[T,_\s]*(?P<hour>00|0(?=\D))
        (?:(?P<colon>[:.]?)(?P<minute>00)(?:(?P=colon)(?P<second>00))?|(?=[-\s]?[ap]))
        (?(second)(?:(?:[.,:\s]|(?<=000000))(?P<fraction>0{1,6})0*)?)
        (?:[-\s]*(?P<half>[ap])\.?\s?m\.?)?
        \s*(?P<utc>Z|UTC|GMT)?\s?(?:(?P<sign>[+-])(?P<zone_hour>00?)(?::?(?P<zone_minute>00))?)?
    )?"""
_SPELLINGS = [re.compile(rf"\s*{_WEEKDAY}{date}{_CLOCK}\s*", re.I | re.X) for date in _DATES]
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_BATCH = 1 << 20  # rows at a time, which bounds the memory

_COUNT = re.compile(r"-?(\d{1,19})(?:[.,]\d+)?")
_COMPACT = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d((\d\d){0,3}|\d{9})")
_SPREADSHEET_DAY, _SPREADSHEET_1970 = 86_400e6, 25_569
# Counts are told apart by size: (smallest, largest, microseconds in the unit).
_UNIX_UNITS = [(1e8, 4e9, 1e6), (1e11, 4e12, 1e3), (1e14, 4e15, 1.0), (1e17, 4e18, 1e-3)]


@lru_cache(maxsize=4096)
def count_unit(text: str) -> float | None:
    """Microseconds in the unit, if the text counts time from an epoch. 20240131 does not."""
    match = None if _COMPACT.fullmatch(text) else _COUNT.fullmatch(text)
    units = [(1e4, 8e4, _SPREADSHEET_DAY), *_UNIX_UNITS]
    return next((unit for low, high, unit in units if match and low <= int(match[1]) < high), None)


def is_date(text: str) -> bool:
    """Whether the text is a date, written or counted."""
    if _COUNT.fullmatch(text):
        return bool(_COMPACT.fullmatch(text) or count_unit(text))
    return bool(_spelling_of(text.translate(_DIGITS_AS_ZEROS)))


def read_times(cells: pa.Array, sample: list[str], choose: Callable[[Readings], Times]) -> RawBars:
    """Bars with no prices yet, NaT where a cell is no date. `sample` has the first cells."""
    if 2 * len(units := list(filter(None, map(count_unit, sample)))) > len(sample):
        counts = read_numbers(cells, "," if "," in "".join(sample) else ".")
        return _from_epoch(counts, max(units, key=units.count))
    times: Readings = defaultdict(lambda: np.full(len(cells), "NaT", "M8[us]"))
    offsets = np.full_like(times[""], np.nan, np.float32)
    for rows, spelling, parts in _shapes(cells):
        year, day, clocks = parts["year"], parts["day"], _times_of_day(spelling, parts)
        named = re.match(_MONTHS, spelling["month"], re.I | re.X)
        month = (named and named.lastindex) or parts["month"]
        year = _in_full(year) if len(spelling["year"]) == 2 else year
        is_open = "either" in spelling.groupdict()
        times["day" if is_open else ""][rows] = _days(year, month, day) + clocks
        if is_open:
            times["month"][rows] = _days(year, day, month) + clocks
        if is_open and len(spelling["day"]) == len(spelling["year"]):
            times["year"][rows] = _days(_in_full(day), month, year % 100) + clocks
        if spelling["utc"] or spelling["sign"]:
            minutes = 60 * parts["zone_hour"] + parts["zone_minute"]
            offsets[rows] = -minutes if spelling["sign"] == "-" else minutes
    return RawBars(Bars(choose(times), {}), None if np.isnan(offsets).all() else offsets)


def _from_epoch(counts: Floats, unit: float) -> RawBars:
    micros, notes = counts * unit, tuple[str, ...]()
    if unit == _SPREADSHEET_DAY:
        # A fraction of a day is rounded when it is saved, so 04:00 comes back as 03:59:59.7.
        seconds = (counts.clip(-1e6, 1e6) - _SPREADSHEET_1970) * 86_400
        step = 1 if (np.abs(seconds - 60 * np.rint(seconds / 60)) > 0.9).any() else 60
        micros = np.rint(seconds / step) * step * 1e6
    # Some sites changed their unit midway. A history that passes 1970 has counts of every size.
    elif 0 < 100 * np.fmin.reduce(counts) < np.fmax.reduce(counts):
        for _, high, other_unit in _UNIX_UNITS:
            if other_unit != unit and (rows := (counts > high / 4) & (counts < high)).any():
                micros[rows] = counts[rows] * other_unit
                notes = ("the Unix times are in more than one unit; each was read by its size",)
    micros[(micros < -4e15) | (micros > 4e15)] = np.nan  # over about 125 years from 1970
    return RawBars(Bars(np.rint(micros, out=micros).astype("M8[us]"), {}), notes=notes)


@lru_cache(maxsize=1024)
def _spelling_of(shape: str) -> re.Match[str] | None:
    """The named parts of a date and its time, if this is the shape of one."""
    matches = [pattern.fullmatch(shape) for pattern in _SPELLINGS if len(shape) < 80]
    return next(filter(None, matches), None)


def _shapes(column: pa.ChunkedArray) -> Iterator[tuple[Ints, re.Match[str], dict[str, Ints]]]:
    """For each shape of a date in the column: its rows, its spelling and their parts."""
    for first in range(0, len(column), _BATCH):
        cells = pa.concat_arrays(column.slice(first, _BATCH).chunks)
        _, bounds, text = cells.buffers()
        zeroed = pa.py_buffer(text.to_pybytes().translate(_DIGITS_AS_ZEROS))
        shapes = pa.StringArray.from_buffers(len(cells), bounds, zeroed).dictionary_encode()
        for code, shape in enumerate(shapes.dictionary.to_pylist()):
            if spelling := _spelling_of(shape):
                rows = np.flatnonzero(shapes.indices.to_numpy() == code)
                yield first + rows, spelling, _parts(cells.take(rows), spelling)


def _parts(cells: pa.Array, spelling: re.Match[str]) -> dict[str, Ints]:
    """The number that each cell has in the place of each part; 0 if there is none."""
    digits = np.frombuffer(cells.buffers()[2], np.uint8).reshape(len(cells), -1) - ord("0")
    parts = dict.fromkeys(spelling.groupdict(), np.zeros(len(cells), np.int32))
    for name in parts:
        start, end = (len(spelling.string[:at].encode()) for at in spelling.span(name))
        for digit in digits.T[start:end]:
            parts[name] = 10 * parts[name] + digit
    return parts


def _in_full(short_year: Ints) -> Ints:
    next_year = pd.Timestamp.today().year + 1
    return next_year - (next_year - short_year) % 100


def _days(year: Ints, month: Ints | int, day: Ints | int) -> Times:
    codes, distinct = pd.factorize(year * 10_000 + month * 100 + day)
    days = pd.to_datetime(distinct.astype(str), format="%Y%m%d", errors="coerce")
    return days.where((distinct > 1700_00_00) & (distinct < 2200_00_00)).to_numpy("M8[us]")[codes]


def _times_of_day(spelling: re.Match[str], parts: dict[str, Ints]) -> NDArray[np.timedelta64]:
    hour, minute, second = parts["hour"], parts["minute"], parts["second"]
    exists = (hour < 24) & (minute < 60) & (second <= 60)  # 60 is a leap second
    if half := spelling["half"]:
        exists &= (hour >= 1) & (hour <= 12)
        hour = hour % 12 + (12 if half in "pP" else 0)
    clocks = (hour * 3600 + minute * 60 + second) * np.timedelta64(1_000_000, "us")
    clocks += parts["fraction"] * 10 ** (6 - len(spelling["fraction"] or ""))
    return np.where(exists, clocks, np.timedelta64("NaT", "us"))
