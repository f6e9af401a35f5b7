"""The analyzer."""

from array import array
from dataclasses import replace
from typing import Any

import backtrader as bt
import numpy as np
import pandas as pd

from ..errors import InputError
from ..ledger import Ledger, Stats, explanations, trade_rows
from ..rules.account import net_profit
from . import clock
from .comminfo import account_of
from .strategy import GPVoteStrategy
from .trade_log import Sizing, Trade, TradeLog


class GPStats(bt.Analyzer):
    """Statistics, `equity`, `trades` and `notes` for any strategy, once the run has ended.

    A position that is open at the last bar counts as closed there, costs paid. What is left
    after a run is plain numbers, so `optstrategy`'s workers send little back.
    """

    ledger: Ledger

    def start(self) -> None:
        if len(self.strategy.cerebro.runningstrats) > 1:
            raise InputError("GPStats reads the account, so give each strategy its own Cerebro")
        self._recorder = _Recorder(self.strategy)

    def notify_order(self, order: Any) -> None:
        if order.executed.size:
            self._recorder.note_fill(order)

    def prenext(self) -> None:
        if self._recorder.has_traded:
            self._recorder.note_bar()

    def next(self) -> None:
        self._recorder.note_bar()

    def stop(self) -> None:
        self.ledger = self._recorder.ledger()
        self.rets = self.ledger.stats
        del self._recorder

    def get_analysis(self) -> Stats:
        stats: Stats = self.rets
        return stats

    @property
    def equity(self) -> "pd.Series[float]":
        return self.ledger.equity

    @property
    def trades(self) -> pd.DataFrame:
        return self.ledger.trades

    @property
    def notes(self) -> list[str]:
        return explanations(self.ledger.stats)


class _Recorder:
    """Follows a running strategy."""

    def __init__(self, strategy: Any) -> None:
        self._strategy, self._broker = strategy, strategy.broker
        self._log = TradeLog.of(strategy)
        self._waits = isinstance(strategy, GPVoteStrategy)
        self._clock = (strategy.data if self._waits else strategy).datetime
        self._times, self._values, self._in_market = array("d"), array("d"), bytearray()
        self._bar, self._fund_shares = 0, self._broker.fundshares
        self._left_within_bar = self.has_traded = False

    def note_fill(self, order: Any) -> None:
        self._log.update()
        self.has_traded, self._waits = True, False
        self._left_within_bar |= order.exectype != bt.Order.Market

    def note_bar(self) -> None:
        if self._waits:
            if not self._strategy.is_trading():
                return
            self._waits = False
        time = self._clock[0]
        if self._times and time == self._times[-1]:  # Another feed can repeat a bar.
            return
        if self._clock.lencount == self._bar:  # Replay builds one bar in several steps.
            del self._times[-1], self._values[-1], self._in_market[-1]
        self._bar = self._clock.lencount
        self._times.append(time)
        self._values.append(self._broker.getvalue())
        self._in_market.append(self._left_within_bar or bool(self._log.open))
        self._left_within_bar = False

    def ledger(self) -> Ledger:
        if not self._times:
            raise InputError("too few bars: the run ended before the strategy had warmed up")
        if self._broker.fundshares != self._fund_shares:
            raise InputError("GPStats would count cash added during the run as profit; drop one")
        log = self._log
        log.update()
        self._values[-1] = self._broker.getvalue()
        endings = [self._close_now(trade) for trade in log.open.values()]
        skipped = sum(time < self._times[-1] for time in log.skip_times)  # The last has no effect.
        return Ledger(
            self._broker.startingcash,
            clock.to_times(self._times),
            np.array(self._values),
            self._rows(log.closed + endings),
            skipped + log.refused_entries,
            sum(self._in_market),
        )

    def _close_now(self, trade: Trade) -> Trade:
        """The trade as if closed at the last bar, whose equity pays the cost."""
        feed, close = trade.feed, trade.feed.close[0]
        scheme, position = self._broker.getcommissioninfo(feed), self._broker.getposition(feed)
        ending = replace(trade, exit_time=feed.datetime[0], reason="end")
        profit = scheme.profitandloss(position.size, position.price, close)
        ending.reduce(abs(position.size), close, profit)
        cost = scheme.getcommission(position.size, close)
        ending.charge(cost, cost + self._broker.d_credit[feed])
        self._values[-1] -= cost
        return ending

    def _rows(self, trades: list[Trade]) -> Any:
        accounts = {feed: account_of(self._broker, feed) for feed in self._strategy.datas}
        kept_as_they_are = ("entry_price", "exit_price", "reason", "costs", "swap", "vote")
        return trade_rows(
            units=[trade.side * trade.units for trade in trades],
            contract_size=[accounts[trade.feed].contract_size for trade in trades],
            pip=[accounts[trade.feed].pip for trade in trades],
            entry_time=clock.to_times([trade.entry_time for trade in trades]),
            exit_time=clock.to_times([trade.exit_time for trade in trades]),
            profit=[net_profit(trade.price_profit, trade.costs, trade.swap) for trade in trades],
            **{name: [getattr(trade, name) for trade in trades] for name in kept_as_they_are},
            **{name: [getattr(t.sizing, name) for t in trades] for name in Sizing._fields[1:]},
        )
