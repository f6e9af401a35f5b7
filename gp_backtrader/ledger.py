"""What a run leaves, whichever engine made it: its equity, its trades and their statistics."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .arrays import Floats, Times
from .last_close import LastClose
from .prices.frame import stamp
from .rules import score
from .rules.score import DETAILS, SCORES, TALLY
from .wording import counted

Stats = dict[str, Any]
Trades = NDArray[np.void]

TRADE = np.dtype(
    [
        ("symbol", np.int32),  # Its place among the ledger's symbols.
        ("entry_time", "datetime64[us]"),
        ("exit_time", "datetime64[us]"),
        ("side", np.int8),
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
        ("trailed", bool),
        ("stop", float),
        ("target", float),
        ("ambiguous", bool),
    ]
)
_COUNTS = ("trades", "long_trades", "short_trades", "skipped_entries")
_STREAKS = ("longest_win_streak", "longest_loss_streak")
STAT_TYPES = (
    dict.fromkeys(SCORES + DETAILS, float)
    | dict.fromkeys(_COUNTS + _STREAKS, int)
    | {"ruined": bool}
)
_OF_THE_ACCOUNT = (
    *("final_equity", "return_pct", "max_drawdown_pct", "max_drawdown", "sharpe", "sortino"),
    *("recovery_factor", "skipped_entries", "ruined"),
)
_DAY = np.timedelta64(1, "D")


@dataclass(frozen=True, eq=False, repr=False)
class Ledger:
    """A run's `stats`, `equity` and `trades`.

    Its fields are plain arrays, which are cheap to make and to send between processes.
    """

    cash: float
    symbols: tuple[str, ...]
    times: Times
    values: Floats
    trade_rows: Trades  # In the order that they were closed.
    skipped_entries: int
    bars_in_market: int
    last_closes: tuple[LastClose, ...] = ()  # One a symbol, if the expert made the run.
    tally: Any = None  # If it was kept during the run.
    idle_years: float = 0.0  # Between runs that were joined across a gap.

    @property
    def years(self) -> float:
        return years_between(self.times[0], self.times[-1]) - self.idle_years

    @cached_property
    def equity(self) -> "pd.Series[float]":
        """The balance plus the floating profit, at each bar's close."""
        return pd.Series(self.values, pd.DatetimeIndex(self.times, name="time"), name="equity")

    @cached_property
    def trades(self) -> pd.DataFrame:
        """A row a trade, by entry time and then in the symbols' order."""
        rows = self.trade_rows
        order = np.lexsort((rows["symbol"], rows["entry_time"]))
        columns: dict[str, Any] = {name: rows[name][order] for name in TRADE.names or ()}
        columns["symbol"] = pd.Index(self.symbols).take(columns["symbol"])
        columns["side"] = pd.Index(["long", "short"]).take((columns["side"] < 0).astype(int))
        columns["reason"] = pd.Index(columns["reason"], dtype=columns["side"].dtype)
        return pd.DataFrame(columns, copy=False)

    @cached_property
    def stats(self) -> Stats:
        """Every statistic, by name."""
        tally = self.tally or _tally_of(self.values, self.trade_rows, self.skipped_entries)
        exposure = {"exposure_pct": 100 * self.bars_in_market / len(self.times)}
        return self._stats_of(tally, self.trade_rows) | exposure

    @cached_property
    def by_symbol(self) -> pd.DataFrame:
        """A row of trade statistics for each symbol."""
        rows = []
        for place in range(len(self.symbols)):
            trades = self.trade_rows[self.trade_rows["symbol"] == place]
            stats = self._stats_of(_tally_of(np.empty(0), trades, 0), trades)
            stats["net_profit"] = stats["gross_profit"] + stats["gross_loss"]
            rows.append({name: stats[name] for name in stats if name not in _OF_THE_ACCOUNT})
        return pd.DataFrame(rows, pd.Index(self.symbols, name="symbol"))

    def __repr__(self) -> str:
        stats, (first, last) = self.stats, map(stamp, self.equity.index[[0, -1]])
        return (
            f"{self.cash:,.2f} became {stats['final_equity']:,.2f} ({stats['return_pct']:+,.1f}%) "
            f"from {first} to {last}, in {counted(stats['trades'], 'trade')}, "
            f"with a drawdown of {stats['max_drawdown_pct']:.1f}%."
        )

    def _stats_of(self, tally: Any, trades: Trades) -> Stats:
        scores = score.scores(tally, 0, self.cash, len(self.times), self.years)
        days_held = (trades["exit_time"] - trades["entry_time"]) / _DAY
        return named_stats(scores + score.details(tally, 0, self.years)) | {
            "average_holding_days": score.ratio(float(days_held.sum()), len(trades)),
            "lots_cut": int(trades["lot_cut"].sum()),
            "ambiguous_exits": int(trades["ambiguous"].sum()),
        }


def joined(ledgers: Sequence[Ledger]) -> Ledger:
    """Runs of which each began with the balance that the last one left."""
    return Ledger(
        ledgers[0].cash,
        ledgers[0].symbols,
        np.concatenate([ledger.times for ledger in ledgers]),
        np.concatenate([ledger.values for ledger in ledgers]),
        np.concatenate([ledger.trade_rows for ledger in ledgers]),
        sum(ledger.skipped_entries for ledger in ledgers),
        sum(ledger.bars_in_market for ledger in ledgers),
        ledgers[-1].last_closes,
    )


def trade_rows(
    units: ArrayLike, contract_size: ArrayLike, pip: ArrayLike, **columns: Any
) -> Trades:
    """An array of TRADE. `units` are negative for a short, and give the side, lots and pips."""
    rows = np.zeros(np.size(units), TRADE)
    for name, values in columns.items():
        rows[name] = values
    rows["side"] = np.sign(units)
    rows["lots"] = np.round(np.abs(units) / contract_size, 8)
    rows["base_lot"] = np.round(rows["base_lot"], 8)
    rows["pips"] = rows["side"] * (rows["exit_price"] - rows["entry_price"]) / pip
    return rows


def named_stats(values: Sequence[float]) -> Stats:
    """The SCORES by name, and the DETAILS if they follow."""
    return {name: kind(v) for (name, kind), v in zip(STAT_TYPES.items(), values, strict=False)}


def years_between(first: np.datetime64, last: np.datetime64) -> float:
    return float((last - first) / _DAY) / 365.25


def _tally_of(equity: Floats, trades: Trades, skipped: int) -> Any:
    """The tally, in lane 0, of a finished run."""
    tally = SimpleNamespace(**{name: [0.0] for name in TALLY} | {"skipped": [skipped]})
    for value in equity.tolist():
        score.tally_bar(tally, 0, value)
    columns = (trades[name].tolist() for name in ("side", "profit", "costs", "swap"))
    for side, profit, costs, swap in zip(*columns, strict=True):
        score.tally_trade(tally, 0, profit)
        score.tally_details(tally, 0, side, profit, costs, swap)
    return tally


def explanations(stats: Stats) -> list[str]:
    """A line for each outcome that the figures alone would leave a mystery."""
    lines = []
    if ambiguous := stats["ambiguous_exits"]:
        lines.append(
            f"Ambiguous exits: {ambiguous:,}. The bar reached both the stop and the target, and "
            "the stop was taken; shorter bars would tell which came first."
        )
    if stats["ruined"]:
        lines.append("The account was ruined: its equity fell to 0 or less, so it has no ratios.")
    if skipped := stats["skipped_entries"]:
        lines.append(
            f"Skipped entries: {skipped:,}. The equity could not cover the lot's margin or the "
            "balance its costs; raise cash or leverage, or lower lots or lot_min."
        )
    elif not stats["trades"]:
        lines.append(
            "No trades: no vote reached open_threshold before the last bar, or no waiting entry "
            "was filled. Lower it, or try another vote or other dates."
        )
    return lines
