"""The record of a run: its equity curve and its trades, and their statistics."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .arrays import Floats
from .rules.score import SCORES, ratio, scores, tally_of

Stats = dict[str, Any]

TRADE = np.dtype(
    [
        ("entry_time", "datetime64[us]"),
        ("exit_time", "datetime64[us]"),
        ("side", object),
        ("lots", float),
        ("entry_price", float),
        ("exit_price", float),
        ("profit", float),
        ("reason", object),
        ("pips", float),
        ("costs", float),
        ("swap", float),
        ("vote", float),
        ("base_lot", float),
        ("losses", float),
        ("lot_cut", bool),
    ]
)
SCORE_TYPES = dict.fromkeys(SCORES, float) | {"trades": int, "skipped_entries": int, "ruined": bool}

_DAY = np.timedelta64(1, "D")


@dataclass(frozen=True, eq=False)
class Ledger:
    """Plain arrays, which are cheap to make and to send between processes."""

    cash: float
    times: NDArray[np.datetime64]
    values: Floats
    trade_rows: NDArray[np.void]
    skipped_entries: int
    bars_in_market: int
    tally: Any = None  # If it was kept during the run.
    idle_years: float = 0.0  # Between runs that were joined across a gap.

    @classmethod
    def joined(cls, ledgers: Sequence["Ledger"]) -> "Ledger":
        """Runs of which each began with the balance that the last one left."""
        return cls(
            ledgers[0].cash,
            np.concatenate([ledger.times for ledger in ledgers]),
            np.concatenate([ledger.values for ledger in ledgers]),
            np.concatenate([ledger.trade_rows for ledger in ledgers]),
            sum(ledger.skipped_entries for ledger in ledgers),
            sum(ledger.bars_in_market for ledger in ledgers),
        )

    @property
    def years(self) -> float:
        return years_between(self.times[0], self.times[-1]) - self.idle_years

    @cached_property
    def equity(self) -> "pd.Series[float]":
        return pd.Series(self.values, pd.DatetimeIndex(self.times, name="time"), name="equity")

    @cached_property
    def trades(self) -> pd.DataFrame:
        return pd.DataFrame(self.trade_rows)

    @cached_property
    def stats(self) -> Stats:
        curve, profits, years = self.values, self.trade_rows["profit"], self.years
        tally = self.tally or tally_of(curve.tolist(), profits.tolist(), self.skipped_entries)
        stats = named_scores(scores(tally, 0, self.cash, len(curve), years))
        return stats | {
            "max_drawdown": tally.drawdown[0],
            "sortino": math.nan if stats["ruined"] else _sortino_ratio(self.values, years),
            "exposure_pct": 100 * self.bars_in_market / len(curve),
            **_trade_stats(self.trade_rows),
        }


def trade_rows(units: ArrayLike, contract_size: ArrayLike, pip: ArrayLike, **columns: Any) -> Any:
    """An array of TRADE. `units` are negative for a short, and give the side, lots and pips."""
    rows, side = np.empty(np.size(units), TRADE), np.sign(units)
    for name, values in columns.items():
        rows[name] = values
    rows["side"] = np.where(side > 0, "long", "short")
    rows["lots"] = np.round(np.abs(units) / contract_size, 8)
    rows["base_lot"] = np.round(rows["base_lot"], 8)
    rows["pips"] = side * (rows["exit_price"] - rows["entry_price"]) / pip
    return rows


def named_scores(values: Sequence[float]) -> Stats:
    return {name: SCORE_TYPES[name](value) for name, value in zip(SCORES, values, strict=True)}


def years_between(first: np.datetime64, last: np.datetime64) -> float:
    return float((last - first) / _DAY) / 365.25


def _sortino_ratio(equity: Floats, years: float) -> float:
    """The mean bar return over the root mean square of the negative ones, scaled to a year."""
    returns = equity[1:] / equity[:-1] - 1
    if not len(returns):
        return math.nan
    downside = math.sqrt(np.square(np.minimum(returns, 0)).mean())
    return ratio(float(returns.mean()), downside) * math.sqrt(len(returns) / years)


def _trade_stats(trades: NDArray[np.void]) -> Stats:
    profits: Floats = trades["profit"]
    wins, losses = profits[profits > 0], profits[profits < 0]
    longs, shorts = (profits[trades["side"] == side] for side in ("long", "short"))
    streaks = [(won, len(list(run))) for won, run in groupby((profits[profits != 0] > 0).tolist())]
    return {
        "gross_profit": float(wins.sum()),
        "gross_loss": float(losses.sum()),
        "expected_payoff": _mean(profits),
        "average_win": _mean(wins),
        "average_loss": _mean(losses),
        "largest_win": float(wins.max()) if len(wins) else math.nan,
        "largest_loss": float(losses.min()) if len(losses) else math.nan,
        "long_trades": len(longs),
        "short_trades": len(shorts),
        "long_win_rate_pct": 100 * _mean(longs > 0),
        "short_win_rate_pct": 100 * _mean(shorts > 0),
        "longest_win_streak": max((length for won, length in streaks if won), default=0),
        "longest_loss_streak": max((length for won, length in streaks if not won), default=0),
        "average_holding_days": _mean((trades["exit_time"] - trades["entry_time"]) / _DAY),
        "costs_paid": float(trades["costs"].sum()),
        "swap_earned": float(trades["swap"].sum()),
        "lots_cut": int(trades["lot_cut"].sum()),
    }


def _mean(values: NDArray[Any]) -> float:
    return float(values.mean()) if len(values) else math.nan


def explanations(stats: Stats) -> list[str]:
    """A line for each outcome that the figures alone would leave a mystery."""
    lines = []
    if stats["ruined"]:
        lines.append("The account was ruined: its equity fell to 0 or less, so it has no ratios.")
    if skipped := stats["skipped_entries"]:
        lines.append(
            f"Skipped entries: {skipped:,}. The equity could not cover the lot's margin or the "
            "balance its costs; raise cash or leverage, or lower lots or lot_min."
        )
    elif not stats["trades"]:
        lines.append(
            "No trades: no vote reached open_threshold before the last bar. "
            "Lower it, or try another vote or other dates."
        )
    return lines
