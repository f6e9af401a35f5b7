"""A progress bar with the time left, for jobs long enough to need one."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ..research.workers import Progress

_QUIET_SECONDS = 0.5


@contextmanager
def progress_bar(label: str, wanted: bool = True) -> Iterator[Progress | None]:
    """Draws on standard error, if that is a terminal or a notebook, and then clears itself."""
    began = time.monotonic()
    bar: Any = None

    def advance(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - began > _QUIET_SECONDS:
            bar = cleanup.enter_context(_new_bar())
            bar.add_task(label, completed=done, total=total)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done, total=total)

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
