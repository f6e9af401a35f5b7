"""A column of written dates or of counts, as times.

Cells that differ only in their digits have one shape, and so one format. Each is cut into its
date and its time of day, and pandas reads the distinct ones: a million bars have a few thousand.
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
from numpy.typing import NDArray

from ...arrays import Floats, Ints
from ..bars import Times
from ..spacing import HOUR
from . import date_spelling
from .date_spelling import SPREADSHEET_DAY, UNIX_UNITS, Order
from .day_order import settled_times

_BATCH = 1 << 20  # rows at a time, which bounds the memory
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_SPREADSHEET_1970 = 25_569


class WrittenTimes(NamedTuple):
    times: Times  # NaT where a cell is unreadable
    offsets: NDArray[np.float32] | None = None  # as in RawBars
    notes: tuple[str, ...] = ()


class _Shape(NamedTuple):
    rows: Ints | slice
    cells: pa.Array
    spelling: re.Match[str]

    def part(self, name: str) -> pa.Array:
        """What each cell has in the place of one of the spelling's parts."""
        start, end = (len(self.spelling.string[:at].encode()) for at in self.spelling.span(name))
        return pc.binary_slice(self.cells.view("binary"), start, end).view("string")

    def distinct(self, name: str) -> tuple[list[str], Ints]:
        """The part's distinct texts, and which of them each cell has."""
        coded = self.part(name).dictionary_encode()
        return coded.dictionary.to_pylist(), coded.indices.to_numpy()


def read_dates(cells: pa.ChunkedArray, dayfirst: bool | None) -> WrittenTimes:
    readings: dict[Order | None, Times]
    readings = defaultdict(lambda: np.full(len(cells), "NaT", "M8[us]"))
    offsets = None
    for shape in _shapes(cells):
        texts, codes = shape.distinct("date")
        clocks = _times_of_day(shape) if shape.spelling["clock"] else 0
        month = date_spelling.month_named(shape.spelling)
        for order, form in date_spelling.date_formats(shape.spelling).items():
            readings[order][shape.rows] = _days(texts, form, month)[codes] + clocks
        if (shape.spelling["zone"] or "").strip():
            offsets = np.full(len(cells), np.nan, np.float32) if offsets is None else offsets
            zones, codes = shape.distinct("zone")
            offsets[shape.rows] = np.array([_minutes_east(zone) for zone in zones])[codes]
    return WrittenTimes(settled_times(readings, cells, dayfirst), offsets)


def read_counts(counts: Floats, unit: float) -> WrittenTimes:
    """Unix times or a spreadsheet's serial dates, of which the first few count in `unit`."""
    if unit == SPREADSHEET_DAY:
        # A fraction of a day is rounded when it is saved, so 04:00 comes back as 03:59:59.7.
        minutes = (counts - _SPREADSHEET_1970) * 1440
        has_seconds = (np.abs(minutes - np.rint(minutes)) > 0.9 / 60).any()
        return WrittenTimes(
            _at(np.rint(minutes * 60) * 1e6 if has_seconds else minutes.round() * 6e7)
        )
    micros, notes = counts * unit, []
    least, most = np.fmin.reduce(counts), np.fmax.reduce(counts)
    # Some sites changed their unit midway. A history that passes 1970 has counts of every size.
    if least > 0 and most > 100 * least:
        for _, high, other_unit in UNIX_UNITS:
            if other_unit != unit and (rows := (counts > high / 4) & (counts < high)).any():
                micros[rows] = counts[rows] * other_unit
                notes = ["the Unix times are in more than one unit; each was read by its size"]
    return WrittenTimes(_at(micros), notes=tuple(notes))


def _at(micros: Floats) -> Times:
    is_far = ~((micros > -4e15) & (micros < 4e15))  # NaN, or over about 125 years from 1970
    micros[is_far] = 0
    times = np.rint(micros, out=micros).astype(np.int64).view("M8[us]")
    times[is_far] = "NaT"
    return times


def _shapes(column: pa.ChunkedArray) -> Iterator[_Shape]:
    for first in range(0, len(column), _BATCH):
        cells = pa.concat_arrays(column.slice(first, _BATCH).chunks)
        _, bounds, text = cells.buffers()
        zeroed = pa.py_buffer(text.to_pybytes().translate(_DIGITS_AS_ZEROS))
        shapes = pa.StringArray.from_buffers(len(cells), bounds, zeroed).dictionary_encode()
        codes = shapes.indices.to_numpy()
        by_shape, ends = np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))
        for shape, start, end in zip(shapes.dictionary.to_pylist(), [0, *ends], ends, strict=False):
            if len(shape) < 80 and (spelling := date_spelling.spelling_of(shape)):
                rows = by_shape[start:end]
                yield _Shape(first + rows, cells if len(ends) == 1 else cells.take(rows), spelling)


def _days(texts: list[str], form: str, month: int | None) -> Times:
    if month:  # pandas knows only English names
        texts, form = [f"{month}|{text}" for text in texts], f"%m|{form}"
    days = pd.to_datetime(texts, format=form, errors="coerce")
    if "%y" in form:
        days = days.where(~(days.year > date.today().year + 1), days - pd.DateOffset(years=100))
    return days.where((days.year >= 1700) & (days.year < 2200)).to_numpy("M8[us]")


def _times_of_day(shape: _Shape) -> NDArray[np.timedelta64]:
    texts, codes = shape.distinct("clock")
    clocks = pd.to_datetime(
        texts, format=date_spelling.clock_format(shape.spelling), errors="coerce"
    )
    since_midnight = (clocks - clocks.normalize()).to_numpy("m8[us]")[codes]
    if shape.spelling["half"] in ("p", "P"):
        since_midnight += 12 * HOUR
    if digits := len(shape.spelling["fraction"] or ""):
        since_midnight += shape.part("fraction").cast("int64").to_numpy() * 10 ** (6 - digits)
    return since_midnight


def _minutes_east(zone: str) -> int:
    if not (match := re.search(r"([+-])(\d\d?):?(\d\d)?$", zone)):
        return 0
    return int(match[1] + "1") * (60 * int(match[2]) + int(match[3] or 0))
