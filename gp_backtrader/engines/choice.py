"""The one place that chooses an engine. Work is measured in bars times combinations."""

import sys
from concurrent.futures import Executor

from ..errors import InputError
from ..study.study import Study
from .base import Engine
from .cerebro import BacktraderEngine
from .loop.engine import LoopEngine

# One backtest of a year of daily bars takes a blink in backtrader, and shows the plugin at work.
_A_YEAR = 366
# Plain Python finishes the loop on this much before Numba has loaded.
_WORTH_LOADING = 40_000
# Whoever has asked for this much, and asks again, is likely to go on, and gains by loading it.
_A_HABIT = 3_000

_work_asked_for = 0


def choose_engine(
    study: Study,
    work: int,
    name: str = "auto",
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Engine:
    """The engine for what a user has asked: the one named, or else whichever is quicker."""
    global _work_asked_for
    if executor is not None and not isinstance(executor, Executor):
        raise InputError(
            "executor must be a concurrent.futures.Executor; for Dask, client.get_executor()"
        )
    if name == "compiled" and study.has_own_strategy:
        raise InputError(
            "the compiled engine cannot run a subclass; use engine='auto', or write it as a signal"
        )
    is_small = work <= _A_YEAR and study.grid.size == 1
    if name in ("backtrader", "optstrategy") or (name == "auto" and is_small):
        return BacktraderEngine(jobs, executor)
    is_habit, _work_asked_for = _work_asked_for >= _A_HABIT, _work_asked_for + work
    return quickest_engine(study, work, jobs, executor, compiled=name == "compiled" or is_habit)


def quickest_engine(
    study: Study,
    work: int,
    jobs: int | None = 1,
    executor: Executor | None = None,
    compiled: bool = False,
) -> Engine:
    """The engine for what goes with an answer, such as its other years and its shuffles."""
    if study.has_own_strategy:
        return BacktraderEngine(jobs, executor)
    return loop_engine(work, jobs, executor, compiled)


def loop_engine(
    work: int, jobs: int | None = 1, executor: Executor | None = None, compiled: bool = False
) -> LoopEngine:
    """The loop: compiled if asked, if that is loaded already, or if the work repays loading it."""
    is_loaded = f"{__package__}.loop.compiled" in sys.modules
    if compiled or is_loaded or work >= _WORTH_LOADING:
        return LoopEngine(jobs, executor, compiled=True)
    return LoopEngine(1, executor, compiled=False)
