"""Putting a backtest, a sweep or a walk on trial: gathering the evidence for its verdict."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...engines.choice import quickest_engine
from ...engines.workers import Progress
from ...ledger import Ledger, Stats, joined, named_stats
from ...settings.research import SearchSettings, VerdictSettings, objective_sign
from ...study.study import Study
from ..backtest import Result, Traded
from ..baselines import FEWEST_BARS, other_dates, quick_ledger
from ..ranking import standing
from ..search import planned_rows, search
from ..sweep import Sweep, why_no_winner
from ..walk_forward import WalkForward, fold_spans, traded_folds, train_winners, walk_work
from . import sentences
from .deflated_sharpe import deflated_sharpe_of
from .shuffles import ShuffleTest, shuffle_test, shuffled_markets
from .untestable import untestable
from .verdict import BEAT_THE_SHUFFLES, SIGNIFICANCE, Evidence, Finding, Verdict, decide

_ONE_RUN = SearchSettings(min_trades=1)


@dataclass(frozen=True)
class Trial:
    """How the shuffles are to be run. Make one with `checked_trial`."""

    shuffles: int
    seed: int
    executor: Executor | None
    progress: Progress | None

    def test(self, real: float, shuffled: Iterator[float], sign: int = 1) -> ShuffleTest:
        return shuffle_test(real, shuffled, self.shuffles, sign, self.progress)


def checked_trial(
    study: Study,
    shuffles: int | None,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Trial:
    """None is the default number of shuffles. A subclass's run in backtrader, so it is then 0."""
    if shuffles is None:
        shuffles = 0 if study.has_own_strategy else VerdictSettings().shuffles
    shuffles = VerdictSettings.checked_value("shuffles", shuffles)
    return Trial(shuffles, SearchSettings.checked_value("seed", seed), executor, progress)


def verdict_on_result(result: Result, trial: Trial) -> Verdict:
    if result.picked_from is not None:  # Tested alone, a winner would pass its luck off as skill.
        return verdict_on_sweep(result.picked_from, trial)
    return _verdict_on_search(result.study, _ONE_RUN, result, result.stats["sharpe"], trial)


def verdict_on_sweep(sweep: Sweep, trial: Trial) -> Verdict:
    winner = float(sweep.table[sweep.settings.objective_name].iloc[0])
    barred = None if sweep.has_winner else f"each row {why_no_winner(sweep.settings)}"
    distinct = len(sweep.distinct_ranks)
    verdict = _verdict_on_search(
        sweep.study, sweep.settings, sweep.best, winner, trial, barred, distinct
    )
    return replace(verdict, combinations=len(sweep.table), distinct=distinct)


def verdict_on_walk(walk: WalkForward, trial: Trial) -> Verdict:
    """The whole walk is rerun on each shuffle, and judged by its Sharpe ratio out of sample."""
    obstacle, test = _obstacle(walk), ShuffleTest()
    if walk.partial is not None:
        obstacle = "the walk was cut short"
    elif walk.stats["ruined"]:
        obstacle = f"the account was ruined in fold {len(walk.folds)}, which ended the walk"
    if obstacle is None:
        test = trial.test(walk.stats["sharpe"], _shuffled_walks(walk, trial))
    last_winner = walk.whole_study.row(walk.traded_folds[-1].winner.combination)
    flaws = untestable(last_winner, trial.seed) if test.values else []
    evidence = _evidence(walk, obstacle, test, flaws, trial)
    finding = decide(evidence)
    lines = [sentences.opening(finding, obstacle or sentences.walk_result(walk), "walk", test)]
    lines += flaws
    lines += [sentences.walk_details(walk)] * (obstacle is None)
    count = planned_rows(walk.whole_study, walk.search)
    figures = {"objective": "sharpe", "winner": walk.stats["sharpe"], "combinations": count}
    return _verdict(finding, test, trial, lines, **figures)


def _verdict_on_search(
    study: Study,
    settings: SearchSettings,
    best: Result,
    winner: float,
    trial: Trial,
    barred: str | None = None,
    distinct: int = 1,
) -> Verdict:
    obstacle, test, objective = _obstacle(best) or barred, ShuffleTest(), settings.objective_name
    if obstacle is None and math.isnan(winner):
        obstacle = f"the {objective} has no value"
    if obstacle is None:
        shuffled = _shuffled_winners(study, settings, trial)
        test = trial.test(winner, shuffled, objective_sign(objective))

    flaws = untestable(best.study, trial.seed) if test.values else []
    sides = other_dates(best.study)
    before, after, elsewhere = _other_stats(sides)
    evidence = replace(
        _evidence(best, obstacle, test, flaws, trial),
        made_money_elsewhere=None if elsewhere is None else _made_money(elsewhere),
        lost_afterwards=after is not None and (after["net_profit"] < 0 or after["ruined"]),
    )
    test_elsewhere = ShuffleTest()
    if decide(evidence) is Finding.LUCK_ELSEWHERE:  # Only then can these shuffles change it.
        test_elsewhere = _test_elsewhere([side for side in sides if side], trial)
        evidence = replace(evidence, p_value_elsewhere=test_elsewhere.p_value)

    finding, (first, last) = decide(evidence), best.study.dates
    top = "the top row" if barred else "the winner"
    subject, procedure = (top, "search") if study.grid.size > 1 else ("it", "settings")
    result = f"{subject} returned {best.stats['return_pct']:+,.1f}% from {first} to {last}"
    lines = [sentences.opening(finding, obstacle or result, procedure, test), *flaws]
    lines += sentences.other_dates(subject, before, after, study.cash, test_elsewhere)
    return _verdict(
        finding,
        test,
        trial,
        lines,
        objective=objective,
        winner=winner,
        before=before,
        after=after,
        elsewhere=elsewhere,
        p_value_elsewhere=test_elsewhere.p_value,
        deflated_sharpe=None if obstacle else deflated_sharpe_of(best.ledger.values, distinct),
    )


def _verdict(
    finding: Finding, test: ShuffleTest, trial: Trial, lines: list[str], **figures: Any
) -> Verdict:
    unmeasured = ("before", "after", "elsewhere", "p_value_elsewhere", "deflated_sharpe")
    usual: dict[str, Any] = dict.fromkeys(unmeasured) | {"distinct": 1, "combinations": 1}
    return Verdict(
        conclusion=sentences.WORDS[finding][0],
        p_value=test.p_value,
        significant=finding in BEAT_THE_SHUFFLES,
        held_up=finding is Finding.HELD_UP,
        shuffles=trial.shuffles,
        shuffled_winners=test.values,
        rivals=test.rivals,
        sentences=tuple(lines),
        **usual | figures,
    )


def _obstacle(traded: Traded) -> str | None:
    """Why a test for luck would mean nothing, if so."""
    if traded.stats["ruined"]:
        return "the account was ruined"
    if not traded.stats["trades"]:
        return "there were no trades"
    if (bars := len(traded.study.times)) < FEWEST_BARS:
        return f"{bars} bars are too few to tell luck from skill, which takes {FEWEST_BARS}"
    return None


def _evidence(
    traded: Traded, obstacle: str | None, test: ShuffleTest, flaws: list[str], trial: Trial
) -> Evidence:
    return Evidence(
        can_be_tested=obstacle is None,
        made_money=_made_money(traded.stats),
        p_value=test.p_value,
        could_reach_significance=test.rivals > 0 or 1 / (trial.shuffles + 1) <= SIGNIFICANCE,
        votes_follow_prices=not flaws,
    )


def _shuffled_winners(study: Study, settings: SearchSettings, trial: Trial) -> Iterator[float]:
    work = trial.shuffles * planned_rows(study, settings) * study.bars
    engine = quickest_engine(study, work, settings.jobs, trial.executor)
    for market in shuffled_markets(study, trial.seed):
        ranked = standing(search(market, settings, engine).whole(), settings)
        top = ranked.top()
        yield float(ranked.objective[top]) if ranked.may_win[top] else math.nan


def _shuffled_walks(walk: WalkForward, trial: Trial) -> Iterator[float]:
    study, settings = walk.whole_study, walk.search
    work = trial.shuffles * walk_work(study, settings, walk.settings)
    engine = quickest_engine(study, work, settings.jobs, trial.executor)
    spans = fold_spans(study, walk.settings)
    for market in shuffled_markets(study, trial.seed):
        winners = train_winners(market, [train for train, _ in spans], settings, engine)
        folds = traded_folds(market, spans, winners, engine)
        yield joined([fold.ledger for fold in folds]).stats["sharpe"]


def _other_stats(sides: tuple[Study | None, Study | None]) -> list[Stats | None]:
    """Those of the bars before, of those after, and of one account that trades both."""
    before, after = (quick_ledger(side) if side else None for side in sides)
    both = before or after
    if before and sides[1] and not before.stats["ruined"]:
        left = sides[1].on(sides[1].period, before.stats["final_equity"])
        both = joined([before, later := quick_ledger(left)])
        both = replace(both, idle_years=both.years - before.years - later.years)
    return [_with_length(ledger) if ledger else None for ledger in (before, after, both)]


def _made_money(stats: Stats) -> bool:
    return bool(stats["net_profit"] > 0 and not stats["ruined"])


def _with_length(ledger: Ledger) -> Stats:
    return ledger.stats | {"bars": len(ledger.times), "years": ledger.years}


def _test_elsewhere(sides: list[Study], trial: Trial) -> ShuffleTest:
    """The winner's fixed settings on the other dates, with each side's bars shuffled apart."""
    engine = quickest_engine(sides[0], trial.shuffles * sum(side.bars for side in sides))

    def sharpe(studies: Any) -> float:
        """The mean of the sides' Sharpe ratios, by their length. One that never trades has 0."""
        each = [named_stats(engine.scores(s, np.arange(1)).whole()[0, 0]) for s in studies]
        ratios = [stats["sharpe"] if stats["trades"] else 0 for stats in each]
        return float(np.average(ratios, weights=[side.years for side in sides]))

    shuffled = [shuffled_markets(side, (trial.seed, 1 + at)) for at, side in enumerate(sides)]
    return trial.test(sharpe(sides), map(sharpe, zip(*shuffled, strict=True)))
