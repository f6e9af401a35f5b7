"""A text without its titles and its footer, as columns of cells, by Arrow."""

import io
from contextlib import suppress
from itertools import islice

import charset_normalizer
import numpy as np
import pyarrow as pa
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from ...errors import InputError
from ..columns.headings import Column
from ..columns.numbers import MISSING
from ..row_error import RowError, refuse_first
from .binary import workbook_text
from .layout import MOST_REMARKS, Layout, split
from .sources import BLOCK, Source

_NOT_TEXT = "this is not text; save the file as CSV, or give encoding= (--encoding)"
_HEAD_LINES, _TELLING_BYTES, _SPACE = 300, 1 << 16, ord(" ")
# Bars have too few letters to tell more code pages apart. Of equally likely ones, the first wins.
_ENCODINGS = ["utf_8", "cp1252", "cp932", "utf_16", "utf_16_le", "utf_16_be"]


class Table:
    def __init__(self, source: Source, encoding: str | None) -> None:
        text = self._text = memoryview(_in_utf8(source, encoding))
        lines = io.TextIOWrapper(pa.BufferReader(text), "utf-8-sig", "replace")
        if not (head := list(islice(lines, _HEAD_LINES))):
            raise InputError("the file is empty; export it again")
        refuse_first(np.array(["\0" in line for line in head]), _NOT_TEXT)
        self.layout, self.footer_lines = Layout(head), 0
        for line in reversed(bytes(text[-BLOCK:]).splitlines(keepends=True)):
            row = split(line.decode(errors="replace"), self.layout.separator)
            if self.footer_lines == MOST_REMARKS or not self.layout.is_remark(row):
                break
            self._text = self._text[: -len(line)]
            self.footer_lines += any(row)
        # Arrow would find empty cells in a run of spaces, and miss a quote after a space.
        if any(padding in "".join(head[self.layout.start :]) for padding in ("  ", "\n ", ' "')):
            codes, separator = np.asarray(self._text), ord(self.layout.separator)
            is_in_cell = np.append(False, (codes[:-1] > _SPACE) & (codes[:-1] != separator))
            self._text = codes[is_in_cell | (codes != _SPACE)].data

    def load(self, types: dict[Column, str], decimal: str, close: Column) -> None:
        """Give the columns a cell for each line: of these types if all fit, or else strings."""
        for _attempt in ("as it is", "evened out"):
            for kinds in (types, dict.fromkeys(types, "string")):
                with suppress(pa.ArrowInvalid):
                    return self._parse(kinds, decimal)
            self._even_out(close)
        raise InputError("the rows do not split into columns; save the file as CSV")

    def _parse(self, types: dict[Column, str], decimal: str) -> None:
        names, start = [str(column.place) for column in self.layout.columns], self.layout.start
        kinds = {str(column.place): kind for column, kind in types.items()}
        kinds |= dict.fromkeys(names[self.layout.headed :], "null")  # these must be blank
        reading = ReadOptions(skip_rows=start, column_names=names)
        parsing = ParseOptions(delimiter=self.layout.separator, ignore_empty_lines=False)
        converting = ConvertOptions(column_types=kinds, null_values=MISSING, decimal_point=decimal)
        converting.include_columns = list(kinds)
        codes = np.asarray(self._text)[:-2]
        breaks = max(np.count_nonzero(codes == end) for end in b"\n\r") if ord('"') in codes else 0
        table = read_csv(pa.BufferReader(self._text), reading, parsing, converting)
        if start + len(table) <= breaks:
            raise pa.ArrowInvalid  # a quote that is left open has taken lines into its cell
        for column in types:
            column.cells = table[str(column.place)]
        del self._text  # or millions of ticks would be held twice

    def _even_out(self, close: Column) -> None:
        """Give each line the usual number of cells. One that ends before the close gets blanks."""
        layout, width, evened = self.layout, len(self.layout.columns), bytearray()
        gap, end = layout.separator, layout.separator * (width - layout.headed) + "\n"
        for n, line in enumerate(io.TextIOWrapper(io.BytesIO(self._text), "utf-8-sig", "replace")):
            is_even = line.count(gap) == width - 1 and line.count('"') in (0, 2 * width)
            if n >= layout.start and not (is_even and line.endswith(end)):
                if any(map(str.isdigit, line)) and (fault := layout.fault_in(line, close)):
                    raise RowError(fault, n)
                cells = (split(line, gap)[: layout.headed] + [""] * width)[:width]
                line = gap.join('"' + cell.replace('"', '""') + '"' for cell in cells) + "\n"
            evened += line.encode()
        self._text = memoryview(evened)


def _in_utf8(source: Source, encoding: str | None) -> bytes | memoryview:
    if source.kind == "workbook":
        return workbook_text(source)
    if (encoding := encoding or _likely_encoding(source.read(_TELLING_BYTES))) == "utf_8":
        # numpy takes a sixth of the time that Python does to read a large file.
        return source.read() if source.is_packed else np.fromfile(source.path, np.uint8).data
    with source.open() as content, suppress(LookupError):
        text = io.TextIOWrapper(content, encoding, errors="replace")
        return b"".join(map(str.encode, iter(lambda: text.read(BLOCK), "")))
    raise InputError(f"unknown encoding {encoding!r}; give one like cp932 or cp1251")


def _likely_encoding(start: bytes) -> str:
    lines = start[: (start.rfind(b"\n") + 1) // 2 * 2] if len(start) == _TELLING_BYTES else start
    if not (matches := charset_normalizer.from_bytes(lines, cp_isolation=_ENCODINGS, threshold=1)):
        raise InputError(_NOT_TEXT)
    return min(matches, key=lambda m: (m.chaos, _ENCODINGS.index(m.encoding))).encoding
