"""The expert's steps at a close, for every lane. They keep to the same limits as the broker's."""

import math
from typing import Any

from ...rules import decisions, levels, losses, lots, money
from ...rules.decisions import STAY
from ...rules.money import Contract, rate_at
from ...rules.score import tally_bar
from .signals import Signals
from .timeline import Bar


def claimed_units(held: Any, lane: int) -> float:
    """Those of a position that stays, or of an entry that is not yet filled."""
    kept = held.units[lane] if held.exit_order[lane] == STAY else 0.0
    units: float = abs(kept) + abs(held.entry_units[lane])
    return units


def add_worth(
    account: Any, held: Any, lanes: int, contract: Contract, bar: Bar, is_first: bool
) -> None:
    """Add this symbol's floating profit and margin, at its latest close."""
    rate = rate_at(contract, bar.close, bar.listed_rate)
    for lane in range(lanes):
        floating = money.price_profit(held.units[lane], held.entry_price[lane], bar.close, rate)
        margin = money.margin(contract, claimed_units(held, lane), bar.close, rate)
        worth = account.balance[lane] if is_first else account.worth[lane]
        account.worth[lane] = worth + floating
        account.claimed[lane] = (0.0 if is_first else account.claimed[lane]) + margin


def note_equity(account: Any, lanes: int) -> None:
    for lane in range(lanes):
        tally_bar(account, lane, account.worth[lane])


def read_votes(account: Any, lanes: int, signal_of: Any, signals: Signals, row: int) -> None:
    """The signals' rows ascend with the lanes, so if the first and last share one, all do."""
    if signal_of[0] == signal_of[lanes - 1]:
        vote, rises = signals.vote[signal_of[0]][row], signals.atr_rises[signal_of[0]][row]
        for lane in range(lanes):
            account.vote[lane], account.atr_rises[lane] = vote, rises
    else:
        for lane in range(lanes):
            account.vote[lane] = signals.vote[signal_of[lane]][row]
            account.atr_rises[lane] = signals.atr_rises[signal_of[lane]][row]


def read_units(account: Any, lanes: int, signal_of: Any, atr: Any, row: int, pip: float) -> None:
    """What a distance of 1 is in price."""
    for lane in range(lanes):
        account.unit[lane] = pip
    for lane in range(lanes if len(atr) else 0):
        if account.distances[lane] > 0:
            account.unit[lane] = atr[signal_of[lane]][row]


def decide(account: Any, held: Any, lanes: int, contract: Contract, bar: Bar) -> int:
    """Set each lane's exit order, and the side that it enters. Counts the lanes with an order."""
    rate, orders = rate_at(contract, bar.close, bar.listed_rate), 0
    for lane in range(lanes):
        side, waiting, vote = held.side[lane], held.entry_side[lane], account.vote[lane]
        own_margin = money.margin(contract, claimed_units(held, lane), bar.close, rate)
        opposed = decisions.opposes(vote, side + waiting, account.close_threshold[lane])
        floating = money.price_profit(held.units[lane], held.entry_price[lane], bar.close, rate)
        balance, loss_cut = account.balance[lane], account.loss_cut[lane]
        reason = decisions.exit_reason(opposed, floating, balance, loss_cut) if side != 0 else STAY
        waited = held.bars_waited[lane] + 1
        lapsed = (waiting != 0) & decisions.has_lapsed(waited, account.expiry[lane])
        is_free = (reason != STAY) | lapsed | (side + waiting == 0)
        threshold, like_wizard = account.open_threshold[lane], account.like_wizard[lane] > 0
        enters = (
            decisions.entry_side(vote, threshold, side, reason, like_wizard) if is_free else 0.0
        )
        drops_order = is_free | opposed
        held.entry_side[lane] = 0.0 if drops_order else waiting
        held.entry_units[lane] = 0.0 if drops_order else held.entry_units[lane]
        held.exit_order[lane], held.bars_waited[lane] = reason, 0.0 if is_free else waited
        account.claimed[lane] -= own_margin if drops_order else 0.0
        is_reversal = decisions.is_reversal(opposed & (side != 0), account.entry_offset[lane])
        account.enters[lane], account.is_reversal[lane] = enters, 1.0 if is_reversal else 0.0
        orders += (reason != STAY) | (enters != 0)
    return orders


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


def set_levels(account: Any, held: Any, lanes: int, contract: Contract, bar: Bar) -> None:
    """Those of the new entries. A position that they replace closes before any level is tried."""
    rate = rate_at(contract, bar.close, bar.listed_rate)
    for lane in range(lanes):
        side, unit, offset = account.enters[lane], account.unit[lane], account.entry_offset[lane]
        price = levels.entry_price(contract, bar.close, side, offset, unit)
        stop = levels.level_from(contract, price, -side, account.stop[lane], unit)
        target = levels.level_from(contract, price, side, account.target[lane], unit)
        account.unit_loss[lane] = abs(money.price_profit(1.0, stop, price, rate))
        if side != 0:
            held.entry_level[lane] = price if offset != 0 else math.nan
            held.stop_level[lane], held.target_level[lane] = stop, target


def size_entries(
    account: Any, held: Any, lanes: int, contract: Contract, bar: Bar, symbols: int
) -> None:
    close, rate = bar.close, rate_at(contract, bar.close, bar.listed_rate)
    step_margin, share = money.margin(contract, contract.units_a_step, close, rate), 1 / symbols
    for lane in range(lanes):
        side, equity, others = account.enters[lane], account.worth[lane], account.claimed[lane]
        # The wizard sizes a reversal while the old position is still open.
        like_wizard = account.like_wizard[lane] > 0
        stays = like_wizard & (account.is_reversal[lane] > 0)
        used = others + stays * money.margin(contract, held.units[lane], close, rate)
        percent, unit_loss = account.percent[lane] * share, account.unit_loss[lane]
        by_margin = lots.steps_by_margin(contract, percent, step_margin, equity, used, like_wizard)
        fixed, risk = account.lots[lane], account.risk[lane]
        base = lots.base_steps(contract, fixed, risk, unit_loss, equity, by_margin)

        result = losses.outcome(held.side[lane], held.entry_price[lane], close)
        closing = (held.side[lane] != 0) & (not stays)
        count = losses.losses(held, lane, account.loss_window[lane], closing, result)
        kept = lots.share_kept(count, account.decrease_factor[lane], account.atr_rises[lane] > 0)
        units = lots.units_for(contract, base * kept)
        needed = others + money.margin(contract, units, close, rate)
        if not (lots.can_size(fixed, risk, unit_loss) & money.can_margin(needed, equity)):
            units, needed = 0.0, others
        if side != 0:
            held.entry_side[lane], held.entry_units[lane] = side, side * units
            held.base_steps[lane], held.losses[lane], account.claimed[lane] = base, count, needed
