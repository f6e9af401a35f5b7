"""A benchmark's row, and how its times are taken."""

import gc
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
_FIRST_RELEASE = "969a8b0"


class Row(NamedTuple):
    """A figure of ours against a peer's from the same run. `goal` is None if there is none."""

    what: str
    peer: str
    ratio: float
    goal: float | None
    at_least: bool = True
    detail: str = ""

    def markdown(self) -> str:
        goal = ""
        if self.goal is not None:
            met = self.ratio >= self.goal if self.at_least else self.ratio <= self.goal
            goal = f"{'≥' if self.at_least else '≤'} {self.goal:,g}{'' if met else ' **missed**'}"
        ratio = f"{self.ratio:,.0f}" if self.ratio >= 100 else f"{self.ratio:.3g}"
        return f"| {self.what} | {self.peer} | {ratio} | {goal} | {self.detail} |"


def best_times(*functions: Callable[[], object], repeats: int = 5) -> list[float]:
    """Each function's least seconds. They take turns, so that a busy spell hits them alike."""
    best = [math.inf] * len(functions)
    for _ in range(repeats):
        for place, function in enumerate(functions):
            gc.collect()  # So that none pays for another's garbage.
            began = time.perf_counter()
            function()
            best[place] = min(best[place], time.perf_counter() - began)
    return best


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return (
                f"{seconds / size:.3g} {unit}"
                if seconds < 999 * size
                else f"{seconds / size:,.0f} {unit}"
            )
    return f"{seconds * 1e9:.0f} ns"


def versus(ours: float, theirs: float, each: str = "") -> str:
    return f"{duration(ours)} against {duration(theirs)} {each}".strip()


def speed_row(what: str, peer: str, ours: float, theirs: float, goal: float | None) -> Row:
    return Row(f"{what}, speed", peer, theirs / ours, goal, True, versus(ours, theirs))


def cost_row(what: str, peer: str, ours: float, theirs: float, goal: float | None) -> Row:
    return Row(f"{what}, time", peer, ours / theirs, goal, False, versus(ours, theirs))


def in_new_process(code: str, release: Path | None = None) -> str:
    """What the code prints, run by a new Python in an empty folder, perhaps on another release."""
    paths = [str(path) for path in (release, ROOT) if path]
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", f"import sys; sys.path[:0] = {paths!r}\n{code}"]
        return subprocess.check_output(command, cwd=folder, text=True)


@contextmanager
def first_release() -> Iterator[Path]:
    """A folder with the package of version 0.1.0, from git."""
    archive = subprocess.check_output(["git", "archive", _FIRST_RELEASE, "gp_backtrader"], cwd=ROOT)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        yield Path(folder)


def peak_bytes() -> int:
    """The most memory that this process has held. Linux only."""
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.split("VmHWM:")[1].split()[0])
