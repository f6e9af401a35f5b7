"""The first lane's equity and trades, written as the loop goes, and read back as a ledger."""

import math
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats
from ...last_close import LastClose, Ticket, in_lots
from ...ledger import Ledger, trade_rows
from ...rules import fills
from ...rules.decisions import END, EXIT_REASONS, LOSS_CUT, STOP, VOTE
from ...rules.lots import units_for
from ...rules.money import Contract
from ...rules.score import TALLY
from ...study.market import Market
from ...study.study import Study
from .lanes import Lanes
from .timeline import Bar

# The columns of a trade's row. Bars are rows of the Timeline, and times are places among its times.
(_SYMBOL, _DECISION_BAR, _ENTRY_BAR, _FIRST_TIME, _UNITS, _ENTRY_PRICE) = range(6)
(_STOP, _TARGET, _BASE_LOT, _LOSSES, _LOT_CUT, _EXIT_BAR, _STOP_TIME) = range(6, 13)
(_EXIT_PRICE, _REASON, _PROFIT, _COSTS, _SWAP, _TRAILED, _AMBIGUOUS, _COLUMNS) = range(13, 21)

_REASON_WORDS = np.array([EXIT_REASONS.get(code) for code in range(len(EXIT_REASONS) + 1)], object)


class Recording(NamedTuple):
    """A sweep records nothing, and has no rows in these."""

    equity: Floats
    entries: Floats  # A row a symbol: its latest entry, as it was decided.
    open_trades: Floats  # A row a symbol.
    trades: Floats  # In the order that they close.
    orders: (
        Floats  # A row a symbol: a Ticket of its orders, as they stood before its last decision.
    )


def blank_recording(times: int = 0, symbols: int = 0, bars: int = 0) -> Recording:
    entries, open_trades, trades = (np.zeros((rows, _COLUMNS)) for rows in (symbols, symbols, bars))
    orders = np.zeros((symbols, len(Ticket._fields)))
    return Recording(np.zeros(times), entries, open_trades, trades, orders)


def note_orders(recording: Recording, symbol: int, held: Any) -> None:
    orders = recording.orders[symbol]
    orders[0], orders[1] = held.entry_units[0], held.entry_level[0]
    orders[2], orders[3] = held.stop_level[0], held.target_level[0]


def note_decision(
    recording: Recording, symbol: int, account: Any, held: Any, contract: Contract, row: int
) -> None:
    """How a new entry was sized. The position that it replaces is not yet closed."""
    entry, base = recording.entries[symbol], account.base_steps[0]
    entry[_SYMBOL], entry[_DECISION_BAR] = symbol, row
    entry[_STOP], entry[_TARGET] = held.stop_level[0], held.target_level[0]
    entry[_BASE_LOT], entry[_LOSSES] = base * contract.lot_step, account.losses[0]
    entry[_LOT_CUT] = base > 0 and abs(held.entry_units[0]) < units_for(contract, base)


def note_entry(recording: Recording, symbol: int, held: Any, dated: int, time: int) -> None:
    trade = recording.open_trades[symbol]
    for column in range(_EXIT_BAR):
        trade[column] = recording.entries[symbol][column]
    trade[_ENTRY_BAR], trade[_FIRST_TIME] = dated, time
    trade[_UNITS], trade[_ENTRY_PRICE] = held.units[0], held.entry_price[0]


def note_exit(
    recording: Recording, symbol: int, count: int, held: Any, bar: Bar, dated: int, time: int
) -> None:
    """`count` trades have closed, with this one."""
    trade, reason = recording.trades[count - 1], held.exit_reason[0]
    for column in range(_EXIT_BAR):
        trade[column] = recording.open_trades[symbol][column]
    at_open = reason in (VOTE, LOSS_CUT)
    trade[_EXIT_BAR], trade[_STOP_TIME] = dated, time if at_open else time + 1
    trade[_EXIT_PRICE], trade[_REASON], trade[_PROFIT] = held.exit_price[0], reason, held.profit[0]
    trade[_COSTS], trade[_SWAP] = held.costs[0], held.swap[0]
    if reason == STOP:
        side, stop = held.side[0], held.stop_level[0]
        start, high, low = fills.path_after(held.reached[0], bar.open, bar.high, bar.low)
        trade[_TRAILED] = math.isnan(trade[_STOP]) or stop != trade[_STOP]
        trade[_AMBIGUOUS] = fills.reaches(side, held.target_level[0], high, low) and not (
            fills.reaches(-side, stop, start, start)
        )


def as_ledger(recording: Recording, state: Lanes, study: Study, votes: Floats) -> Ledger:
    """`votes` has the vote at each bar of the Timeline."""
    account = state.accounts[0]
    tally = SimpleNamespace(**{name: [float(getattr(account, name)[0])] for name in TALLY})
    trades = recording.trades[: int(tally.trades[0])].T
    symbols = trades[_SYMBOL].astype(int)
    contracts = Contract(*np.array([market.terms.contract for market in study.markets]).T)
    times = np.concatenate([m.times[slice(*m.span(study.period))] for m in study.markets])
    rows = trade_rows(
        units=trades[_UNITS],
        contract_size=np.take(contracts.contract_size, symbols),
        pip=np.take(contracts.pip, symbols),
        symbol=symbols,
        entry_time=times[trades[_ENTRY_BAR].astype(int)],
        exit_time=times[trades[_EXIT_BAR].astype(int)],
        entry_price=trades[_ENTRY_PRICE],
        exit_price=trades[_EXIT_PRICE],
        profit=trades[_PROFIT],
        reason=_REASON_WORDS[trades[_REASON].astype(int)],
        costs=trades[_COSTS],
        swap=trades[_SWAP],
        vote=votes[trades[_DECISION_BAR].astype(int)],
        base_lot=trades[_BASE_LOT],
        losses=trades[_LOSSES],
        lot_cut=trades[_LOT_CUT],
        trailed=trades[_TRAILED],
        stop=trades[_STOP],
        target=trades[_TARGET],
        ambiguous=trades[_AMBIGUOUS],
    )
    opened, closed = (
        np.bincount(trades[column].astype(int), minlength=len(study.times) + 1)
        for column in (_FIRST_TIME, _STOP_TIME)
    )
    in_market = int(np.count_nonzero((opened - closed).cumsum()))
    endings = trades.T[trades[_REASON] == END]
    last_closes = tuple(
        _last_close(recording, place, market, state.holdings[place], endings)
        for place, market in enumerate(study.markets)
    )
    run = study.cash, study.symbols, study.times, recording.equity, rows
    return Ledger(*run, int(tally.skipped[0]), in_market, last_closes, tally)


def _last_close(
    recording: Recording, symbol: int, market: Market, held: Any, endings: Floats
) -> LastClose:
    """`endings` are the trades that were open at the end."""
    contract, entry = market.terms.contract, recording.entries[symbol]
    waiting_units, waiting_level, stop, target = recording.orders[symbol].tolist()
    units, is_new = float(held.entry_units[0]), bool(held.entry_side[0] and not held.bars_waited[0])
    last = LastClose(market.symbol, is_skipped=is_new and not units)
    for ending in endings[endings[:, _SYMBOL] == symbol].tolist():
        lots = in_lots(ending[_UNITS], contract.contract_size)
        reason = EXIT_REASONS.get(held.exit_order[0])
        last = last._replace(
            position=Ticket(lots, ending[_ENTRY_PRICE], stop, target),
            closed_lots=abs(lots) if reason else 0.0,
            exit_reason=reason,
            stop=math.nan if reason else float(held.stop_level[0]),
        )
    if waiting_units:
        waiting = Ticket(
            in_lots(waiting_units, contract.contract_size), waiting_level, stop, target
        )
        last = last._replace(waiting=waiting, is_cancelled=is_new or not units)
    if is_new and units:
        levels = (float(each[0]) for each in (held.entry_level, held.stop_level, held.target_level))
        last = last._replace(
            entry=Ticket(in_lots(units, contract.contract_size), *levels),
            base_lot=round(float(entry[_BASE_LOT]), 8),
            losses=float(entry[_LOSSES]),
        )
    return last
