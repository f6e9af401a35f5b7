"""How a symbol stood at its last close, and what the expert would do if another bar came."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pandas as pd

ORDER_COLUMNS = ["symbol", "action", "side", "lots", "price", "stop", "target"]


class Ticket(NamedTuple):
    """A position or an entry. `lots` are negative for a short, and what is not set is NaN."""

    lots: float
    price: float  # NaN for an entry at market.
    stop: float
    target: float

    @property
    def side(self) -> str:
        return "long" if self.lots > 0 else "short"


class LastClose(NamedTuple):
    symbol: str
    position: Ticket | None = None  # With its stop as it stood before this close.
    closed_lots: float = 0.0  # Of that position.
    exit_reason: str | None = None
    stop: float = math.nan  # Of that position, after this close's trailing.
    waiting: Ticket | None = None  # An entry from an earlier close.
    is_cancelled: bool = False  # That entry, or it has lapsed.
    entry: Ticket | None = None  # Decided at this close.
    is_skipped: bool = False  # An entry was wanted, and could not be afforded.
    base_lot: float = math.nan  # These two sized the entry.
    losses: float = math.nan


def next_orders(last_closes: Iterable[LastClose]) -> pd.DataFrame:
    """A row for each thing to do, in the order to do them."""
    rows = [(last.symbol, *order) for last in last_closes for order in _orders(last)]
    numbers = dict.fromkeys(ORDER_COLUMNS[3:], float)
    return pd.DataFrame(rows, columns=ORDER_COLUMNS).astype(numbers)


def _orders(last: LastClose) -> Iterator[tuple[Any, ...]]:
    position, nan = last.position, math.nan
    if last.waiting and last.is_cancelled:
        yield "cancel", last.waiting.side, abs(last.waiting.lots), *last.waiting[1:]
    if position and last.closed_lots:
        yield "close", position.side, last.closed_lots, nan, nan, nan
    elif position and last.stop > 0 and last.stop != position.stop:
        yield "move_stop", position.side, abs(position.lots), nan, last.stop, position.target
    if last.entry:
        yield "open", last.entry.side, abs(last.entry.lots), *last.entry[1:]


def in_lots(units: float, contract_size: float) -> float:
    return round(float(units) / contract_size, 8)
