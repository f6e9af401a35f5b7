"""What each figure is called, and how it is written, in the terminal and on the page alike."""

import math
from typing import Any

from ..prices.frame import stamp
from ..research.run import value_text
from ..research.study import Study

_MONEY, _GAIN, _RATIO, _PERCENT, _COUNT = "{:z,.2f}", "{:+z,.2f}", "{:z,.2f}", "{:,.1f}%", "{:,.0f}"

STATISTICS = {
    "final_equity": ("Final equity", _MONEY),
    "net_profit": ("Net profit", _GAIN),
    "return_pct": ("Return", "{:+z,.1f}%"),
    "max_drawdown_pct": ("Max drawdown", _PERCENT),
    "max_drawdown": ("Max drawdown, money", _MONEY),
    "sharpe": ("Sharpe ratio", _RATIO),
    "sortino": ("Sortino ratio", _RATIO),
    "profit_factor": ("Profit factor", _RATIO),
    "recovery_factor": ("Recovery factor", _RATIO),
    "trades": ("Trades", _COUNT),
    "win_rate_pct": ("Win rate", _PERCENT),
    "long_trades": ("Long trades", _COUNT),
    "long_win_rate_pct": ("Long win rate", _PERCENT),
    "short_trades": ("Short trades", _COUNT),
    "short_win_rate_pct": ("Short win rate", _PERCENT),
    "gross_profit": ("Gross profit", _GAIN),
    "gross_loss": ("Gross loss", _GAIN),
    "expected_payoff": ("Expected payoff", _GAIN),
    "average_win": ("Average win", _GAIN),
    "average_loss": ("Average loss", _GAIN),
    "largest_win": ("Largest win", _GAIN),
    "largest_loss": ("Largest loss", _GAIN),
    "longest_win_streak": ("Longest winning streak", _COUNT),
    "longest_loss_streak": ("Longest losing streak", _COUNT),
    "average_holding_days": ("Average holding, days", "{:,.3g}"),
    "exposure_pct": ("Exposure", _PERCENT),
    "costs_paid": ("Costs paid", _MONEY),
    "swap_earned": ("Swap earned", _GAIN),
    "lots_cut": ("Lots cut by the sizer", _COUNT),
    "skipped_entries": ("Skipped entries", _COUNT),
    "ruined": ("Ruined", ""),
}

# The few that a table of many runs shows.
HEADLINE = ("return_pct", "max_drawdown_pct", "sharpe", "profit_factor", "win_rate_pct", "trades")


def stat_label(name: str) -> str:
    return STATISTICS[name][0]


def stat_text(name: str, value: Any) -> str:
    """A statistic for reading; `n/a` if it has no value."""
    if name == "ruined":
        return "yes" if value else "no"
    if value is None or math.isnan(value):
        return "n/a"
    return "inf" if math.isinf(value) else STATISTICS[name][1].format(value)


def setting_text(value: Any) -> str:
    return "unset" if value is None else value_text(value)


def price_decimals(price: float) -> int:
    """Enough for six digits of a price of this size."""
    return max(5 - math.floor(math.log10(price)), 2)


def headline(study: Study) -> str:
    """The market, the dates and the account."""
    first, last = (stamp(time) for time in study.times[[0, -1]])
    money = f"{study.account.cash:,.10g} {study.account.account_currency or ''}".strip()
    return f"{study.symbol}, {first} to {last}, {study.span.bars:,} bars, from {money}"


def provenance(attrs: dict[Any, Any]) -> list[str]:
    """Where prices with these `attrs` came from, and a line for each kind of repair."""
    return [f"Prices: {attrs.get('source', 'a DataFrame of your own')}.", *attrs.get("notes", ())]
