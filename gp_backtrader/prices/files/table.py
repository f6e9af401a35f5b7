"""A text file as rows of cells: the first few for its layout, and then all of them, by Arrow."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...errors import InputError
from ..columns.numbers import MISSING
from ..row_error import RowError
from .sources import BLOCK, Source

Row = list[str]
_Lines = dict[int, str]

_HEAD_ROWS = 300
_SEPARATORS = "\t;|, "  # where a row has several, the later ones are inside its cells
# Bars have too few letters to tell more code pages apart. Of equally likely ones, the first wins.
_ENCODINGS = ["utf_8", "cp1252", "cp932", "utf_16", "utf_16_le", "utf_16_be"]
_NOT_TEXT = "this is not text; save the file as CSV, or give encoding= (--encoding)"


class Table(NamedTuple):
    source: Source
    encoding: str
    separator: str
    head: list[str]  # the first lines


class Body(NamedTuple):
    """A row for each line, blank ones too."""

    cells: dict[int, pa.ChunkedArray]
    ragged: dict[int, Row]  # the rows with too many or too few cells


def open_table(source: Source, encoding: str | None) -> Table:
    encoding = encoding or _likely_encoding(source.read(1 << 16))
    with _open(source, encoding) as text:
        head = list(islice(iter(partial(text.readline, BLOCK), ""), _HEAD_ROWS))
    if not head:
        raise InputError("the file is empty; export it again")
    head[0] = head[0].removeprefix("\N{BYTE ORDER MARK}")
    return Table(source, encoding, _separator(head), head)


def split(line: str, separator: str, row: int) -> Row:
    if "\0" not in line:
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            return [cell.strip() for cell in cells]
    raise RowError(_NOT_TEXT, row)


def read_body(table: Table, start: int, width: int, types: dict[int, str], decimal: str) -> Body:
    """The rows from `start` on. If any is irregular, all the columns come as strings."""
    with suppress(pa.ArrowInvalid):
        return Body(_parse(table, start, width, types, decimal, None), {})
    pa.default_memory_pool().release_unused()
    lines: _Lines = {}
    try:
        cells = _parse(table, start, width, dict.fromkeys(types, "string"), decimal, lines)
    except pa.ArrowInvalid:
        raise _open_quote(table, start) from None
    # The ragged lines that Arrow set aside are split here, and put back in their places.
    ragged = {row: split(line, table.separator, start + row) for row, line in lines.items()}
    regular, aside = len(cells[min(cells)]), np.arange(len(ragged))
    places = np.insert(np.arange(regular), np.array(list(ragged), int) - aside, regular + aside)
    for n in cells:
        added = pa.array(["".join(row[n : n + 1]) for row in ragged.values()], "string")
        cells[n] = pc.utf8_trim(pa.chunked_array([*cells[n].chunks, added]).take(places), ' "')
    return Body(cells, ragged)


def _parse(
    table: Table, start: int, width: int, types: dict[int, str], decimal: str, ragged: _Lines | None
) -> dict[int, pa.ChunkedArray]:
    """A line with too many or too few cells goes into `ragged`, or fails if there is none."""

    def set_aside(lines: _Lines, line: Any) -> str:
        lines[line.number - 1 - start] = line.text
        return "skip"

    # Arrow is quickest on the file itself, which must then be regular UTF-8 with no quotes.
    is_plain = table.separator != " " and not any('"' in line for line in table.head[start:])
    is_direct = is_plain and ragged is None and table.encoding == "utf_8"
    is_direct &= not table.source.is_packed
    text = b"" if is_direct else _in_utf8(table)
    with pa.OSFile(bytes(table.source.path)) if is_direct else pa.BufferReader(text) as content:
        parsed = pyarrow.csv.read_csv(
            content,
            pyarrow.csv.ReadOptions(
                skip_rows=start,
                column_names=[str(n) for n in range(width)],
                use_threads=ragged is None,  # only one thread knows a row's number
            ),
            pyarrow.csv.ParseOptions(
                delimiter=table.separator,
                quote_char=not is_direct and '"',
                ignore_empty_lines=False,
                invalid_row_handler=None if ragged is None else partial(set_aside, ragged),
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=[str(n) for n in types],
                column_types={str(n): kind for n, kind in types.items()},
                null_values=MISSING,
                decimal_point=decimal,
            ),
        )
    if text and start + len(parsed) + len(ragged or ()) != text.count(b"\n", 0, -1) + 1:
        raise _open_quote(table, start)
    return dict(zip(types, parsed.columns, strict=True))


def _open_quote(table: Table, start: int) -> InputError:
    """A quote that is left open takes the lines after it into its cell."""
    with _open(table.source, table.encoding) as text:
        for row, line in islice(enumerate(text), start, None):
            if line.count('"') % 2:
                return RowError("a quote is never closed; remove it", row)
    return InputError("the rows do not split into columns; save the file as CSV")


def _separator(lines: list[str]) -> str:
    # The sniffer is shown the usual forms of row, as titles and footers would mislead it.
    masked = [re.sub(r"\d+", "0", line[:1000].strip(" \n")) for line in lines]
    forms = Counter(form for form in masked if form.count("0") >= 2)
    if not forms:
        raise InputError("no rows of prices or rates; export them again, or check the encoding")
    usual = [form for form, count in forms.items() if 2 * count > max(forms.values())]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        return sniffer.sniff("\n".join(usual[-10:]), _SEPARATORS).delimiter
    except csv.Error:
        raise InputError("no columns of dates and numbers; save the file as CSV") from None


def _open(source: Source, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(source.open(), encoding, errors="replace")


def _in_utf8(table: Table) -> bytearray:
    content = bytearray()
    with _open(table.source, table.encoding) as text:
        for block in iter(partial(text.read, BLOCK), ""):
            lines = block + text.readline(BLOCK)
            content += (_unaligned(lines) if table.separator == " " else lines).encode()
    return content


def _unaligned(lines: str) -> str:
    """Without the runs of spaces that line columns up, in which Arrow would find empty cells."""
    while "  " in lines:
        lines = lines.replace("  ", " ")
    return lines.replace("\n ", "\n").removeprefix(" ")


def _likely_encoding(start: bytes) -> str:
    whole_lines = start[: (start.rfind(b"\n") + 1) // 2 * 2] if len(start) == 1 << 16 else start
    matches = charset_normalizer.from_bytes(whole_lines, cp_isolation=_ENCODINGS, threshold=1)
    if not matches:
        raise InputError(_NOT_TEXT)
    return min(matches, key=lambda m: (m.chaos, _ENCODINGS.index(m.encoding))).encoding
