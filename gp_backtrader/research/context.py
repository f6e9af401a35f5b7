"""What a result is measured against: buying and holding, other years, and the other bars."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..ledger import Stats, named_scores, years_between
from ..prices.span import Span
from ..rules.score import SCORES, scores, tally_of
from .cerebro import replay, warmed_up
from .lanes import Signals
from .simulator import Simulator, worth_compiling
from .study import Study

FEWEST_BARS = 30  # For a span to say anything of a strategy.
_YEAR_EDGE = pd.Timedelta(days=7)  # A year is whole if no more than this is missing at each end.


class Outcome(NamedTuple):
    """The gist of a run. Its `stats` are the SCORES."""

    equity: "pd.Series[float]"
    profits: Floats
    stats: Stats


def outcome_of(study: Study, bars_in_all: int | None = None) -> Outcome:
    """The study's fixed settings, run the quickest way. `bars_in_all` counts like runs to come."""
    if study.has_own_strategy:
        ledger = replay(study)
        return Outcome(ledger.equity, ledger.trade_rows["profit"], ledger.stats)
    simulator = Simulator(study.trimmed(), worth_compiling(bars_in_all or study.span.bars))
    return _outcome(study, *simulator.records(simulator.signals(study.settings)))


def buy_and_hold(study: Study) -> Outcome:
    """One long of the first bar's base lot, with the same costs and no exits."""
    sizing = {name: getattr(study.settings, name) for name in ("percent", "lots")}
    study = replace(study.row(0), given=sizing | _HOLD)
    simulator = Simulator(study.trimmed(), worth_compiling(study.span.bars))
    vote, nothing = np.zeros((2, study.span.bars))
    vote[0] = 100
    return _outcome(study, *simulator.records(Signals(vote, nothing, nothing, nothing)))


_HOLD = dict.fromkeys(("stop", "target", "trail", "trail_sigmas", "loss_cut", "stop_out"), 0)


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
            stats = outcome_of(study.on(span), tradable.bars).stats
            rows[year] = {name: stats[name] for name in SCORES} | {"whole": begins and ends}
    return pd.DataFrame.from_dict(rows, orient="index", columns=[*SCORES, "whole"]).rename_axis(
        "year"
    )


def elsewhere(study: Study) -> Stats | None:
    """The SCORES, `bars` and `years` of one account, run before the span and then after it."""
    tradable, cash = warmed_up(study).tradable, study.account.cash
    parts: list[Outcome] = []
    for span in (Span(tradable.first, study.span.first), Span(study.span.stop, tradable.stop)):
        if span.bars >= FEWEST_BARS and not (parts and parts[-1].stats["ruined"]):
            balance = parts[-1].stats["final_equity"] if parts else cash
            parts.append(outcome_of(study.on(span, balance), tradable.bars))
    if not parts:
        return None
    equity = np.concatenate([part.equity for part in parts]).tolist()
    profits = np.concatenate([part.profits for part in parts]).tolist()
    skipped = sum(part.stats["skipped_entries"] for part in parts)
    years = sum(years_between(*part.equity.index.to_numpy()[[0, -1]]) for part in parts)
    values = scores(tally_of(equity, profits, skipped), 0, cash, len(equity), years)
    return named_scores(values) | {
        "bars": len(equity),
        "years": years,
    }


def _outcome(study: Study, equity: Floats, profits: Floats, values: Floats) -> Outcome:
    return Outcome(
        pd.Series(equity, study.times, name="equity"), profits, named_scores(values.tolist())
    )
