"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, $1'234.50."""

import re
import statistics
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Bools, Floats
from ...errors import InputError
from ..row_error import RowError, quoted

MISSING = frozenset(
    {"", ".", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "null", "NULL", "None", "nan", "NaN"}
    | {"NA", "N/A", "n/a", "ND", "#N/A", "#NV", "#VALUE!", "#DIV/0!", "#REF!", "#NUM!", "#NAME?"}
    | {"#N/A N/A", "*****"}  # Bloomberg's and Mizuho's
)

_CURRENCY = "$€£¥₹₩ \t\N{NO-BREAK SPACE}"
_GROUPING = "'\N{RIGHT SINGLE QUOTATION MARK} \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_NUMBER = {
    decimal: rf"[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}{_GROUPING}][0-9]{{3}})+)"
    rf"(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    for decimal, other in (".,", ",.")
}
_MULTIPLES = {"K": "e3", "M": "e6", "B": "e9"}


def read_numbers(
    cells: pa.ChunkedArray, decimal: str, *, rounded: bool = False
) -> tuple[Floats, Bools]:
    """The numbers, with NaN for none; and which cells are junk, rather than marked as missing.

    `rounded` allows the likes of 12.5K, which is a volume but no price.
    """
    if not pa.types.is_string(cells.type):
        return cells.to_numpy(), np.zeros(len(cells), bool)
    coded = cells.combine_chunks().dictionary_encode()  # prices recur, so each is read once
    texts = pc.utf8_trim(coded.dictionary, _CURRENCY)
    for letter, exponent in _MULTIPLES.items() if rounded else ():
        texts = pc.replace_substring(texts, letter, exponent)
    is_readable = pc.match_substring_regex(texts, f"^{_NUMBER[decimal]}$")
    is_junk = pc.invert(pc.or_(is_readable, pc.is_in(texts, pa.array(MISSING))))
    bare = pc.replace_substring_regex(texts, f"[^0-9eE{decimal}+-]", "")
    numbers = pc.if_else(is_readable, pc.replace_substring(bare, ",", "."), "nan").cast("float64")
    rows = coded.indices.to_numpy()
    return numbers.to_numpy()[rows], is_junk.to_numpy(zero_copy_only=False)[rows]


def refuse_junk(cells: pa.ChunkedArray, is_junk: Bools, decimal: str) -> None:
    if is_junk.any():
        row = int(is_junk.argmax())
        raise RowError(f"{quoted(cells[row])} is not a price like 1234{decimal}5; mend it", row)


def is_number(cell: str) -> bool:
    return bool(_marks(cell))


def as_number(cell: str, decimal: str) -> float:
    """The size of a cell that is a number with this decimal mark; otherwise 0."""
    if decimal not in _marks(cell):
        return 0
    return float(re.sub(f"[^0-9eE{decimal}+-]", "", cell).replace(",", "."))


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
    raise InputError(
        f"the {written!r} in {quoted(example)} may mark decimals or thousands; "
        "save the numbers with a decimal point and no thousands separator"
    )


def _is_shown_by(prices: list[str], mark: str) -> bool:
    """Whether most prices read with this mark, and one of typical size reads with no other."""
    numbers = {price: number for price in prices if (number := as_number(price, mark)) > 0}
    if 2 * len(numbers) <= len({price for price in prices if is_number(price)} - {"0"}):
        return False
    typical = statistics.median(numbers.values())
    return any(_marks(price) == mark and 0.1 < n / typical < 10 for price, n in numbers.items())


@lru_cache(maxsize=4096)
def _marks(cell: str) -> str:
    """The decimal marks with which the cell is a number."""
    return "".join(mark for mark in ".," if re.fullmatch(_NUMBER[mark], cell.strip(_CURRENCY)))
