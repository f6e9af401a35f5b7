"""The expert and its broker as a loop over numbers, which Numba can compile.

Every decision and amount comes from `rules`, as in the plugin. This file and `steps` add only
what backtrader adds there: the order of events, and the prices at which orders fill.
"""

from typing import Any

from ..arrays import Floats
from ..rules.account import Account
from ..rules.score import scores
from .journal import note_entry, note_exit
from .lanes import LANES, THRESHOLDS, Bars, Books, Signals
from .steps import (
    book_swap,
    close_positions,
    decide,
    find_levels,
    open_positions,
    size_orders,
    trail,
)

_VECTOR = 8  # Floats in the widest vector registers.


def score_plans(
    bars: Bars,
    signals: Signals,
    account: Account,
    cash: float,
    years: float,
    plans: Floats,
    books: Books,
    results: Floats,
) -> None:
    """Write a row of SCORES to `results` for each row of PLAN values."""
    first = 0
    while first < len(plans):
        rest = plans[first:]
        loaded, lanes = load_plans(books.table, rest, signals.vote)
        trade(books.named[0], lanes, account, bars, signals, cash, books)
        lane = -1
        for row in range(loaded):
            lane += needs_a_lane(rest, row, signals.vote)
            values = scores(books.named[0], lane, cash, len(bars.close), years)
            for column, value in enumerate(values):
                results[first + row, column] = value
        first += loaded


def load_plans(table: Floats, plans: Floats, votes: Floats) -> tuple[int, int]:
    """Start as many plans as there are lanes for. Returns that count, and the lanes to run."""
    loaded = lanes = 0
    while loaded < len(plans) and lanes < LANES:
        if needs_a_lane(plans, loaded, votes):
            start_lane(table, lanes, plans[loaded])
            lanes += 1
        loaded += 1
    while lanes % _VECTOR and 1 < lanes < len(table[0]):  # A whole vector is quicker than a part.
        start_lane(table, lanes, plans[loaded - 1])
        lanes += 1
    return loaded, lanes


def start_lane(table: Floats, lane: int, plan: Floats) -> None:
    for field in range(len(table)):
        table[field][lane] = plan[field] if field < len(plan) else 0.0


def needs_a_lane(plans: Floats, row: int, votes: Floats) -> bool:
    """False if the plan before differs only in thresholds that no vote falls between."""
    if row == 0:
        return True
    plan, previous, differences = plans[row], plans[row - 1], 0
    for column in range(len(THRESHOLDS), len(plan)):
        differences += plan[column] != previous[column]
    for column in range(len(THRESHOLDS)):
        low, high = min(plan[column], previous[column]), max(plan[column], previous[column])
        for bar in range(len(votes) if low < high and not differences else 0):
            differences += (low <= abs(votes[bar])) & (abs(votes[bar]) < high)
    return differences > 0


def trade(
    runs: Any, lanes: int, account: Account, bars: Bars, signals: Signals, cash: float, books: Books
) -> None:
    """All the bars, in the order of events of docs/trading.md."""
    trails = has_levels = False
    for lane in range(lanes):
        runs.balance[lane] = cash
        trails |= runs.trail[lane] > 0 or runs.trail_sigmas[lane] > 0
        has_levels |= trails or runs.stop[lane] > 0 or runs.target[lane] > 0
    has_swap = account.swap_long != 0 or account.swap_short != 0

    orders, last = 0, len(bars.close) - 1
    for bar in range(last + 1):
        at_close = bar > 0 and bars.fills_at_close[bar - 1] > 0
        if has_swap and bar > 0 and not at_close:
            book_swap(runs, lanes, account, bars, bar)
        if orders:
            price = bars.close[bar - 1] if at_close else bars.open[bar]
            size_orders(runs, lanes, account, bars, signals, bar - 1, price)
            close_positions(runs, lanes, account, bars.listed_rate[bar], books.lost)
            note_exit(books.journal, runs, bar, bar - at_close)
            open_positions(runs, lanes, account, bars, bar, price, at_close, has_levels)
            note_entry(books.journal, runs, account, bar, bar - at_close, signals.vote[bar - 1])
        if has_swap and at_close:
            book_swap(runs, lanes, account, bars, bar)
        if (has_levels or bar == last) and find_levels(runs, lanes, bars, bar, bar == last):
            close_positions(runs, lanes, account, bars.listed_rate[bar], books.lost)
            note_exit(books.journal, runs, bar, bar)
        orders = decide(runs, lanes, account, bars, signals.vote[bar], bar)
        books.equity[bar] = runs.equity[0]
        if trails:
            trail(runs, lanes, account, bars.close[bar], signals.mean[bar], signals.std[bar])
