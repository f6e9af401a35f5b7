"""What each figure is called, and how it is written, in the terminal and on the page alike."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..study.study import Study
from ..wording import value_text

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
    "ambiguous_exits": ("Ambiguous exits", _COUNT),
    "skipped_entries": ("Skipped entries", _COUNT),
    "ruined": ("Ruined", ""),
}

TOP_ROWS = 10
_MOST_SYMBOLS_NAMED = 4
# A sweep's table may have these too.
_OTHER_COLUMNS = {"objective": ("Objective", "{:z,.4g}"), "plateau": ("Plateau", _RATIO)}

# The few that a table of many runs shows.
HEADLINE = ("return_pct", "max_drawdown_pct", "sharpe", "profit_factor", "win_rate_pct", "trades")


def stat_label(name: str) -> str:
    if name.startswith("forward_"):
        return f"Forward {stat_label(name.removeprefix('forward_')).lower()}"
    return (STATISTICS | _OTHER_COLUMNS)[name][0]


def stat_text(name: str, value: Any) -> str:
    """A statistic for reading; `n/a` if it has no value."""
    name = name.removeprefix("forward_")
    if name == "ruined":
        return "yes" if value else "no"
    if value is None or math.isnan(value):
        return "n/a"
    return (
        "inf"
        if math.isinf(value)
        else (STATISTICS.get(name) or _OTHER_COLUMNS[name])[1].format(value)
    )


def setting_text(value: Any) -> str:
    if isinstance(value, dict):  # By symbol, or by date.
        return ", ".join(
            f"{str(k).removesuffix(' 00:00:00')}: {setting_text(v)}" for k, v in value.items()
        )
    return "unset" if value is None else value_text(value)


def printable(text: str) -> str:
    """With a question mark for each byte of a file's name that is not UTF-8."""
    return text.encode(errors="replace").decode()


def price_decimals(price: float) -> int:
    """Enough for six digits of a price of this size."""
    return max(5 - math.floor(math.log10(price)), 2)


def headline(study: Study) -> str:
    """The markets, the dates and the account."""
    symbols, (first, last) = study.symbols, study.dates
    markets = (
        " + ".join(symbols) if len(symbols) <= _MOST_SYMBOLS_NAMED else f"{len(symbols)} symbols"
    )
    money = f"{study.cash:,.10g} {study.currency or ''}".strip()
    return f"{markets}, {first} to {last}, {len(study.times):,} bars, from {money}"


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
