"""A progress bar with the time left, for jobs long enough to need one."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ..engines.workers import Progress

_QUIET_SECONDS = 0.5
# Until the first line in a pipe or a log. Each later one waits half as long again.
_SECONDS_A_LINE = 5


@contextmanager
def progress_bar(label: str, wanted: bool = True) -> Iterator[Progress | None]:
    """On standard error: a bar that clears itself in a terminal or a notebook, or else lines."""
    began = time.monotonic()
    bar: Any = None
    next_line: float = _SECONDS_A_LINE

    def advance(done: int, total: int) -> None:
        nonlocal bar, next_line
        if bar is None and time.monotonic() - began > _QUIET_SECONDS:
            bar = _new_bar()
            if not bar.disable:  # Or some versions of rich would end it with an empty line.
                cleanup.enter_context(bar)
            bar.add_task(label, completed=done, total=total)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done, total=total)
        if bar is not None and bar.disable and (seconds := time.monotonic() - began) > next_line:
            print(
                f"{label}: {done:,} of {total:,} after {seconds:.0f} s", file=sys.stderr, flush=True
            )
            next_line = max(1.5 * seconds, seconds + _SECONDS_A_LINE)

    with ExitStack() as cleanup:
        yield advance if wanted else None


def _new_bar() -> Any:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    return progress.Progress(
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        "left",
        console=console,
        transient=True,
        disable=not (console.is_terminal or console.is_jupyter),
    )
