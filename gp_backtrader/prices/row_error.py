"""An error that points at one row of a table."""

import numpy as np

from ..errors import InputError


class RowError(InputError):
    """`row` counts from 0. Whoever knows the file or the frame puts the place in the message."""

    def __init__(self, message: str, row: int | np.integer) -> None:
        super().__init__(message)
        self.row = int(row)


def quoted(cell: object) -> str:
    """A cell's text, short enough for a one-line message."""
    return repr(str(cell).strip()[:40])
