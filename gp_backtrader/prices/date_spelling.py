"""Where the parts of a date stand in its text, for each way of writing one."""

import re
from typing import NamedTuple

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
    (?:[T,_\s]*
        (?P<hour>\d\d|\d(?=:))(?P<colon>[:.]?)(?P<minute>\d\d)
        (?:(?P=colon)(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,6})\d*)?)?
        \s*(?:(?P<half>[ap])\.?\s?m\.?)?
        \s*(?P<zone>
            (?:Z|UTC|GMT)?\s?(?:(?P<sign>[+-])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?)?
        )
    )?"""
_SPELLINGS = [re.compile(rf"\s*{_WEEKDAY}{date}{_CLOCK}\s*", re.I | re.X) for date in _DATES]

COUNT = re.compile(r"\s*(?P<sign>-?)(?P<whole>\d{1,19})(?:[.,](?P<fraction>\d{1,12})\d*)?\s*")
_COMPACT = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d\d){0,3}")

# Counts from an epoch are told apart by size: (smallest, largest, microseconds in the unit).
SPREADSHEET_DAY = 86_400e6
_UNITS = [
    (1e4, 8e4, SPREADSHEET_DAY),
    (1e8, 4e9, 1e6),
    (1e11, 4e12, 1e3),
    (1e14, 4e15, 1.0),
    (1e17, 4e18, 1e-3),
]


class Spelling(NamedTuple):
    """A date's named parts. `month` is set where the month is written as a word."""

    match: re.Match[str]
    month: int | None


def spelling_of(text: str) -> Spelling | None:
    for pattern in _SPELLINGS:
        if match := pattern.fullmatch(text):
            name = match.groupdict().get("name")
            month = _month_number(name) if name else None
            if month or not name:
                return Spelling(match, month)
    return None


def count_unit(text: str) -> float | None:
    """Microseconds in the unit of a spreadsheet's serial date or a Unix time; None for the rest."""
    match = COUNT.fullmatch(text)
    if match is None or _COMPACT.fullmatch(text):
        return None
    return next((unit for low, high, unit in _UNITS if low <= int(match["whole"]) < high), None)


def is_written_date(text: str) -> bool:
    """Whether the text is a date that could not be a price or a volume."""
    return bool(_COMPACT.fullmatch(text) if COUNT.fullmatch(text) else spelling_of(text))


def is_date(text: str) -> bool:
    return is_written_date(text) or count_unit(text) is not None


def _month_number(name: str) -> int | None:
    start = unaccented(name)
    numbers = [
        number
        for number, names in enumerate(_MONTHS, start=1)
        if any(full_name.startswith(start) for full_name in names)
    ]
    return numbers[0] if len(numbers) == 1 else None
