"""Lines and tables on a terminal, or as text. A view is a list of them."""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

_GAP = 2  # Between columns.


class Columns(NamedTuple):
    """A table of text."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]


View = list[Text | Columns]


class _StandardOutput(Console):
    def on_broken_pipe(self) -> None:
        """A reader such as `head` has had enough. The work goes on, so that it is saved."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def show(view: View, console: Console | None = None) -> None:
    console = console or _StandardOutput()
    if not console.is_terminal:
        console.width = 10_000  # Files and pipes get whole lines.
    for part in view:
        if isinstance(part, Text):
            console.print(part)
        else:
            for table in _fitted(part, console.width):
                console.print(table)
                console.print()


def _fitted(columns: Columns, width: int) -> Iterator[Table]:
    """A table that is too wide is continued below, so that no number is cut or wrapped."""
    headers = [Text("\n").join(map(line, header.rsplit(" ", 1))) for header in columns.headers]
    widths = [
        _GAP + max(map(cell_len, [*header.plain.split("\n"), *(row[at] for row in columns.rows)]))
        for at, header in enumerate(headers)
    ]
    parts = [[0]]
    for at in range(1, len(headers)):
        if len(parts[-1]) > 1 and sum(widths[place] for place in [*parts[-1], at]) - _GAP > width:
            parts.append([0])
        parts[-1].append(at)
    for part in parts:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 0, 0, 1))
        for at in part:
            table.add_column(headers[at], justify="right" if at else "left", overflow="fold")
        for row in columns.rows:
            table.add_row(*(line(row[at]) for at in part))
        yield table


def as_text(view: View) -> str:
    text = io.StringIO()
    show(view, Console(file=text, force_terminal=False, force_jupyter=False))
    return text.getvalue().rstrip()


def line(text: str, style: str = "") -> Text:
    """Text as it is: neither markup nor a terminal's control codes take effect."""
    return Text("".join(c if c.isprintable() else "?" for c in text), style)


def show_text(text: str) -> None:
    """Exactly as it is, as JSON must be."""
    try:
        print(text, end="", flush=True)
    except BrokenPipeError:
        _StandardOutput().on_broken_pipe()
