"""What each figure is called, and how it is written, in the terminal and on the page alike."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..study.study import Study
from ..wording import significant, value_text

_MONEY, _GAIN, _RATIO, _PERCENT, _COUNT = "{:z,.2f}", "{:+z,.2f}", "{:z,.2f}", "{:,.1f}%", "{:,.0f}"
_ANY_SIZE = "any size"  # Of a figure that may be 0.004 or 7,000: see `significant`.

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
    "average_holding_days": ("Average holding, days", _ANY_SIZE),
    "exposure_pct": ("Exposure", _PERCENT),
    "costs_paid": ("Costs paid", _MONEY),
    "swap_earned": ("Swap earned", _GAIN),
    "lots_cut": ("Lots cut by the sizer", _COUNT),
    "ambiguous_exits": ("Ambiguous exits", _COUNT),
    "skipped_entries": ("Skipped entries", _COUNT),
    "ruined": ("Ruined", ""),
}

TOP_ROWS = 10
_MOST_SYMBOLS_NAMED = 4
# A sweep's table may have these too.
_OTHER_COLUMNS = {"objective": ("Objective", _ANY_SIZE), "plateau": ("Plateau", _ANY_SIZE)}
_COLUMNS = STATISTICS | _OTHER_COLUMNS
_EVEN_AT_ZERO = (
    "sharpe",
    "sortino",
    "net_profit",
    "return_pct",
    "recovery_factor",
    "expected_payoff",
)

# The few that a table of many runs shows.
HEADLINE = ("return_pct", "max_drawdown_pct", "sharpe", "profit_factor", "win_rate_pct", "trades")


def stat_label(name: str) -> str:
    label = _COLUMNS[name.removeprefix("forward_")][0]
    if not name.startswith("forward_"):
        return label
    return f"Forward {label if label.startswith(('Sharpe', 'Sortino')) else label.lower()}"


def stat_text(name: str, value: Any) -> str:
    """A statistic for reading; `n/a` if it has no value."""
    name = name.removeprefix("forward_")
    if name == "ruined":
        return "yes" if value else "no"
    if value is None or math.isnan(value):
        return "n/a"
    if math.isinf(value):
        return str(float(value))
    form = _COLUMNS[name][1]
    return significant(value, 3) if form == _ANY_SIZE else form.format(value)


def break_even(name: str, cash: float) -> float | None:
    """A statistic's value with no profit and no loss; None if it tells of neither."""
    if name in _EVEN_AT_ZERO:
        return 0
    return {"profit_factor": 1, "final_equity": cash}.get(name)


def setting_text(value: Any) -> str:
    if isinstance(value, dict):  # By symbol, or by date.
        return ", ".join(
            f"{str(k).removesuffix(' 00:00:00')}: {setting_text(v)}" for k, v in value.items()
        )
    if isinstance(value, float):
        return np.format_float_positional(value, 10, fractional=False, trim="-")
    return "unset" if value is None else value_text(value)


def printable(text: str) -> str:
    """With a question mark for each byte of a file's name that is not UTF-8."""
    return text.encode(errors="replace").decode()


def price_decimals(price: float) -> int:
    """Enough for six digits of a price of this size."""
    return max(5 - math.floor(math.log10(price)), 2)


def headline(study: Study) -> str:
    """The markets, the dates, the time frame and the account."""
    symbols, (first, last) = study.symbols, study.dates
    markets = (
        " + ".join(symbols) if len(symbols) <= _MOST_SYMBOLS_NAMED else f"{len(symbols)} symbols"
    )
    money = f"{significant(study.cash, 10)} {study.currency or ''}".strip()
    shortest_first = sorted(study.markets, key=lambda market: market.step)
    frames = " and ".join(dict.fromkeys(market.timeframe for market in shortest_first))
    return f"{markets}, {first} to {last}, {len(study.times):,} bars ({frames}), from {money}"


def sources(prices: Mapping[str, pd.DataFrame]) -> str:
    """Where the prices of some symbols came from."""
    each = (frame.attrs.get("source", "a DataFrame of your own") for frame in prices.values())
    return printable("; ".join(dict.fromkeys(map(str, each))))


def repairs(prices: Mapping[str, pd.DataFrame]) -> list[str]:
    """A line for each kind of repair that they needed."""
    return [
        f"{symbol}: " * (len(prices) > 1) + note
        for symbol, frame in prices.items()
        for note in frame.attrs.get("notes", ())
    ]


def provenance(prices: Mapping[str, pd.DataFrame]) -> list[str]:
    return [f"Prices: {sources(prices)}.", *repairs(prices)]
