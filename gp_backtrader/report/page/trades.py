"""Trades on the page: which are shown, their list, and what the chart needs to mark them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...research.backtest import Result, Traded
from ...study.study import Study
from ..formats import price_decimals
from ..thinning import extremes
from . import reasons
from .forecasts import at_decisions
from .listing import Column, Listing, stat_column, time_column
from .plotting import Spec, packed

_MARKED = ("entry_time", "exit_time", "entry_price", "exit_price", "stop", "target", "lots")


def shown_trades(traded: Traded, limit: int) -> pd.DataFrame:
    """All of them, or the best and the worst of each stretch. `place` is their symbol's."""
    trades = traded.trades.iloc[extremes(traded.trades["profit"].to_numpy(), limit)]
    places = pd.Index(traded.study.symbols).get_indexer(pd.Index(trades["symbol"]))
    opens = np.zeros(len(trades))
    for place, market in enumerate(traded.study.markets):
        exits = trades["exit_time"].to_numpy()[places == place]
        opens[places == place] = market.ohlc[0][market.times.searchsorted(exits)]
    return trades.assign(place=places, exit_open=opens)


def trade_listing(trades: pd.DataFrame, study: Study) -> Listing:
    """The outcome comes first, so that a phone shows it."""
    decimals = [price_decimals(market.typical_price(study.period)) for market in study.markets]

    def prices(name: str) -> Column:
        levels = zip(trades[name].tolist(), trades["place"].tolist(), strict=True)
        return Column([f"{level:.{decimals[at]}f}".replace("nan", "") for level, at in levels])

    def amounts(values: "pd.Series[float]") -> Column:
        return Column([reasons.amount(value) for value in values.tolist()], -1)

    return {
        "#": Column([str(number + 1) for number in trades.index]),
        "Profit": stat_column("net_profit", trades["profit"]),
        "Symbol": Column(trades["symbol"].tolist()),
        "Side": Column(trades["side"].tolist()),
        "Entry": time_column(trades["entry_time"]),
        "Exit": time_column(trades["exit_time"]),
        "Exit reason": Column([reasons.exit_kind(trade) for trade in trades.itertuples()]),
        "Pips": Column([f"{pips:+z,.1f}" for pips in trades["pips"].tolist()], -1),
        "Lots": amounts(trades["lots"]),
        "Cut from": amounts(trades["base_lot"].where(trades["lot_cut"])),
        "Entry price": prices("entry_price"),
        "Exit price": prices("exit_price"),
        **{
            f"{level.capitalize()} at entry": prices(level)
            for level in ("stop", "target")
            if trades[level].notna().any()
        },
        "Entry vote": amounts(trades["vote"]),
    }


def trade_marks(
    trades: pd.DataFrame, legs: Sequence[Result], forecasts: Sequence[pd.DataFrame]
) -> Spec:
    """Columns for `marks.js`, in the list's order. `forecasts` has a frame a symbol."""
    markets = legs[0].study.markets
    decided = [
        at_decisions(forecasts[place], market, trades["entry_time"][trades["place"] == place])
        for place, market in enumerate(markets)
    ]
    rows: list[Any] = list(trades.join(pd.concat(decided)[["atr", "rise"]]).itertuples())
    ends = np.array([leg.study.period.last for leg in legs])
    studies = [legs[at].study for at in ends.searchsorted(trades["entry_time"].to_numpy())]
    each = list(zip(rows, studies, strict=True))
    return {name: packed(trades[name]) for name in _MARKED} | {
        "symbol": trades["place"].tolist(),
        "long": (trades["side"] == "long").astype(int).tolist(),
        "won": (trades["profit"] > 0).astype(int).tolist(),
        "cut": trades["lot_cut"].astype(int).tolist(),
        "opened": [reasons.why_opened(trade, study) for trade, study in each],
        "sized": [
            reasons.why_sized(t, study, markets[t.place].terms.contract) for t, study in each
        ],
        "closed": [reasons.why_closed(trade) for trade in rows],
    }
