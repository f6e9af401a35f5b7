"""The forecasts that a run or a walk traded on, bar by bar."""

import numpy as np
import pandas as pd

from ...model.forecast import BAND_SIGMAS
from ...prices.span import Span
from ...research.backtest import Result, Traded
from ...research.walk_forward import WalkForward
from ...study.market import Market

_COLUMNS = ["low", "high", "vote", "atr", "rise"]


def legs_of(traded: Traded) -> list[Result]:
    """The stretches that each had one set of settings: a walk's folds, or all of a run."""
    if isinstance(traded, Result):
        return [traded]
    assert isinstance(traded, WalkForward)
    whole = traded.whole_study
    return [
        Result(whole.on(whole.part(*test), ledger.cash).row(winner.combination), ledger, "", "")
        for _, test, winner, ledger in traded.traded_folds
    ]


def traded_forecasts(legs: list[Result], market: Market) -> pd.DataFrame:
    """At each of a symbol's traded bars: the `vote`, the `atr` and its forecast `rise`, and the
    `low` and `high` of the close's 95% band, as forecast at the bar before.
    """
    bars, rows = [np.empty(0, int)], [np.empty((len(_COLUMNS), 0))]
    for leg in legs:
        first, stop = market.span(leg.study.period)
        if first < stop:  # A short fold may hold no bar of a symbol with a longer time frame.
            prices, ranges = leg.forecasts_of(market), leg.atr_forecasts_of(market)
            middle = market.ohlc[3][first:stop] + prices["mean"].to_numpy()
            reach = BAND_SIGMAS * prices["std"].to_numpy()
            band = middle - reach, middle + reach
            rows.append(np.array([*band, prices["vote"], ranges["atr"], ranges["rise"]]))
            bars.append(np.arange(first, stop))
    values = np.concatenate(rows, axis=1)
    values[:2, 1:], values[:2, :1] = values[:2, :-1], np.nan
    times = pd.DatetimeIndex(market.times[np.concatenate(bars)])
    return pd.DataFrame(values.T, times, _COLUMNS, copy=False)


def at_decisions(
    forecasts: pd.DataFrame, market: Market, entries: "pd.Series[pd.Timestamp]"
) -> pd.DataFrame:
    """The forecasts at the close that decided each market order; NaN where that is in doubt.

    An order fills at the next open, or at once on close-only prices. So the bar on which prices
    become close-only may have filled either.
    """
    bars = market.times.searchsorted(entries.to_numpy())
    fills_at_once = market.close_only(Span(0, len(market.times))).astype(int)
    now, before = fills_at_once[bars], fills_at_once[bars - 1]
    places = forecasts.index.searchsorted(market.times[bars - 1 + now])
    decided = np.where((now > before)[:, None], np.nan, forecasts.to_numpy()[places])
    return pd.DataFrame(decided, entries.index, forecasts.columns)
