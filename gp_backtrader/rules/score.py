"""The statistics that rank a run."""

import math

from ..arrays import Floats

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


def ratio(gain: float, risk: float) -> float:
    """`gain / risk`: infinite for a gain at no risk, and NaN with neither."""
    if risk > 0:
        return gain / risk
    return math.inf if gain > 0 else math.nan


def sharpe_ratio(equity: Floats, years: float) -> float:
    """The mean over the sample deviation of the bar returns, scaled to a year."""
    count = len(equity) - 1
    total = squares = 0.0
    for bar in range(count):
        change = equity[bar + 1] / equity[bar] - 1
        total += change
        squares += change * change
    variance = (squares - total * total / count) / (count - 1) if count > 1 else 0.0
    if variance <= 1e-12 * squares / max(count, 1):  # Equal returns, but for rounding.
        return math.nan
    return total / count * math.sqrt(count / years / variance)


def drawdowns(equity: Floats) -> tuple[float, float, bool]:
    """The deepest fall from a peak in money, the deepest in percent, and whether it was ruin."""
    peak = equity[0]
    money, share = 0.0, 0.0
    for bar in range(len(equity)):
        peak = max(peak, equity[bar])
        fall = peak - equity[bar]
        money, share = max(money, fall), max(share, fall / peak)
    return money, 100 * share, share >= 1


def score(
    equity: Floats, profits: Floats, skipped_entries: int, cash: float, years: float
) -> tuple[float, ...]:
    """The SCORES of an equity curve that spans `years`, and of its trades' net profits."""
    gross_profit = gross_loss = wins = 0.0
    for trade in range(len(profits)):
        gross_profit += max(profits[trade], 0.0)
        gross_loss -= min(profits[trade], 0.0)
        wins += profits[trade] > 0
    net_profit = equity[-1] - cash
    drawdown, drawdown_pct, ruined = drawdowns(equity)
    return (
        equity[-1],
        net_profit,
        100 * net_profit / cash,
        drawdown_pct,
        math.nan if ruined else sharpe_ratio(equity, years),
        math.nan if ruined else ratio(gross_profit, gross_loss),
        math.nan if ruined else ratio(net_profit, drawdown),
        ratio(100 * wins, len(profits)),
        float(len(profits)),
        float(skipped_entries),
        1.0 if ruined else 0.0,
    )
