"""The expert and its broker as one loop over numbers, which Numba can compile.

Every decision and amount comes from `rules`, as in the plugin. This file adds only what
backtrader adds there: the order of events, and the prices at which orders fill.
"""

import math
from typing import NamedTuple

from ..arrays import Floats
from ..rules.account import Account, fill_cost, margin, price_profit, rate_at, swap
from ..rules.orders import STAY, entry_side, exit_reason, level_from, trailed
from ..rules.score import score
from ..rules.sizing import affordable, base_steps, losing_run, outcome, share_kept, units_for


class Bars(NamedTuple):
    """The traded bars."""

    open: Floats
    high: Floats
    low: Floats
    close: Floats
    listed_rate: Floats
    close_rate: Floats
    nights: Floats  # Of swap, since the bar before.
    fills_at_close: Floats  # 1 if orders decided at this bar fill at its close.


class Signals(NamedTuple):
    """What the forecasts say at each traded bar."""

    vote: Floats
    mean: Floats
    std: Floats
    atr_rises: Floats


class Plan(NamedTuple):
    """The settings that leave the signals as they are."""

    open_threshold: float
    close_threshold: float
    stop: float
    target: float
    trail: float
    trail_sigmas: float
    loss_cut: float
    stop_out: float
    percent: float
    lots: float
    decrease_factor: float
    loss_window: float


THRESHOLDS = Plan._fields[:2]


class Books(NamedTuple):
    """Room for one run, a value a bar. The last run's records stay in it."""

    equity: Floats
    profits: Floats
    losers_before: Floats  # At k: the losing trades among the first k.


def score_plans(
    bars: Bars,
    signals: Signals,
    account: Account,
    cash: float,
    years: float,
    plans: Floats,
    books: Books,
    scores: Floats,
) -> None:
    """Fill a row of `scores` for each row of `plans`."""
    for row in range(len(plans)):
        p = plans[row]
        if row and trades_alike(p, plans[row - 1], signals.vote):
            for column in range(scores.shape[1]):
                scores[row, column] = scores[row - 1, column]
            continue
        plan = Plan(p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8], p[9], p[10], p[11])
        trades, skipped = trade(bars, signals, account, plan, cash, books)
        for column, value in enumerate(
            score(books.equity, books.profits[:trades], skipped, cash, years)
        ):
            scores[row, column] = value


def trades_alike(plan: Floats, other: Floats, votes: Floats) -> bool:
    """Whether two plans differ only in thresholds that no vote falls between."""
    for column in range(len(THRESHOLDS), len(plan)):
        if plan[column] != other[column]:
            return False
    between = 0
    for column in range(len(THRESHOLDS)):
        low, high = min(plan[column], other[column]), max(plan[column], other[column])
        for bar in range(len(votes) if low < high else 0):
            between += (low <= abs(votes[bar])) & (abs(votes[bar]) < high)
    return between == 0


def trade(
    bars: Bars, signals: Signals, account: Account, plan: Plan, cash: float, books: Books
) -> tuple[int, int]:
    """Write the equity and the trades' profits; return the counts of trades and skipped entries."""
    equity, last = books.equity, len(bars.close) - 1
    balance = equity[0] = cash
    bar = trades = skipped = side_closed = 0
    # The newest trade's outcome is kept apart: a reversal sizes on it before it is final.
    earlier_run = newest = newest_final = 0
    while bar < last:
        side, units = entry_side(signals.vote[bar], plan.open_threshold, side_closed), 0.0
        if side:
            losses = losing_run(earlier_run, newest)
            if plan.loss_window and trades:
                oldest = max(trades - int(plan.loss_window), 0)
                losses = int(books.losers_before[trades - 1] - books.losers_before[oldest])
                losses += newest < 0
            units = side * entry_units(bars, signals, account, plan, bar, equity[bar], losses)
        newest, side_closed = newest_final, 0

        entry_price, cost, first_swap = fill(bars, account, bar, units, 1)
        if not units or cost > balance or cost - first_swap > balance:
            skipped += side != 0
            bar += 1
            equity[bar] = balance
            continue
        balance -= cost - first_swap

        bar, balance, swaps, exit_price = hold(
            bars, signals, account, plan, bar, side, units, entry_price, balance, equity
        )
        judged_at, exit_bar = exit_price, bar
        if math.isnan(exit_price):  # A decision, which fills after this bar's equity is recorded.
            exit_price, _, last_swap = fill(bars, account, bar, units, 0)
            balance, swaps = balance + last_swap, swaps + last_swap
            judged_at, exit_bar, side_closed = bars.close[bar], bar + 1, side
        rate = rate_at(account, exit_price, bars.listed_rate[exit_bar])
        gain = price_profit(units, entry_price, exit_price, rate)
        exit_cost = fill_cost(account, units, rate)
        balance = balance + gain - exit_cost
        if exit_bar == bar:
            equity[bar] = balance

        earlier_run = losing_run(earlier_run, newest)
        newest = outcome(side, entry_price, judged_at)
        newest_final = outcome(side, entry_price, exit_price)
        books.profits[trades] = gain - (cost + exit_cost) + (first_swap + swaps)
        books.losers_before[trades + 1] = books.losers_before[trades] + (newest_final < 0)
        trades += 1
    return trades, skipped


def entry_units(
    bars: Bars, signals: Signals, account: Account, plan: Plan, bar: int, equity: float, losses: int
) -> float:
    """The size of an entry decided at `bar`; 0 if the equity cannot margin it."""
    close, rate = bars.close[bar], bars.close_rate[bar]
    step_margin = margin(account, account.units_a_step, close, rate)
    base = base_steps(account, plan.lots, plan.percent, equity, step_margin)
    share = share_kept(losses, plan.decrease_factor, signals.atr_rises[bar] > 0)
    units = units_for(account, base * share)
    return units if affordable(margin(account, units, close, rate), equity) else 0.0


def fill(
    bars: Bars, account: Account, bar: int, units: float, opens: int
) -> tuple[float, float, float]:
    """A market order decided at `bar`: its price, its cost, and the coming night's swap on it.

    That night belongs to a position opened at the close, or to one not closed until the open.
    """
    price = bars.close[bar] if bars.fills_at_close[bar] else bars.open[bar + 1]
    cost = fill_cost(account, units, rate_at(account, price, bars.listed_rate[bar + 1]))
    held_overnight = bars.fills_at_close[bar] == opens
    return price, cost, swap_into(bars, account, bar + 1, units) if held_overnight else 0.0


def swap_into(bars: Bars, account: Account, bar: int, units: float) -> float:
    if account.swap_long == 0 and account.swap_short == 0:
        return 0.0
    rate = rate_at(account, bars.close[bar - 1], bars.listed_rate[bar])
    return swap(account, units, bars.nights[bar], rate)


def hold(
    bars: Bars,
    signals: Signals,
    account: Account,
    plan: Plan,
    bar: int,
    side: int,
    units: float,
    entry_price: float,
    balance: float,
    equity: Floats,
) -> tuple[int, float, float, float]:
    """Follow a position decided at `bar` to its last bar, writing the equity on the way.

    Returns that bar, the balance, the swap earned, and the exit price: NaN for a market order.
    """
    stop = level_from(account, bars.close[bar], -side, plan.stop)
    target = level_from(account, bars.close[bar], side, plan.target)
    trails = plan.trail > 0 or plan.trail_sigmas > 0
    has_levels = trails or plan.stop > 0 or plan.target > 0
    swaps, last = 0.0, len(bars.close) - 1
    while True:
        bar += 1
        close, rate = bars.close[bar], bars.close_rate[bar]
        price = level_reached(bars, bar, side, stop, target) if has_levels else math.nan
        if not math.isnan(price):
            return bar, balance, swaps, price
        if bar == last:
            return bar, balance, swaps, close
        floating = price_profit(units, entry_price, close, rate)
        equity[bar] = value = balance + floating
        tied, against = margin(account, units, close, rate), -side * signals.vote[bar]
        reason = exit_reason(
            against, plan.close_threshold, value, floating, tied, plan.stop_out, plan.loss_cut
        )
        if reason != STAY:
            return bar, balance, swaps, math.nan
        if trails:
            pips, sigmas = plan.trail, plan.trail_sigmas
            mean, std = signals.mean[bar], signals.std[bar]
            stop = trailed(account, stop, side, entry_price, close, pips, sigmas, mean, std)
        night = swap_into(bars, account, bar + 1, units)
        balance, swaps = balance + night, swaps + night


def level_reached(bars: Bars, bar: int, side: int, stop: float, target: float) -> float:
    """The price at which the stop, or else the target, fills in this bar; NaN if neither does."""
    open_, high, low = bars.open[bar], bars.high[bar], bars.low[bar]
    worst, best = (low, high) if side > 0 else (high, low)
    if side * worst <= side * stop:
        return open_ if side * open_ <= side * stop else stop
    if side * best >= side * target:
        return open_ if side * open_ >= side * target else target
    return math.nan
