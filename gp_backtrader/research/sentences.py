"""Findings in plain words. The conclusion comes first, since many readers stop there."""

import math

import pandas as pd

from ..ledger import Stats
from ..prices.frame import stamp
from ..settings.research import SearchSettings
from ..wording import counted
from .context import FEWEST_BARS
from .run import Record, Run
from .verdict import SIGNIFICANCE, Verdict


def obstacle(best: Run, settings: SearchSettings) -> str | None:
    """Why a test for luck would mean nothing, if so."""
    stats, bars = best.stats, best.study.span.bars
    if stats["ruined"]:
        return "the account was ruined"
    if not stats["trades"]:
        return "there were no trades"
    if bars < FEWEST_BARS:
        return f"{bars} bars are too few to tell luck from skill, which takes {FEWEST_BARS}"
    if stats["trades"] < settings.min_trades:
        return f"no setting made the {settings.min_trades} trades that min_trades asks for"
    if math.isnan(stats[settings.objective]):
        return f"the {settings.objective} has no value"
    return None


def verdict_sentences(verdict: Verdict, best: Run, hindrance: str | None) -> tuple[str, ...]:
    """The conclusion with the shuffles' evidence, the other bars, and the supporting figures."""
    searched = verdict.combinations > 1
    subject, searcher = ("the winner", "search") if searched else ("it", "settings")
    first, last = (stamp(time) for time in best.study.times[[0, -1]])
    result = f"{subject} returned {best.stats['return_pct']:+,.1f}% from {first} to {last}"
    if hindrance is not None:
        opening = f"Nothing to test: {hindrance}."
    elif verdict.p_value is None:
        opening = f"Not tested for luck: {result}, but no shuffled markets were run (see shuffles)."
    else:
        opening = (
            f"{_conclusion(verdict, best.stats)}: {result}, and the same {searcher} did as well "
            f"on {verdict.rivals} of {len(verdict.shuffled_winners)} shuffled markets "
            f"(p = {verdict.p_value:.2g})."
        )
    sentences = [opening, _elsewhere_sentence(subject, verdict.elsewhere, best.study.account.cash)]
    if verdict.deflated_sharpe is not None and searched:
        sentences.append(
            f"The {verdict.combinations:,} combinations gave "
            f"{counted(verdict.distinct, 'distinct result')}, and the deflated Sharpe ratio is "
            f"{verdict.deflated_sharpe:.2f}, where 0.95 would be convincing."
        )
    return tuple(sentences)


def _conclusion(verdict: Verdict, stats: Stats) -> str:
    elsewhere = verdict.elsewhere
    if stats["net_profit"] <= 0:
        return "No edge, as it made no money"
    if 1 / (verdict.shuffles + 1) > SIGNIFICANCE and not verdict.rivals:
        return "Too few shuffles to rule out luck"
    if not verdict.significant:
        return "No better than luck"
    if elsewhere is None:
        return "Better than luck on these dates, but unconfirmed on any others"
    if elsewhere["net_profit"] <= 0 or elsewhere["ruined"]:
        return "Do not trust it, as it beat luck only on these dates and fails on the others"
    if not _beyond_chance(elsewhere):
        return "Unproven, as it beat luck on these dates but is within chance on the others"
    return "Better than luck on these dates, and it held up on the others, which is no promise"


def _elsewhere_sentence(subject: str, stats: Stats | None, cash: float) -> str:
    if stats is None:
        return (
            "There are too few bars outside those dates to check it on, "
            "and dates can be picked by luck too."
        )
    where = f"On the {stats['bars']:,} bars outside those dates {subject}"
    if stats["ruined"]:
        return f"{where} ruined the account."
    if not stats["trades"]:
        return f"{where} made no trades."
    verb = "made money" if stats["net_profit"] > 0 else "lost money"
    return f"{where} {verb}, turning {cash:,.0f} into {stats['final_equity']:,.0f}."


def _beyond_chance(stats: Stats) -> bool:
    """Whether the mean bar return is two standard errors above zero."""
    return bool(stats["sharpe"] * math.sqrt(stats["years"]) >= 2)


def years_sentence(label: str, years: pd.DataFrame) -> str:
    """How often the settings lost, over the whole calendar years if there are any."""
    if len(years) < 2:
        return f"{label}: the prices hold no other year to check it on."
    years, kind = (years[years["whole"]], "whole") if years["whole"].any() else (years, "part")
    returns = years["return_pct"].mask(years["ruined"], -100)  # Ruin is the end of an account.
    lost = (returns < 0).sum()
    if len(years) == 1:
        verb = "lost" if lost else "did not lose"
        return f"{label} {verb} money in {years.index[0]}, the only whole year."
    return (
        f"{label} lost money in {lost} of the {len(years)} {kind} years from "
        f"{years.index[0]} to {years.index[-1]}; its best was {returns.idxmax()} "
        f"({returns.max():+,.1f}%) and its median {returns.median():+,.1f}%."
    )


def walk_sentences(walk: Record, folds: pd.DataFrame, promised: float) -> tuple[str, ...]:
    """What the folds' test spans show, beside what their training spans promised."""
    stats, cash, count = walk.stats, walk.study.account.cash, len(folds)
    if not stats["trades"]:
        return ("Nothing to judge: there were no trades out of sample.",)
    if stats["ruined"]:
        return (f"No edge: the account was ruined in fold {count}, which ended the walk.",)
    if len(walk.equity) < FEWEST_BARS:
        conclusion = "Too few bars to judge"
    elif stats["net_profit"] <= 0:
        conclusion = "No edge"
    elif _beyond_chance(stats | {"years": walk.study.years}):
        conclusion = "More than chance would give, which is no promise"
    else:
        conclusion = "A gain within chance"
    return (
        f"{conclusion}: out of sample, {cash:,.0f} became {stats['final_equity']:,.0f}, where the "
        f"pace of the training spans promised {promised:{',.0f' if promised < 1e12 else '.1e'}}.",
        f"{(folds['return_pct'] > 0).sum()} of {counted(count, 'fold')} made money.",
    )
