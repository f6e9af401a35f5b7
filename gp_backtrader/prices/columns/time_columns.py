"""Which columns hold the time of a bar, and reading them as one."""

import re
import statistics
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
from .headings import Column

Cells = dict[Column, pa.ChunkedArray]

_CLOCK = re.compile(r"\d\d?(:\d\d.*|[- ]?[ap]m)", re.I)
_BARE_CLOCK = re.compile(r"\d{1,6}|\d\d?\.\d\d(\.\d\d)?")
_NOT_MIDNIGHT = re.compile(r"[1-9]\d?:\d\d|:0?[1-9]")
_OF_THE_BAR_ITSELF = {"", "open", "start", "utc", "gmt", "local"}


class TimeColumns(NamedTuple):
    date: list[Column]  # one, or the year, the month and the day
    clock: list[Column]  # none, one, or the hour and the minute
    witnesses: list[Column]  # other columns of the same times

    @property
    def all(self) -> list[Column]:
        return self.date + self.clock + self.witnesses

    def texts(self, cells: Cells) -> pa.ChunkedArray:
        """The date and the time of day in one cell."""
        dates = _joined([cells[column] for column in self.date], "-")
        return _joined([dates, _clocks(self.clock, cells)], " ") if self.clock else dates

    def read(self, cells: Cells, dayfirst: bool | None) -> WrittenTimes:
        """Each row's time. A row whose columns of dates disagree is refused."""
        written = _read(self.date[0], self.texts(cells), dayfirst)
        for witness in self.witnesses:
            agreeing = []
            for is_day_first in (True, False):  # it may bear the times out in either order
                with suppress(RowError):
                    theirs = _read(witness, cells[witness], is_day_first)
                    agreeing.append(_rows_that_agree(written, theirs))
                if len(written.times) in agreeing:
                    break
            if agreeing and (row := max(agreeing)) < len(written.times):
                one, other = (quoted(cells[column][row]) for column in (self.date[0], witness))
                raise RowError(f"the times {one} and {other} disagree; mend or drop a column", row)
        return written


def find_time_columns(columns: list[Column]) -> TimeColumns:
    parts = {column.role: column for column in columns if column.mostly(str.isdigit)}
    found = [c for c in columns if c.mostly(is_date if c.role == "time" else is_written_date)]
    # Beside a date, 040000 is a time of day, and no spreadsheet's serial date.
    dates = sorted(
        [c for c in found if not c.mostly(_BARE_CLOCK.fullmatch)] or found[:1], key=_rank
    )
    if not dates and {"year", "month", "day"} <= parts.keys():
        date = [parts["year"], parts["month"], parts["day"]]
    elif dates or (columns[0].mostly(is_date) and columns[0].role in ("", "last")):
        date = (dates or columns)[:1]
    else:
        raise InputError("no column of dates; name it Date, and write dates like 2024-01-31 13:00")
    witnesses = [c for c in dates[1:] if c.role == "time" and c.qualifier in _OF_THE_BAR_ITSELF]
    clock = [column for column in columns if _is_clock(column, date)][:1]
    if not clock and "hour" in parts:
        clock = [parts[part] for part in ("hour", "minute") if part in parts]
    is_whole = unit_of(date[0]) or date[0].mostly(_NOT_MIDNIGHT.search)
    return TimeColumns(
        date, [] if is_whole else clock, [c for c in witnesses if len({*c.sample}) > 1]
    )


def unit_of(column: Column) -> float | None:
    """As for `count_unit`, if the column counts time from an epoch."""
    return statistics.mode(map(count_unit, column.sample))


def _rank(dates: Column) -> tuple[bool, ...]:
    """The best first: headed as a time, not of the bar's end, and the most finely divided."""
    distinct, is_end = len(set(dates.sample)), dates.qualifier in ("close", "end")
    return dates.role != "time", is_end, 2 * distinct <= len(dates.sample), distinct == 1


def _is_clock(column: Column, date: list[Column]) -> bool:
    is_named = column.role in ("time", "hour") and column not in date
    if (is_named or column.place == date[-1].place + 1) and column.mostly(_CLOCK.fullmatch):
        return True
    return is_named and column.role == "time" and column.mostly(_BARE_CLOCK.fullmatch)


def _clocks(columns: list[Column], cells: Cells) -> pa.ChunkedArray:
    clocks = [cells[column] for column in columns]
    if columns[0].role == "hour" and all(len(cell) <= 2 for cell in columns[0].sample):
        return _joined([pc.utf8_lpad(part, 2, "0") for part in [*clocks, pa.scalar("")][:2]], ":")
    # 093000 or 0930, from which a spreadsheet strips the zeros in front.
    is_bare = pc.ascii_is_decimal(clocks[0])
    largest = pc.max(clocks[0].filter(is_bare).cast("float64")).as_py()
    if largest is None or 0 < largest < 100:
        return _joined(clocks, ":")
    return pc.if_else(is_bare, pc.utf8_lpad(clocks[0], 6 if largest > 2400 else 4, "0"), clocks[0])


def _joined(parts: list[pa.ChunkedArray], gap: str) -> pa.ChunkedArray:
    return parts[0] if len(parts) == 1 else pc.binary_join_element_wise(*parts, gap)


def _read(column: Column, cells: pa.ChunkedArray, dayfirst: bool | None) -> WrittenTimes:
    return read_counts(cells, unit) if (unit := unit_of(column)) else read_dates(cells, dayfirst)


def _rows_that_agree(one: WrittenTimes, other: WrittenTimes) -> int:
    """How many rows agree before one does not. Zones may differ, or one may lack the clock."""
    gaps = one.times - other.times
    known = np.sort(gaps[~np.isnat(gaps)])
    usual = known[len(known) // 2] if len(known) else INSTANT
    slips = abs(gaps - (usual if abs(usual) < DAY else INSTANT))
    is_summer_time = (slips == HOUR) & (np.count_nonzero(slips == HOUR) >= 24)
    is_at_midnight = np.logical_or(
        *(each.times == floored(each.times, DAY) for each in (one, other))
    )
    is_far = np.where(is_at_midnight, slips >= DAY, (slips >= MINUTE) & ~is_summer_time)
    return int(np.append(is_far, True).argmax())
