"""A text file as rows of cells: the first few for its layout, and then all of them, by Arrow."""

import csv
import io
import re
from collections import Counter
from functools import cached_property, partial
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

_HEAD_ROWS = 300
_SEPARATORS = "\t;|, "  # where a row has several, the later ones are inside its cells
# Bars have too few letters to tell more code pages apart. Of equally likely ones, the first wins.
_ENCODINGS = ["utf_8", "cp1252", "cp932", "utf_16", "utf_16_le", "utf_16_be"]
_NOT_TEXT = "this is not text; save the prices as CSV, or give encoding= (--encoding)"


class Body(NamedTuple):
    """A row for each line, blank ones too."""

    cells: dict[int, pa.ChunkedArray]
    ragged: dict[int, Row]  # the rows with too many or too few cells


class Table:
    def __init__(self, source: Source, encoding: str | None) -> None:
        self._source = source
        self._encoding = encoding or _likely_encoding(source.read(1 << 16))
        with self._open() as text:
            self._lines = list(islice(iter(partial(text.readline, BLOCK), ""), _HEAD_ROWS))
        self._lines[:1] = [line.removeprefix("\N{BYTE ORDER MARK}") for line in self._lines[:1]]

    @cached_property
    def separator(self) -> str:
        # The sniffer is shown the usual forms of row, as titles and footers would mislead it.
        masked = [re.sub(r"\d+", "0", line[:1000].strip(" \n")) for line in self._lines]
        forms = Counter(form for form in masked if form.count("0") >= 2)
        if not forms:
            raise InputError("no rows of prices; export the bars again, or check the encoding")
        usual = [form for form, count in forms.items() if 2 * count > max(forms.values())]
        sniffer = csv.Sniffer()
        sniffer.preferred = list(_SEPARATORS)
        try:
            return sniffer.sniff("\n".join(usual[-10:]), _SEPARATORS).delimiter
        except csv.Error:
            raise InputError("no columns of dates and prices; save the prices as CSV") from None

    @cached_property
    def head(self) -> list[Row]:
        if not self._lines:
            raise InputError("the file is empty; export the bars again")
        return [self._split(line, row) for row, line in enumerate(self._lines)]

    def body(self, start: int, width: int, types: dict[int, str], decimal: str) -> Body:
        """The rows from `start` on. If any is irregular, all the columns come as strings."""
        is_plain = self._encoding == "utf_8" and not self._source.is_packed
        is_quoted = any('"' in line for line in self._lines[start:])
        is_direct = is_plain and not is_quoted and self.separator != " "
        try:
            return Body(self._parse(start, width, types, decimal, is_direct=is_direct), {})
        except pa.ArrowInvalid:
            pa.default_memory_pool().release_unused()
        # Arrow sets the ragged rows aside. They are split here, and put back in their places.
        lines: dict[int, str] = {}
        try:
            cells = self._parse(start, width, dict.fromkeys(types, "string"), ".", set_aside=lines)
        except pa.ArrowInvalid:
            raise self._open_quote(start) from None
        ragged = {row: self._split(line, start + row) for row, line in lines.items()}
        is_ragged = np.zeros(len(cells[min(cells)]) + len(ragged), bool)
        is_ragged[list(ragged)] = True
        places = np.argsort(np.argsort(is_ragged, kind="stable"), kind="stable")
        for n in cells:
            added = pa.array(["".join(row[n : n + 1]) for row in ragged.values()], "string")
            cells[n] = pc.utf8_trim(pa.chunked_array([*cells[n].chunks, added]).take(places), ' "')
        return Body(cells, ragged)

    def _parse(
        self,
        start: int,
        width: int,
        types: dict[int, str],
        decimal: str,
        *,
        is_direct: bool = False,
        set_aside: dict[int, str] | None = None,
    ) -> dict[int, pa.ChunkedArray]:
        """`is_direct` lets Arrow read the file itself, which must be UTF-8 with no quotes."""
        ragged = {} if set_aside is None else set_aside

        def on_ragged(line: Any) -> str:
            ragged[line.number - 1 - start] = line.text
            return "skip"

        text = b"" if is_direct else self._in_utf8()
        with pa.OSFile(str(self._source.path)) if is_direct else pa.BufferReader(text) as content:
            table = pyarrow.csv.read_csv(
                content,
                pyarrow.csv.ReadOptions(
                    skip_rows=start,
                    column_names=[str(n) for n in range(width)],
                    use_threads=set_aside is None,  # only one thread knows a row's number
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator,
                    quote_char=not is_direct and '"',
                    ignore_empty_lines=False,
                    invalid_row_handler=None if set_aside is None else on_ragged,
                ),
                pyarrow.csv.ConvertOptions(
                    include_columns=[str(n) for n in types],
                    column_types={str(n): kind for n, kind in types.items()},
                    null_values=MISSING,
                    decimal_point=decimal,
                ),
            )
        if text and start + len(table) + len(ragged) != text.count(b"\n", 0, -1) + 1:
            raise self._open_quote(start)
        return dict(zip(types, table.columns, strict=True))

    def _open_quote(self, start: int) -> InputError:
        """A quote that is left open takes the lines after it into its cell."""
        with self._open() as text:
            for row, line in islice(enumerate(text), start, None):
                if line.count('"') % 2:
                    return RowError("a quote is never closed; remove it", row)
        return InputError("the rows do not split into columns; save the prices as CSV")

    def _split(self, line: str, row: int) -> Row:
        if "\0" in line:
            raise RowError(_NOT_TEXT, row)
        try:
            cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        except csv.Error:
            raise RowError(_NOT_TEXT, row) from None
        return [cell.strip() for cell in cells]

    def _open(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(self._source.open(), self._encoding, errors="replace")

    def _in_utf8(self) -> bytearray:
        content = bytearray()
        with self._open() as text:
            for block in iter(partial(text.read, BLOCK), ""):
                lines = block + text.readline(BLOCK)
                content += (_unaligned(lines) if self.separator == " " else lines).encode()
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
