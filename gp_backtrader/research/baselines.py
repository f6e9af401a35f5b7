"""What a result is measured against: buying and holding, other years, and the other dates."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Bools
from ..engines.choice import loop_engine, quickest_engine
from ..ledger import Ledger, named_stats
from ..plugin.strategy import GPVoteStrategy
from ..prices.spacing import holes
from ..rules.score import SCORES
from ..study.market import Market
from ..study.study import Study

FEWEST_BARS = 30  # For a span to say anything of a strategy.
_YEAR_EDGE = np.timedelta64(7, "D")  # A year is whole if no more is missing at either end.


def quick_ledger(study: Study) -> Ledger:
    """The study's fixed settings, traded the quickest way."""
    return quickest_engine(study, study.bars).ledger(study)


def buy_and_hold(study: Study) -> Ledger:
    """One long in each symbol, of its first bar's base lot, with the same costs and no exits."""
    settings, engine = study.settings, loop_engine(study.bars)
    sizing = {name: getattr(settings, name) for name in ("percent", "lots", "like_wizard")}
    no_exits = sizing | {"loss_cut": 0, "stop_out": 0}
    study = replace(study.row(0), strategy=GPVoteStrategy, signal=None, given=no_exits)
    if settings.risk and settings.stop and not settings.lots:
        # That lot depends on a stop, so a first run with one finds it.
        by_risk = {n: getattr(settings, n) for n in ("risk", "stop", "distances", "atr_period")}
        trades = engine.ledger_of_one_long(replace(study, given=no_exits | by_risk)).trades
        lots = dict(zip(trades["symbol"], trades["lots"], strict=True))
        markets = tuple(
            _with_only(m, lots[m.symbol]) if m.symbol in lots else m for m in study.markets
        )
        study = replace(study, markets=markets)
    return engine.ledger_of_one_long(study)


def _with_only(market: Market, lots: float) -> Market:
    """The market, with no other lot on offer."""
    steps = float(round(lots / market.account.lot_step))
    contract = market.terms.contract._replace(fewest_steps=steps, most_steps=steps)
    return replace(market, terms=replace(market.terms, contract=contract))


def by_year(study: Study) -> pd.DataFrame:
    """The SCORES of each calendar year in the prices, each from the starting balance.

    `whole` is false for a year that has a hole, or that the traded bars cover only in part.
    """
    widest = study.widest
    times = widest.times
    gaps = [hole for m in study.markets for hole in holes(m.times)]
    periods, whole = {}, []
    for year in np.arange(times[0].astype("M8[Y]"), times[-1].astype("M8[Y]") + 1):
        new_year, next_year = np.array([year, year + 1]).astype(times.dtype)
        first, stop = times.searchsorted([new_year, next_year]).tolist()
        if stop - first >= 2:
            periods[year.item().year] = widest.part(first, stop)
            begins = first > 0 or times[0] - new_year <= _YEAR_EDGE
            ends = stop < len(times) or next_year - times[-1] <= _YEAR_EDGE
            # A hole that only brushes the year's first or last week is no worse than a holiday.
            holed = any(
                hole.last_before < next_year - _YEAR_EDGE
                and hole.first_after > new_year + _YEAR_EDGE
                for hole in gaps
            )
            whole.append(bool(begins and ends and not holed))
    rows = []
    if periods:
        engine = quickest_engine(widest, widest.bars)
        scores = engine.scores(widest, np.arange(1), list(periods.values())).whole()
        rows = [named_stats(row) for row in scores[:, 0]]
    years = pd.DataFrame(rows, pd.Index(list(periods), name="year"), list(SCORES))
    return years.assign(whole=np.array(whole, bool))


def other_dates(study: Study) -> tuple[Study | None, Study | None]:
    """The study on the bars before its own, and on those after; None where they are too few.

    Dates that picked its settings confirm nothing, so a side is its longest stretch without them.
    """
    widest = study.widest
    times, is_fresh = widest.times, np.ones(len(widest.times), bool)
    for period in study.picked_on:
        is_fresh &= (times < period.first) | (period.last < times)

    def side(is_on_it: Bools) -> Study | None:
        edges = np.flatnonzero(np.diff(is_on_it & is_fresh, prepend=False, append=False))
        first, stop = max(edges.reshape(-1, 2).tolist(), key=np.ptp, default=(0, 0))
        return study.on(widest.part(first, stop)) if stop - first >= FEWEST_BARS else None

    return side(times < study.times[0]), side(times > study.times[-1])
