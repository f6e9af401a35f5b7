"""Trades on the page: their list, and their marks on the chart with the reason for each."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ...prices.frame import stamp
from ..formats import stat_text
from ..palette import GAIN, INK, LOSS
from ..thinning import extremes
from .plotting import Spec, inert, packed
from .tables import Listing

_REASONS = {
    "vote": "the opposite vote reached close_threshold",
    "stop": "the price reached the stop",
    "target": "the price reached the target",
    "loss_cut": "the floating loss passed loss_cut",
    "stop_out": "the margin level fell to stop_out",
    "end": "the bars ended",
}


def shown_trades(trades: pd.DataFrame, limit: int) -> pd.DataFrame:
    """All of them, or the best and the worst of each stretch."""
    return trades.iloc[extremes(trades["profit"].to_numpy(), limit)]


def trade_listing(trades: pd.DataFrame, decimals: int) -> Listing:
    price = f"{{:.{decimals}f}}".format
    return {
        "#": [str(number + 1) for number in trades.index],
        "Entry": [stamp(time) for time in trades["entry_time"]],
        "Exit": [stamp(time) for time in trades["exit_time"]],
        "Side": trades["side"].tolist(),
        "Profit": [stat_text("net_profit", profit) for profit in trades["profit"]],
        "Pips": [f"{pips:+,.1f}" for pips in trades["pips"]],
        "Lots": [_amount(lots) for lots in trades["lots"]],
        "Cut from": [_amount(lots) for lots in trades["base_lot"].where(trades["lot_cut"])],
        "Entry price": [price(level) for level in trades["entry_price"]],
        "Exit price": [price(level) for level in trades["exit_price"]],
        "Entry vote": [_amount(vote) for vote in trades["vote"]],
        "Exit reason": [str(reason) for reason in trades["reason"]],
    }


def trade_marks(trades: pd.DataFrame) -> list[Spec]:
    """Entries, exits and the lines between them on the prices, and the cuts on the lots."""
    longs, shorts = (trades[trades["side"] == side] for side in ("long", "short"))
    traces = [
        _links(trades[trades["profit"] > 0], GAIN, "solid"),
        _links(trades[trades["profit"] <= 0], LOSS, "dot"),
        _marks(trades, "exit_time", "exit_price", _why_closed, "x-thin", INK),
        _marks(longs, "entry_time", "entry_price", _why_opened, "triangle-up", GAIN),
        _marks(shorts, "entry_time", "entry_price", _why_opened, "triangle-down", LOSS),
        _marks(trades[trades["lot_cut"]], "entry_time", "lots", _why_cut, "diamond", LOSS)
        | {"panel": "lots"},
    ]
    return [{"panel": "prices", "detail": "trades"} | trace for trace in traces]


def lots_held(trades: pd.DataFrame) -> "pd.Series[float]":
    """The position's size from each entry and exit on."""
    times = trades[["entry_time", "exit_time"]].to_numpy().ravel()
    return pd.Series(np.outer(trades["lots"], [1, 0]).ravel(), pd.DatetimeIndex(times))


def _links(trades: pd.DataFrame, colour: str, dash: str) -> Spec:
    levels = trades[["entry_price", "exit_price"]].assign(gap=np.nan)
    return {
        "x": packed(trades[["entry_time", "exit_time", "exit_time"]].to_numpy().ravel()),
        "y": packed(levels.to_numpy().ravel()),
        "mode": "lines",
        "line": {"color": colour, "dash": dash, "width": 1.6},
        "hoverinfo": "skip",
    }


def _marks(
    trades: pd.DataFrame, time: str, level: str, why: Callable[[Any], str], symbol: str, ink: str
) -> Spec:
    size, outline = (6, ink) if symbol == "x-thin" else (11, "white")
    return {
        "x": packed(trades[time]),
        "y": packed(trades[level]),
        "text": [why(trade) for trade in trades.itertuples()],
        "mode": "markers",
        "marker": {
            "symbol": symbol,
            "color": ink,
            "size": size,
            "line": {"color": outline, "width": 1},
        },
        # A tooltip gathers the marks of nearby bars too, so each gives its own time.
        "hovertemplate": "%{x}, %{text}<extra></extra>",
    }


def _why_opened(trade: Any) -> str:
    cause = "" if math.isnan(trade.vote) else f": the vote was {trade.vote:+g}"
    return f"#{trade.Index + 1} {trade.side}, {_amount(trade.lots)} lots{cause}"


def _why_closed(trade: Any) -> str:
    cause = _REASONS.get(trade.reason) or inert(str(trade.reason))
    return f"#{trade.Index + 1} closed, {stat_text('net_profit', trade.profit)}:<br>{cause}"


def _why_cut(trade: Any) -> str:
    return (
        f"#{trade.Index + 1} cut from {_amount(trade.base_lot)} to {_amount(trade.lots)} lots "
        f"for {trade.losses:g} loss{'es' * (trade.losses != 1)}"
    )


def _amount(value: float) -> str:
    return "" if math.isnan(value) else f"{value:,.10g}"
