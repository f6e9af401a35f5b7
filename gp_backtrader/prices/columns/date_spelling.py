"""Where the parts of a date stand in its text, for each way of writing one."""

import re
from functools import lru_cache
from typing import Literal

from .headings import unaccented

# English, German, French, Spanish, Portuguese, Italian and Dutch.
_MONTH_NAMES = """
    january januar janvier enero janeiro gennaio januari
    february februar fevrier febrero fevereiro febbraio februari
    march marz mrz mars marzo marco maart mrt
    april avril abril aprile
    may mai mayo maio maggio mei
    june juni juin junio junho giugno
    july juli juillet julio julho luglio
    august aout agosto augustus
    september septembre septiembre setembro settembre
    october oktober octobre octubre outubro ottobre
    november novembre noviembre novembro
    december dezember decembre diciembre dezembro dicembre
"""
_MONTHS = [line.split() for line in _MONTH_NAMES.strip().splitlines()]

_GAP = r"\s?[-/.年月년월]\s?"
_NAME = r"[-/.\s]*(?:de\s)?(?P<name>[^\W\d_]{3,})[-/.,\s]*(?:de\s)?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)(?!\d)"
_DATES = [
    rf"(?P<year>\d{{4}}){_GAP}(?P<month>\d\d?){_GAP}{_DAY}(?!\d)[.日일]?",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    rf"(?P<either>){_DAY}{_GAP}(?P<month>\d\d?){_GAP}{_YEAR}",  # or the month, then the day
    rf"{_DAY}{_NAME}{_YEAR}",
    rf"{_NAME}{_DAY}[-/,\s]+{_YEAR}",
    rf"(?P<year>\d{{4}}){_NAME}{_DAY}(?!\d)",
]
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?"
_CLOCK = r"""
    (?:\s?\(\w{1,3}\))?  # a weekday, as Japanese dates have it
    (?:[T,_\s]*
        (?P<clock>
            (?P<hour>\d\d|\d(?=\D))
            (?:(?P<colon>[:.]?)(?P<minute>\d\d)(?:(?P=colon)(?P<second>\d\d))?|(?=[-\s]?[ap]))
        )
        (?(second)(?:(?:[.,:\s]|(?<=\d{6}))(?P<fraction>[0-9]{1,6})\d*)?)
        (?:[-\s]*(?P<half>[ap])\.?\s?m\.?)?
        \s*(?P<zone>(?:Z|UTC|GMT)?\s?(?:[+-]\d\d?(?::?\d\d)?)?)
    )?"""
_SPELLINGS = [
    re.compile(rf"\s*{_WEEKDAY}(?P<date>{date}){_CLOCK}\s*", re.I | re.X) for date in _DATES
]
_COUNT = re.compile(r"(\d{1,19})(?:[.,]\d+)?")
_COMPACT = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d((\d\d){0,3}|\d{9})")

Order = Literal["day", "month", "year"]

# Counts from an epoch are told apart by size: (smallest, largest, microseconds in the unit).
SPREADSHEET_DAY = 86_400e6
UNIX_UNITS = [(1e8, 4e9, 1e6), (1e11, 4e12, 1e3), (1e14, 4e15, 1.0), (1e17, 4e18, 1e-3)]


@lru_cache(maxsize=1024)
def spelling_of(text: str) -> re.Match[str] | None:
    """The named parts of a date and its time, if that is what the text is."""
    for pattern in _SPELLINGS:
        match = pattern.fullmatch(text)
        if match and ("name" not in match.groupdict() or month_named(match)):
            return match
    return None


def date_formats(spelling: re.Match[str]) -> dict[Order | None, str]:
    """The date's format for pandas; if its order is open, one for each part that may be first."""
    year = "%Y" if len(spelling["year"]) == 4 else "%y"
    if "either" not in spelling.groupdict():
        return {None: _format(spelling, day="%d", month="%m", year=year)}
    formats: dict[Order | None, str] = {
        "day": _format(spelling, day="%d", month="%m", year=year),
        "month": _format(spelling, day="%m", month="%d", year=year),
    }
    if year == "%y":
        formats["year"] = _format(spelling, day="%y", month="%m", year="%d")
    return formats


def clock_format(spelling: re.Match[str]) -> str:
    parts = {"hour": "%I" if spelling["half"] else "%H", "minute": "%M", "second": "%S"}
    return (spelling["colon"] or "").join(code for part, code in parts.items() if spelling[part])


def month_named(spelling: re.Match[str]) -> int | None:
    """The month's number, if it is written as a word."""
    start = unaccented(spelling.groupdict().get("name", "?"))
    found = [n for n, names in enumerate(_MONTHS, 1) if any(m.startswith(start) for m in names)]
    return found[0] if len(found) == 1 else None


def count_unit(text: str) -> float | None:
    """Microseconds in the unit of a spreadsheet's serial date or a Unix time; None for the rest."""
    match = _COUNT.fullmatch(text.removeprefix("-"))
    if match is None or _COMPACT.fullmatch(text):
        return None
    units = [(1e4, 8e4, SPREADSHEET_DAY), *UNIX_UNITS]
    return next((unit for low, high, unit in units if low <= int(match[1]) < high), None)


def is_written_date(text: str) -> bool:
    """Whether the text is a date that could not be a price or a volume."""
    return bool(_COMPACT.fullmatch(text) if _COUNT.fullmatch(text) else spelling_of(text))


def is_date(text: str) -> bool:
    return is_written_date(text) or count_unit(text) is not None


def _format(spelling: re.Match[str], **codes: str) -> str:
    text = spelling.string[: spelling.end("date")]
    for part in sorted(codes.keys() & spelling.groupdict(), key=spelling.start, reverse=True):
        text = text[: spelling.start(part)] + codes[part] + text[spelling.end(part) :]
    return text[spelling.start("date") :]
