"""The engine that runs a study in the loop, compiled or as plain Python."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from ...arrays import Floats, Ints
from ...ledger import Ledger, years_between
from ...model.batch import Batch
from ...model.columns import run_starts
from ...prices.span import Period
from ...settings.base import choices
from ...settings.strategy import StrategySettings
from ...study.study import Study
from .. import workers
from ..base import Engine, statistics
from ..workers import Progress
from . import blocks
from .blocks import Plans
from .lanes import LANES, PLAN, THRESHOLDS, Lanes, lanes_for_numba, lanes_for_python
from .recorder import Recording, as_ledger, blank_recording
from .signals import Signals, batch_for, one_long_vote, signal_settings, signals_for
from .timeline import Timeline, timeline_for_numba, timeline_for_python

_WORK_A_CHUNK = 20_000_000
_VOTES_A_CHUNK = 4_000_000
_MOST_FORECASTS_A_CHUNK = 2_000
_BATCHES_KEPT = 8
_WORDS = {name: choices(StrategySettings.model_fields[name]) for name in PLAN}

Batches = dict[tuple[Any, ...], Batch]


@dataclass(frozen=True)
class LoopEngine(Engine):
    """Sweeps run on threads, since the compiled loop releases the GIL.

    It keeps its first few batches of forecasts, which a verdict uses again on each shuffle.
    """

    compiled: bool = True
    _batches: Batches = field(default_factory=dict, repr=False, compare=False)

    name = "compiled"
    work_a_second = 200_000_000
    worth_sharing = 1_000_000

    def ledger(self, study: Study, progress: Progress | None = None) -> Ledger:
        batch = _kept_batch(self._batches, study, np.arange(1))
        if study.signal is None:
            signals = signals_for(study, np.arange(1), batch)
            return self._ledger_on(study, signals, signals.vote[0])
        # The ledger keeps the fractions of a signal's votes, which the loop has no use for.
        votes = np.concatenate([study.votes(market) for market in study.markets])
        signals = signals_for(replace(study, signal=None), np.arange(1), batch)
        return self._ledger_on(study, signals._replace(vote=votes[None].astype(np.int8)), votes)

    def ledger_of_one_long(self, study: Study) -> Ledger:
        """Trade the study's fixed settings on one long vote, at each symbol's first bar."""
        signals = one_long_vote(study)
        return self._ledger_on(study, signals, signals.vote[0])

    def _ledger_on(self, study: Study, signals: Signals, votes: Floats) -> Ledger:
        """Trade the study's fixed settings on one row of signals, whose exact votes are `votes`."""
        job = _Job(study, [study.period], True, self.compiled, {})
        recording = blank_recording(len(study.times), len(study.markets), study.bars)
        _, state = job.run(np.arange(1), np.zeros(1, np.int64), signals, recording)
        return as_ledger(recording, state, study, votes)

    def _chunks(self, study: Study, indices: Ints, bars: int, most: int) -> list[Ints]:
        """Combinations that share their signals, or even their trades, become neighbours."""
        grid, of_signals = study.grid, signal_settings(study)
        names = dict.fromkeys([*of_signals, *PLAN[len(THRESHOLDS) :], *THRESHOLDS])
        keys = grid.keys(names, indices)
        order = keys.argsort(kind="stable")
        size = LANES * math.ceil(max(min(_WORK_A_CHUNK // bars, most), 1) / LANES)  # Whole blocks.
        forecasts = min(max(_VOTES_A_CHUNK // study.bars, 8), _MOST_FORECASTS_A_CHUNK)
        # A key's leading digits are the signals' settings, and dividing by this leaves those.
        sharing = math.prod(
            len(grid.axes.get(name, [0])) for name in PLAN if name not in of_signals
        )
        [groups] = run_starts(keys[order] // sharing).nonzero()
        edges = sorted({*groups[::forecasts].tolist(), *range(0, len(order), size), len(order)})
        return [order[first:stop] for first, stop in pairwise(edges)]

    def _task(self, study: Study, periods: Sequence[Period], detailed: bool) -> workers.Task:
        batches = self._batches if self.executor is None else {}
        return _Job(study, periods, detailed, self.compiled, batches).rows

    def _on_cores(self, task: workers.Task, chunks: list[Ints], jobs: int) -> workers.Results:
        return workers.on_threads(task, chunks, jobs)


@dataclass(frozen=True, eq=False)
class _Job:
    """One study, ready to score any of its combinations on each of `periods`, from any thread."""

    study: Study
    periods: Sequence[Period]
    detailed: bool
    compiled: bool
    batches: Batches

    def rows(self, indices: Ints) -> Floats:
        """An array of shape (periods, combinations, statistics)."""
        study = self.study
        is_new = run_starts(study.grid.keys(signal_settings(study), indices))
        batch = _kept_batch(self.batches, study, indices[is_new])
        signals = signals_for(study, indices[is_new], batch)
        return self.run(indices, is_new.cumsum() - 1, signals, blank_recording())[0]

    def run(
        self, indices: Ints, signal_of: Ints, signals: Signals, recording: Recording
    ) -> tuple[Floats, Lanes]:
        study, plans = self.study, self._plans(indices, signal_of)
        sizes = len(study.markets), max(study.values["loss_window"])
        if self.compiled:
            from .compiled import score_plans

            state = lanes_for_numba(*sizes)
        else:
            score_plans, state = blocks.score_plans, lanes_for_python(*sizes, len(indices))
            plans = Plans(*(array.tolist() for array in plans))
            signals = Signals(*(array.tolist() for array in signals))
        results = np.empty((len(self.periods), len(indices), len(statistics(self.detailed))))
        for period, rows in zip(self.periods, results, strict=True):
            first = int(study.times.searchsorted(period.first))
            stop = int(study.times.searchsorted(period.last, "right"))
            span = first, stop, float(study.cash), years_between(*study.times[[first, stop - 1]])
            score_plans(self._timeline, signals, plans, *span, state, recording, rows)
        return results, state

    @cached_property
    def _timeline(self) -> Timeline:
        return (timeline_for_numba if self.compiled else timeline_for_python)(self.study)

    def _plans(self, indices: Ints, signal_of: Ints) -> Plans:
        grid = self.study.grid
        swept = [name for name in PLAN if name in grid.axes]
        values = np.empty((len(swept), len(indices)))
        for name, row in zip(swept, values, strict=True):
            if _WORDS[name]:
                row[:] = np.take(_as_numbers(name, grid.axes[name]), grid.positions(name, indices))
            else:
                row[:] = grid.column(name, indices)
        fixed = [_as_numbers(name, self.study.values[name][:1])[0] for name in PLAN]
        places = np.array(list(map(PLAN.index, swept)), np.int64)
        return Plans(np.array(fixed, float), places, values, signal_of)


def _as_numbers(name: str, values: Any) -> Any:
    return list(map(_WORDS[name].index, values)) if _WORDS[name] else values


def _kept_batch(batches: Batches, study: Study, indices: Ints) -> Batch:
    key = study.grid, *indices.tolist()  # A study's shuffles and other dates share its very grid.
    if key in batches:
        return batches[key]
    batch = batch_for(study, indices)
    if len(batches) < _BATCHES_KEPT:
        batches[key] = batch
    return batch
