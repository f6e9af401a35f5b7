"""A signal that takes only the votes on the side of the trend, swept and tested for luck."""

import pandas as pd

import gp_backtrader as gp


def with_the_trend(prices: pd.DataFrame, votes: pd.Series, trend: int = 100) -> pd.Series:
    above = prices["close"] > prices["close"].rolling(trend).mean()
    return votes.where((votes > 0) == above, 0)


if __name__ == "__main__":
    grid = {"trend": [50, 100, 200], "stop": [0, 150]}
    sweep = gp.optimize(gp.bundled_prices(), grid, start="2010", end="2019", signal=with_the_trend)
    print(sweep.table[["trend", "stop", "return_pct", "sharpe"]])
    print(sweep.verdict())
