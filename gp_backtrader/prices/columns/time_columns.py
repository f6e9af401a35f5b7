"""Which columns hold the time of a bar, and reading them as one."""

import re
import statistics
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ..row_error import RowError, quoted
from ..spacing import DAY, HOUR, INSTANT, MINUTE, floored
from .date_spelling import count_unit, is_date, is_written_date
from .dates import WrittenTimes, read_counts, read_dates
from .headings import Heading
from .numbers import read_numbers

Samples = list[list[str]]  # for each column, its first cells that are not blank
Cells = Mapping[int, pa.ChunkedArray]

_CLOCK = re.compile(r"\d\d?(:\d\d.*|[- ]?[ap]m)", re.I)
_BARE_CLOCK = re.compile(r"\d{1,6}|\d\d?\.\d\d(\.\d\d)?")
_NOT_MIDNIGHT = re.compile(r"[1-9]\d?:\d\d|:0?[1-9]")
_OF_THE_BAR_ITSELF = {"", "open", "start", "utc", "gmt", "local"}


class TimeColumns(NamedTuple):
    date: list[int]  # one column, or the year, the month and the day
    clock: list[int]  # none, one, or the hour and the minute
    is_clock_hourly: bool  # 9 is nine o'clock, rather than 00:09 with its zeros lost
    witness: list[int]  # other columns of the same times
    units: dict[int, float]  # of the columns that are counts, in microseconds

    @property
    def all(self) -> list[int]:
        return self.date + self.clock + self.witness


def mostly(test: Callable[[str], object], cells: Iterable[str]) -> bool:
    answers = [bool(test(cell)) for cell in cells]
    return 2 * sum(answers) > len(answers)


def find_time_columns(headings: list[Heading], samples: Samples) -> TimeColumns:
    parts = {
        heading.role: n for n, heading in enumerate(headings) if mostly(str.isdigit, samples[n])
    }
    dates = _date_columns(headings, samples)
    if {"year", "month", "day"} <= parts.keys() and not dates:
        date = [parts["year"], parts["month"], parts["day"]]
    elif dates or (mostly(is_date, samples[0]) and headings[0].role in ("", "last")):
        date = dates[:1] or [0]
    else:
        raise InputError("no column of dates; name it Date, and write dates like 2024-01-31 13:00")
    witness = [
        n
        for n in dates[1:]
        if headings[n].role == "time"
        and headings[n].qualifier in _OF_THE_BAR_ITSELF
        and len(set(samples[n])) > 1
    ]
    usual_units = {n: statistics.mode(map(count_unit, samples[n])) for n in date[:1] + witness}
    units = {n: unit for n, unit in usual_units.items() if unit}
    clock = []
    if date[0] not in units and not mostly(_NOT_MIDNIGHT.search, samples[date[0]]):
        clock = _clock_column(headings, samples, date)
        if not clock and "hour" in parts:
            clock = [parts[part] for part in ("hour", "minute") if part in parts]
    is_hourly = bool(clock) and all(len(cell) <= 2 for cell in samples[clock[0]])
    return TimeColumns(date, clock, is_hourly and headings[clock[0]].role == "hour", witness, units)


def read_times(columns: TimeColumns, cells: Cells, dayfirst: bool | None) -> WrittenTimes:
    """Each row's time. A row whose two columns of dates disagree is refused."""
    written = _read(time_cells(columns, cells), columns.units.get(columns.date[0]), dayfirst)
    for n in columns.witness:
        misfits = []
        for is_day_first in (True, False):  # it may bear the times out in either order
            with suppress(RowError):
                other = _read(cells[n], columns.units.get(n), is_day_first)
                misfits.append(_first_disagreement(written, other))
            if None in misfits:
                break
        if misfits and None not in misfits:
            row = max(row or 0 for row in misfits)
            one, another = (quoted(cells[column][row]) for column in (columns.date[0], n))
            raise RowError(f"the times {one} and {another} disagree; mend or drop a column", row)
    return written


def time_cells(columns: TimeColumns, cells: Cells) -> pa.ChunkedArray:
    """The date and the time of day in one cell."""
    dates = _joined([cells[n] for n in columns.date], "-")
    if not columns.clock:
        return dates
    clocks = [cells[n] for n in columns.clock]
    if columns.is_clock_hourly:
        clocks = [pc.utf8_lpad(part, 2, "0") for part in [*clocks, pa.scalar("")][:2]]
    elif (is_bare := pc.ascii_is_decimal(clocks[0])).to_numpy().any():
        # 093000 or 0930, from which a spreadsheet strips the zeros in front.
        largest = pc.max(clocks[0].filter(is_bare).cast("float64")).as_py()
        if not 0 < largest < 100:
            padded = pc.utf8_lpad(clocks[0], 6 if largest > 2400 else 4, "0")
            clocks = [pc.if_else(is_bare, padded, clocks[0])]
    return _joined([dates, _joined(clocks, ":")], " ")


def _joined(parts: list[pa.ChunkedArray], gap: str) -> pa.ChunkedArray:
    return parts[0] if len(parts) == 1 else pc.binary_join_element_wise(*parts, gap)


def _read(cells: pa.ChunkedArray, unit: float | None, dayfirst: bool | None) -> WrittenTimes:
    if unit is None:
        return read_dates(cells, dayfirst)
    if pa.types.is_string(cells.type):
        cells = pc.replace_substring(cells, ",", ".")
    return read_counts(read_numbers(cells, "."), unit)


def _first_disagreement(one: WrittenTimes, other: WrittenTimes) -> int | None:
    """The two may be in different time zones, or one may lack the time of day."""
    rows = np.flatnonzero(~np.isnat(one.times) & ~np.isnat(other.times))
    if not len(rows):
        return None
    pair = one.times[rows], other.times[rows]
    gaps = pair[0] - pair[1]
    usual = np.sort(gaps)[len(gaps) // 2]
    slips = abs(gaps - (usual if abs(usual) < DAY else INSTANT))
    is_summer_time = (slips == HOUR) & (np.count_nonzero(slips == HOUR) >= 24)
    is_at_midnight = np.logical_or(*(times == floored(times, DAY) for times in pair))
    is_far = np.where(is_at_midnight, slips >= DAY, (slips >= MINUTE) & ~is_summer_time)
    return int(rows[is_far.argmax()]) if is_far.any() else None


def _date_columns(headings: list[Heading], samples: Samples) -> list[int]:
    """The best first: headed as a time, not of the bar's end, and the most finely divided."""
    found = [
        n
        for n, (heading, cells) in enumerate(zip(headings, samples, strict=True))
        if mostly(is_date if heading.role == "time" else is_written_date, cells)
    ]
    # Beside a date, 040000 is a time of day, and no spreadsheet's serial date.
    return sorted(
        [n for n in found if not mostly(_BARE_CLOCK.fullmatch, samples[n])] or found[:1],
        key=lambda n: (
            headings[n].role != "time",
            headings[n].qualifier in ("close", "end"),
            2 * len(set(samples[n])) <= len(samples[n]),
            len(set(samples[n])) == 1,
        ),
    )


def _clock_column(headings: list[Heading], samples: Samples, date: list[int]) -> list[int]:
    for n, (heading, cells) in enumerate(zip(headings, samples, strict=True)):
        is_named = heading.role in ("time", "hour") and n not in date
        if (is_named or n == date[-1] + 1) and mostly(_CLOCK.fullmatch, cells):
            return [n]
        if is_named and heading.role == "time" and mostly(_BARE_CLOCK.fullmatch, cells):
            return [n]
    return []
