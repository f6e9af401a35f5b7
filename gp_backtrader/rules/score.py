"""The statistics that rank a run, tallied as it goes.

A tally has a sequence for each name in TALLY, with a place, or lane, for each run. It starts at 0.
"""

import math
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

SCORES = (
    "final_equity",
    "net_profit",
    "return_pct",
    "max_drawdown_pct",
    "sharpe",
    "profit_factor",
    "recovery_factor",
    "win_rate_pct",
    "trades",
    "skipped_entries",
    "ruined",
)
TALLY = (
    *("equity", "peak", "drawdown", "drawdown_share", "returns", "squared_returns"),
    *("trades", "wins", "gross_profit", "gross_loss", "skipped"),
)


def ratio(gain: float, risk: float) -> float:
    """`gain / risk`: infinite for a gain at no risk, and NaN with neither."""
    if risk > 0:
        return gain / risk
    return math.inf if gain > 0 else math.nan


def tally_bar(tally: Any, lane: int, equity: float) -> None:
    previous, peak = tally.equity[lane], max(tally.peak[lane], equity)
    change = equity / previous - 1 if previous > 0 else 0.0
    tally.equity[lane], tally.peak[lane] = equity, peak
    tally.returns[lane] += change
    tally.squared_returns[lane] += change * change
    tally.drawdown[lane] = max(tally.drawdown[lane], peak - equity)
    tally.drawdown_share[lane] = max(tally.drawdown_share[lane], (peak - equity) / peak)


def tally_trade(tally: Any, lane: int, profit: float) -> None:
    tally.trades[lane] += 1
    tally.wins[lane] += 1.0 if profit > 0 else 0.0
    tally.gross_profit[lane] += max(profit, 0.0)
    tally.gross_loss[lane] -= min(profit, 0.0)


def sharpe_ratio(total: float, squares: float, count: int, years: float) -> float:
    """The mean over the sample deviation of `count` bar returns, scaled to a year."""
    variance = (squares - total * total / count) / (count - 1) if count > 1 else 0.0
    if variance <= 1e-12 * squares / max(count, 1):  # Equal returns, but for rounding.
        return math.nan
    return total / count * math.sqrt(count / years / variance)


def scores(tally: Any, lane: int, cash: float, bars: int, years: float) -> tuple[float, ...]:
    """The SCORES of a run whose `bars` span `years`."""
    net_profit, ruined = tally.equity[lane] - cash, tally.drawdown_share[lane] >= 1
    sharpe = sharpe_ratio(tally.returns[lane], tally.squared_returns[lane], bars - 1, years)
    return (
        tally.equity[lane],
        net_profit,
        100 * net_profit / cash,
        100 * tally.drawdown_share[lane],
        math.nan if ruined else sharpe,
        math.nan if ruined else ratio(tally.gross_profit[lane], tally.gross_loss[lane]),
        math.nan if ruined else ratio(net_profit, tally.drawdown[lane]),
        ratio(100 * tally.wins[lane], tally.trades[lane]),
        tally.trades[lane],
        tally.skipped[lane],
        1.0 if ruined else 0.0,
    )


def tally_of(equity: Iterable[float], profits: Iterable[float], skipped: int) -> Any:
    """The tally, in lane 0, of a finished run."""
    tally = SimpleNamespace(**{name: [0.0] for name in TALLY} | {"skipped": [skipped]})
    for value in equity:
        tally_bar(tally, 0, value)
    for profit in profits:
        tally_trade(tally, 0, profit)
    return tally
