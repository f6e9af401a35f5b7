"""Which of a search's rows is best: its objective, its filter and its pick."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..engines.base import statistics
from ..errors import InputError
from ..ledger import STAT_TYPES
from ..model.columns import run_starts
from ..rules.score import DETAILS, SCORES
from ..settings.conditions import holds, malformed, names_in
from ..settings.research import SearchSettings, objective_sign
from ..settings.suggest import unknown
from ..study.grid import Grid, ascending

# Rows are ranked by tier first: those that may win, and within each, those that made money.
_LOST_MONEY, _MAY_NOT_WIN = 1, 2


@dataclass(frozen=True, eq=False)
class Rows:
    """The combinations `indices` of a grid, with a row of statistics for each in `values`."""

    grid: Grid
    indices: Ints
    values: Floats

    @property
    def statistics(self) -> tuple[str, ...]:
        return statistics(detailed=self.values.shape[1] > len(SCORES))

    def take(self, places: Ints) -> "Rows":
        return Rows(self.grid, self.indices[places], self.values.take(places, axis=0))

    def column(self, name: str) -> Any:
        if name in self.grid.axes:
            return self.grid.column(name, self.indices)
        return self.values[:, self.statistics.index(name)].astype(STAT_TYPES[name], copy=False)

    def table(self) -> pd.DataFrame:
        """It shares the rows' memory, which for ten million is a gigabyte."""
        names = [*self.grid.axes, *self.statistics]
        return pd.DataFrame({name: self.column(name) for name in names}, copy=False)


class Standing(NamedTuple):
    """A value for each row. `merit` ranks those of one tier, and more of it is better."""

    objective: Floats
    merit: Floats
    tier: Ints

    @property
    def may_win(self) -> Any:
        return self.tier < _MAY_NOT_WIN

    def order(self) -> Ints:
        """Best first. Ties keep their order."""
        by_merit = _stable_order(-self.merit)
        return by_merit[self.tier[by_merit].argsort(kind="stable")]

    def top(self) -> int:
        """The first of `order`, sooner."""
        places = np.flatnonzero(self.tier == self.tier.min())
        merit = self.merit[places]
        return int(places[0 if np.isnan(merit).all() else np.nanargmax(merit)])


def _stable_order(values: Floats) -> Ints:
    """NumPy's stable sort uses no vector instructions, so for many values two plain ones win."""
    count = len(values)
    if count < 1_000:
        return values.argsort(kind="stable")
    known, missing = np.flatnonzero(~np.isnan(values)), np.flatnonzero(np.isnan(values))
    places = known[values[known].argsort()]
    firsts = run_starts(values[places]).cumsum() * count
    return np.concatenate([np.sort(firsts + places) - firsts, missing])


def needs_details(settings: SearchSettings) -> bool:
    """Whether the rows need the DETAILS. A function may read any of them."""
    if callable(settings.objective) or callable(settings.where):
        return True
    filtered = names_in(settings.where) if settings.where else ()
    return not {settings.objective, *filtered}.isdisjoint(DETAILS)


def check_ranking(grid: Grid, settings: SearchSettings) -> None:
    """Refuse, before any work, what could not rank this grid."""
    columns = [*grid.axes, *statistics(detailed=True)]
    for name in names_in(settings.where) - set(columns) if isinstance(settings.where, str) else ():
        raise unknown("column", name, columns)
    is_partial = settings.method == "evolve" or (settings.samples or grid.size) < grid.size
    if settings.pick == "plateau" and is_partial:
        raise InputError("pick=plateau needs every row's neighbours; drop samples and method")
    if callable(settings.objective) or settings.where is not None:
        # Made-up rows show a function's misspelt column now, and not after the sweep.
        values = np.tile([[1.0], [2.0]], len(statistics(detailed=True)))
        trial = Rows(grid, grid.as_indices([0, grid.size - 1]), values)
        objectives(trial, settings)
        _passes(trial, settings)


def standing(rows: Rows, settings: SearchSettings) -> Standing:
    objective = objectives(rows, settings)
    merit = objective * objective_sign(settings.objective_name)
    may_win = (rows.column("trades") >= settings.min_trades) & ~rows.column("ruined")
    may_win &= ~np.isnan(merit) & _passes(rows, settings)
    if settings.pick == "plateau":
        merit = _plateaus(rows, merit)
    tier = _MAY_NOT_WIN * ~may_win + _LOST_MONEY * ~(rows.column("net_profit") > 0)
    return Standing(objective, merit, tier.astype(np.int8))


def objectives(rows: Rows, settings: SearchSettings) -> Floats:
    if callable(settings.objective):
        return np.asarray(_of_the_table(settings.objective, "objective", rows, "biuf"), float)
    return np.array(rows.column(settings.objective), float)


def _passes(rows: Rows, settings: SearchSettings) -> Any:
    if settings.where is None:
        return True
    if callable(settings.where):
        return _of_the_table(settings.where, "where", rows, "b")
    with np.errstate(all="ignore"):
        answer = np.asarray(holds(settings.where, lambda name: np.asarray(rows.column(name))))
    if answer.dtype != bool or answer.shape != rows.indices.shape:
        raise malformed(settings.where)
    return answer


def _of_the_table(function: Callable[..., Any], name: str, rows: Rows, kinds: str) -> Any:
    table = rows.table().copy()
    try:
        answer = function(table)
    except KeyError as missing:
        raise unknown("column", missing.args[0], table.columns) from missing
    if isinstance(answer, pd.Series) and len(answer) == len(table):
        answer = answer.reindex(table.index)  # In case it has been sorted.
    values = np.asarray(answer)
    if values.shape != (len(table),) or values.dtype.kind not in kinds:
        wanted = 'True or False, like table["trades"] > 30' if kinds == "b" else "a number"
        raise InputError(f"{name} must take the table, and give for each of its rows {wanted}")
    return values


def _plateaus(rows: Rows, merit: Floats) -> Floats:
    """The mean merit of each row and those one step from it along each numeric setting.

    A row with no value, such as a ruined one, counts as the worst: it is no safe neighbour.
    """
    grid, finite = rows.grid, merit[np.isfinite(merit)]
    cube = np.full(grid.size, finite.min() if len(finite) else np.nan)
    cube[rows.indices[~np.isnan(merit)]] = merit[~np.isnan(merit)]
    cube = cube.reshape(grid.shape)
    total, count = cube.copy(), np.ones(grid.shape)
    for axis, values in enumerate(grid.axes.values()):
        if all(isinstance(v, int | float | np.number) and not isinstance(v, bool) for v in values):
            order = ascending(values)
            lower, upper = ((slice(None),) * axis + (part,) for part in (order[:-1], order[1:]))
            for here, there in ((lower, upper), (upper, lower)):
                total[here] += cube[there]
                count[here] += 1
    return np.asarray((total / count).reshape(-1)[rows.indices])
