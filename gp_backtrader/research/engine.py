"""Scoring many combinations: which engine runs them, where, and in what chunks."""

from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..prices.span import Span
from ..rules.score import SCORES
from . import workers
from .cerebro import LateStartError, optstrategy_scores
from .lanes import LANES
from .simulator import Simulator, running_order, signal_groups
from .study import Study
from .workers import Progress

# Sizes of jobs and chunks are in bars times combinations.
SMALL_JOB = 10_000  # backtrader finishes this sooner than Numba or a process pool can start.
_OPTSTRATEGY_CHUNK = 4_000
_LOOP_CHUNK = 20_000_000
_FORECAST_CHUNK = 500_000
_MOST_FORECASTS_A_CHUNK = 64
_BYTES_IN_FLIGHT = 2**28


class Scores(NamedTuple):
    rows: Floats  # (spans, combinations, SCORES)
    finished: Bools
    failure: BaseException | None  # Why some rows are not finished.

    def whole(self) -> Floats:
        if self.failure is not None:
            raise self.failure
        return self.rows


@dataclass(frozen=True)
class Engine:
    """`name` is optstrategy, compiled, or python: the compiled engine's loop, uncompiled."""

    name: str
    jobs: int
    executor: Executor | None = None

    @classmethod
    def chosen(
        cls, name: str, jobs: int | None, executor: Executor | None, study: Study, size: int
    ) -> "Engine":
        if executor is not None and not isinstance(executor, Executor):
            raise InputError(
                "executor must be a concurrent.futures.Executor; for Dask, client.get_executor()"
            )
        if name == "compiled" and study.has_own_strategy:
            raise InputError("the compiled engine cannot run a subclass; use engine='optstrategy'")
        small = size < SMALL_JOB
        if name == "auto":
            name = "optstrategy" if study.has_own_strategy or small else "compiled"
        return cls(name, jobs or (1 if small else workers.usable_cores()), executor)

    def scores(
        self,
        study: Study,
        indices: Ints,
        progress: Progress | None = None,
        folds: Sequence[Span] = (),
    ) -> Scores:
        """Score `indices` on the study's span, or on each of `folds` within it.

        Ctrl-C or a failed worker keeps the combinations that had finished.
        """
        spans, whole, study = folds or [study.span], study, study.trimmed()
        cut = whole.span.first - study.span.first
        spans = [Span(first - cut, stop - cut) for first, stop in spans]
        places = self._chunks(study, indices, sum(span.bars for span in spans))
        chunks = [indices[place] for place in places]
        rows = np.empty((len(spans), len(indices), len(SCORES)))
        finished = np.zeros(len(indices), dtype=bool)
        done = 0
        try:
            with closing(self._results(study, spans, chunks)) as results:
                for number, chunk_rows in results:
                    rows[:, places[number]], finished[places[number]] = chunk_rows, True
                    done += len(chunks[number])
                    if progress is not None:
                        progress(done, len(indices))
        except (Exception, KeyboardInterrupt) as failure:
            if not done or isinstance(failure, LateStartError):
                raise
            return Scores(rows, finished, failure)
        return Scores(rows, finished, None)

    def _chunks(self, study: Study, indices: Ints, bars: int) -> list[Ints]:
        """Places in `indices`, in pieces short enough for progress and Ctrl-C to show."""
        count = len(indices)
        shared = self.jobs > 1 or self.executor is not None
        fair_share = -(-count // (4 * self.jobs)) if shared else count
        if self.name == "optstrategy":
            size = max(min(_OPTSTRATEGY_CHUNK // (study.span.first + bars), fair_share), 1)
            return np.split(np.arange(count), range(size, count, size))
        size = min(max(_LOOP_CHUNK // bars, LANES), fair_share)
        order = running_order(study.grid, indices)
        forecasts = min(_MOST_FORECASTS_A_CHUNK, -(-_FORECAST_CHUNK // bars))
        groups = signal_groups(study.grid, indices[order])[:-1:forecasts]
        return np.split(order, np.union1d(groups, np.arange(0, count, size))[1:])

    def _results(self, study: Study, spans: list[Span], chunks: list[Ints]) -> workers.Results:
        task: workers.Task
        if self.name == "optstrategy":
            task = partial(optstrategy_scores, study, spans)
        elif self.executor is not None:
            task = partial(_loop_scores, study, spans)
        else:
            task = Simulator(study, self.name == "compiled", spans).scores

        jobs = min(self.jobs, len(chunks))
        if self.executor is not None:
            affordable = _BYTES_IN_FLIGHT // int(study.prices.memory_usage().sum())
            return workers.on_executor(
                self.executor, task, chunks, max(2 * jobs, min(affordable, 512))
            )
        if jobs == 1:
            return workers.in_this_thread(task, chunks)
        # The compiled loop releases the GIL, which backtrader cannot.
        pool = workers.on_threads if self.name == "compiled" else workers.on_processes
        return pool(task, chunks, jobs)


def _loop_scores(study: Study, spans: list[Span], indices: Ints) -> Floats:
    return Simulator(study, compiled=True, folds=spans).scores(indices)
