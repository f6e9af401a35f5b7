"""The expert's steps at a close, for every lane. They keep to the same limits as the broker's."""

import math
from typing import Any

from ...rules import decisions, levels, losses, lots, money
from ...rules.decisions import STAY
from ...rules.money import Contract, rate_at
from ...rules.score import tally_bar
from .signals import Signals
from .timeline import Bar

_FEW_SIGNALS = 10


def add_worth(
    account: Any, held: Any, lanes: int, contract: Contract, bar: Bar, is_first: bool
) -> None:
    """Add this symbol's floating profit, at its latest close, to the balance and the others'."""
    rate = rate_at(contract, bar.close, bar.listed_rate)
    for lane in range(lanes):
        floating = money.price_profit(held.units[lane], held.entry_price[lane], bar.close, rate)
        so_far = account.balance[lane] if is_first else account.worth[lane]
        account.worth[lane] = so_far + floating


def add_claim(
    account: Any, held: Any, lanes: int, contract: Contract, bar: Bar, kept: float, sign: float
) -> None:
    """Add, or take away, the margin of this symbol's position that stays and its unfilled entry.

    `kept` is 0 to start the sum afresh, and else 1.
    """
    rate = rate_at(contract, bar.close, bar.listed_rate)
    for lane in range(lanes):
        units = abs(held.units[lane]) * (held.exit_order[lane] == STAY) + abs(
            held.entry_units[lane]
        )
        margin = money.margin(contract, units, bar.close, rate)
        account.claimed[lane] = kept * account.claimed[lane] + sign * margin


def note_equity(account: Any, lanes: int) -> None:
    for lane in range(lanes):
        tally_bar(account, lane, account.worth[lane])


def read_votes(account: Any, lanes: int, signal_of: Any, signals: Signals, row: int) -> None:
    """If the signals are few, a pass over the lanes for each is quicker than a look-up a lane."""
    first, last = signal_of[0], signal_of[lanes - 1]  # They ascend with the lanes.
    if last - first < _FEW_SIGNALS:
        for signal in range(first, last + 1):
            vote, rises = signals.vote[signal][row], signals.atr_rises[signal][row]
            for lane in range(lanes):
                if signal_of[lane] == signal:
                    account.vote[lane], account.atr_rises[lane] = vote, rises
    else:
        for lane in range(lanes):
            own = signal_of[lane]
            vote, rises = signals.vote[own][row], signals.atr_rises[own][row]
            account.vote[lane], account.atr_rises[lane] = vote, rises


def read_units(account: Any, lanes: int, signal_of: Any, atr: Any, row: int, pip: float) -> None:
    """What a distance of 1 is in price."""
    for lane in range(lanes):
        account.unit[lane] = pip
    for lane in range(lanes if len(atr) else 0):
        if account.distances[lane] > 0:
            account.unit[lane] = atr[signal_of[lane]][row]


def decide(account: Any, held: Any, lanes: int, contract: Contract, bar: Bar) -> bool:
    """Set each lane's exit order, and the side that it enters. Says whether any has an order."""
    rate, orders = rate_at(contract, bar.close, bar.listed_rate), False
    for lane in range(lanes):
        side, vote = held.side[lane], account.vote[lane]
        opposed = decisions.opposes(vote, side, account.close_threshold[lane])
        floating = money.price_profit(held.units[lane], held.entry_price[lane], bar.close, rate)
        balance, loss_cut = account.balance[lane], account.loss_cut[lane]
        reason = decisions.exit_reason(opposed, floating, balance, loss_cut)
        threshold, like_wizard = account.open_threshold[lane], account.like_wizard[lane] > 0
        is_free = (side == 0) | (reason != STAY)
        wanted = decisions.entry_side(vote, threshold, side, reason, like_wizard)
        enters = wanted if is_free else 0.0
        held.exit_order[lane], account.enters[lane] = reason, enters
        orders |= (reason != STAY) | (enters != 0)
    return orders


def review_waiting_entries(account: Any, held: Any, lanes: int) -> None:
    """One that lapses makes way for a new entry. Any other blocks it, even if it is cancelled."""
    for lane in range(lanes):
        side, waited = held.entry_side[lane], held.bars_waited[lane] + 1
        blocks = (side != 0) & (not decisions.has_lapsed(waited, account.expiry[lane]))
        opposed = decisions.opposes(account.vote[lane], side, account.close_threshold[lane])
        stays = blocks & (not opposed)
        account.enters[lane] *= not blocks
        held.entry_side[lane] = side * stays
        held.entry_units[lane] *= stays
        held.bars_waited[lane] = waited * stays


def trail_by_distance(
    account: Any, held: Any, lanes: int, contract: Contract, close: float
) -> None:
    for lane in range(lanes):
        side, stop, entered = held.side[lane], held.stop_level[lane], held.entry_price[lane]
        level = levels.level_from(contract, close, -side, account.trail[lane], account.unit[lane])
        trailed = levels.tightened(stop, level, side, entered, close)
        held.stop_level[lane] = trailed if held.exit_order[lane] == STAY else stop


def trail_by_band(
    account: Any,
    held: Any,
    lanes: int,
    contract: Contract,
    close: float,
    signal_of: Any,
    signals: Signals,
    row: int,
) -> None:
    for lane in range(lanes):
        side, stop, entered = held.side[lane], held.stop_level[lane], held.entry_price[lane]
        mean, std = signals.mean[signal_of[lane]][row], signals.std[signal_of[lane]][row]
        level = levels.band_level(contract, close, side, account.trail_sigmas[lane], mean, std)
        trailed = levels.tightened(stop, level, side, entered, close)
        held.stop_level[lane] = trailed if held.exit_order[lane] == STAY else stop


def set_entry_levels(account: Any, held: Any, lanes: int, contract: Contract, close: float) -> None:
    """The prices of the new entries that wait."""
    for lane in range(lanes):
        side, unit, offset = account.enters[lane], account.unit[lane], account.entry_offset[lane]
        price = levels.entry_price(contract, close, side, offset, unit)
        if (side != 0) & (offset != 0):
            held.entry_level[lane] = price


def entry_price_of(held: Any, lane: int, close: float) -> float:
    level: float = held.entry_level[lane]
    return close if math.isnan(level) else level


def set_exit_levels(account: Any, held: Any, lanes: int, contract: Contract, close: float) -> None:
    """Those of the new entries. A position that they replace closes before any level is tried."""
    for lane in range(lanes):
        side, unit, price = (
            account.enters[lane],
            account.unit[lane],
            entry_price_of(held, lane, close),
        )
        stop = levels.level_from(contract, price, -side, account.stop[lane], unit)
        target = levels.level_from(contract, price, side, account.target[lane], unit)
        if side != 0:
            held.stop_level[lane], held.target_level[lane] = stop, target


def size_by_risk(account: Any, held: Any, lanes: int, contract: Contract, bar: Bar) -> None:
    rate = rate_at(contract, bar.close, bar.listed_rate)
    for lane in range(lanes):
        price, stop = entry_price_of(held, lane, bar.close), held.stop_level[lane]
        unit_loss, risk = abs(money.price_profit(1.0, stop, price, rate)), account.risk[lane]
        account.by_risk[lane] = lots.steps_by_risk(contract, risk, unit_loss, account.worth[lane])


def size_like_wizard(
    account: Any, held: Any, lanes: int, contract: Contract, bar: Bar, symbols: int
) -> None:
    """The wizard sizes a reversal while the old position is still open."""
    close, rate = bar.close, rate_at(contract, bar.close, bar.listed_rate)
    step_margin = money.margin(contract, contract.units_a_step, close, rate)
    for lane in range(lanes):
        opposed = decisions.opposes(
            account.vote[lane], held.side[lane], account.close_threshold[lane]
        )
        stays = (account.like_wizard[lane] > 0) & decisions.is_reversal(
            opposed, account.entry_offset[lane]
        )
        used = account.claimed[lane] + stays * money.margin(contract, held.units[lane], close, rate)
        percent, free = account.percent[lane] * (1 / symbols), account.worth[lane] - used
        account.by_wizard[lane] = lots.steps_like_wizard(contract, percent, step_margin, free)
        account.old_position_stays[lane] = stays


def size_entries(
    account: Any, held: Any, lanes: int, contract: Contract, bar: Bar, symbols: int
) -> None:
    close, rate = bar.close, rate_at(contract, bar.close, bar.listed_rate)
    step_margin = money.margin(contract, contract.units_a_step, close, rate)
    for lane in range(lanes):
        equity, percent = account.worth[lane], account.percent[lane] * (1 / symbols)
        by_margin, by_wizard = (
            lots.steps_by_margin(percent, step_margin, equity),
            account.by_wizard[lane],
        )
        by_percent = by_wizard if account.like_wizard[lane] > 0 else by_margin
        fixed, risk = account.lots[lane], account.risk[lane]
        account.base_steps[lane] = lots.base_steps(
            contract, fixed, risk, account.by_risk[lane], by_percent
        )
    for lane in range(lanes):
        result = losses.outcome(held.side[lane], held.entry_price[lane], close)
        closing = (held.side[lane] != 0) & (account.old_position_stays[lane] == 0)
        account.losses[lane] = losses.losses(held, lane, account.loss_window[lane], closing, result)
    for lane in range(lanes):
        side, base, rises = (
            account.enters[lane],
            account.base_steps[lane],
            account.atr_rises[lane] > 0,
        )
        kept = lots.share_kept(account.losses[lane], account.decrease_factor[lane], rises)
        units = lots.units_for(contract, base * kept)
        needed = account.claimed[lane] + money.margin(contract, units, close, rate)
        if not money.can_margin(needed, account.worth[lane]) or math.isnan(base):
            units = 0.0
        if side != 0:
            held.entry_side[lane], held.entry_units[lane] = side, side * units
