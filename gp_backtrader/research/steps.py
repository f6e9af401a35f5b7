"""The events of a bar, for every lane of `runs`.

Each step is a short loop over the lanes, which compiles to vector instructions as long as it reads
its bar beforehand and touches no other lane.
"""

import math
from typing import Any

from ..arrays import Floats
from ..rules.account import Account, fill_cost, margin, net_profit, price_profit, rate_at, swap
from ..rules.orders import END, STAY, STOP, TARGET, entry_side, exit_reason, level_from, trailed
from ..rules.score import tally_bar, tally_trade
from ..rules.sizing import affordable, base_steps, losing_run, outcome, share_kept, units_for
from .lanes import Bars, Signals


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
            runs.profit[lane] = net_profit(gain, runs.costs[lane], runs.swap[lane])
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
