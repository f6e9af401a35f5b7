"""The analyzer."""

from array import array
from dataclasses import replace
from typing import Any

import backtrader as bt
import numpy as np
import pandas as pd

from ..errors import InputError
from ..ledger import Ledger, Stats, Trades, explanations, trade_rows
from ..prices.frame import stamp
from ..rules.money import net_profit
from . import clock
from .broker.forex import ForexBroker
from .broker.install import install_broker_if_needed
from .broker.margin import contract_of
from .strategy import GPVoteStrategy
from .trade_log import Sizing, Trade, trade_log_of


class GPStats(bt.Analyzer):
    """Statistics, `equity`, `trades`, `by_symbol` and `notes` for any strategy, after the run.

    A position that is open at the last bar counts as closed there, costs paid. What is left
    after a run is plain numbers, so `optstrategy`'s workers send little back.
    """

    ledger: Ledger

    def start(self) -> None:
        if len(self.strategy.cerebro.runningstrats) > 1:
            raise InputError("GPStats reads the account, so give each strategy its own Cerebro")
        install_broker_if_needed(self.strategy.cerebro)
        self._recorder = _Recorder(self.strategy)

    def notify_order(self, order: Any) -> None:
        if order.executed.size:
            self._recorder.note_fill(order)

    def prenext(self) -> None:
        self._recorder.note_wait()

    def next(self) -> None:
        self._recorder.note_bar()

    def stop(self) -> None:
        self.ledger, self._held_up = self._recorder.ledger(), self._recorder.was_held_up
        self.rets = self.ledger.stats
        del self._recorder

    def get_analysis(self) -> Stats:
        """Every statistic, by name."""
        stats: Stats = self.rets
        return stats

    @property
    def equity(self) -> "pd.Series[float]":
        """The balance plus the floating profit, at each bar's close."""
        return self.ledger.equity

    @property
    def trades(self) -> pd.DataFrame:
        """A row a trade."""
        return self.ledger.trades

    @property
    def by_symbol(self) -> pd.DataFrame:
        """A row of trade statistics for each feed."""
        return self.ledger.by_symbol

    @property
    def notes(self) -> list[str]:
        """Lines on a late start, skipped entries, ruin and the like."""
        late = (
            f"Results begin at {stamp(self.equity.index[0])}: until then backtrader waited for "
            "another feed, or for the strategy's own indicators."
        )
        return [late] * self._held_up + explanations(self.ledger.stats)


class _Recorder:
    """Follows a running strategy."""

    def __init__(self, strategy: Any) -> None:
        self._strategy, self._broker = strategy, strategy.broker
        self._log = trade_log_of(strategy)
        self._waits = isinstance(strategy, GPVoteStrategy)
        self._feeds = [t.data for t in strategy.traders] if self._waits else strategy.datas
        self._clocks = [data.lines.datetime for data in self._feeds]
        self._times, self._values, self._in_market = array("d"), array("d"), bytearray()
        self._bars, self._fund_shares = 0, self._broker.fundshares
        self._left_within_bar = self._has_traded = self.was_held_up = False

    def note_fill(self, order: Any) -> None:
        self._log.update()
        self._has_traded, self._waits = True, False
        at_open = order.exectype == bt.Order.Market and order.info.get("reason") != "stop_out"
        self._left_within_bar |= not at_open

    def note_wait(self) -> None:
        """A bar on which backtrader has not called the strategy's `next`."""
        if self._has_traded:
            self.note_bar()
        elif self._waits:
            self.was_held_up = self._strategy.is_trading()

    def note_bar(self) -> None:
        if self._waits:
            if not self._strategy.is_trading():
                return
            self._waits = False
        time, bars = 0.0, 0
        for line in self._clocks:
            if line.lencount:
                time, bars = max(time, line.array[line._idx]), bars + line.lencount
        if self._times and time <= self._times[-1]:  # A feed that is not traded can repeat a bar.
            if bars != self._bars and len(self._feeds) == 1:
                clock.require_ascending(self._feeds[0], self._times[-1], time)
            return
        if bars == self._bars:  # Replay builds one bar in several steps.
            del self._times[-1], self._values[-1], self._in_market[-1]
        self._bars = bars
        self._times.append(time)
        self._values.append(self._broker.getvalue())
        self._in_market.append(self._left_within_bar or bool(self._log.open))
        self._left_within_bar = False

    def ledger(self) -> Ledger:
        if not self._times:
            raise InputError("too few bars: the run ended before the strategy had warmed up")
        if self._broker.fundshares != self._fund_shares:
            raise InputError("GPStats would count cash added during the run as profit; drop one")
        log, feeds = self._log, self._strategy.datas
        log.update()
        self._values[-1] = self._broker.getvalue()
        endings = [self._close_now(log.open[feed]) for feed in feeds if feed in log.open]
        trades = log.closed + endings
        named = {*self._feeds, *(trade.feed for trade in trades)}
        feeds = [feed for feed in feeds if feed in named]
        skipped = sum(  # A decision at a feed's last bar has no effect.
            time < self._last_bar(feed)[0]
            for feed in log.skip_times
            for time in log.skip_times[feed]
        )
        symbols = tuple(self._symbol_of(feed, place) for place, feed in enumerate(feeds))
        traders = self._strategy.traders if isinstance(self._strategy, GPVoteStrategy) else ()
        return Ledger(
            self._broker.startingcash,
            symbols,
            clock.to_times([clock.local(feeds[0], time) for time in self._times]),
            np.array(self._values),
            self._rows(trades, feeds),
            skipped + log.refused_entries,
            sum(self._in_market),
            tuple(trader.last_close(name) for trader, name in zip(traders, symbols, strict=False)),
        )

    def _last_bar(self, feed: Any) -> tuple[float, float]:
        """Its time and close. A feed may have moved on, if the run ended with another."""
        if isinstance(self._broker, ForexBroker):
            instrument = self._broker.instruments[feed]
            return instrument.time, instrument.close
        return feed.datetime[0], feed.close[0]

    def _symbol_of(self, feed: Any, place: int) -> str:
        """A feed's name may be only that of its file."""
        priced_as = getattr(self._broker.getcommissioninfo(feed).p, "symbol", None)
        return str(priced_as or feed._name or place)

    def _close_now(self, trade: Trade) -> Trade:
        """The trade as if closed at the last bar, whose equity pays the cost."""
        feed, (time, close) = trade.feed, self._last_bar(trade.feed)
        scheme, position = self._broker.getcommissioninfo(feed), self._broker.getposition(feed)
        profit = scheme.profitandloss(position.size, position.price, close)
        cost = scheme.getcommission(position.size, close)
        ending = replace(trade, exit_time=time, reason="end")
        ending.reduce(abs(position.size), close, profit, cost, 0 - self._broker.d_credit[feed])
        self._values[-1] -= cost
        return ending

    def _rows(self, trades: list[Trade], feeds: list[Any]) -> Trades:
        places = {feed: place for place, feed in enumerate(feeds)}
        contracts = {feed: contract_of(self._broker, feed) for feed in feeds}
        as_they_are = ["entry_price", "exit_price", "reason", "costs", "swap", "vote"]
        as_they_are += ["stop", "target", "trailed", "ambiguous"]
        return trade_rows(
            units=[trade.side * trade.units for trade in trades],
            contract_size=[contracts[trade.feed].contract_size for trade in trades],
            pip=[contracts[trade.feed].pip for trade in trades],
            symbol=[places[trade.feed] for trade in trades],
            entry_time=clock.to_times([clock.local(t.feed, t.entry_time) for t in trades]),
            exit_time=clock.to_times([clock.local(t.feed, t.exit_time) for t in trades]),
            profit=[net_profit(trade.price_profit, trade.costs, trade.swap) for trade in trades],
            **{name: [getattr(t, name) for t in trades] for name in as_they_are},
            **{name: [getattr(t.sizing, name) for t in trades] for name in Sizing._fields[1:]},
        )
