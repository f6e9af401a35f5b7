"""The loop's state. It trades many combinations at once, each in a lane of its own.

Every field has a value for each lane, side by side, so that the compiler can use vector
instructions. `account.balance[lane]` is one run's balance.
"""

from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ...rules.losses import HISTORY
from ...rules.score import TALLY
from ...settings.strategy import BatchSettings, StrategySettings

LANES = 128
VECTOR = 8  # Floats in the widest vector registers.

# A plan is a row of the settings that the loop reads: all but those that go into the forecasts.
# A choice of words is given as its place in the list, so `distances` is 0 for pips and 1 for atr.
THRESHOLDS = ("open_threshold", "close_threshold")
PLAN = (
    *THRESHOLDS,
    *(
        name
        for name in StrategySettings.model_fields
        if name not in (*THRESHOLDS, *BatchSettings.model_fields)
    ),
)
ACCOUNT = (
    *PLAN,
    "balance",
    "worth",  # The equity, while it is being added up.
    "claimed",  # The margin of the positions that stay, and of the entries not yet filled.
    *("at_start", "at_worst", "holds"),  # The two cushions, and the positions held.
    *("vote", "atr_rises", "unit"),  # Of the symbol that is being decided.
    *("enters", "by_risk", "by_wizard", "old_position_stays", "base_steps", "losses"),  # Its entry.
    *TALLY,
)
HOLDING = (
    *("side", "units", "entry_price", "stop_level", "target_level", "costs", "swap"),
    "exit_order",  # The reason of an exit that fills at the next bar.
    *("entry_side", "entry_units", "entry_level", "bars_waited"),  # No units: it was skipped.
    "reached",  # Where a waiting entry fills, in this bar.
    *("exit_price", "exit_reason", "profit"),  # Of a position that is being closed now.
    *HISTORY,
)
_ACCOUNT_RECORD, _HOLDING_RECORD = (
    np.dtype((np.record, [(name, float, LANES) for name in names])) for names in (ACCOUNT, HOLDING)
)


class Lanes(NamedTuple):
    """`table` has a row for each field: the account's, and then each symbol's holding's."""

    table: Any
    accounts: Any  # `accounts[0]` is the account's part of the table, by name.
    holdings: Any  # `holdings[symbol]` is that symbol's.
    lost: Any  # `lost[symbol][lane]` is the ring of `rules.losses`.
    signal: Any  # Each lane's row in the Signals.
    latest: Any  # Each symbol's latest bar, as a row of the Timeline; -1 before its first.
    has_orders: Any  # For each symbol, whether any lane has an order to fill.


def lanes_for_numba(symbols: int, loss_window: int) -> Lanes:
    size = (len(ACCOUNT) + symbols * len(HOLDING)) * LANES
    # A vector that straddles two lines of the processor's cache takes twice as long to move.
    memory = np.zeros(size + VECTOR)
    table = memory[-memory.ctypes.data // memory.itemsize % VECTOR :][:size].reshape(-1, LANES)
    accounts = np.frombuffer(table[: len(ACCOUNT)], _ACCOUNT_RECORD)
    holdings = np.frombuffer(table[len(ACCOUNT) :], _HOLDING_RECORD)
    latest, has_orders = np.zeros((2, symbols), np.int64)
    lost = np.zeros((symbols, LANES, loss_window))
    signal = np.zeros(LANES, np.uint32)  # Numba tests a signed index for counting from the end.
    return Lanes(table, accounts, holdings, lost, signal, latest, has_orders)


def lanes_for_python(symbols: int, loss_window: int, count: int) -> Lanes:
    """Lists, which plain Python reads several times faster than arrays."""
    parts = [{name: [0.0] * count for name in names} for names in (ACCOUNT, *[HOLDING] * symbols)]
    table = [row for part in parts for row in part.values()]
    account, *holdings = (SimpleNamespace(**part) for part in parts)
    lost = [[[0.0] * loss_window for _ in range(count)] for _ in holdings]
    return Lanes(table, [account], holdings, lost, [0] * count, [0] * symbols, [0] * symbols)
