"""Which columns hold the time of a bar, and reading them as one."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Bools, Times
from ...errors import InputError
from ..bars import RawBars
from ..row_error import refuse_first
from ..spacing import DAY, HOUR, INSTANT, MINUTE, floored
from .dates import count_unit, is_date, read_times
from .day_order import Readings, settled
from .headings import Column

NOT_A_DATE = "{} is not a date like 2024-01-31 13:00; mend or delete the row"
_CLOCK = re.compile(r"\d\d?(:\d\d.*|[- ]?[ap]m)", re.I)
_BARE_CLOCK = re.compile(r"\d{1,6}|\d\d?\.\d\d(\.\d\d)?")
_NOT_MIDNIGHT = re.compile(r"[1-9]\d?:\d\d|:0?[1-9]")
_OF_THE_BAR_ITSELF = {"", "open", "start", "utc", "gmt", "local"}


class TimeColumns:
    """The `date` and the `clock`, each whole or in parts, and the `witnesses` of the same times."""

    def __init__(self, columns: list[Column]) -> None:
        parts = {column.role: column for column in columns if column.mostly(str.isdigit)}
        # A price or a volume can pass for a count, which so needs a heading or the first place.
        found = [c for c in columns if c.role == "time" or not c.mostly(count_unit)]
        found = [column for column in found if column.mostly(is_date)]
        # Beside a date, 040000 is a time of day, and no spreadsheet's serial date.
        dates = [c for c in found if not c.mostly(_BARE_CLOCK.fullmatch)] or found[:1]
        dates.sort(key=_rank)
        if not dates and {"year", "month", "day"} <= parts.keys():
            self.date = [parts["year"], parts["month"], parts["day"]]
        elif dates or (columns[0].mostly(is_date) and columns[0].role in ("", "last")):
            self.date = (dates or columns)[:1]
        else:
            raise InputError("no column of dates; name it Date, and write dates like 2024-01-31")
        clock = [column for column in columns if _is_clock(column, self.date)][:1]
        if not clock and "hour" in parts:
            clock = [parts[part] for part in ("hour", "minute") if part in parts]
        is_whole = self.date[0].mostly(count_unit) or self.date[0].mostly(_NOT_MIDNIGHT.search)
        self.clock = [] if is_whole else clock
        others = [c for c in dates[1:] if c.role == "time" and c.qualifier in _OF_THE_BAR_ITSELF]
        self.witnesses = [column for column in others if len(set(column.sample)) > 1]
        self.all = self.date + self.clock + self.witnesses

    def texts(self) -> pa.ChunkedArray:
        """The date and the time of day in one cell."""
        dates = _joined([column.cells for column in self.date], "-")
        return _joined([dates, _clocks(self.clock)], " ") if self.clock else dates

    def read(self, dayfirst: bool | None) -> RawBars:
        """Bars with no prices yet, NaT if undated. A row whose dates disagree is refused."""
        cells = self.texts()
        raw = read_times(cells, self.date[0].sample, lambda each: settled(each, cells, dayfirst))

        def nearest(readings: Readings) -> Times:  # A witness may have either part first.
            whole = [np.fmax(times, readings[""]) for times in readings.values()]
            return min(whole, key=lambda t: (np.isnat(t).sum(), _clashes(raw.bars.times, t).sum()))

        for witness in self.witnesses:
            theirs = read_times(witness.cells, witness.sample, nearest).bars.times
            message = "the times {} and {} disagree; mend or drop a column"
            refuse_first(_clashes(raw.bars.times, theirs), message, cells, witness.cells)
        return raw


def _rank(dates: Column) -> tuple[bool, ...]:
    """The best first: headed as a time, not of the bar's end, and the most finely divided."""
    distinct, is_end = len(set(dates.sample)), dates.qualifier in ("close", "end")
    return dates.role != "time", is_end, 2 * distinct <= len(dates.sample), distinct == 1


def _is_clock(column: Column, date: list[Column]) -> bool:
    is_named = column.role in ("time", "hour") and column not in date
    is_likely = is_named or column.place == date[-1].place + 1
    is_bare = is_named and column.role == "time" and column.mostly(_BARE_CLOCK.fullmatch)
    return is_bare or (is_likely and column.mostly(_CLOCK.fullmatch))


def _clocks(columns: list[Column]) -> pa.ChunkedArray:
    # A spreadsheet strips the zeros in front: of 09 and 05, or of 0930 or 093000.
    clock, *minutes = (pc.utf8_trim(column.cells, " ") for column in columns)
    if columns[0].role == "hour" and columns[0].mostly(lambda cell: len(cell) <= 2):
        return _joined([clock, *(pc.utf8_lpad(each, 2, "0") for each in minutes), "00"], ":")
    largest = pc.max(clock.filter(is_bare := pc.ascii_is_decimal(clock)).cast("float64")).as_py()
    digits = 0 if largest is None or 0 < largest < 100 else 6 if largest > 2400 else 4
    return pc.if_else(is_bare, pc.utf8_lpad(clock, digits, "0"), clock) if digits else clock


def _joined(parts: list[pa.ChunkedArray], gap: str) -> pa.ChunkedArray:
    return parts[0] if len(parts) == 1 else pc.binary_join_element_wise(*parts, gap)


def _clashes(times: Times, theirs: Times) -> Bools:
    """Where two columns have other times. Their zones may differ, or one may lack the clock."""
    gaps = times - theirs
    usual = np.sort(gaps)[np.count_nonzero(~np.isnat(gaps)) // 2]  # the median: NaT sorts last
    slips = abs(gaps - (usual if abs(usual) < DAY else INSTANT))
    is_summer_time = (slips == HOUR) & (np.count_nonzero(slips == HOUR) >= 24)
    is_at_midnight = (times == floored(times, DAY)) | (theirs == floored(theirs, DAY))
    return np.where(is_at_midnight, slips >= DAY, (slips >= MINUTE) & ~is_summer_time)
