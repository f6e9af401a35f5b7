"""A signal that votes only in some hours. A position is held through the others."""

from pathlib import Path

import pandas as pd

import gp_backtrader as gp


def in_hours(prices: pd.DataFrame, votes: pd.Series, first: int = 8, last: int = 16) -> pd.Series:
    hour = pd.DatetimeIndex(prices.index).hour  # When each bar began, on the prices' own clock.
    return votes.where((first <= hour) & (hour <= last), 0)


if __name__ == "__main__":
    prices = gp.read_prices(Path(__file__).parent.parent / "data/sample_GBPJPY_H4.csv")  # Made up.
    sweep = gp.optimize(prices, {"first": [0, 4, 8], "last": [12, 16, 20]}, signal=in_hours)
    print(sweep.table[["first", "last", "trades", "return_pct"]])
    print(sweep.verdict())
