"""Running tasks on threads, processes or any executor, and leaving nothing behind."""

import multiprocessing
import os
import pickle
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from threadpoolctl import ThreadpoolController

from ..arrays import Floats, Ints
from ..errors import InputError

Progress = Callable[[int, int], None]  # Is told how much is done, and of how much.
Task = Callable[[Ints], Floats]
Results = Generator[tuple[int, Floats], None, None]  # A chunk's number, and its rows.


_MOST_WINDOWS_PROCESSES = 61
_SECONDS_WITHOUT_WORKERS = 15  # A cluster that scales on demand needs a moment.


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_this_thread(task: Task, chunks: Sequence[Ints]) -> Results:
    with single_threaded_blas():
        yield from enumerate(map(task, chunks))


def on_threads(task: Task, chunks: Sequence[Ints], jobs: int) -> Results:
    with single_threaded_blas(), ThreadPoolExecutor(jobs) as pool:
        yield from on_executor(pool, task, chunks, 2 * jobs)


def on_processes(task: Task, chunks: Sequence[Ints], jobs: int) -> Results:
    if sys.platform == "win32":
        jobs = min(jobs, _MOST_WINDOWS_PROCESSES)
    with _shipped(task) as shipped, _process_pool(shipped, jobs) as pool:
        if isinstance(pool.submit(int).exception(), BrokenExecutor):
            raise InputError(
                "the worker processes could not start. They import your script, so put its work "
                'under `if __name__ == "__main__":` and its classes above that; or pass jobs=1'
            )
        yield from _as_finished(pool, _run_adopted_task, chunks, 2 * jobs, running={})


def on_executor(executor: Executor, task: Task, chunks: Sequence[Ints], at_once: int) -> Results:
    running: dict[Future[Floats], int] = {}
    try:
        yield from _as_finished(executor, task, chunks, at_once, running)
    finally:
        for future in running:
            future.cancel()


def _as_finished(
    executor: Executor,
    task: Task,
    chunks: Sequence[Ints],
    at_once: int,
    running: dict[Future[Floats], int],
) -> Results:
    """Keeps `at_once` chunks submitted. If one fails, those that finished with it come first."""
    waiting, last_sign_of_life = iter(enumerate(chunks)), time.monotonic()
    while True:
        for number, chunk in islice(waiting, at_once - len(running)):
            running[executor.submit(task, chunk)] = number
        if not running:
            return
        # Without a timeout, Windows would hold Ctrl-C back until a chunk had finished.
        finished, _ = wait(running, timeout=0.5, return_when=FIRST_COMPLETED)
        if finished or _has_workers(executor):
            last_sign_of_life = time.monotonic()
        elif time.monotonic() - last_sign_of_life > _SECONDS_WITHOUT_WORKERS:
            raise BrokenExecutor("the Dask cluster has no workers, or has closed; start some")
        for future in sorted(finished, key=lambda f: f.cancelled() or f.exception() is not None):
            if future.cancelled():
                raise BrokenExecutor("the executor cancelled the work: its cluster may have closed")
            yield running.pop(future), future.result()


def _has_workers(executor: Executor) -> bool:
    """Dask's executor waits for ever on a cluster with none. Any other is taken on trust."""
    client = getattr(executor, "_client", None)
    try:
        return client is None or (client.status == "running" and bool(client.nthreads()))
    except (OSError, RuntimeError):
        return False


@contextmanager
def _shipped(task: Task) -> Iterator[Task | Path]:
    """The task itself for a forked process, and else a file that holds it.

    Sent down a pipe, a large task would block for ever if the process died before reading it.
    """
    if multiprocessing.get_start_method() == "fork":
        yield task
        return
    if getattr(multiprocessing.current_process(), "_inheriting", False):
        raise SystemExit(1)  # A worker is running an unguarded script. Its parent will say so.
    with tempfile.TemporaryDirectory() as folder:
        try:
            Path(folder, "task").write_bytes(pickle.dumps(task))
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise InputError(
                f"other processes cannot load your strategy, signal or kernel ({error}); "
                "define it at the top level of a module, or pass jobs=1"
            ) from None
        yield Path(folder, "task")


@contextmanager
def _process_pool(task: Task | Path, jobs: int) -> Iterator[Executor]:
    bystanders = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, initializer=_adopt, initargs=(task,))
    try:
        yield pool
    except BaseException:  # Its futures are not cancelled: a broken pool trips over those.
        for worker in set(multiprocessing.active_children()) - bystanders:
            worker.kill()
        raise
    finally:
        pool.shutdown()


_adopted_task: Task


def _adopt(task: Task | Path) -> None:
    """Start a worker process. It gets the prices once, and dies with its parent."""
    global _adopted_task
    _adopted_task = pickle.loads(task.read_bytes()) if isinstance(task, Path) else task
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    single_threaded_blas()
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_adopted_task(chunk: Ints) -> Floats:
    return _adopted_task(chunk)


def single_threaded_blas() -> AbstractContextManager[Any]:
    """The cores are shared out by `jobs`, and BLAS threads would only compete for them."""
    limit: AbstractContextManager[Any] = _blas_pools().limit(limits=1)
    return limit


@cache
def _blas_pools() -> Any:
    return ThreadpoolController().select(user_api="blas")
