"""A text file or a workbook as rows of cells. Row `i` is always line `i + 1`."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import charset_normalizer
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..settings.limits import MAX_BARS
from .fault import FileError

HEAD_ROWS = 300
_BLOCK = 1 << 20
_SEPARATORS = "\t;|, "  # where a row has several, the later ones are inside its cells
# Bars have too few letters to tell more code pages apart.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_SAVE_AGAIN = "save the prices as CSV (UTF-8) or xlsx"


@dataclass
class Table:
    """Text that can be read more than once: the head first, for its layout, and then the rest."""

    open_text: Callable[[], TextIO]

    @cached_property
    def line_count(self) -> int:
        """Counted a block at a time, so that a file past the limit never reaches memory."""
        count, block = 0, "\n"
        with self.open_text() as text:
            for block in iter(partial(text.read, _BLOCK), ""):
                if "\0" in block or (len(block) == _BLOCK and "\n" not in block):
                    line = count + block.partition("\0")[0].count("\n") + 1
                    raise FileError(f"this is not a line of text; {_SAVE_AGAIN}", line)
                count += block.count("\n")
                if count > MAX_BARS + HEAD_ROWS:
                    raise FileError(f"over the limit of {MAX_BARS:,} bars; export a shorter span")
        return count + (not block.endswith("\n"))

    @cached_property
    def separator(self) -> str:
        # The sniffer is shown the usual forms of row, as titles and footers would mislead it.
        lines = islice(self._lines(), HEAD_ROWS)
        masked = [re.sub(r"\d+", "0", line[:1000].strip(" \n")) for line in lines]
        forms = Counter(form for form in masked if form.count("0") >= 2)
        if not forms:
            raise FileError("no rows of prices; export the bars again")
        usual = [form for form, count in forms.items() if 2 * count > max(forms.values())]
        sniffer = csv.Sniffer()
        sniffer.preferred = list(_SEPARATORS)
        try:
            return sniffer.sniff("\n".join(usual[-10:]), _SEPARATORS).delimiter
        except csv.Error:
            raise FileError(f"no columns of dates and prices; {_SAVE_AGAIN}") from None

    @cached_property
    def head(self) -> list[list[str]]:
        if self.line_count == 0:
            raise FileError("the file is empty; export the bars again")
        return list(islice(self.rows(), HEAD_ROWS))

    def rows(self) -> Iterator[list[str]]:
        for number, line in enumerate(self._lines(), start=1):
            try:
                cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
            except csv.Error:
                raise FileError(f"this is not a row of cells; {_SAVE_AGAIN}", number) from None
            yield [cell.strip() for cell in cells]

    def body(self, start: int, dtypes: Mapping[Hashable, Any], **options: Any) -> pd.DataFrame:
        """The rows from `start` on, blank ones too, with a column for each of `dtypes`."""
        with self.open_text() as text, warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            for _ in range(start):
                text.readline()
            try:
                body: pd.DataFrame = pd.read_csv(
                    text,
                    sep=self.separator,
                    names=list(dtypes),
                    dtype=dtypes,
                    index_col=False,
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    keep_default_na=False,
                    **options,
                )
            except (pd.errors.ParserError, pd.errors.ParserWarning):
                raise self._broken_row(start, len(dtypes)) from None
        if start + len(body) != self.line_count:  # an open quote has swallowed lines
            raise self._broken_row(start, len(dtypes))
        return body

    def _broken_row(self, start: int, width: int) -> FileError:
        rows = enumerate(zip(self._lines(), self.rows(), strict=True), start=1)
        for number, (line, cells) in islice(rows, start, None):
            if line.count('"') % 2:
                return FileError("a quote is never closed; remove it", number)
            if len(cells) > width:
                return FileError("more cells than in the other rows; mend or delete it", number)
        return FileError(f"the rows do not split into columns; {_SAVE_AGAIN}")

    def _lines(self) -> Iterator[str]:
        with self.open_text() as text:
            yield from text


def as_bytes(column: "pd.Series[Any]") -> NDArray[np.bytes_]:
    """A column that was loaded with a dtype such as "S16", which spares a Python string a cell."""
    return np.ascontiguousarray(column, dtype=np.bytes_)


def text_table(path: Path) -> Table:
    with path.open("rb") as file:
        sample = file.read(_BLOCK)
    if len(sample) == _BLOCK:  # end on a whole character, of one byte or two
        sample = sample[: (sample.rfind(b"\n") + 1) // 2 * 2]
    match = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None:
        raise FileError(f"not a text file; {_SAVE_AGAIN}")
    encoding = "utf_8_sig" if match.encoding == "utf_8" else match.encoding
    return Table(lambda: path.open(encoding=encoding, errors="replace"))


def sheet_tables(path: Path) -> dict[str, Table]:
    """Each sheet of a workbook, written out as text so that it is read by the same rules."""
    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns of styles that it skips
            sheets = pd.read_excel(
                path, sheet_name=None, header=None, dtype=object, engine="openpyxl"
            )
    except Exception:  # a damaged archive fails in zipfile, zlib, the XML parser or openpyxl
        raise FileError(f"not a workbook that can be opened; {_SAVE_AGAIN}") from None
    texts = {
        str(name): sheet.map(_cell_text, na_action="ignore").to_csv(
            sep="\t", header=False, index=False, lineterminator="\n"
        )
        for name, sheet in sheets.items()
    }
    return {name: Table(partial(io.StringIO, text)) for name, text in texts.items()}


def _cell_text(cell: object) -> str:
    # A date's midnight would clash with a column of times beside it.
    return " ".join(str(cell).split()).removesuffix(" 00:00:00")
