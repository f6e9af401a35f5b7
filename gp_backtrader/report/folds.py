"""The dots that show each fold's objective. Every fold has its two, whatever became of it."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..research.walk_forward import WalkForward
from ..settings.research import objective_sign
from .formats import break_even, stat_text
from .palette import GAIN, LOSS, MUTED, RUIN


class Dots(NamedTuple):
    """Those of one kind. `shape` is Plotly's name for it, and `folds` count from 0."""

    name: str
    shape: str
    colour: str
    folds: Ints
    heights: Floats
    texts: list[str]


def fold_dots(walk: WalkForward) -> list[Dots]:
    """A score that has no height of its own is put beyond the others, on its own side."""
    objective, ruined = walk.search.objective_name, walk.folds["ruined"].to_numpy()
    trained, tested = walk.folds[["in_sample", "out_of_sample"]].to_numpy(float).T
    tested = np.where(ruined, np.nan, tested)
    low, high = _edges(np.append(trained, tested), break_even(objective, walk.study.cash))
    worst = low if objective_sign(objective) > 0 else high
    kinds = [
        ("In sample", "diamond-open", LOSS, trained, np.isfinite(trained)),
        ("Out of sample", "circle", GAIN, tested, np.isfinite(tested)),
        ("Infinite in sample", "triangle-up-open", LOSS, trained, np.isinf(trained)),
        ("Infinite out of sample", "triangle-up", GAIN, tested, np.isinf(tested)),
        ("No value in sample", "square-open", LOSS, trained, np.isnan(trained)),
        ("No value out of sample", "circle-open", MUTED, tested, np.isnan(tested) & ~ruined),
        ("Ruined", "x", RUIN, tested, ruined),
    ]
    return [
        Dots(
            name,
            shape,
            colour,
            np.flatnonzero(among),
            np.nan_to_num(scores[among], nan=worst, posinf=high, neginf=low),
            [stat_text(objective, score) for score in scores[among]],
        )
        for name, shape, colour, scores, among in kinds
        if among.any()
    ]


def _edges(scores: Floats, even: float | None) -> tuple[float, float]:
    heights = [*scores[np.isfinite(scores)], *([] if even is None else [even])] or [0]
    margin = (max(heights) - min(heights)) / 6 or 1
    return min(heights) - margin, max(heights) + margin
