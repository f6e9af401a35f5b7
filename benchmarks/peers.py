"""vectorbt and backtesting.py, each handed its signals, with a fixed size and no stops."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import gp_backtrader as gp
from gp_backtrader.settings.strategy import IndicatorSettings


def ready_made_signals(prices: pd.DataFrame, grid: dict) -> np.ndarray:
    """A column of 1, -1 and 0 for each combination."""
    votes, columns = {}, []
    for values in product(*grid.values()):
        row = dict(zip(grid, values, strict=True))
        key = tuple(IndicatorSettings.among(row).items())
        if key not in votes:
            votes[key] = np.nan_to_num(gp.forecast(prices["close"], **dict(key)).votes())
        strong = np.abs(votes[key]) >= row.get("open_threshold", 10)
        columns.append((np.sign(votes[key]) * strong).astype(np.int8))
    return np.transpose(columns)


def _portfolio(close: pd.Series, longs: np.ndarray, shorts: np.ndarray, engine: str) -> Any:
    import vectorbt as vbt

    terms = {"size": 10, "fees": 6e-5, "init_cash": 1e6, "freq": "1D", "engine": engine}
    return vbt.Portfolio.from_signals(close, longs, short_entries=shorts, **terms)


def vectorbt_sweep(close: pd.Series, longs: np.ndarray, shorts: np.ndarray, engine: str) -> None:
    portfolio = _portfolio(close, longs, shorts, engine)
    for statistic in (portfolio.total_return, portfolio.sharpe_ratio, portfolio.max_drawdown):
        statistic(engine=engine)


def vectorbt_backtest(prices: pd.DataFrame, signals: np.ndarray, engine: str) -> int:
    portfolio = _portfolio(prices["close"], signals > 0, signals < 0, engine)
    portfolio.stats()
    return len(portfolio.trades.records_readable)


def backtesting_py(prices: pd.DataFrame, signals: np.ndarray) -> int:
    from backtesting import Backtest, Strategy

    class Follower(Strategy):
        def init(self) -> None:
            self.side = 0

        def next(self) -> None:
            if (side := signals[len(self.data) - 1]) and side != self.side:
                self.side = side
                (self.buy if side > 0 else self.sell)(size=10)

    terms = {"cash": 1e6, "commission": 6e-5, "exclusive_orders": True, "finalize_trades": True}
    return len(Backtest(prices.rename(columns=str.title), Follower, **terms).run()["_trades"])
