"""How a result stands against luck, other years, and other histories of its own returns."""

import math
from typing import NamedTuple

from ...research.backtest import Result, Traded
from ...research.luck.shuffles import ENOUGH_RIVALS
from ...research.luck.verdict import Verdict
from ...research.walk_forward import WalkForward
from ...settings.research import objective_sign
from ...wording import counted
from .. import captions
from ..formats import stat_label
from . import charts
from .plotting import Spec


class Exhibit(NamedTuple):
    """A section of the page: words, and the chart that they explain if there is one."""

    name: str
    title: str
    words: list[str]
    chart: Spec | None


def exhibits(traded: Traded, verdict: Verdict | None, years: bool) -> list[Exhibit]:
    found = [_luck(traded, verdict)] if verdict and verdict.shuffled_winners else []
    if years and isinstance(traded, Result) and len(traded.years) > 1:
        found.append(_years(traded))
    if traded.stats["trades"]:
        found.append(_drawdowns(traded))
    return found


def _luck(traded: Traded, verdict: Verdict) -> Exhibit:
    values, label = verdict.shuffled_winners, stat_label(verdict.objective)
    if isinstance(traded, WalkForward):
        test, counts = "whole walk", f"the walk's {label} out of sample"
    elif verdict.combinations > 1:
        test, counts = "whole search", f"the winner's {label}"
    else:
        test, counts = "backtest", f"the {label}"
    side = "right" if objective_sign(verdict.objective) > 0 else "left"
    words = [
        f"The {test} was rerun on {counted(len(values), 'market')} made by shuffling these bars, "
        f"where there is nothing to find. A bar counts the markets on which {counts} lay in its "
        f"range. The shaded side, {side} of the line, is luck's: {verdict.rivals:,} did as well as "
        "the real market. An edge would beat nearly all, and hold up on other dates too."
    ]
    if len(values) < verdict.shuffles:
        words.append(
            f"The test stopped early, at {len(values):,} of {verdict.shuffles:,} shuffles, as it "
            f"does once {ENOUGH_RIVALS} have done as well. Its p allows for that."
        )
    if undrawn := sum(not math.isfinite(value) for value in values):
        words.append(f"Not drawn: {undrawn} with no qualified or finite result.")
    return Exhibit("luck", "Against luck", words, charts.luck_chart(verdict))


def _years(run: Result) -> Exhibit:
    words = [
        "The same settings on each calendar year in the prices, each begun afresh: flat, from the "
        "starting balance, with no losses counted. So a year here can differ, even in sign, from "
        "the same year under Monthly returns. A hatched year is covered only in part."
    ]
    if ruined := run.years.index[run.years["ruined"]].tolist():
        words.append(f"Ruined, and drawn in dark brown at -100%: {', '.join(map(str, ruined))}.")
    return Exhibit("years", "Year by year", words, charts.years_chart(run.years))


def _drawdowns(traded: Traded) -> Exhibit:
    depths = traded.drawdowns()["max_drawdown_pct"]
    words = [
        captions.resampled_falls(depths),
        f"Each of {len(depths):,} histories is as long as this one, and is drawn at random from "
        "short blocks of its returns. They show how deep the same kind of returns could have "
        "fallen, which helps to choose a size.",
        "They are no limit on a loss. They hold no bar worse than this run's worst, and take its "
        "profit as real, so they are too kind if that was luck or hindsight, or if the market "
        "changes.",
    ]
    chart = charts.drawdowns_chart(depths, traded.stats["max_drawdown_pct"])
    return Exhibit("drawdowns", "Drawdowns that might have been", words, chart)
