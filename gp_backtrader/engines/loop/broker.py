"""The broker's steps, for every lane of an `account` and of one symbol's holding, `held`.

Each step is a short loop over the lanes. It compiles to vector instructions as long as it touches
no other lane, and its branches only choose values.
"""

import math
from typing import Any

from ...rules import fills, losses, money
from ...rules.decisions import END, STAY, STOP, STOP_OUT, TARGET
from ...rules.levels import entry_direction
from ...rules.money import Contract, rate_at
from ...rules.score import tally_details, tally_trade
from .timeline import Bar


def book_swap(
    account: Any, held: Any, lanes: int, contract: Contract, bar: Bar, rate: float
) -> None:
    for lane in range(lanes):
        earned = money.swap(contract, held.units[lane], bar.swap_long, bar.swap_short, rate)
        account.balance[lane] += earned
        held.swap[lane] += earned


def mark_market_exits(held: Any, lanes: int, price: float) -> int:
    """Like each `mark_` step, it sets the exit price where a position closes, and counts those."""
    marked = 0
    for lane in range(lanes):
        reason = held.exit_order[lane]
        held.exit_price[lane] = price if reason != STAY else math.nan
        held.exit_reason[lane], held.exit_order[lane] = reason, STAY
        marked += reason != STAY
    return marked


def mark_levels(held: Any, lanes: int, bar: Bar, at_start: bool) -> int:
    """Where the stop, or else the target, is reached: by the path's start, or in its range."""
    marked = 0
    for lane in range(lanes):
        side, stop, target = held.side[lane], held.stop_level[lane], held.target_level[lane]
        start, high, low = fills.path_after(held.reached[lane], bar.open, bar.high, bar.low)
        if at_start:
            high = low = start
        stopped = fills.fill_price(-side, stop, start, high, low)
        price = stopped if stopped > 0 else fills.fill_price(side, target, start, high, low)
        held.exit_price[lane] = price if side != 0 else math.nan
        held.exit_reason[lane] = STOP if stopped > 0 else TARGET
        marked += (side != 0) & (price > 0)
    return marked


def mark_end(held: Any, lanes: int, close: float) -> None:
    for lane in range(lanes):
        held.exit_price[lane] = close if held.side[lane] != 0 else math.nan
        held.exit_reason[lane] = END


def close_positions(
    account: Any, held: Any, lanes: int, contract: Contract, listed_rate: float, spread: float
) -> None:
    """Book the marked exits. `side` stays for the record, until `forget_positions`."""
    for lane in range(lanes):
        price, entry_price, units = held.exit_price[lane], held.entry_price[lane], held.units[lane]
        if price > 0:
            rate, slips = rate_at(contract, price, listed_rate), held.exit_reason[lane] != TARGET
            gain = money.price_profit(units, entry_price, price, rate)
            cost = money.fill_cost(contract, units, price, rate, spread, slips)
            account.balance[lane] = account.balance[lane] + gain - cost
            held.costs[lane] += cost
            held.profit[lane] = money.net_profit(gain, held.costs[lane], held.swap[lane])
            tally_trade(account, lane, held.profit[lane])
            result = losses.outcome(held.side[lane], entry_price, price)
            held.losing_run[lane] = losses.run_after(held.losing_run[lane], result)


def note_details(account: Any, held: Any, lanes: int) -> None:
    for lane in range(lanes):
        if held.exit_price[lane] > 0:
            profit, costs, swap = held.profit[lane], held.costs[lane], held.swap[lane]
            tally_details(account, lane, held.side[lane], profit, costs, swap)


def slide_loss_windows(account: Any, held: Any, lanes: int, lost: Any) -> None:
    for lane in range(lanes):
        if held.exit_price[lane] > 0 and account.loss_window[lane] > 0:
            result = losses.outcome(held.side[lane], held.entry_price[lane], held.exit_price[lane])
            losses.slide_window(held, lane, lost[lane], int(account.loss_window[lane]), result)


def forget_positions(held: Any, lanes: int) -> None:
    for lane in range(lanes):
        closed = held.exit_price[lane] > 0
        held.side[lane] = 0.0 if closed else held.side[lane]
        held.units[lane] = 0.0 if closed else held.units[lane]


def find_waiting_fills(account: Any, held: Any, lanes: int, bar: Bar) -> int:
    """Set `reached` where a waiting entry fills in this bar, and count those."""
    found = 0
    for lane in range(lanes):
        direction = entry_direction(held.entry_side[lane], account.entry_offset[lane])
        price = fills.fill_price(direction, held.entry_level[lane], bar.open, bar.high, bar.low)
        held.reached[lane] = price if held.entry_side[lane] != 0 else math.nan
        found += held.reached[lane] > 0
    return found


def open_positions(
    account: Any,
    held: Any,
    lanes: int,
    contract: Contract,
    market_price: float,
    listed_rate: float,
    spread: float,
) -> None:
    """Fill the market entries or, with no `market_price`, the waiting ones that were reached."""
    for lane in range(lanes):
        side, units, offset = (
            held.entry_side[lane],
            held.entry_units[lane],
            account.entry_offset[lane],
        )
        at_market = market_price if offset == 0 or units == 0 else math.nan
        price = at_market if market_price > 0 else held.reached[lane]
        rate = rate_at(contract, price, listed_rate)
        cost = money.fill_cost(contract, units, price, rate, spread, offset <= 0)
        if side != 0 and price > 0:
            held.entry_side[lane] = held.entry_units[lane] = 0.0
            if units != 0 and money.can_pay(cost, account.balance[lane]):
                account.balance[lane] -= cost
                held.side[lane], held.units[lane], held.entry_price[lane] = side, units, price
                held.costs[lane], held.swap[lane] = cost, 0.0
            else:
                account.skipped[lane] += 1


def worst_path(held: Any, lane: int, bar: Bar, moved: bool) -> tuple[float, float]:
    """A position's start and worst price. A symbol with no new bar stays at its latest close."""
    start, high, low = fills.path_after(held.reached[lane], bar.open, bar.high, bar.low)
    worst = fills.worst_price(held.side[lane], held.stop_level[lane], high, low)
    return (start, worst) if moved else (bar.close, bar.close)


def cushion_at(
    account: Any, held: Any, lane: int, contract: Contract, price: float, listed_rate: float
) -> float:
    """What a position adds to the account's cushion at a price."""
    units, rate = held.units[lane], rate_at(contract, price, listed_rate)
    floating = money.price_profit(units, held.entry_price[lane], price, rate)
    return fills.cushion(
        floating, money.margin(contract, units, price, rate), account.stop_out[lane]
    )


def add_cushions(
    account: Any, held: Any, lanes: int, contract: Contract, bar: Bar, moved: bool, is_first: bool
) -> int:
    """Add this symbol's part, and count the lanes whose cushion is used up so far."""
    used_up = 0
    for lane in range(lanes):
        start, worst = worst_path(held, lane, bar, moved)
        balance = account.balance[lane]
        at_start = balance if is_first else account.at_start[lane]
        at_worst = balance if is_first else account.at_worst[lane]
        if held.side[lane] != 0:
            at_start += cushion_at(account, held, lane, contract, start, bar.listed_rate)
            at_worst += cushion_at(account, held, lane, contract, worst, bar.listed_rate)
        is_held = (held.side[lane] != 0) | ((account.holds[lane] > 0) & (not is_first))
        account.at_start[lane], account.at_worst[lane] = at_start, at_worst
        account.holds[lane] = 1.0 if is_held else 0.0
        used_up += is_held & (min(at_start, at_worst) <= 0) & (account.stop_out[lane] > 0)
    return used_up


def mark_stop_outs(account: Any, held: Any, lanes: int, bar: Bar, moved: bool) -> None:
    """Also cancels the unfilled orders of those lanes."""
    for lane in range(lanes):
        at_start, at_worst = account.at_start[lane], account.at_worst[lane]
        share = fills.stop_out_share(account.stop_out[lane], at_start, at_worst)
        start, worst = worst_path(held, lane, bar, moved)
        price = fills.price_along(start, worst, share)
        held.exit_price[lane] = price if held.side[lane] != 0 else math.nan
        held.exit_reason[lane] = STOP_OUT
        if share >= 0 and account.holds[lane] > 0:
            held.exit_order[lane] = STAY
            if held.entry_units[lane] != 0:  # A skipped entry is still to be counted.
                held.entry_side[lane] = held.entry_units[lane] = 0.0
