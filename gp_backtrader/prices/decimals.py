"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, $1'234.50."""

import math
import re
import statistics
from collections.abc import Iterable

from .fault import FileError, quoted

MISSING = frozenset(
    {"", ".", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "null", "NULL", "None", "nan", "NaN"}
    | {"NA", "N/A", "n/a", "ND", "#N/A", "#NV", "#VALUE!", "#DIV/0!", "#REF!", "#NUM!", "#NAME?"}
)

_CURRENCY = "$€£¥₹₩ \t\N{NO-BREAK SPACE}"
_GROUPING = "'\N{RIGHT SINGLE QUOTATION MARK} \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_NUMBER = {
    decimal: re.compile(
        rf"[+-]?(?:\d+|[1-9]\d{{0,2}}(?:[{other}{_GROUPING}]\d{{3}})+|(?=[{decimal}]\d))"
        rf"(?:[{decimal}]\d*)?(?:[eE][+-]?\d+)?"
    )
    for decimal, other in (".,", ",.")
}
_TO_PLAIN = {
    ".": str.maketrans("", "", "," + _GROUPING),
    ",": str.maketrans(",", ".", "." + _GROUPING),
}


def as_number(cell: str, decimal: str) -> float | None:
    """NaN for a cell that marks a missing value; None for one that is no number."""
    text = cell.strip(_CURRENCY)
    if text in MISSING:
        return math.nan
    return float(text.translate(_TO_PLAIN[decimal])) if _NUMBER[decimal].fullmatch(text) else None


def is_number(cell: str) -> bool:
    return bool(_marks(cell))


def decimal_mark(prices: list[str], other_cells: Iterable[str], separator: str) -> str:
    """The mark that the prices show, or that the file bears out where they all look like 1,234."""
    for mark in ".,":
        if _is_shown_by(prices, mark):
            return mark
    written = max(".,", key=lambda mark: sum(mark in price for price in prices))
    example = next((price for price in prices if written in price), None)
    if example is None:
        return "."
    elsewhere = {_marks(cell.rstrip("%KMB")) for cell in other_cells} & {".", ","}
    if elsewhere == {"."} and separator == ",":
        return "."
    # A semicolon is what spreadsheets write where the comma is taken by decimals.
    if written in elsewhere or (not elsewhere and (written == "." or separator == ";")):
        return written
    raise FileError(
        f"the {written!r} in {quoted(example)} may mark decimals or thousands; "
        "save the numbers with a decimal point and no thousands separator"
    )


def _is_shown_by(prices: list[str], mark: str) -> bool:
    """Whether most prices read with this mark, and one of typical size reads with no other."""
    numbers = {price: number for price in prices if (number := as_number(price, mark) or 0) > 0}
    if 2 * len(numbers) <= len({price for price in prices if is_number(price)} - {"0"}):
        return False
    typical = statistics.median(numbers.values())
    return any(_marks(price) == mark and 0.1 < n / typical < 10 for price, n in numbers.items())


def _marks(cell: str) -> str:
    """The decimal marks with which the cell is a number."""
    return "".join(mark for mark in ".," if _NUMBER[mark].fullmatch(cell.strip(_CURRENCY)))
