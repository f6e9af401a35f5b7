"""Where the parts of a date stand in its text, for each way of writing one.

The patterns match a text's shape, in which every digit is a 0: 31/01/2024 has the shape 00/00/0000.
"""

import re
from functools import lru_cache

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
_CLOCK = r"""
    (?:\s?\(\w{1,3}\))?  # a weekday, as Japanese dates have it
    (?:[T,_\s]*(?P<hour>00|0(?=\D))
        (?:(?P<colon>[:.]?)(?P<minute>00)(?:(?P=colon)(?P<second>00))?|(?=[-\s]?[ap]))
        (?(second)(?:(?:[.,:\s]|(?<=000000))(?P<fraction>0{1,6})0*)?)
        (?:[-\s]*(?P<half>[ap])\.?\s?m\.?)?
        \s*(?P<utc>Z|UTC|GMT)?\s?(?:(?P<sign>[+-])(?P<zone_hour>00?)(?::?(?P<zone_minute>00))?)?
    )?"""
_SPELLINGS = [re.compile(rf"\s*{_WEEKDAY}{date}{_CLOCK}\s*", re.I | re.X) for date in _DATES]
_COUNT = re.compile(r"(\d{1,19})(?:[.,]\d+)?")
_COMPACT = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d((\d\d){0,3}|\d{9})")

DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"000000000")

# Counts from an epoch are told apart by size: (smallest, largest, microseconds in the unit).
SPREADSHEET_DAY = 86_400e6
UNIX_UNITS = [(1e8, 4e9, 1e6), (1e11, 4e12, 1e3), (1e14, 4e15, 1.0), (1e17, 4e18, 1e-3)]


@lru_cache(maxsize=1024)
def spelling_of(shape: str) -> re.Match[str] | None:
    """The named parts of a date and its time, if this is the shape of one."""
    for pattern in _SPELLINGS:
        match = len(shape) < 80 and pattern.fullmatch(shape)
        if match and ("name" not in match.groupdict() or month_named(match)):
            return match
    return None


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
    shape = text.translate(DIGITS_AS_ZEROS)
    return bool(_COMPACT.fullmatch(text) if _COUNT.fullmatch(text) else spelling_of(shape))


def is_date(text: str) -> bool:
    return is_written_date(text) or count_unit(text) is not None
