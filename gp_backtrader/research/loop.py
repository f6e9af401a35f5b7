"""The expert and its broker as a loop over numbers, which Numba can compile.

Every decision and amount comes from `rules`, as in the plugin. This file adds only what
backtrader adds there: the order of events, and the prices at which orders fill.

Each step is a short loop over the lanes of `runs`, which compiles to vector instructions as
long as it reads its bar beforehand and touches no other lane.
"""

import math
from typing import Any

from ..arrays import Floats
from ..rules.account import Account, fill_cost, margin, price_profit, rate_at, swap
from ..rules.orders import END, STAY, STOP, TARGET, entry_side, exit_reason, level_from, trailed
from ..rules.score import scores, tally_bar, tally_trade
from ..rules.sizing import affordable, base_steps, losing_run, outcome, share_kept, units_for
from .journal import note_entry, note_exit
from .lanes import LANES, THRESHOLDS, Bars, Books, Signals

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
            for column, value in enumerate(
                scores(books.named[0], lane, cash, len(bars.close), years)
            ):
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
        reached = (
            find_levels(runs, lanes, bars, bar, bar == last) if has_levels or bar == last else 0
        )
        if reached:
            close_positions(runs, lanes, account, bars.listed_rate[bar], books.lost)
            note_exit(books.journal, runs, bar, bar)
        orders = decide(runs, lanes, account, bars, signals.vote[bar], bar)
        books.equity[bar] = runs.equity[0]
        if trails:
            trail(runs, lanes, account, bars.close[bar], signals.mean[bar], signals.std[bar])


def book_swap(runs: Any, lanes: int, account: Account, bars: Bars, bar: int) -> None:
    nights, rate = bars.nights[bar], rate_at(account, bars.close[bar - 1], bars.listed_rate[bar])
    for lane in range(lanes):
        earned = swap(account, runs.units[lane], nights, rate)
        runs.balance[lane] += earned
        runs.swap[lane] += earned


def size_orders(
    runs: Any, lanes: int, account: Account, bars: Bars, signals: Signals, bar: int, price: float
) -> None:
    """Size the entries decided at `bar`, and have its exits fill at `price`."""
    close, atr_rises = bars.close[bar], signals.atr_rises[bar] > 0
    rate = rate_at(account, close, bars.listed_rate[bar])
    step_margin = margin(account, account.units_a_step, close, rate)
    for lane in range(lanes):
        equity, exits = runs.equity[lane], runs.exit_reason[lane] != STAY
        newest = outcome(runs.side[lane], runs.entry_price[lane], close)
        losses = losing_run(runs.losing_run[lane], newest)
        if runs.loss_window[lane] > 0:
            pushed_in = (1.0 if newest < 0 else 0.0) - runs.oldest_lost[lane] if exits else 0.0
            losses = runs.losers_in_window[lane] + pushed_in
        base = base_steps(account, runs.lots[lane], runs.percent[lane], equity, step_margin)
        units = units_for(account, base * share_kept(losses, runs.decrease_factor[lane], atr_rises))
        covered = affordable(margin(account, units, close, rate), equity)
        runs.entry_units[lane] = runs.entry_side[lane] * units if covered else 0.0
        runs.base_steps[lane], runs.losses[lane] = base, losses
        runs.exit_price[lane] = price if exits else math.nan


def open_positions(
    runs: Any,
    lanes: int,
    account: Account,
    bars: Bars,
    bar: int,
    price: float,
    at_close: bool,
    has_levels: bool,
) -> None:
    close, rate = bars.close[bar - 1], rate_at(account, price, bars.listed_rate[bar])
    nights = bars.nights[bar] if at_close else 0.0  # The broker wants these paid with the costs.
    for lane in range(lanes):
        side, units = runs.entry_side[lane], runs.entry_units[lane]
        cost = fill_cost(account, units, rate)
        if (
            units != 0
            and max(cost, cost - swap(account, units, nights, rate)) <= runs.balance[lane]
        ):
            runs.balance[lane] -= cost
            runs.side[lane], runs.units[lane], runs.entry_price[lane] = side, units, price
            runs.costs[lane], runs.swap[lane] = cost, 0.0
        else:
            runs.skipped[lane] += abs(side)
    for lane in range(lanes if has_levels else 0):
        side = runs.entry_side[lane]
        if side != 0:
            runs.stop_level[lane] = level_from(account, close, -side, runs.stop[lane])
            runs.target_level[lane] = level_from(account, close, side, runs.target[lane])


def find_levels(runs: Any, lanes: int, bars: Bars, bar: int, is_last: bool) -> int:
    """Set the exit price where the stop, or else the target, is reached. Returns how many were."""
    open_, high, low = bars.open[bar], bars.high[bar], bars.low[bar]
    otherwise, reached = bars.close[bar] if is_last else math.nan, 0
    for lane in range(lanes):
        side, stop, target = runs.side[lane], runs.stop_level[lane], runs.target_level[lane]
        worst, best = (low, high) if side > 0 else (high, low)
        price, reason = otherwise, END
        if side == 0:
            price = math.nan
        elif stop > 0 and side * worst <= side * stop:
            price, reason = open_ if side * open_ <= side * stop else stop, STOP
        elif target > 0 and side * best >= side * target:
            price, reason = open_ if side * open_ >= side * target else target, TARGET
        runs.exit_price[lane], runs.exit_reason[lane] = price, reason
        reached += price > 0
    return reached


def close_positions(
    runs: Any, lanes: int, account: Account, listed_rate: float, lost: Floats
) -> None:
    """In the lanes that have an exit price."""
    for lane in range(lanes if len(lost[0]) else 0):
        if runs.exit_price[lane] > 0 and runs.loss_window[lane] > 0:
            slide_loss_window(runs, lane, lost[lane])
    for lane in range(lanes):
        price, entry_price, units = runs.exit_price[lane], runs.entry_price[lane], runs.units[lane]
        if price > 0:
            rate = rate_at(account, price, listed_rate)
            gain, cost = (
                price_profit(units, entry_price, price, rate),
                fill_cost(account, units, rate),
            )
            runs.balance[lane] = runs.balance[lane] + gain - cost
            runs.costs[lane] += cost
            runs.profit[lane] = gain - runs.costs[lane] + runs.swap[lane]
            tally_trade(runs, lane, runs.profit[lane])
            result = outcome(runs.side[lane], entry_price, price)
            runs.losing_run[lane] = losing_run(runs.losing_run[lane], result)
            runs.side[lane] = runs.units[lane] = 0.0


def slide_loss_window(runs: Any, lane: int, lost: Floats) -> None:
    window, trades = int(runs.loss_window[lane]), int(runs.trades[lane])
    result = outcome(runs.side[lane], runs.entry_price[lane], runs.exit_price[lane])
    lost[trades % window] = 1.0 if result < 0 else 0.0
    runs.losers_in_window[lane] += lost[trades % window] - runs.oldest_lost[lane]
    runs.oldest_lost[lane] = lost[(trades + 1) % window] if trades + 1 >= window else 0.0


def decide(runs: Any, lanes: int, account: Account, bars: Bars, vote: float, bar: int) -> int:
    """Record the equity at the close, and decide. Returns how many lanes have orders."""
    close, orders = bars.close[bar], 0
    rate = rate_at(account, close, bars.listed_rate[bar])
    for lane in range(lanes):
        side, units = runs.side[lane], runs.units[lane]
        floating = price_profit(units, runs.entry_price[lane], close, rate)
        equity = runs.balance[lane] + floating
        tally_bar(runs, lane, equity)
        reason = exit_reason(
            -side * vote,
            runs.close_threshold[lane],
            equity,
            floating,
            margin(account, units, close, rate),
            runs.stop_out[lane],
            runs.loss_cut[lane],
        )
        exits = side != 0 and reason != STAY
        enters = entry_side(vote, runs.open_threshold[lane], side) if side == 0 or exits else 0.0
        runs.exit_reason[lane], runs.entry_side[lane] = reason if exits else STAY, enters
        orders += exits or enters != 0
    return orders


def trail(runs: Any, lanes: int, account: Account, close: float, mean: float, std: float) -> None:
    for lane in range(lanes):
        stop, side, entry_price = runs.stop_level[lane], runs.side[lane], runs.entry_price[lane]
        pips, sigmas = runs.trail[lane], runs.trail_sigmas[lane]
        runs.stop_level[lane] = trailed(
            account, stop, side, entry_price, close, pips, sigmas, mean, std
        )
