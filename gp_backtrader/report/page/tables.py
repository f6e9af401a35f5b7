"""The page's tables, as text."""

import calendar
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from ...prices.frame import stamp
from ...research.sweep import Sweep
from ...research.walk_forward import WalkForward
from ...settings.base import Group
from ...study.study import Study
from ..curves import period_returns
from ..formats import HEADLINE, setting_text, stat_label, stat_text
from ..palette import GAIN, LOSS, tint

Listing = dict[str, list[str]]  # A table that the reader can sort: a column for each heading.

MONTHS = calendar.month_abbr[1:]
_TOP_ROWS = 100
_LISTED_VALUES = 12


class Shaded(NamedTuple):
    text: str = ""
    colour: str = "transparent"


def monthly_table(equity: "pd.Series[float]") -> dict[int, list[Shaded]]:
    """For each year, the returns of its twelve months, and then its own."""
    months, years = (_shaded(period_returns(equity, unit)) for unit in "MY")
    return {
        year: [*(months.get((year, month), Shaded()) for month in range(1, 13)), total]
        for (year, _), total in years.items()
    }


def _shaded(returns: "pd.Series[float]") -> dict[tuple[int, int], Shaded]:
    largest = returns.abs().max() or 1
    return {
        (day.year, day.month): Shaded(
            stat_text("return_pct", value),
            tint(LOSS if value < 0 else GAIN, 0 if math.isnan(value) else abs(value) / largest / 2),
        )
        for day, value in zip(pd.DatetimeIndex(returns.index), returns, strict=True)
    }


def top_listing(sweep: Sweep) -> Listing:
    """The best rows that differ in their results."""
    ranks, objective = sweep.distinct_ranks[:_TOP_ROWS], sweep.settings.objective_name
    top = sweep.table.iloc[ranks]
    return {
        "Rank": [str(rank + 1) for rank in ranks],
        **_stat_columns(top, [objective]),
        **_setting_columns(top, sweep.study),
        **_stat_columns(top, [*HEADLINE, "ruined"]),
    }


def fold_listing(walk: WalkForward) -> Listing:
    folds, objective = walk.folds, walk.search.objective_name
    return {
        "Fold": [str(number + 1) for number in range(len(folds))],
        "From": [stamp(time) for time in folds["start"]],
        "To": [stamp(time) for time in folds["end"]],
        "In sample": [stat_text(objective, value) for value in folds["in_sample"]],
        "Out of sample": [stat_text(objective, value) for value in folds["out_of_sample"]],
        **_stat_columns(folds, ["return_pct", "trades"]),
        **_setting_columns(folds, walk.study),
    }


def _stat_columns(rows: pd.DataFrame, names: Sequence[str]) -> Listing:
    return {stat_label(name): [stat_text(name, value) for value in rows[name]] for name in names}


def _setting_columns(rows: pd.DataFrame, study: Study) -> Listing:
    return {name: [setting_text(value) for value in rows[name]] for name in study.grid.axes}


def settings_table(studies: Sequence[Study], *groups: Group) -> dict[str, str]:
    """Every setting. One that is swept, or differs between the studies, has all its values."""
    texts = [_setting_texts(study, groups) for study in studies]
    table = {}
    for name in texts[0]:
        each = [text.get(name, "unset") for text in texts]
        table[name] = each[0] if len(set(each)) == 1 else " | ".join(each)
    return table


def _setting_texts(study: Study, groups: Sequence[Group]) -> dict[str, str]:
    fixed = study.fixed
    if study.has_own_strategy:
        params: Mapping[str, Any] = study.strategy.params._getpairs()
        own = {
            name: value
            for name, value in params.items()
            if name not in {*fixed, "start", "feeds", "_votes"}
        }
        fixed = {"strategy": study.strategy} | own | fixed
    for group in groups:
        fixed |= dict(group)
    texts = {name: setting_text(value) for name, value in fixed.items()}
    return texts | {name: _values_text(values) for name, values in study.grid.axes.items()}


def _values_text(values: Sequence[Any]) -> str:
    if len(values) <= _LISTED_VALUES:
        return ", ".join(map(setting_text, values))
    return f"{_values_text(values[:3])} … {setting_text(values[-1])} ({len(values):,} values)"
