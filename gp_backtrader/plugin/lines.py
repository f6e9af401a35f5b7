"""A quicker step through preloaded lines, which backtrader takes for every line at every bar."""

from typing import Any


def step_lines(lines: Any, size: int) -> None:
    """As `lines.advance(size)`, for buffers that hold all their bars."""
    for line in lines.lines:
        if line.mode == line.QBuffer:
            line.advance(size)
        else:
            line._idx += size
            line.lencount += size
