"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, $1'234.50."""

import re
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Bools, Floats
from ...errors import InputError
from ..row_error import refuse_first
from .headings import Column

MISSING = frozenset(
    {"", " ", ".", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "null", "NULL", "None", "nan", "NaN"}
    | {"NA", "N/A", "n/a", "ND", "#N/A", "#NV", "#VALUE!", "#DIV/0!", "#REF!", "#NUM!", "#NAME?"}
    | {"#N/A N/A", "*****"}  # Bloomberg's and Mizuho's
)

_AROUND = '$€£¥₹₩" \t\N{NO-BREAK SPACE}'
_GROUPING = "'\N{RIGHT SINGLE QUOTATION MARK} \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_NUMBER = {
    decimal: rf"[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}{_GROUPING}][0-9]{{3}})+)"
    rf"(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    for decimal, other in (".,", ",.")
}


def read_numbers(cells: pa.ChunkedArray, decimal: str, *, rounded: bool = False) -> Floats:
    """NaN where a cell is no number. `rounded` allows 12.5K, which is a volume but no price."""
    if not pa.types.is_string(cells.type):
        return np.asarray(cells)
    coded = cells.dictionary_encode().combine_chunks()  # prices recur, so each is read once
    texts = pc.utf8_trim(coded.dictionary, _AROUND)
    for letter, exponent in {"K": "e3", "M": "e6", "B": "e9"}.items() if rounded else ():
        texts = pc.replace_substring(texts, letter, exponent)
    is_readable = pc.match_substring_regex(texts, f"^{_NUMBER[decimal]}$")
    bare = pc.replace_substring_regex(texts, f"[^0-9eE{decimal}+-]", "")
    numbers = pc.if_else(is_readable, pc.replace_substring(bare, ",", "."), "nan").cast("float64")
    return np.asarray(numbers.take(coded.indices))


def make_floats(column: Column, decimal: str, is_needed: Bools | bool) -> None:
    """Turn its cells into floats: a price is needed in the given rows, and a volume in none."""
    cells = column.cells
    column.cells = read_numbers(cells, decimal, rounded=is_needed is False)
    if pa.types.is_string(cells.type) and (is_unread := is_needed & np.isnan(column.cells)).any():
        is_missing = np.asarray(pc.is_in(pc.utf8_trim(cells, _AROUND), pa.array(MISSING)), bool)
        message = f"{{}} is not a price or rate like 1234{decimal}5; mend it"
        refuse_first(is_unread & ~is_missing, message, cells)


def is_number(cell: str) -> bool:
    return bool(_marks(cell))


def sizes(cells: list[str], decimal: str) -> Floats:
    """Each cell's number without its sign; 0 where it is none with this decimal mark."""
    return np.nan_to_num(np.abs(read_numbers(pa.chunked_array([cells], "string"), decimal)))


def decimal_mark(columns: list[Column], others: list[Column], separator: str) -> str:
    """The mark that the prices show, or that the file bears out where they all look like 1,234."""
    prices = sorted({c for each in columns for c in each.sample if _marks(c) and c.strip("-0.,")})
    for mark in ".," if prices else "":
        # A damaged cell shows nothing: it must be of the usual size, and most must read its way.
        numbers = sizes(prices, mark)
        is_usual = (np.median(numbers) / 10 < numbers) & (numbers < np.median(numbers) * 10)
        if mark in map(_marks, np.array(prices)[is_usual]):
            return mark
    written = max(".,", key="".join(cell for c in columns for cell in c.sample).count)
    if not (example := next((price for price in prices if written in price), None)):
        return written
    elsewhere = {_marks(cell.rstrip("%KMB")) for c in others for cell in c.sample} & {".", ","}
    if elsewhere == {"."} and separator == ",":
        return "."
    # A semicolon is what spreadsheets write where the comma is taken by decimals.
    if written in elsewhere or (not elsewhere and (written == "." or separator == ";")):
        return written
    raise InputError(
        f"the {written!r} in {example!r} may mark decimals or thousands; "
        "save the numbers with a decimal point and no thousands separator"
    )


@lru_cache(maxsize=4096)
def _marks(cell: str) -> str:
    """The decimal marks with which the cell is a number."""
    return "".join(mark for mark in ".," if re.fullmatch(_NUMBER[mark], cell.strip(_AROUND)))
