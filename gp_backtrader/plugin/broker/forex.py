"""The account: its balance, equity, margin and fills."""

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import Any

import backtrader as bt

from ...errors import InputError
from ...rules.money import can_pay
from ...settings.strategy import OrderSettings
from ..comminfo import ForexCommInfo
from .instrument import Instrument
from .margin import can_hold, margin_of, others_margin
from .matching import play_bar
from .orders import ALIVE, LIMIT, MARKET, STOP, closed_by, quick_order
from .stock_parts import adapt_stock_parts, follows_orders

_FLAT = bt.Position()
_LIMIT_KINDS = (LIMIT, bt.Order.StopLimit, bt.Order.StopTrailLimit)


def _sender(side: int, stock_way: Callable[..., Any]) -> Callable[..., Any]:
    """The method `buy` or `sell`, with the stock broker's arguments."""

    def send(
        broker: "ForexBroker",
        owner: Any,
        data: Any,
        size: float,
        price: float | None = None,
        plimit: float | None = None,
        exectype: int | None = None,
        valid: Any = None,
        tradeid: int = 0,
        oco: Any = None,
        trailamount: float | None = None,
        trailpercent: float | None = None,
        parent: Any = None,
        transmit: bool = True,
        histnotify: bool = False,
        _checksubmit: bool = True,
        **info: Any,
    ) -> Any:
        if not (broker.trade(data).moved or broker.p.coc):  # Its last close is no longer on offer.
            info["coc"] = False
        kind = exectype or MARKET
        if kind in (MARKET, LIMIT, STOP) and transmit and plimit is valid is parent is None:
            order = quick_order(owner, data, side * size, kind, price, tradeid, info)
            broker._ocoize(order, oco)
            return broker.transmit(order, _checksubmit)
        terms = price, plimit, exectype, valid, tradeid, oco, trailamount, trailpercent, parent
        return stock_way(
            broker, owner, data, size, *terms, transmit, histnotify, _checksubmit, **info
        )

    return send


class ForexBroker(bt.brokers.BackBroker):
    """backtrader's broker, keeping a margin account as a forex broker does, for any strategy.

    Under a `ForexCommInfo`, the cash is the balance and the value is the equity. An entry that
    the equity cannot margin ends with the status `Margin`. On close-only prices, a market order
    fills at the close where it was sent. Our classes put this broker in place of the stock one.

    Args:
        stop_out: The margin level, in percent, at which every position is closed; 0 is off.
        **params: Those of `BackBroker`, such as `cash`.
    """

    params = (("stop_out", OrderSettings.defaults()["stop_out"]),)

    cash: float
    _fundval: float

    def init(self) -> None:
        super().init()
        self.open_account()

    def open_account(self) -> None:
        """Forget the last run."""
        self.stop_out = OrderSettings.checked_value("stop_out", self.p.stop_out)
        self.traded: list[Instrument] = []
        self.swapping: list[Instrument] = []
        self.ends_with: Sequence[Instrument] = ()  # The run ends when one of these feeds does.
        self._adaptations: ExitStack | None = None
        self._has_cut_run = False
        self._tells_every_status = True
        self.__dict__.pop("instruments", None)

    @cached_property
    def instruments(self) -> dict[Any, Instrument]:
        """One for each of the Cerebro's feeds."""
        scheme_of = super().getcommissioninfo
        return {
            data: Instrument(data, scheme_of(data), self.positions[data], place)
            for place, data in enumerate(self.cerebro.datas)
        }

    def trade(self, data: Any) -> Instrument:
        """The feed's instrument, checked and ready for orders."""
        instrument = self.instruments[data]
        if not instrument.is_traded:
            self._require_one_currency()
            instrument.start_trading()
            self.traded = [each for each in self.instruments.values() if each.is_traded]
            self.swapping = [t for t in self.traded if not t.is_forex or t.scheme.terms.swaps]
        return instrument

    def forex_schemes(self) -> list[ForexCommInfo]:
        return [scheme for scheme in self.comminfo.values() if isinstance(scheme, ForexCommInfo)]

    def getcommissioninfo(self, data: Any) -> Any:
        if instrument := self.__dict__.get("instruments", {}).get(data):
            return instrument.priced()
        return super().getcommissioninfo(data)

    def next(self) -> None:
        if self._adaptations is None:
            self._adaptations = adapt_stock_parts(self)
            self._tells_every_status = any(map(follows_orders, self.cerebro.runningstrats))
        if self.ends_with and self._a_feed_has_ended():
            self._has_cut_run = True
            self.cerebro.runstop()
            return
        for instrument in self.instruments.values():
            instrument.advance()
        while self._toactivate:
            self._toactivate.popleft().activate()
        if self.submitted:
            self.check_submitted()
        if self._userhist:
            self._process_order_history()
        play_bar(self)
        self._get_value()

    def stop(self) -> None:
        if self._adaptations is not None:
            self._adaptations.close()
        if self._has_cut_run:  # Or `optstrategy` would stop its next run at the first bar.
            self.cerebro._event_stop = False
        for scheme in self.forex_schemes():
            scheme.instrument = None

    # The account

    def get_value(self, datas: Any = None, mkt: bool = False, lever: bool = False) -> float:
        """The equity or, for a list of one feed, its position's worth: negative for a short."""
        if datas is not None and len(datas) == 1:
            return self._position_worth(self.instruments[datas[0]])
        if datas is None and not (mkt or lever):
            return float(self._value)
        held = self._held() if datas is None else [self.instruments[data] for data in datas]
        worth = sum(self._position_worth(i) if lever else i.worth(i.close) for i in held)
        return float(worth if mkt else self.cash + worth)

    getvalue = get_value

    def get_leverage(self) -> float:
        """The worth of all the positions, long and short, over the equity."""
        return float(sum(abs(self._position_worth(held)) for held in self._held()) / self._value)

    def get_margin(self) -> float:
        """What the open positions tie up, at their latest closes."""
        return sum(margin_of(i.priced(), i.position.size, i.close) for i in self._held())

    def book_swap(self, instrument: Instrument) -> None:
        if instrument.position.size:
            earned = instrument.swap()
            self.cash += earned
            self.d_credit[instrument.data] -= earned

    def size_as_if_flat(self, sizer: Any, data: Any, isbuy: bool) -> float:
        """Hides a position that is about to be closed, so that any sizer sizes a fresh entry."""
        instrument, cash = self.instruments[data], self.cash
        if instrument.position.size:
            self.cash += instrument.worth(instrument.close)
        self.positions[data] = _FLAT
        try:
            units: float = abs(sizer.getsizing(data, isbuy))
            return units
        finally:
            self.positions[data], self.cash = instrument.position, cash

    def _get_value(self, datas: Any = None, lever: bool = False) -> float:
        while self._cash_addition:
            added = self._cash_addition.popleft()
            self._fundshares += added / self._fundval
            self.cash += added
        worth = 0.0
        for instrument in self.traded:
            position, close = instrument.position, instrument.close
            if position.size:
                if not instrument.is_forex:  # Futures settle at each close.
                    self.cash += instrument.scheme.cashadjust(
                        position.size, position.adjbase, close
                    )
                position.adjbase = close
                worth += instrument.worth(close)
        self._value = self.cash + worth
        self._fundval = self._value / self._fundshares
        return float(self._value)

    def _held(self) -> list[Instrument]:
        return [instrument for instrument in self.traded if instrument.position.size]

    def _position_worth(self, instrument: Instrument) -> float:
        size = instrument.position.size
        return float(instrument.priced().getvaluesize(size, instrument.close)) if size else 0.0

    def _require_one_currency(self) -> None:
        currencies = {scheme.settings.account_currency or "" for scheme in self.forex_schemes()}
        if len(currencies - {""}) > 1:
            raise InputError(
                f"one account cannot be in {' and '.join(sorted(currencies - {''}))}; "
                "give every ForexCommInfo the same account_currency"
            )

    def _a_feed_has_ended(self) -> bool:
        idle = [instrument for instrument in self.ends_with if not instrument.has_new_bar()]
        if idle and self.cerebro.p.exactbars > 0:
            raise InputError("backtrader cannot align feeds' dates under exactbars=1; leave it out")
        return any(len(instrument.data) >= instrument.data.buflen() for instrument in idle)

    # Orders

    buy = _sender(1, bt.brokers.BackBroker.buy)
    sell = _sender(-1, bt.brokers.BackBroker.sell)

    def notify(self, order: Any) -> None:
        if self._tells_every_status or order.executed.size or order.status == bt.Order.Margin:
            self.notifs.append(order.clone())

    def attempt(self, order: Any, try_fill: Callable[..., None], *prices: float) -> None:
        """Give a pending order a chance to fill. It is out of the queue meanwhile, as is usual."""
        self.pending.remove(order)
        try_fill(order, *prices)
        if order.status in ALIVE:
            self.pending.append(order)
        elif order.status == bt.Order.Completed:
            self._bracketize(order)

    def fill_at_close(self, order: Any) -> None:
        """Slippage is not held to the new bar's range, which was still to come at that close."""
        slip, bound = (self._slip_up, math.inf) if order.isbuy() else (self._slip_down, -math.inf)
        price = slip(bound, order.created.pclose, doslip=self.p.slip_open)
        self._execute(order, ago=0, price=price, dtcoc=order.created.dt)

    def withdraw(self, order: Any) -> None:
        """Take a pending order off the books as expired."""
        self.pending.remove(order)
        order.status = bt.Order.Expired
        self._end(order)

    def liquidate(self, instrument: Instrument, price: float) -> None:
        """Close a position by market orders of the broker's own, whose reason is `stop_out`."""
        position, details = instrument.position, {"_checksubmit": False, "reason": "stop_out"}
        send = self.sell if position.size > 0 else self.buy
        parts = [(*who, abs(n)) for who, n in instrument.holders.items() if n * position.size > 0]
        for owner, tradeid, units in [*parts[:-1], (*parts[-1][:2], math.inf)]:
            if size := min(units, abs(position.size)):
                order = send(owner, instrument.data, size, tradeid=tradeid, **details)
                self.attempt(order, self._execute, 0, price)

    def _bracketize(self, order: Any, cancel: bool = False) -> None:
        if order.parent is not None or order.ref in self._pchildren:  # Quick orders have no entry.
            super()._bracketize(order, cancel)

    def _end(self, order: Any) -> None:
        self.notify(order)
        self._ococheck(order)
        self._bracketize(order, cancel=True)

    # Fills

    def _execute(
        self,
        order: Any,
        ago: int | None = None,
        price: float | None = None,
        cash: float = 0.0,
        position: Any = None,
        dtcoc: float | None = None,
    ) -> Any:
        """With no `ago`, this is backtrader's trial at submission, which returns the cash left."""
        instrument = self.instruments[order.data]
        if (
            ago is None
        ):  # Under our scheme a position takes no cash, and its margin is checked later.
            is_forex = instrument.is_forex
            return (
                max(cash, 0.0) if is_forex else super()._execute(order, ago, price, cash, position)
            )
        held, holder = instrument.position.size, (order.owner, order.tradeid)
        if not instrument.is_forex:
            super()._execute(order, ago, price, dtcoc=dtcoc)
            if dtcoc:  # Interest runs from the fill, which backtrader dates at the new bar.
                instrument.position.datetime = order.data.num2date(dtcoc)
        elif price is not None:
            size = order.executed.remsize
            if self.p.filler is not None:
                size = math.copysign(self.p.filler(order, price, ago), size)
            time = dtcoc or order.data.datetime[ago]
            spread = instrument.previous_spread if time < instrument.time else instrument.spread
            instrument.fill_terms = spread, order.exectype not in _LIMIT_KINDS
            self._fill(instrument, order, size, price, time)
            instrument.fill_terms = instrument.spread, True
        instrument.book(holder, instrument.position.size - held)
        return None

    def _fill(
        self, instrument: Instrument, order: Any, size: float, price: float, time: float
    ) -> None:
        """Book the part of the order that closes and then, if allowed, the part that opens."""
        scheme, position, data = instrument.priced(), instrument.position, instrument.data
        closed = closed_by(size, position.size)
        opened = wanted = size - closed
        profit = swap = closed_worth = opened_worth = exit_cost = entry_cost = 0.0
        if closed:
            profit = scheme.profitandloss(-closed, position.price, price)
            closed_worth = scheme.getvaluesize(-closed, position.price)
            exit_cost = scheme.getcommission(closed, price)
            swap = -self.d_credit.pop(data, 0.0)
            self.cash = self.cash + profit - exit_cost
        if opened:
            entry_cost = scheme.getcommission(opened, price)
            if can_pay(entry_cost, self.cash) and self._can_margin(order, position, size, price):
                opened_worth = instrument.priced().getvaluesize(opened, price)
                self.cash -= entry_cost
            else:
                opened, entry_cost = 0, 0.0
        if filled := closed + opened:
            instrument.priced().confirmexec(filled, price)
            after = position.update(filled, price, bt.num2date(time, data._tz))[:2]
            charged = exit_cost - swap if self.p.int2pnl else exit_cost
            exit_leg, entry_leg = (
                (closed, closed_worth, charged),
                (opened, opened_worth, entry_cost),
            )
            order.execute(time, filled, price, *exit_leg, *entry_leg, None, profit, *after)
            order.executed.exbits[-1].cost_and_swap = exit_cost, swap
            order.addcomminfo(scheme)
            self.notify(order)
            self._ococheck(order)
        if wanted and not opened:
            order.margin()
            self._end(order)

    def _can_margin(self, order: Any, position: Any, size: float, price: float) -> bool:
        if order.info.get("margin_checked"):
            return True
        others = others_margin(self, order.data, with_entries=False)
        return can_hold(self, order.data, position.size + size, price, others)
