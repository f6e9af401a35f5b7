"""Signals that shuffles cannot test, because they rest on something that no shuffle changes."""

from dataclasses import replace
from itertools import islice

import numpy as np

from ...study.study import Study
from ..baselines import quick_ledger
from . import sentences
from .shuffles import shuffled_markets

_MARKETS_TO_CHANGE_A_VOTE = 19


def untestable(study: Study, seed: int) -> list[str]:
    """A sentence on why shuffles cannot test the study's fixed settings, or else nothing."""
    if study.signal and not _votes_change(study, seed):
        return [sentences.FIXED_VOTES]
    if (study.signal or study.has_own_strategy) and _reads_further_columns(study):
        return [sentences.FIXED_COLUMNS]
    return []


def _votes_change(study: Study, seed: int) -> bool:
    real = [study.votes(market) for market in study.markets]
    return any(
        not np.array_equal(shuffled.votes(market), votes)
        for shuffled in islice(shuffled_markets(study, seed), _MARKETS_TO_CHANGE_A_VOTE)
        for market, votes in zip(shuffled.markets, real, strict=True)
    )


def _reads_further_columns(study: Study) -> bool:
    """Beside shuffled closes, an average of the real ones makes another strategy altogether."""
    if not any(market.arrays.further for market in study.markets):
        return False
    bare = tuple(replace(m, arrays=replace(m.arrays, further={})) for m in study.markets)
    try:
        without = quick_ledger(replace(study, markets=bare))
    except Exception:  # Users' code can fail in any way for want of a column.
        return True
    return not np.array_equal(without.values, quick_ledger(study).values)
