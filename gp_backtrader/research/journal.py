"""The trades of the loop's first lane, written as it goes, and read back as a ledger."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..ledger import Ledger, trade_rows
from ..rules.account import Account
from ..rules.orders import END, EXIT_REASONS, STOP, TARGET
from ..rules.score import TALLY
from ..rules.sizing import units_for
from .lanes import Books

COLUMNS = 14
_ENTRY_BAR, _UNITS, _ENTRY_PRICE, _VOTE, _BASE_LOT, _LOSSES, _CUT = range(7)
_EXIT_BAR, _EXIT_PRICE, _REASON, _PROFIT, _COSTS, _SWAP, _BARS_HELD = range(7, COLUMNS)


def note_entry(
    journal: Floats, runs: Any, account: Account, bar: int, dated: int, vote: float
) -> None:
    """If the first lane has just opened a position, in `bar` but `dated` perhaps the bar before."""
    if len(journal) and runs.entry_side[0] != 0 and runs.side[0] != 0:
        row, base = journal[int(runs.trades[0])], runs.base_steps[0]
        row[_ENTRY_BAR], row[_BARS_HELD], row[_VOTE] = dated, -bar, vote
        row[_UNITS], row[_ENTRY_PRICE] = runs.units[0], runs.entry_price[0]
        row[_BASE_LOT], row[_LOSSES] = base * account.lot_step, runs.losses[0]
        row[_CUT] = abs(runs.units[0]) < units_for(account, base)


def note_exit(journal: Floats, runs: Any, bar: int, dated: int) -> None:
    """If the first lane has just closed a position."""
    if len(journal) and runs.exit_price[0] > 0:
        row, reason = journal[int(runs.trades[0]) - 1], runs.exit_reason[0]
        row[_EXIT_BAR], row[_EXIT_PRICE], row[_REASON] = dated, runs.exit_price[0], reason
        row[_PROFIT], row[_COSTS], row[_SWAP] = runs.profit[0], runs.costs[0], runs.swap[0]
        row[_BARS_HELD] += bar + (reason in (STOP, TARGET, END))  # These leave within the bar.


def as_ledger(books: Books, account: Account, cash: float, times: NDArray[np.datetime64]) -> Ledger:
    runs = books.named[0]
    tally = SimpleNamespace(**{name: [float(getattr(runs, name)[0])] for name in TALLY})
    trades = np.array(books.journal[: int(tally.trades[0])]).reshape(-1, COLUMNS).T
    rows = trade_rows(
        units=trades[_UNITS],
        contract_size=account.contract_size,
        pip=account.pip,
        entry_time=times[trades[_ENTRY_BAR].astype(int)],
        exit_time=times[trades[_EXIT_BAR].astype(int)],
        entry_price=trades[_ENTRY_PRICE],
        exit_price=trades[_EXIT_PRICE],
        profit=trades[_PROFIT],
        reason=[EXIT_REASONS[code] for code in trades[_REASON].tolist()],
        costs=trades[_COSTS],
        swap=trades[_SWAP],
        vote=trades[_VOTE],
        base_lot=trades[_BASE_LOT],
        losses=trades[_LOSSES],
        lot_cut=trades[_CUT],
    )
    skipped, held = int(tally.skipped[0]), int(trades[_BARS_HELD].sum())
    return Ledger(cash, times, np.array(books.equity), rows, skipped, held, tally)
