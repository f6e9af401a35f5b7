"""Forecasts stacked so that one product serves many of them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from . import votes
from .columns import (
    ALWAYS,
    CHANGES,
    LEVELS,
    PROBABILITY,
    RULES,
    Columns,
    Formulas,
    run_starts,
    runs,
)
from .factors import Factors, factorise
from .filter import amplitudes, future_roots, weights_and_feedback, whitener
from .kernels import Kernels, is_named
from .signals import Signals
from .windows import blocks, change_windows, sliding

_TILE_HEIGHT = 64  # Rows of weights. Their product with a block of windows stays in the cache.
_WEIGHTS_AT_ONCE = 100_000


class _Tile(NamedTuple):
    """The weights of some forecasts' paths: all of each path, or only its end."""

    rows: Ints
    weights: Floats  # (points of the path, forecasts, longest past)


class _Rises(NamedTuple):
    """The weights of `votes.rise_of` each forecast, of shape (forecasts, longest past)."""

    of_vote: Floats
    of_atr: Floats
    deviation: Floats  # (forecasts,): the vote's, at unit amplitude, under `probability` only


class Stack(NamedTuple):
    """The weights of some forecasts, ready for any prices."""

    forecasts: Columns
    factors: Factors
    factor_of: Ints  # For each forecast.
    rises: _Rises
    vote_tiles: list[_Tile]
    atr_tiles: dict[int, list[_Tile]]  # By ATR period.

    def write_votes(self, close: Floats, out: Signals) -> None:
        """Fill in these forecasts' votes, and their bands if `out` has room for them."""
        bars = out.vote.shape[1]
        for rows, columns, path, negligible in _paths(self.vote_tiles, close, bars):
            if len(path) == 1:
                out.vote[rows, columns] = 100 * votes.directions(path[0], negligible)
            else:
                out.vote[rows, columns] = votes.slope_votes(path, negligible).astype(np.int8)
        needs_amplitude = (self.forecasts.vote == PROBABILITY) | bool(out.std.size)
        for index in needs_amplitude.nonzero()[0].tolist():
            self._write_with_amplitude(index, close, out)

    def write_atr_rises(self, atr_for: Callable[[int], Floats], out: Bools) -> None:
        """Fill in these forecasts' rows, given the ATR of any period."""
        for period, tiles in self.atr_tiles.items():
            for rows, columns, path, negligible in _paths(tiles, atr_for(period), out.shape[1]):
                out[rows, columns] = votes.rises(path[0], negligible)

    def _write_with_amplitude(self, index: int, close: Floats, out: Signals) -> None:
        """The amplitude is no linear function of the window, so it cannot be stacked."""
        row, past = self.forecasts.row[index], self.forecasts.past[index]
        factor, bars = self.factor_of[index], out.vote.shape[1]
        changes = np.diff(close[-bars - past :])
        root = np.sqrt(amplitudes(whitener(self.factors, factor, past), sliding(changes, past)))
        if out.std.size:
            out.mean[row] = np.correlate(changes, -self.factors.surprises[factor, past, :past])
            out.std[row] = root * np.sqrt(self.factors.variances[factor, past])
        if self.forecasts.vote[index] == PROBABILITY:
            rise = np.correlate(changes, self.rises.of_vote[index, -past:])
            deviation = root * self.rises.deviation[index]
            negligible = votes.negligible_move(close[-bars:])
            out.vote[row] = votes.probability_votes(rise, deviation, negligible)


def make_stack(formulas: Formulas, forecasts: Columns) -> Stack:
    """Factorise forecasts, of which those that share their factors are adjacent."""
    factors, factor_of = _shared_factors(formulas, forecasts)
    one_way = _never_turns(formulas, forecasts)
    # Neighbours are padded to one size, so they should be much alike.
    rules = forecasts.vote, forecasts.atr_rule
    order = np.lexsort((forecasts.past, one_way, *rules, forecasts.horizon))
    forecasts, factor_of, one_way = forecasts.take(order), factor_of[order], one_way[order]
    rises, vote_tiles = _weights(forecasts, factors, factor_of, one_way)

    def end_tiles(chosen: Bools, weights: Floats) -> list[_Tile]:
        which = chosen.nonzero()[0]
        which = which[forecasts.past[which].argsort(kind="stable")]
        return _tiles(forecasts.row[which], forecasts.past[which], weights[None, which])

    vote_tiles += end_tiles(one_way, rises.of_vote)
    periods = np.where(forecasts.atr_rule == ALWAYS, 0, forecasts.atr_period)
    atr_tiles = {
        period: end_tiles(periods == period, rises.of_atr) for period in set(periods.tolist()) - {0}
    }
    return Stack(forecasts, factors, factor_of, rises, vote_tiles, atr_tiles)


def _shared_factors(formulas: Formulas, forecasts: Columns) -> tuple[Factors, Ints]:
    """The distinct factors, and for each forecast the index of its own."""
    starts = run_starts(*forecasts.factor_keys())
    noise, *shape, kernel = (key[starts] for key in forecasts.factor_keys())
    groups = [
        Kernels(formulas[kernel[run.start]], *(parameter[run] for parameter in shape))
        for run in runs(kernel)
    ]
    return factorise(groups, noise, forecasts.times_needed()), starts.cumsum() - 1


def _weights(
    forecasts: Columns, factors: Factors, factor_of: Ints, one_way: Bools
) -> tuple[_Rises, list[_Tile]]:
    """The rises of all the forecasts, and the whole paths of those whose vote reads them."""
    count, longest, tiles = len(one_way), int(forecasts.past.max()), []
    rises = _Rises(np.zeros((count, longest)), np.zeros((count, longest)), np.empty(count))
    sizes = forecasts.horizon * (longest + forecasts.horizon)
    rules = forecasts.vote, forecasts.atr_rule
    for alike in runs(sizes.cumsum() // _WEIGHTS_AT_ONCE, forecasts.horizon, *rules):
        past, horizon = forecasts.past[alike], int(forecasts.horizon[alike.start])
        vote, atr_rule = (RULES[rule[alike.start]] for rule in rules)
        mean, feedback = weights_and_feedback(factors, factor_of[alike], past, horizon)
        rises.of_vote[alike, -mean.shape[2] :] = votes.rise_of(mean, vote)
        rises.of_atr[alike, -mean.shape[2] :] = votes.rise_of(mean, atr_rule)
        if vote == "probability":
            variances = factors.variances[factor_of[alike, None], past[:, None] + range(horizon)]
            level_roots = future_roots(feedback, variances).sum(axis=1)
            rises.deviation[alike] = np.linalg.norm(level_roots, axis=1)
        elif turning := np.count_nonzero(~one_way[alike]):  # Sorted before the one-way ones.
            paths = votes.path_of(mean[:, :turning], vote)
            tiles += _tiles(forecasts.row[alike][:turning], past[:turning], paths)
        del mean, feedback  # So that the next can take their memory.
    return rises, tiles


def _never_turns(formulas: Formulas, forecasts: Columns) -> Bools:
    """Whether a path can only climb or only fall, so that its end alone decides the slope."""

    def named(name: str) -> Bools:
        return np.array([is_named(text, name) for text in formulas])[forecasts.kernel]

    decays = named("ou") | (named("matern") & (forecasts.nu == 0.5))
    straight = named("linear") | (forecasts.horizon == 2)
    of_changes, of_levels = forecasts.vote == CHANGES, forecasts.vote == LEVELS
    return np.asarray(of_changes & (decays | straight) | of_levels & decays)


def _tiles(rows: Ints, past: Ints, weights: Floats) -> list[_Tile]:
    """Cut up forecasts whose `past` ascends, leaving off the zeros that each tile can spare."""
    step = max(_TILE_HEIGHT // len(weights), 1)
    parts = (slice(first, first + step) for first in range(0, len(rows), step))
    return [_Tile(rows[part], weights[:, part, -past[part][-1] :].copy()) for part in parts]


def _paths(
    tiles: list[_Tile], values: Floats, bars: int
) -> Iterator[tuple[Ints, slice, Floats, Floats]]:
    """Each tile's paths over each block of the last `bars` bars.

    Yields the rows and columns that they belong to, the paths, and the negligible moves. The
    next paths overwrite them.
    """
    if not tiles:
        return
    longest = max(tile.weights.shape[2] for tile in tiles)
    windows = change_windows(values[-bars - longest :], longest)
    negligible = votes.negligible_move(values[-bars:])
    tallest = max(len(weights) * len(rows) for rows, weights in tiles)
    for columns in blocks(bars, max(longest, tallest)):
        block = windows[:, columns].copy()
        paths = np.empty((tallest, block.shape[1]))  # Fresh memory for each tile would be slow.
        for rows, weights in tiles:
            points, count, past = weights.shape
            # Unlike SciPy's product, NumPy's frees the GIL.
            path = np.matmul(weights.reshape(-1, past), block[-past:], out=paths[: points * count])
            yield rows, columns, path.reshape(points, count, -1), negligible[columns]
