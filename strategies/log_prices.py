"""A signal with a forecast of its own: of log prices, whose changes are returns."""

import numpy as np
import pandas as pd

import gp_backtrader as gp


def of_log_prices(prices: pd.DataFrame, votes: pd.Series, past: int = 20) -> pd.Series:
    made = gp.forecast(np.log(prices["close"]), past=past)
    return pd.Series(made.votes("probability"), prices.index)


if __name__ == "__main__":
    grid = {"past": [5, 20, 60], "open_threshold": [5, 10, 20]}
    print(gp.walk_forward(gp.bundled_prices(), grid, start="2015", signal=of_log_prices).verdict())
