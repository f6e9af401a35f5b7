"""The last close of a backtest, with its lots worked out again for another equity."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..last_close import LastClose, Ticket, in_lots
from ..rules import decisions, lots, money
from ..settings.strategy import StrategySettings
from ..study.market import Market


@dataclass(frozen=True)
class Reading:
    """What the expert saw at a symbol's last close."""

    market: Market
    time: np.datetime64
    close: float
    rate: float  # The quote currency's worth in the account's.
    vote: float
    atr_rises: bool

    def margin(self, *tickets: Ticket | None) -> float:
        contract = self.market.terms.contract
        units = sum(abs(ticket.lots) for ticket in tickets if ticket) * contract.contract_size
        return money.margin(contract, units, self.close, self.rate)


def resized(
    last_closes: Sequence[LastClose],
    readings: Sequence[Reading],
    settings: StrategySettings,
    simulated: float,
    equity: float,
) -> list[LastClose]:
    """Each symbol's last close for an account with `equity`, in place of the `simulated` equity.

    What is already held is scaled. New entries are sized afresh, in the symbols' order.
    """
    scale = 1.0 if settings.lots else equity / simulated
    pairs = [
        (_scaled(last, r.market, scale), r) for last, r in zip(last_closes, readings, strict=True)
    ]
    claimed = sum(reading.margin(last.position, last.waiting) for last, reading in pairs)
    sized = []
    for last, reading in pairs:
        claimed -= reading.margin(
            last.position if last.closed_lots else None, last.waiting if last.is_cancelled else None
        )
        sized.append(_with_entry_sized(last, reading, settings, equity, claimed, len(pairs)))
        claimed += reading.margin(sized[-1].entry)
    return sized


def _scaled(last: LastClose, market: Market, scale: float) -> LastClose:
    position, waiting = (
        ticket and _with_steps(ticket, market, abs(ticket.lots) * scale / market.account.lot_step)
        for ticket in (last.position, last.waiting)
    )
    closed_lots = abs(position.lots) if position and last.closed_lots else 0.0
    return last._replace(position=position, waiting=waiting, closed_lots=closed_lots)


def _with_steps(ticket: Ticket, market: Market, steps: float) -> Ticket:
    contract = market.terms.contract
    size = in_lots(lots.units_for(contract, steps), contract.contract_size)
    return ticket._replace(lots=math.copysign(size, ticket.lots))


def _with_entry_sized(
    last: LastClose,
    reading: Reading,
    settings: StrategySettings,
    equity: float,
    others: float,
    symbols: int,
) -> LastClose:
    """`others` is the margin of the other symbols' positions and entries."""
    if last.entry is None:
        return last
    contract, entry, used = reading.market.terms.contract, last.entry, others
    if last.position:
        side = math.copysign(1, last.position.lots)
        opposed = decisions.opposes(reading.vote, side, settings.close_threshold)
        used += reading.margin(last.position) * decisions.is_reversal(
            opposed, settings.entry_offset
        )
    step_margin = money.margin(contract, contract.units_a_step, reading.close, reading.rate)
    price = reading.close if math.isnan(entry.price) else entry.price
    unit_loss = abs(money.price_profit(1, entry.stop, price, reading.rate))
    base = lots.base_steps_under(settings, contract, symbols, step_margin, unit_loss, equity, used)
    kept = lots.share_kept(last.losses, settings.decrease_factor, reading.atr_rises)
    entry = _with_steps(entry, reading.market, base * kept)
    if not money.can_margin(others + reading.margin(entry), equity):
        return last._replace(entry=None, is_skipped=True, base_lot=math.nan, losses=math.nan)
    return last._replace(entry=entry, base_lot=round(base * contract.lot_step, 8))
