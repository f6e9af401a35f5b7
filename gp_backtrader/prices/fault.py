"""The error that every stage of reading a file raises."""

from ..errors import InputError


class FileError(InputError):
    """A cause and its remedy. `read_prices` puts the file's name and the line in front."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def quoted(cell: str | bytes) -> str:
    """A cell's text, short enough for a one-line message."""
    text = cell.decode(errors="replace") if isinstance(cell, bytes) else cell
    return repr(text.strip()[:40])
