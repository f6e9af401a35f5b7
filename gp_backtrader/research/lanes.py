"""What the loop works on. It trades many combinations at once, each in a lane of its own."""

from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..rules.score import TALLY

LANES = 128

# The settings that leave the signals as they are, so that lanes can differ in them.
THRESHOLDS = ("open_threshold", "close_threshold")
PLAN = (
    *THRESHOLDS,
    *("stop", "target", "trail", "trail_sigmas"),
    *("loss_cut", "stop_out", "percent", "lots", "decrease_factor", "loss_window"),
)
_POSITION = ("side", "units", "entry_price", "stop_level", "target_level", "costs", "swap")
_ORDERS = ("exit_reason", "exit_price", "entry_side", "entry_units", "base_steps", "losses")
_LOSSES = ("losing_run", "losers_in_window", "oldest_lost")
FIELDS = (*PLAN, "balance", "profit", *_POSITION, *_ORDERS, *_LOSSES, *TALLY)

_RECORD = np.dtype([(name, float, LANES) for name in FIELDS])


class Bars(NamedTuple):
    """The traded bars."""

    open: Floats
    high: Floats
    low: Floats
    close: Floats
    listed_rate: Floats
    nights: Floats  # Of swap, since the bar before.
    fills_at_close: Floats  # 1 if orders decided at this bar fill at its close.


class Signals(NamedTuple):
    """What the forecasts say at each traded bar."""

    vote: Floats
    mean: Floats
    std: Floats
    atr_rises: Floats


class Books(NamedTuple):
    """The loop's memory. `table` has a row for each of FIELDS, and `named[0]` is the same by name.

    `equity` is left holding the first lane's, and so is the `journal`, unless it has no rows.
    """

    table: Any
    named: Any
    lost: Any  # For each lane, a ring of its last `loss_window` trades: 1 for a loss.
    equity: Any
    journal: Any

    @classmethod
    def for_numba(cls, bars: int, loss_window: int, journal: tuple[int, int]) -> "Books":
        """One block, so that the compiler can tell that its rows do not overlap."""
        named = np.zeros(1, _RECORD).view(np.recarray)
        table = named.view(float, np.ndarray).reshape(len(FIELDS), LANES)
        return cls(table, named, np.zeros((LANES, loss_window)), np.zeros(bars), np.zeros(journal))

    @classmethod
    def for_python(
        cls, bars: int, loss_window: int, journal: tuple[int, int], lanes: int
    ) -> "Books":
        """Lists, which plain Python reads several times faster than arrays."""
        table = [[0.0] * lanes for _ in FIELDS]
        named = [SimpleNamespace(**dict(zip(FIELDS, table, strict=True)))]
        lost = [[0.0] * loss_window for _ in range(lanes)]
        return cls(table, named, lost, [0.0] * bars, np.zeros(journal).tolist())
