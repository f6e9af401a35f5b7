"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, $1'234.50."""

import math
import re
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
    """The mark that the prices show; where they read both ways, the one that the file shows."""
    for cells in (prices, (cell.rstrip("%KMB") for cell in other_cells)):
        shown = [marks for marks in map(_marks, cells) if len(marks) == 1]
        if shown:
            return max(".,", key=shown.count)
    with_comma = next((price for price in prices if "," in price), None)
    if with_comma is None:
        return "."
    if separator == ";":  # what spreadsheets write where the comma is taken by decimals
        return ","
    raise FileError(
        f"the comma in {quoted(with_comma)} may mark decimals or thousands; "
        "save the prices with a decimal point and no thousands separator"
    )


def _marks(cell: str) -> str:
    """The decimal marks with which the cell is a number."""
    return "".join(mark for mark in ".," if _NUMBER[mark].fullmatch(cell.strip(_CURRENCY)))
