"""Warnings that go with a result wherever it is shown."""

import pandas as pd

from ..prices.frame import stamp
from ..research.backtest import Result, Traded
from ..research.baselines import by_year
from ..research.sweep import Sweep
from ..research.walk_forward import WalkForward
from ..wording import counted, label_of
from .curves import Fall, top_ranks, year_returns
from .formats import stat_text

NOT_TESTED = "Not tested for luck: no shuffled markets were run, so this may be chance alone."
YEARS_NOT_CHECKED = "Not checked year by year, and one span can flatter any settings."


def years_sentence(label: str, years: pd.DataFrame) -> str:
    """How often the settings lost, over the whole calendar years if there are any."""
    if len(years) < 2:
        return f"{label}: the prices hold no other year to check it on."
    years, kind = (years[years["whole"]], "whole") if years["whole"].any() else (years, "part")
    returns, idle = year_returns(years), (years["trades"] == 0).sum()
    if idle == len(years):
        return f"{label} made no trades in any {kind} year."
    lost = (returns < 0).sum()
    if len(years) == 1:
        verb = "lost" if lost else "did not lose"
        return f"{label} {verb} money in {years.index[0]}, the only whole year."
    idle_part = f", and made no trades in {idle}" if idle else ""
    return (
        f"{label} lost money in {lost} of the {len(years)} {kind} years from "
        f"{years.index[0]} to {years.index[-1]}{idle_part}; its best was {returns.idxmax()} "
        f"({returns.max():+,.1f}%) and its median {returns.median():+,.1f}%."
    )


def other_years(result: Result) -> str:
    return years_sentence(result.label, result.years)


def drawdown_range(traded: Traded) -> str:
    return resampled_falls(traded.drawdowns()["max_drawdown_pct"])


def resampled_falls(depths: "pd.Series[float]") -> str:
    return (
        f"With its returns resampled, the median drawdown is {depths.median():.1f}%, "
        f"and the 95th percentile {depths.quantile(0.95):.1f}%."
    )


def dated_fall(fall: Fall) -> str:
    depth = stat_text("max_drawdown_pct", fall.depth_pct)
    return f"{depth} from {stamp(fall.peak)} to {stamp(fall.trough)}"


def top_row_name(sweep: Sweep) -> str:
    return "The winner" if sweep.has_winner else "The top row"


def top_rows_years(sweep: Sweep) -> str:
    return years_sentence(top_row_name(sweep), sweep.best.years)


def runners_up_years(sweep: Sweep) -> list[str]:
    ranks = top_ranks(sweep)[1:]
    return [years_sentence(f"#{rank + 1}", by_year(sweep.row_study(rank))) for rank in ranks]


def in_sample(sweep: Sweep) -> str:
    tried = counted(len(sweep.table), "combination")
    return f"In sample: picked with hindsight from {tried} run on these same bars."


def walk_scheme(walk: WalkForward) -> str:
    settings = walk.settings
    training = "all the bars" if settings.anchored else f"the {settings.train:,} bars"
    return (
        f"Walk-forward: each fold trades up to {settings.test:,} bars with the settings that did "
        f"best on {training} before them."
    )


def next_settings(walk: WalkForward) -> str:
    """Empty if the walk has none."""
    if not (walk.next_settings and walk.next_winner):
        return ""
    doubt = "" if walk.next_winner.qualified else ", though no row qualified"
    return f"On the latest bars it picks, to trade next{doubt}: {label_of(walk.next_settings)}."
