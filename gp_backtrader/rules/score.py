"""A run's statistics, tallied as it goes.

A tally has a sequence for each name in TALLY, with a place, or lane, for each run. It starts at 0.
Every sweep's table has the SCORES. The DETAILS take longer, and are kept when they are needed.
"""

import math
from typing import Any

SCORES = (
    *("final_equity", "net_profit", "return_pct", "max_drawdown_pct", "sharpe", "profit_factor"),
    *("recovery_factor", "win_rate_pct", "trades", "skipped_entries", "ruined"),
)
DETAILS = (
    *("max_drawdown", "sortino", "gross_profit", "gross_loss", "expected_payoff"),
    *("average_win", "average_loss", "largest_win", "largest_loss", "long_trades", "short_trades"),
    *("long_win_rate_pct", "short_win_rate_pct", "longest_win_streak", "longest_loss_streak"),
    *("costs_paid", "swap_earned"),
)
TALLY = (
    *("equity", "peak", "drawdown", "drawdown_share", "returns", "squared_returns", "downside"),
    *("trades", "wins", "gross_profit", "gross_loss", "skipped"),
    *("losers", "longs", "long_wins", "largest_win", "largest_loss"),
    *("streak", "longest_win_streak", "longest_loss_streak", "costs_paid", "swap_earned"),
)


def tally_bar(tally: Any, lane: int, equity: float) -> None:
    previous, peak = tally.equity[lane], max(tally.peak[lane], equity)
    change = equity / previous - 1 if previous > 0 else 0.0
    tally.equity[lane], tally.peak[lane] = equity, peak
    tally.returns[lane] += change
    tally.squared_returns[lane] += change * change
    tally.downside[lane] += change * min(change, 0.0)
    tally.drawdown[lane] = max(tally.drawdown[lane], peak - equity)
    tally.drawdown_share[lane] = max(tally.drawdown_share[lane], (peak - equity) / peak)


def tally_trade(tally: Any, lane: int, profit: float) -> None:
    tally.trades[lane] += 1
    tally.wins[lane] += 1.0 if profit > 0 else 0.0
    tally.gross_profit[lane] += max(profit, 0.0)
    tally.gross_loss[lane] -= min(profit, 0.0)


def tally_details(
    tally: Any, lane: int, side: float, profit: float, costs: float, swap: float
) -> None:
    """What the DETAILS need of a trade. `streak` is negative while it is one of losses."""
    streak = tally.streak[lane]
    if profit != 0:
        streak = max(streak, 0.0) + 1 if profit > 0 else min(streak, 0.0) - 1
    tally.streak[lane] = streak
    tally.longest_win_streak[lane] = max(tally.longest_win_streak[lane], streak)
    tally.longest_loss_streak[lane] = max(tally.longest_loss_streak[lane], -streak)
    tally.losers[lane] += 1.0 if profit < 0 else 0.0
    tally.longs[lane] += 1.0 if side > 0 else 0.0
    tally.long_wins[lane] += 1.0 if side > 0 and profit > 0 else 0.0
    tally.largest_win[lane] = max(tally.largest_win[lane], profit)
    tally.largest_loss[lane] = min(tally.largest_loss[lane], profit)
    tally.costs_paid[lane] += costs
    tally.swap_earned[lane] += swap


def ratio(gain: float, risk: float) -> float:
    """`gain / risk`: infinite for a gain at no risk, and NaN with neither."""
    if risk > 0:
        return gain / risk
    return math.inf if gain > 0 else math.nan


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


def details(tally: Any, lane: int, years: float) -> tuple[float, ...]:
    """The DETAILS of a run that spans `years`."""
    won, lost = tally.gross_profit[lane], tally.gross_loss[lane]
    trades, wins, losers = tally.trades[lane], tally.wins[lane], tally.losers[lane]
    longs, long_wins = tally.longs[lane], tally.long_wins[lane]
    # The mean return over the root mean square of the losses, scaled: the bars' count cancels.
    sortino = ratio(tally.returns[lane], math.sqrt(tally.downside[lane] * years))
    return (
        tally.drawdown[lane],
        math.nan if tally.drawdown_share[lane] >= 1 else sortino,
        won,
        0.0 - lost,
        ratio(won - lost, trades),
        ratio(won, wins),
        -ratio(lost, losers),
        tally.largest_win[lane] if wins > 0 else math.nan,
        tally.largest_loss[lane] if losers > 0 else math.nan,
        longs,
        trades - longs,
        ratio(100 * long_wins, longs),
        ratio(100 * (wins - long_wins), trades - longs),
        tally.longest_win_streak[lane],
        tally.longest_loss_streak[lane],
        tally.costs_paid[lane],
        tally.swap_earned[lane],
    )
