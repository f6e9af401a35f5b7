"""Running a search's combinations: all of a grid, a random draw, or those that evolution picks."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..engines.base import Engine
from ..engines.workers import Progress
from ..settings.research import EVOLVE_SAMPLES, SearchSettings
from ..study.study import Study
from .evolve import evolve
from .ranking import Rows, needs_details, standing

_TIER_ENERGY = 2_000  # Wider than the whole range of a merit's arcsinh.


class Searched(NamedTuple):
    rows: Rows  # In the grid's order.
    failure: BaseException | None  # Why there are fewer than were planned.

    def whole(self) -> Rows:
        if self.failure is not None:
            raise self.failure
        return self.rows


def planned_rows(study: Study, settings: SearchSettings) -> int:
    most = settings.samples or (EVOLVE_SAMPLES if settings.method == "evolve" else study.grid.size)
    return min(most, study.grid.size)


def evolves(study: Study, settings: SearchSettings) -> bool:
    """A grid that the budget covers is simply run."""
    return settings.method == "evolve" and planned_rows(study, settings) < study.grid.size


def search(
    study: Study, settings: SearchSettings, engine: Engine, progress: Progress | None = None
) -> Searched:
    """Ctrl-C or a failed worker keeps the rows that had finished, if there are any."""
    if evolves(study, settings):
        return _evolved(study, settings, engine, progress)
    indices = study.grid.indices(settings.samples, settings.seed)
    return _scored(study, indices, settings, engine, progress)


def _scored(
    study: Study, indices: Ints, settings: SearchSettings, engine: Engine, progress: Progress | None
) -> Searched:
    [values], finished, failure = engine.scores(
        study, indices, (), needs_details(settings), progress
    )
    rows = Rows(study.grid, indices, values)
    return Searched(rows if failure is None else rows.take(np.flatnonzero(finished)), failure)


def _evolved(
    study: Study, settings: SearchSettings, engine: Engine, progress: Progress | None
) -> Searched:
    budget, generations, failure = planned_rows(study, settings), list[Rows](), None

    def energies(indices: Ints) -> Floats:
        generations.append(_scored(study, indices, settings, engine, None).whole())
        if progress is not None:
            progress(sum(len(rows.indices) for rows in generations), budget)
        _, merit, tier = standing(generations[-1], settings)
        squashed = np.arcsinh(np.nan_to_num(merit, nan=-np.finfo(float).max))
        return np.asarray(_TIER_ENERGY * tier.astype(float) - squashed)

    try:
        evolve(study.grid, budget, settings.seed, energies)
    except (Exception, KeyboardInterrupt) as error:
        if not generations:
            raise
        failure = error
    indices = np.concatenate([rows.indices for rows in generations])
    values = np.concatenate([rows.values for rows in generations])
    return Searched(Rows(study.grid, indices, values).take(indices.argsort()), failure)
