"""A text file as its first few lines, and then as columns of cells, by Arrow."""

import io
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from ...errors import InputError
from ..columns.headings import Column
from ..columns.numbers import MISSING
from ..columns.time_columns import Cells
from ..row_error import RowError
from .layout import NOT_TEXT, Layout, Row, split
from .sources import BLOCK, Source

Ragged = dict[int, Row]  # the rows with too many or too few cells

_HEAD_ROWS, _HEAD_BYTES = 300, 1 << 16
# Bars have too few letters to tell more code pages apart. Of equally likely ones, the first wins.
_ENCODINGS = ["utf_8", "cp1252", "cp932", "utf_16", "utf_16_le", "utf_16_be"]


class Table:
    def __init__(self, source: Source, encoding: str | None) -> None:
        self.source = source
        self.encoding = encoding or _likely_encoding(source.read(_HEAD_BYTES))
        with self._open() as text:
            self.head = list(islice(iter(partial(text.readline, BLOCK), ""), _HEAD_ROWS))
        if not self.head:
            raise InputError("the file is empty; export it again")
        self.head[0] = self.head[0].removeprefix("\N{BYTE ORDER MARK}")

    def body(self, layout: Layout, types: dict[Column, str], decimal: str) -> tuple[Cells, Ragged]:
        """A row for each line after the header. If any is irregular, all cells are strings."""
        start, separator = layout.start, layout.separator
        # Arrow is quickest on the file itself, which must then be regular UTF-8 with no quotes.
        is_plain = separator != " " and '"' not in "".join(self.head[start:])
        is_direct = is_plain and self.encoding == "utf_8" and not self.source.is_packed
        text = None if is_direct else self._in_utf8(separator)
        with suppress(pa.ArrowInvalid):
            return self._parse(text, layout, types, decimal, None), {}
        text, lines = text or self._in_utf8(separator), dict[int, str]()
        pa.default_memory_pool().release_unused()
        try:
            cells = self._parse(text, layout, dict.fromkeys(types, "string"), decimal, lines)
        except pa.ArrowInvalid:
            for row, line in islice(enumerate(io.BytesIO(text)), start, None):
                if line.count(b'"') % 2:
                    raise RowError("a quote is never closed; remove it", row) from None
            raise InputError("the rows do not split into columns; save the file as CSV") from None
        # The ragged lines that Arrow set aside are split here, and put back in their places.
        ragged = {row: split(line, separator, start + row) for row, line in lines.items()}
        regular, aside = len(cells[layout.times.date[0]]), np.arange(len(ragged))
        places = np.insert(np.arange(regular), np.array(list(ragged), int) - aside, regular + aside)
        for column in cells if ragged else ():
            added = ["".join(row[column.place : column.place + 1]) for row in ragged.values()]
            cells[column] = pa.chunked_array([*cells[column].chunks, added])
            if min(ragged) < regular:  # A footer is in its place already.
                cells[column] = cells[column].take(places)
        for column in layout.times.all:
            cells[column] = pc.utf8_trim(cells[column], ' "')  # Arrow keeps quotes after a space
        return cells, ragged

    def _parse(
        self, text: Any, layout: Layout, types: dict[Column, str], decimal: str, ragged: Any
    ) -> Cells:
        """Parse `text` or, with none, the file. Ragged lines go into `ragged`, or else fail."""

        def set_aside(line: Any) -> str:
            ragged[line.number - 1 - layout.start] = line.text
            return "skip"

        names = [str(column.place) for column in layout.columns]
        kinds = {str(column.place): kind for column, kind in types.items()}
        # Only a lone thread knows a row's number.
        reading = ReadOptions(
            use_threads=ragged is None, skip_rows=layout.start, column_names=names
        )
        parsing = ParseOptions(invalid_row_handler=None if ragged is None else set_aside)
        parsing.delimiter, parsing.quote_char = layout.separator, bool(text) and '"'
        parsing.ignore_empty_lines = False
        converting = ConvertOptions(column_types=kinds, null_values=MISSING, decimal_point=decimal)
        converting.include_columns = list(kinds)
        with pa.BufferReader(text) if text else pa.OSFile(bytes(self.source.path)) as content:
            parsed = read_csv(content, reading, parsing, converting)
        found = layout.start + len(parsed) + len(ragged or ())
        if text and b'"' in text and found <= text.count(b"\n", 0, -1):
            raise pa.ArrowInvalid  # a quote that is left open has taken lines into its cell
        return dict(zip(types, parsed.columns, strict=True))

    def _open(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(self.source.open(), self.encoding, errors="replace")

    def _in_utf8(self, separator: str) -> bytearray:
        content = bytearray()
        with self._open() as text:
            for block in iter(partial(text.read, BLOCK), ""):
                lines = block + text.readline(BLOCK)
                content += (_unaligned(lines) if separator == " " else lines).encode()
        return content


def _unaligned(lines: str) -> str:
    """Without the runs of spaces that line columns up, in which Arrow would find empty cells."""
    while "  " in lines:
        lines = lines.replace("  ", " ")
    return lines.replace("\n ", "\n").removeprefix(" ")


def _likely_encoding(start: bytes) -> str:
    whole_lines = start[: (start.rfind(b"\n") + 1) // 2 * 2] if len(start) == _HEAD_BYTES else start
    matches = charset_normalizer.from_bytes(whole_lines, cp_isolation=_ENCODINGS, threshold=1)
    if not matches:
        raise InputError(NOT_TEXT)
    return min(matches, key=lambda m: (m.chaos, _ENCODINGS.index(m.encoding))).encoding
