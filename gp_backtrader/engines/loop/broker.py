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


def mark_market_exits(held: Any, lanes: int, price: float) -> bool:
    """Like each `mark_` step, it sets the exit price where a position closes, and says if any."""
    marked = False
    for lane in range(lanes):
        reason = held.exit_order[lane]
        held.exit_price[lane] = price if reason != STAY else math.nan
        held.exit_reason[lane], held.exit_order[lane] = reason, STAY
        marked |= reason != STAY
    return marked


def mark_levels_at_start(held: Any, lanes: int, bar: Bar) -> bool:
    """Where the path starts past the stop or the target."""
    marked = False
    for lane in range(lanes):
        side = held.side[lane]
        start, _, _ = fills.path_after(held.reached[lane], bar.open, bar.high, bar.low)
        stopped = fills.reaches(-side, held.stop_level[lane], start, start)
        closes = stopped | fills.reaches(side, held.target_level[lane], start, start)
        held.exit_price[lane] = start if closes else math.nan
        held.exit_reason[lane] = STOP if stopped else TARGET
        marked |= closes
    return marked


def mark_levels_in_range(held: Any, lanes: int, bar: Bar) -> bool:
    """Where the path touches the stop, or else the target."""
    marked = False
    for lane in range(lanes):
        side, stop, target = held.side[lane], held.stop_level[lane], held.target_level[lane]
        _, high, low = fills.path_after(held.reached[lane], bar.open, bar.high, bar.low)
        stopped = fills.reaches(-side, stop, high, low)
        closes = stopped | fills.reaches(side, target, high, low)
        held.exit_price[lane] = (stop if stopped else target) if closes else math.nan
        held.exit_reason[lane] = STOP if stopped else TARGET
        marked |= closes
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


def open_position(
    account: Any, held: Any, lane: int, is_due: bool, price: float, cost: float
) -> None:
    """Fill a lane's entry if it is due, or count it as skipped."""
    side, units, balance = held.entry_side[lane], held.entry_units[lane], account.balance[lane]
    opens = is_due & (units != 0) & money.can_pay(cost, balance)
    account.skipped[lane] += abs(side) if is_due & (not opens) else 0.0
    if is_due:
        held.entry_side[lane] = held.entry_units[lane] = 0.0
    if opens:
        account.balance[lane] = balance - cost
        held.side[lane], held.units[lane], held.entry_price[lane] = side, units, price
        held.costs[lane], held.swap[lane] = cost, 0.0


def open_at_market(
    account: Any,
    held: Any,
    lanes: int,
    contract: Contract,
    price: float,
    listed_rate: float,
    spread: float,
) -> None:
    """An entry of no units was skipped, and is counted now even if it was to wait."""
    rate = rate_at(contract, price, listed_rate)
    for lane in range(lanes):
        units = held.entry_units[lane]
        is_due = (account.entry_offset[lane] == 0) | (units == 0)
        cost = money.fill_cost(contract, units, price, rate, spread, True)
        open_position(account, held, lane, is_due, price, cost)


def open_where_reached(account: Any, held: Any, lanes: int, contract: Contract, bar: Bar) -> None:
    """Fill the waiting entries whose price this bar reaches, and set `reached` to where."""
    for lane in range(lanes):
        side, offset = held.entry_side[lane], account.entry_offset[lane]
        direction = entry_direction(side, offset)
        price = fills.fill_price(direction, held.entry_level[lane], bar.open, bar.high, bar.low)
        held.reached[lane], rate = price, rate_at(contract, price, bar.listed_rate)
        cost = money.fill_cost(
            contract, held.entry_units[lane], price, rate, bar.spread, offset < 0
        )
        open_position(account, held, lane, price > 0, price, cost)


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


def add_least_cushion(
    account: Any, held: Any, lanes: int, contract: Contract, bar: Bar, is_first: bool
) -> bool:
    """A quick bound: the cushion with every price at whichever extreme is worse for it.

    Says whether any lane holds a position and, by the symbols so far, may be stopped out.
    """
    at_risk = False
    for lane in range(lanes):
        at_high = cushion_at(account, held, lane, contract, bar.high, bar.listed_rate)
        at_low = cushion_at(account, held, lane, contract, bar.low, bar.listed_rate)
        least = (account.balance[lane] if is_first else account.at_worst[lane]) + min(
            at_high, at_low
        )
        holds = (0.0 if is_first else account.holds[lane]) + abs(held.side[lane])
        account.at_worst[lane], account.holds[lane] = least, holds
        at_risk |= (least <= 0) & (holds * account.stop_out[lane] > 0)
    return at_risk


def add_cushions(
    account: Any, held: Any, lanes: int, contract: Contract, bar: Bar, moved: bool, is_first: bool
) -> None:
    """Add this symbol's part of the cushion, at the start and at the worst of its path."""
    for lane in range(lanes):
        start, worst = worst_path(held, lane, bar, moved)
        at_start = account.balance[lane] if is_first else account.at_start[lane]
        at_worst = account.balance[lane] if is_first else account.at_worst[lane]
        if held.side[lane] != 0:
            at_start += cushion_at(account, held, lane, contract, start, bar.listed_rate)
            at_worst += cushion_at(account, held, lane, contract, worst, bar.listed_rate)
        account.at_start[lane], account.at_worst[lane] = at_start, at_worst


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
