"""A bar's events, in the order of docs/trading.md.

Every decision and amount comes from `rules`, as in the plugin. This file adds only what
backtrader and our broker add there: what happens first.
"""

from typing import NamedTuple

from ...rules.money import Contract, rate_at
from . import broker, expert
from .lanes import Lanes
from .recorder import Recording, note_decision, note_entry, note_exit, note_orders
from .signals import Signals
from .timeline import Bar, Timeline, read


class Uses(NamedTuple):
    """What any of the lanes needs. The steps for the rest are left out."""

    levels: bool  # Of any kind.
    trail: bool
    waiting: bool
    risk: bool
    wizard: bool


class Job(NamedTuple):
    """What the events work on."""

    timeline: Timeline
    signals: Signals
    state: Lanes
    recording: Recording
    lanes: int
    uses: Uses
    detailed: bool


def play_time(job: Job, time: int, is_last: bool) -> None:
    """Everything that happens at one time, to the symbols that have a bar."""
    timeline = job.timeline
    rows = timeline.by_time[timeline.starts[time] : timeline.starts[time + 1]]
    for row in rows:
        job.state.latest[int(read(Bar, timeline.bars, row).symbol)] = row
        book_swap(job, row, 0.0)
    for row in rows:
        fill_market_exits(job, row, time)
    for row in rows:
        fill_market_entries(job, row, time)
    for row in rows:
        book_swap(job, row, 1.0)
    if job.uses.levels:
        for row in rows:
            fill_waiting_entries(job, row, time)
            fill_levels(job, row, time, True)
    stop_out(job, time)
    if job.uses.levels:
        for row in rows:
            fill_levels(job, row, time, False)
    value_account(job)
    for row in rows:
        decide(job, row)
    if is_last:  # Its decisions have no effect, but they tell a trader what to do next.
        close_all(job, time)
        value_account(job)
    expert.note_equity(job.state.accounts[0], job.lanes)
    if len(job.recording.equity):
        job.recording.equity[time] = job.state.accounts[0].equity[0]


def symbol_at(job: Job, row: int) -> tuple[int, Contract, Bar]:
    """The symbol that a bar belongs to, its contract, and the bar."""
    bar = read(Bar, job.timeline.bars, row)
    symbol = int(bar.symbol)
    return symbol, read(Contract, job.timeline.contracts, symbol), bar


def book_swap(job: Job, row: int, after_close_only: float) -> None:
    """The night comes before the orders that fill at the open, and after those at the close."""
    symbol, contract, bar = symbol_at(job, row)
    held = job.state.holdings[symbol]
    if bar.swap_long != 0 or bar.swap_short != 0:
        before = read(Bar, job.timeline.bars, row - 1)
        if before.is_close_only == after_close_only:
            rate = rate_at(contract, before.close, bar.listed_rate)
            broker.book_swap(job.state.accounts[0], held, job.lanes, contract, bar, rate)


def market_fill(job: Job, row: int) -> tuple[float, int, float]:
    """The price of a market order that is booked at this bar, the bar that dates it, its spread."""
    bar, before = read(Bar, job.timeline.bars, row), read(Bar, job.timeline.bars, row - 1)
    if before.is_close_only:
        return before.close, row - 1, before.spread
    return bar.open, row, bar.spread


def fill_market_exits(job: Job, row: int, time: int) -> None:
    symbol, _, _ = symbol_at(job, row)
    held = job.state.holdings[symbol]
    if job.state.has_orders[symbol]:
        price, dated, spread = market_fill(job, row)
        if broker.mark_market_exits(held, job.lanes, price):
            close_marked(job, row, dated, spread, time)


def fill_market_entries(job: Job, row: int, time: int) -> None:
    symbol, contract, bar = symbol_at(job, row)
    if job.state.has_orders[symbol]:
        account, held = job.state.accounts[0], job.state.holdings[symbol]
        (price, dated, spread), was_flat = market_fill(job, row), held.side[0] == 0
        broker.open_at_market(account, held, job.lanes, contract, price, bar.listed_rate, spread)
        if len(job.recording.trades) and was_flat and held.side[0] != 0:
            note_entry(job.recording, symbol, held, dated, time)


def fill_waiting_entries(job: Job, row: int, time: int) -> None:
    symbol, contract, bar = symbol_at(job, row)
    if job.uses.waiting:
        held = job.state.holdings[symbol]
        broker.open_where_reached(job.state.accounts[0], held, job.lanes, contract, bar)
        if len(job.recording.trades) and held.reached[0] > 0 and held.side[0] != 0:
            note_entry(job.recording, symbol, held, row, time)


def fill_levels(job: Job, row: int, time: int, at_start: bool) -> None:
    symbol, _, bar = symbol_at(job, row)
    held = job.state.holdings[symbol]
    if at_start:
        marked = broker.mark_levels_at_start(held, job.lanes, bar)
    else:
        marked = broker.mark_levels_in_range(held, job.lanes, bar)
    if marked:
        close_marked(job, row, row, bar.spread, time)


def stop_out(job: Job, time: int) -> None:
    """Every symbol that has had a bar takes part, whether or not it has one now."""
    account, latest, at_risk, is_first = job.state.accounts[0], job.state.latest, False, True
    for row in latest:
        if row >= 0:
            symbol, contract, bar = symbol_at(job, row)
            held = job.state.holdings[symbol]
            at_risk = broker.add_least_cushion(account, held, job.lanes, contract, bar, is_first)
            is_first = False
    if not at_risk:
        return
    is_first = True
    for row in latest:
        if row >= 0:
            symbol, contract, bar = symbol_at(job, row)
            held, moved = job.state.holdings[symbol], bar.time == time
            broker.add_cushions(account, held, job.lanes, contract, bar, moved, is_first)
            is_first = False
    for row in latest:
        if row >= 0:
            symbol, _, bar = symbol_at(job, row)
            held = job.state.holdings[symbol]
            broker.mark_stop_outs(account, held, job.lanes, bar, bar.time == time)
            close_marked(job, row, row, bar.spread, time)


def close_all(job: Job, time: int) -> None:
    for row in job.state.latest:
        if row >= 0:
            symbol, _, bar = symbol_at(job, row)
            held = job.state.holdings[symbol]
            broker.mark_end(held, job.lanes, bar.close)
            close_marked(job, row, row, bar.spread, time)


def close_marked(job: Job, row: int, dated: int, spread: float, time: int) -> None:
    symbol, contract, bar = symbol_at(job, row)
    held = job.state.holdings[symbol]
    account, lanes = job.state.accounts[0], job.lanes
    broker.close_positions(account, held, lanes, contract, bar.listed_rate, spread)
    if job.detailed:
        broker.note_details(account, held, lanes)
    if len(job.state.lost[symbol][0]):
        broker.slide_loss_windows(account, held, lanes, job.state.lost[symbol])
    if len(job.recording.trades) and held.exit_price[0] > 0:
        note_exit(job.recording, symbol, int(account.trades[0]), held, bar, dated, time)
    broker.forget_positions(held, lanes)


def value_account(job: Job) -> None:
    account, is_first = job.state.accounts[0], True
    for row in job.state.latest:
        if row >= 0:
            symbol, contract, bar = symbol_at(job, row)
            held = job.state.holdings[symbol]
            expert.add_worth(account, held, job.lanes, contract, bar, is_first)
            if len(job.state.latest) > 1:
                expert.add_claim(account, held, job.lanes, contract, bar, 1.0 - is_first, 1.0)
            is_first = False


def decide(job: Job, row: int) -> None:
    """While a symbol decides, the margin that is claimed is that of the others."""
    symbol, contract, bar = symbol_at(job, row)
    account, held, lanes = job.state.accounts[0], job.state.holdings[symbol], job.lanes
    signals, signal_of, symbols = job.signals, job.state.signal, len(job.state.latest)
    if len(job.recording.trades):
        note_orders(job.recording, symbol, held)
    if symbols > 1:
        expert.add_claim(account, held, lanes, contract, bar, 1.0, -1.0)
    expert.read_votes(account, lanes, signal_of, signals, row)
    orders = job.state.has_orders[symbol] = expert.decide(account, held, lanes, contract, bar)
    if job.uses.waiting:
        expert.review_waiting_entries(account, held, lanes)
    if job.uses.levels:
        expert.read_units(account, lanes, signal_of, signals.atr, row, contract.pip)
    if job.uses.trail:
        expert.trail_by_distance(account, held, lanes, contract, bar.close)
    if len(signals.mean):
        expert.trail_by_band(account, held, lanes, contract, bar.close, signal_of, signals, row)
    if orders and job.uses.waiting:
        expert.set_entry_levels(account, held, lanes, contract, bar.close)
    if orders and job.uses.levels:
        expert.set_exit_levels(account, held, lanes, contract, bar.close)
    if orders and job.uses.risk:
        expert.size_by_risk(account, held, lanes, contract, bar)
    if orders and job.uses.wizard:
        expert.size_like_wizard(account, held, lanes, contract, bar, symbols)
    if orders:
        expert.size_entries(account, held, lanes, contract, bar, symbols)
    if symbols > 1:
        expert.add_claim(account, held, lanes, contract, bar, 1.0, 1.0)
    if len(job.recording.trades) and account.enters[0] != 0:
        note_decision(job.recording, symbol, account, held, contract, row)
