"""The peer for backtests: the article's expert, as one would first write it for backtrader.

It is spared what is plainly needless: the kernel matrices are made once, and no observer runs.
"""

import backtrader as bt
import numpy as np
import pandas as pd


class StraightPort(bt.Strategy):
    params = (("past", 20), ("horizon", 5), ("noise", 10), ("decrease_factor", 3))

    def __init__(self) -> None:
        past, horizon = self.p.past, self.p.horizon
        times = np.arange(past + horizon)
        z = np.sqrt(3) * np.abs(times[:, None] - times) / horizon
        gram = (1 + z) * np.exp(-z)
        self.observed = gram[:past, :past] + self.p.noise * np.eye(past)
        self.cross = gram[past:, :past]
        self.atr = bt.ind.ATR(period=14, movav=bt.ind.SMA)
        self.losses = 0

    def forecast(self, line: bt.LineBuffer) -> np.ndarray:
        return self.cross @ np.linalg.solve(self.observed, np.diff(line.get(size=self.p.past + 1)))

    def notify_trade(self, trade: bt.Trade) -> None:
        if trade.isclosed:
            self.losses = self.losses + 1 if trade.pnl < 0 else 0

    def next(self) -> None:
        if len(self) <= 14 + self.p.past:
            return
        path, atr_rises = self.forecast(self.data.close), self.forecast(self.atr).sum() > 0
        vote = 100 * (path[-1] - path[0]) / (np.ptp(path) or 1)
        if abs(vote) >= 10 and vote * self.position.size <= 0:
            size = 0.1 * self.broker.getvalue() / self.data.close[0]
            if atr_rises and self.p.decrease_factor:
                size *= 1 - self.losses / self.p.decrease_factor
            self.close()
            (self.buy if vote > 0 else self.sell)(size=max(int(size), 1))


def port_cerebro(prices: pd.DataFrame) -> bt.Cerebro:
    """It reports what ours is judged on: the final value, the Sharpe ratio and the drawdown."""
    cerebro = bt.Cerebro(stdstats=False, maxcpus=1)
    cerebro.adddata(bt.feeds.PandasData(dataname=prices))
    cerebro.broker.setcommission(commission=0.00006)
    cerebro.addanalyzer(bt.analyzers.SharpeRatio, timeframe=bt.TimeFrame.Days, annualize=True)
    cerebro.addanalyzer(bt.analyzers.DrawDown)
    return cerebro
