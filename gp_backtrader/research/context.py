"""What a result is measured against: buying and holding, other years, and the other bars."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..ledger import Ledger, Stats
from ..prices.span import Span
from ..rules.score import SCORES
from .cerebro import replay, warmed_up
from .lanes import Signals
from .simulator import Simulator, worth_compiling
from .study import Study

FEWEST_BARS = 30  # For a span to say anything of a strategy.
_YEAR_EDGE = pd.Timedelta(days=7)  # A year is whole if no more than this is missing at each end.


def quick_ledger(study: Study, bars_in_all: int | None = None) -> Ledger:
    """The study's fixed settings, run the quickest way. `bars_in_all` counts related work too."""
    if study.has_own_strategy:
        return replay(study)
    simulator = Simulator(study.trimmed(), worth_compiling(bars_in_all or study.span.bars))
    return simulator.ledger(simulator.signals(study.settings))


def buy_and_hold(study: Study) -> Ledger:
    """One long of the first bar's base lot, with the same costs and no exits."""
    sizing = {name: getattr(study.settings, name) for name in ("percent", "lots")}
    study = replace(study.row(0), given=sizing | {"loss_cut": 0, "stop_out": 0})
    simulator = Simulator(study.trimmed(), worth_compiling(study.span.bars))
    vote, nothing = np.zeros((2, study.span.bars))
    vote[0] = 100
    return simulator.ledger(Signals(vote, nothing, nothing, nothing))


def by_year(study: Study) -> pd.DataFrame:
    """The SCORES of each calendar year in the prices, each from the starting balance.

    `whole` is false for a year that the prices or the warm-up cover only in part.
    """
    times, tradable = pd.DatetimeIndex(study.prices.index), warmed_up(study).tradable
    rows = {}
    for year in range(times[tradable.first].year, times[tradable.stop - 1].year + 1):
        new_year, next_year = pd.Timestamp(year, 1, 1), pd.Timestamp(year + 1, 1, 1)
        first, stop = (int(times.searchsorted(edge)) for edge in (new_year, next_year))
        span = Span(max(first, tradable.first), min(stop, tradable.stop))
        if span.bars >= 2:
            begins = span.first == first or times[span.first] - new_year <= _YEAR_EDGE
            ends = tradable.stop > stop or next_year - times[span.stop - 1] <= _YEAR_EDGE
            stats = quick_ledger(study.on(span), tradable.bars).stats
            rows[year] = {name: stats[name] for name in SCORES} | {"whole": begins and ends}
    years = pd.DataFrame.from_dict(rows, orient="index", columns=[*SCORES, "whole"])
    return years.rename_axis("year")


def elsewhere(study: Study) -> Stats | None:
    """The statistics, `bars` and `years` of one account, run before the span and then after it."""
    tradable, balance = warmed_up(study).tradable, study.account.cash
    parts: list[Ledger] = []
    for span in (Span(tradable.first, study.span.first), Span(study.span.stop, tradable.stop)):
        if span.bars >= FEWEST_BARS and not (parts and parts[-1].stats["ruined"]):
            parts.append(quick_ledger(study.on(span, balance), tradable.bars))
            balance = parts[-1].stats["final_equity"]
    if not parts:
        return None
    joined = Ledger.joined(parts)
    joined = replace(joined, idle_years=joined.years - sum(part.years for part in parts))
    return joined.stats | {"bars": len(joined.times), "years": joined.years}
