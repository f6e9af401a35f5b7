"""The files behind a path, with archives opened, and what kind of file each is."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

from ...errors import InputError
from ...settings.limits import MAX_BARS
from ..refusals import refuse_past_limit
from ..row_error import RowError

MAX_BYTES = 2 * 1024**3
BLOCK = 1 << 20

# Each format is known by its first bytes.
_COMPRESSIONS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_KINDS = {
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1": "parquet",
    (400).to_bytes(4, "little"): "hst",
    (401).to_bytes(4, "little"): "hst",
}
_PAPERS = (".txt", ".md", ".pdf", ".htm", ".html", ".checksum")  # HistData adds a .txt report
_SHORTEST_LINE = 8
_TITLE_LINES = 300


@dataclass(frozen=True)
class Source:
    """A file, or a file inside an archive."""

    path: Path
    member: str | None
    open: Callable[[], IO[bytes]]
    size: int | None  # unpacked; None where only unpacking would tell
    is_packed: bool = True

    def __str__(self) -> str:
        return f"{self.path}, {self.member}" if self.member else str(self.path)

    @property
    def name(self) -> str:
        return self.member or self.path.name

    def read(self, size: int = -1) -> bytes:
        with self.open() as content:
            return content.read(size)

    @cached_property
    def kind(self) -> str:
        return _KINDS.get(self.read(4), "text")


def sources_in(paths: list[Path]) -> list[Source]:
    sources = []
    for path in paths:
        with blaming(path):
            sources += _unpacked(path)
    _refuse_too_much(sources)
    return sources


def _unpacked(path: Path) -> list[Source]:
    with path.open("rb") as content:
        start = content.read(6)
    for mark, unpack in _COMPRESSIONS.items():
        if start.startswith(mark):
            return [Source(path, None, partial(unpack, path), None)]
    if start.startswith(b"PK"):
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
        _refuse_past_size(sum(member.file_size for member in members))
        if not any(m.filename.startswith(("xl/", "mimetype")) for m in members):
            return [
                Source(path, m.filename, partial(_open_member, path, m), m.file_size)
                for m in _with_prices(members)
            ]
    return [Source(path, None, lambda: path.open("rb"), path.stat().st_size, is_packed=False)]


def _refuse_too_much(sources: list[Source]) -> None:
    """Count a block at a time, so that input past the limits never reaches memory."""
    sizes = [MAX_BYTES if source.size is None else source.size for source in sources]
    if sum(sizes) < _SHORTEST_LINE * MAX_BARS:
        return
    lines = 0
    for source in sources:
        with blaming(source), source.open() as content:
            _refuse_past_size(source.size or 0)
            for blocks, block in enumerate(iter(partial(content.read, BLOCK), b"")):
                _refuse_past_size(blocks * BLOCK)
                if source.kind == "text":
                    ends = block.count(b"\n") or block.count(b"\r")
                    if not ends and len(block) == BLOCK:
                        raise InputError("this is not lines of text; save the prices as CSV")
                    lines += ends
                    refuse_past_limit(lines - _TITLE_LINES * len(sources))


@contextmanager
def blaming(place: object) -> Iterator[None]:
    """Put the file's name, and the line if it is known, in front of an error."""
    try:
        yield
    except RowError as error:
        raise InputError(f"{place}, line {error.row + 1}: {error}") from None
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except UnicodeError:
        raise InputError(f"{place}: the text is not in that encoding; give another") from None
    except (zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error, lzma.LZMAError):
        raise InputError(f"{place}: a damaged archive or workbook; fetch it again") from None
    except OSError as error:
        is_folder = isinstance(place, Path) and place.is_dir()
        cause = "is a folder" if is_folder else (error.strerror or "cannot be read").lower()
        raise InputError(f"{place}: {cause}; give the path of a readable price file") from None


def _with_prices(members: list[zipfile.ZipInfo]) -> list[zipfile.ZipInfo]:
    files = [m for m in members if m.file_size and not Path(m.filename).name.startswith(".")]
    for passed_over in (_PAPERS, _PAPERS[1:]):  # with nothing else, a .txt has the prices
        if found := [m for m in files if not m.filename.lower().endswith(passed_over)]:
            return found
    raise InputError("the archive holds no file of prices; give one that does")


def _open_member(path: Path, member: zipfile.ZipInfo) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        try:
            return archive.open(member)
        except RuntimeError:
            raise InputError("it has a password or a rare compression; unpack it first") from None


def _refuse_past_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"over the limit of {MAX_BYTES >> 30} GB unpacked; take a shorter span")
