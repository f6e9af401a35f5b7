"""The expert's decisions on one feed, turned into orders."""

import math
from functools import cached_property
from typing import Any

from ..last_close import LastClose, Ticket, in_lots
from ..rules import decisions, levels
from ..rules.decisions import EXIT_REASONS, STAY
from ..settings.strategy import StrategySettings
from .atr import Rolling, rolling_atr
from .broker.margin import can_hold, contract_of, others_margin
from .broker.orders import ACCEPTED, LIMIT, MARKET, STOP, left_after, market_sizes, unfilled
from .protection import Protection
from .sizer import Entry, GPSizer
from .trade_log import Sizing, trade_log_of

_ORDERS_KEPT = (
    10  # More would outlive the garbage collector's quick passes, and bring on slow ones.
)
_NEVER_REACHED = -1.0  # For a price of 0 or less, since backtrader reads 0 as "at the close".


class Trader:
    """Trades `data` for a GPVoteStrategy, which trades so many `symbols` in all."""

    def __init__(self, strategy: Any, data: Any, forecast: Any, symbols: int) -> None:
        self._strategy, self._broker, self._log = strategy, strategy.broker, trade_log_of(strategy)
        self.data, self.forecast, self._symbols = data, forecast, symbols
        self.votes = forecast.lines.vote
        self.instrument = self._broker.trade(data)
        self.contract = contract_of(self._broker, data)
        self.protection: Protection | None = None
        self.decided_at = math.nan
        self._entry_bar = 0
        # Before the latest decision: the protection, its stop, and whether its entry waited.
        self._before: tuple[Protection | None, float, bool] = None, math.nan, False

    def decide(self, vote: float, settings: StrategySettings) -> None:
        """Exit, trail or enter, at this close."""
        if (protection := self.protection) is None:
            self._before = None, math.nan, False
        else:
            self._before = protection, protection.stop, protection.entry.status == ACCEPTED
        if market_sizes(self._broker, self.data):  # A subclass's, or one not yet filled.
            return
        held, side, reason, opposed = self.instrument.position.size, 0, STAY, False
        if held:
            side = 1 if held > 0 else -1
            opposed = decisions.opposes(vote, side, settings.close_threshold)
            reason = self._exit_reason(opposed, settings)
            if reason == STAY:
                self._trail(side, settings)
                return
        elif self._entry_waits(vote, settings):
            return
        self._cancel_orders()
        enters = decisions.entry_side(
            vote, settings.open_threshold, side, reason, settings.like_wizard
        )
        units, price, stop_and_target = 0.0, math.nan, (math.nan, math.nan)
        if enters:
            offset, close = settings.entry_offset, self.instrument.close
            price = levels.entry_price(self.contract, close, enters, offset, self.unit(settings))
            stop_and_target = self._levels(enters, price)
            is_reversal = decisions.is_reversal(opposed, offset)
            units = self._size(enters, Entry(price, stop_and_target[0], is_reversal, self._symbols))
        info = {"vote": vote, "reason": EXIT_REASONS.get(reason), "levels": stop_and_target}
        self._replace(held, units, price, settings.entry_offset, info)

    def unit(self, settings: StrategySettings) -> float:
        """What a distance of 1 is in price, at this close."""
        return float(self._atr.now()) if settings.distances == "atr" else self.contract.pip

    def last_close(self, symbol: str) -> LastClose:
        """The position and the orders as they stand, those of a subclass included."""
        (earlier, stop, waited), protection = self._before, self.protection
        size, position = self.contract.contract_size, self.instrument.position
        sizes, skips = (
            market_sizes(self._broker, self.data),
            self._log.skip_times.get(self.data, ()),
        )
        kept = left_after(position.size, sizes)
        last = LastClose(symbol, is_skipped=self.instrument.time in skips[-1:])
        if position.size:
            target = earlier.target if earlier else math.nan
            reasons = (o.info.get("reason") for o in unfilled(self._broker) if o.data is self.data)
            last = last._replace(
                position=Ticket(in_lots(position.size, size), position.price, stop, target),
                closed_lots=abs(in_lots(position.size - kept, size)),
                exit_reason=next(filter(None, reasons), None),
                stop=protection.stop if protection and kept else math.nan,
            )
        if earlier and waited:
            is_cancelled = not earlier.entry.alive()
            last = last._replace(waiting=self._ticket(earlier), is_cancelled=is_cancelled)
        if protection and protection is not earlier and protection.entry.alive():
            sizing = self._log.sizings.get(self.data, Sizing())
            base_lot, entry = round(sizing.base_lot, 8), self._ticket(protection)
            return last._replace(entry=entry, base_lot=base_lot, losses=sizing.losses)
        if opened := position.size + sum(sizes) - kept:
            return last._replace(entry=Ticket(in_lots(opened, size), math.nan, math.nan, math.nan))
        return last

    def _ticket(self, protection: Protection) -> Ticket:
        lots = in_lots(protection.side * protection.units, self.contract.contract_size)
        price = protection.entry.info.get("waits_at", math.nan)
        return Ticket(lots, price, protection.stop, protection.target)

    @cached_property
    def _atr(self) -> Rolling:
        return rolling_atr(self.data, self._strategy.settings.atr_period)

    def _exit_reason(self, opposed: bool, settings: StrategySettings) -> float:
        instrument, position = self.instrument, self.instrument.position
        floating = instrument.priced().profitandloss(
            position.size, position.price, instrument.close
        )
        # backtrader's own schemes take a position's cost out of the cash.
        balance = self._broker.cash if instrument.is_forex else self._broker.getvalue() - floating
        return decisions.exit_reason(opposed, floating, balance, settings.loss_cut)

    def _trail(self, side: int, settings: StrategySettings) -> None:
        if self.protection is None or not (settings.trail or settings.trail_sigmas):
            return
        contract, stop = self.contract, self.protection.stop
        entered, close = self.instrument.position.price, self.instrument.close
        level = levels.level_from(contract, close, -side, settings.trail, self.unit(settings))
        stop = levels.tightened(stop, level, side, entered, close)
        if settings.trail_sigmas:
            mean, std = self.forecast.lines.mean[0], self.forecast.lines.std[0]
            level = levels.band_level(contract, close, side, settings.trail_sigmas, mean, std)
            stop = levels.tightened(stop, level, side, entered, close)
        self.protection.move_stop(stop)

    def _entry_waits(self, vote: float, settings: StrategySettings) -> bool:
        """Whether a waiting entry blocks a new one at this close. It may be cancelled even so."""
        if self.protection is None or self.protection.entry.status != ACCEPTED:
            return False
        if decisions.has_lapsed(self.instrument.bars - self._entry_bar, settings.expiry):
            self._broker.withdraw(self.protection.entry)
            return False
        if decisions.opposes(vote, self.protection.side, settings.close_threshold):
            self._cancel_orders()
        return True

    def _cancel_orders(self) -> None:
        if self.protection is not None:
            if self.protection.entry.alive():
                self._strategy.cancel(self.protection.entry)
            self.protection.cancel()
            self.protection = None

    def _levels(self, side: float, price: float) -> tuple[float, float]:
        stop, target = self._strategy.levels(int(side), price)
        return (
            math.nan if stop is None else levels.to_tick(self.contract, stop),
            math.nan if target is None else levels.to_tick(self.contract, target),
        )

    def _size(self, side: float, entry: Entry) -> float:
        """Negative for a short, and 0 if the entry is skipped."""
        broker, data, sizer = self._broker, self.data, self._strategy.sizer
        sizer.entry = entry
        units: float = broker.size_as_if_flat(sizer, data, side > 0)
        sizer.entry = None
        if units and type(sizer) is not GPSizer:  # Which has checked the margin itself.
            others = others_margin(broker, data)
            if not can_hold(broker, data, units, self.instrument.close, others):
                self._log.skip_entry(data)
                return 0
        return units if side > 0 else -units

    def _replace(
        self, held: float, units: float, price: float, offset: float, info: dict[str, Any]
    ) -> None:
        """Close what is `held` at market, and open `units`: at `price` if there is an offset."""
        # Orders take most of a run's time, so a plain reversal is one. With several symbols all
        # exits come before all entries, and a sum of fractions could leave a residue.
        in_one = held * units < 0 and not (offset or self._symbols > 1 or held % 1 or units % 1)
        if held and not in_one:
            self._send(-held, MARKET, None, info)
        if units:
            kind = LIMIT if offset > 0 else STOP if offset < 0 else MARKET
            level = (price if price > 0 else _NEVER_REACHED) if offset else None
            entry = self._send(units - held if in_one else units, kind, level, info)
            if offset:
                entry.addinfo(waits_at=price)
            self._entry_bar = self.instrument.bars
            self.protection = Protection(self._strategy, entry, units, *info["levels"])
            self.protection.place()
        if len(self._strategy._orders) > _ORDERS_KEPT:
            self._log.drop_orders()

    def _send(self, size: float, kind: int, price: float | None, info: dict[str, Any]) -> Any:
        send = self._strategy.buy if size > 0 else self._strategy.sell
        # The check at submission would refuse even an exit once the balance is negative.
        checks = {"_checksubmit": False, "margin_checked": True}
        return send(data=self.data, size=abs(size), exectype=kind, price=price, **checks, **info)
