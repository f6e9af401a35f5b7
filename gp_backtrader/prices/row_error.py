"""An error that points at one row of a table."""

from typing import Any

from ..arrays import Bools
from ..errors import InputError


class RowError(InputError):
    """`row` counts from 0. Whoever knows the file or the frame puts the place in the message."""

    def __init__(self, message: str, row: int) -> None:
        super().__init__(message)
        self.row = row


def refuse_first(is_faulty: Bools, message: str, *columns: Any) -> None:
    """Refuse the first faulty row, if any. Each {} in the message quotes its cell in a column."""
    if is_faulty.any():
        row = int(is_faulty.argmax())
        raise RowError(message.format(*(repr(str(c[row]).strip()[:40]) for c in columns)), row)
