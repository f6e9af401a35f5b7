"""Testing a result for luck."""

import math
from concurrent.futures import Executor
from dataclasses import replace
from itertools import islice

import numpy as np

from ..arrays import Ints
from ..settings.research import SearchSettings, VerdictSettings
from . import context, luck
from .engine import Engine
from .run import Run
from .search import Search, merits, objective_sign
from .sentences import obstacle, verdict_sentences
from .simulator import worth_compiling
from .study import Study
from .verdict import SIGNIFICANCE, Verdict
from .workers import Progress


def judge(
    subject: Run | Search,
    shuffles: int | None,
    seed: int,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Verdict:
    """The verdict on a search's winner, or on one run. None shuffles is the default number."""
    if isinstance(subject, Run) and subject.picked_from is not None:
        subject = subject.picked_from  # Tested alone, a winner would pass its luck off as skill.
    study = subject.study
    if shuffles is None:  # A subclass runs in backtrader, so its shuffles must be asked for.
        shuffles = 0 if study.has_own_strategy else VerdictSettings().shuffles
    shuffles = VerdictSettings.checked({"shuffles": shuffles}).shuffles
    seed = SearchSettings.checked({"seed": seed}).seed
    if isinstance(subject, Search):
        best, settings, indices = subject.best, subject.settings, np.sort(subject.indices)
        sharpes = subject.table["sharpe"].to_numpy()[subject.distinct_ranks]
    else:
        best, settings, indices = subject, SearchSettings(min_trades=1), np.arange(1)
        sharpes = np.array([best.stats["sharpe"]])

    winner = float(best.stats[settings.objective])
    hindrance = obstacle(best, settings)
    p_value = deflated = None
    shuffled: list[float] = []
    rivals = 0
    if hindrance is None:
        deflated = luck.deflated_sharpe_of(best.ledger.values, sharpes, study.years)
        engine = _engine(study, settings, executor, shuffles * len(indices) * study.span.bars)
        for market in islice(luck.shuffled_markets(study, seed), shuffles):
            shuffled.append(_winning_value(market, indices, settings, engine))
            rivals += _as_good(shuffled[-1], winner, settings.objective)
            if progress is not None:
                progress(len(shuffled), shuffles)
            if rivals == luck.ENOUGH_RIVALS:
                break
        p_value = luck.sequential_p_value(rivals, len(shuffled)) if shuffled else None

    significant = p_value is not None and p_value <= SIGNIFICANCE and best.stats["net_profit"] > 0
    verdict = Verdict(
        p_value=p_value,
        significant=significant,
        elsewhere=context.elsewhere(best.study),
        distinct=len(sharpes),
        deflated_sharpe=deflated,
        combinations=len(indices),
        objective=settings.objective,
        winner=winner,
        shuffles=shuffles,
        shuffled_winners=tuple(shuffled),
        rivals=rivals,
    )
    return replace(verdict, sentences=verdict_sentences(verdict, best, hindrance))


def _engine(study: Study, settings: SearchSettings, executor: Executor | None, size: int) -> Engine:
    if study.has_own_strategy or worth_compiling(size):
        return Engine.chosen("auto", settings.jobs, executor, study, size)
    return Engine("python", jobs=1)


def _winning_value(market: Study, indices: Ints, settings: SearchSettings, engine: Engine) -> float:
    merit, qualified = merits(engine.scores(market, indices).whole()[0], settings)
    if not qualified.any():
        return math.nan
    return float(merit[qualified].max()) * objective_sign(settings.objective)


def _as_good(rival: float, winner: float, objective: str) -> bool:
    sign = objective_sign(objective)
    return sign * rival >= sign * winner or math.isclose(rival, winner, rel_tol=1e-9)
