"""What every engine does: trade one study, or score many combinations of its grid."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..ledger import Ledger
from ..prices.span import Period
from ..rules.score import DETAILS, SCORES
from ..study.study import Study
from . import workers
from .workers import Progress

_BYTES_IN_FLIGHT = 2**28


class LateStartError(InputError):
    """A subclass's indicators are not ready at the first bar. Its argument is their warm-up."""

    def __str__(self) -> str:
        return f"the strategy's indicators need {self.args[0]} bars first; choose a later start"


class Scores(NamedTuple):
    rows: Floats  # (periods, combinations, statistics)
    finished: Bools
    failure: BaseException | None  # Why some rows are not finished.

    def whole(self) -> Floats:
        if self.failure is not None:
            raise self.failure
        return self.rows


def statistics(detailed: bool) -> tuple[str, ...]:
    """The names of a row's values."""
    return SCORES + DETAILS if detailed else SCORES


@dataclass(frozen=True)
class Engine(ABC):
    """All engines give the same results. They run on `jobs` cores, or else on the `executor`."""

    jobs: int | None = 1  # None is all the cores, for work that is worth sharing.
    executor: Executor | None = None

    name: ClassVar[str]
    work_a_second: ClassVar[int]  # Roughly, in bars times combinations.
    worth_sharing: ClassVar[int]  # The work that repays starting threads or processes.

    @abstractmethod
    def ledger(self, study: Study, progress: Progress | None = None) -> Ledger:
        """Trade the study's fixed settings."""

    def warmed_up(self, study: Study) -> Study:
        """The study, beginning when all that this engine needs for it is ready."""
        return study

    def scores(
        self,
        study: Study,
        indices: Ints,
        periods: Sequence[Period] = (),
        detailed: bool = False,
        progress: Progress | None = None,
    ) -> Scores:
        """Score the combinations `indices` on the study's period, or on `periods` within it.

        Ctrl-C or a failed worker keeps the combinations that had finished.
        """
        periods = periods or [study.period]
        bars = sum(market.span(period).bars for market in study.markets for period in periods)
        is_large = bars * len(indices) >= self.worth_sharing
        jobs = self.jobs or (workers.usable_cores() if is_large else 1)
        shared = jobs > 1 or self.executor is not None
        fair_share = -(-len(indices) // (4 * jobs)) if shared else len(indices)
        places = self._chunks(study, indices, bars, fair_share)
        chunks = [indices[place] for place in places]
        rows = np.empty((len(periods), len(indices), len(statistics(detailed))))
        finished = np.zeros(len(indices), dtype=bool)
        done = 0
        try:
            with closing(self._results(study, periods, detailed, chunks, jobs)) as results:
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

    @abstractmethod
    def _chunks(self, study: Study, indices: Ints, bars: int, most: int) -> list[Ints]:
        """Places in `indices`, in pieces short enough for progress and Ctrl-C to show."""

    @abstractmethod
    def _task(self, study: Study, periods: Sequence[Period], detailed: bool) -> workers.Task:
        """A function from a chunk to its rows, which can be sent to another process."""

    @abstractmethod
    def _on_cores(self, task: workers.Task, chunks: list[Ints], jobs: int) -> workers.Results: ...

    def _results(
        self, study: Study, periods: Sequence[Period], detailed: bool, chunks: list[Ints], jobs: int
    ) -> workers.Results:
        jobs = min(jobs, len(chunks))
        if self.executor is not None:
            study = study.trimmed()
            size = sum(int(market.prices.memory_usage().sum()) for market in study.markets)
            at_once = max(2 * jobs, min(_BYTES_IN_FLIGHT // size, 512))
            task = self._task(study, periods, detailed)
            return workers.on_executor(self.executor, task, chunks, at_once)
        task = self._task(study, periods, detailed)
        if jobs == 1:
            return workers.in_this_thread(task, chunks)
        return self._on_cores(task, chunks, jobs)
