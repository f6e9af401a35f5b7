"""The page's tables, as text. Each has its outcome first, so that a phone shows it."""

import calendar
import math
from typing import NamedTuple

import pandas as pd

from ...research.backtest import Traded
from ...research.sweep import Sweep
from ...research.walk_forward import WalkForward
from ...study.study import Study
from ..curves import period_returns
from ..formats import HEADLINE, setting_text, stat_text
from ..palette import GAIN, LOSS, tint
from .listing import Column, Listing, stat_column, stat_columns, time_column

MONTHS = calendar.month_abbr[1:]
_TOP_ROWS = 100
_OF_A_SYMBOL = (
    *("net_profit", "trades", "win_rate_pct", "profit_factor"),
    *("largest_win", "largest_loss", "costs_paid", "swap_earned"),
)


class Shaded(NamedTuple):
    text: str = ""
    colour: str = "transparent"


def monthly_table(equity: "pd.Series[float]") -> dict[int, list[Shaded]]:
    """For each year, its own return, and then those of its twelve months."""
    months, years = (_shaded(period_returns(equity, unit)) for unit in "MY")
    return {
        year: [total, *(months.get((year, month), Shaded()) for month in range(1, 13))]
        for (year, _), total in years.items()
    }


def _shaded(returns: "pd.Series[float]") -> dict[tuple[int, int], Shaded]:
    largest = returns.abs().max() or 1
    return {
        (day.year, day.month): Shaded(
            "ruined" if value == -100 else stat_text("return_pct", value),
            tint(LOSS if value < 0 else GAIN, 0 if math.isnan(value) else abs(value) / largest / 2),
        )
        for day, value in zip(pd.DatetimeIndex(returns.index), returns, strict=True)
    }


def symbol_listing(traded: Traded) -> Listing:
    return {
        "Symbol": Column(list(traded.study.symbols)),
        **stat_columns(traded.by_symbol, _OF_A_SYMBOL),
    }


def top_listing(sweep: Sweep) -> Listing:
    """The best rows that differ in their results."""
    ranks, objective = sweep.distinct_ranks[:_TOP_ROWS], sweep.settings.objective_name
    top = sweep.table.iloc[ranks]
    outcomes = stat_columns(top, ["plateau", objective, "return_pct", "forward_return_pct"])
    if plateau := outcomes.get("Plateau"):  # It is a mean of objectives, so it sorts as they do.
        outcomes["Plateau"] = plateau._replace(first_order=stat_column(objective, []).first_order)
    return {
        "Rank": Column([str(rank + 1) for rank in ranks]),
        **outcomes,
        **_setting_columns(top, sweep.study),
        **stat_columns(top, [*HEADLINE, f"forward_{objective}", "forward_max_drawdown_pct"]),
        "May win": Column(["yes" if rank < sweep.qualified_rows else "no" for rank in ranks], -1),
    }


def fold_listing(walk: WalkForward) -> Listing:
    folds, objective = walk.folds, walk.search.objective_name
    return {
        "Fold": Column([str(number + 1) for number in range(len(folds))]),
        **stat_columns(folds, ["return_pct"]),
        "Out of sample": stat_column(objective, folds["out_of_sample"].mask(folds["ruined"])),
        "In sample": stat_column(objective, folds["in_sample"]),
        "From": time_column(folds["start"]),
        "To": time_column(folds["end"]),
        **stat_columns(folds, ["trades"]),
        **_setting_columns(folds, walk.study),
    }


def _setting_columns(rows: pd.DataFrame, study: Study) -> Listing:
    return {name: Column([setting_text(value) for value in rows[name]]) for name in study.grid.axes}
