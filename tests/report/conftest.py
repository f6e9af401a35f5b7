import numpy as np
import pytest

import gp_backtrader as gp
from tests.markets import YEAR_2023, frame, random_walk
from tests.report.browser import chromium, opened  # noqa: F401
from tests.report.pages import RECKLESS

HOSTILE = '_</script><a href="#evil">$\\x{$</a><img src=x onerror=alert(1)>%{y} {{7*7}} 円'


@pytest.fixture(scope="session")
def experts(gbpjpy):
    return [gp.backtest(gbpjpy, kernel=kernel, **YEAR_2023) for kernel in ("linear", "matern")]


@pytest.fixture(scope="session")
def small_sweep(gbpjpy):
    grid = {"kernel": ["linear", "matern"], "horizon": [10, 3, 5], "decrease_factor": [0, 3]}
    return gp.optimize(gbpjpy, grid, progress=False, **YEAR_2023)


@pytest.fixture(scope="session")
def small_walk(gbpjpy):
    grid = {"kernel": ["linear", "matern"]}
    return gp.walk_forward(gbpjpy, grid, start="2022", end="2023", train=200, progress=False)


@pytest.fixture(scope="session")
def portfolio():
    prices = {symbol: gp.bundled_prices(symbol) for symbol in ("GBPJPY", "EURUSD", "AUDUSD")}
    return gp.backtest(prices, stop=100, target=200, **YEAR_2023)


@pytest.fixture(scope="session")
def ruined_walk(gbpjpy):
    """Some folds have an infinite profit factor, and the last is ruined."""
    search = {"objective": "profit_factor", "min_trades": 0, "train": 30, "test": 10}
    grid, dates = {"past": [5, 10]}, {"start": "2015", "end": "2016"}
    return gp.walk_forward(gbpjpy, grid, lots=1, progress=False, **RECKLESS, **search, **dates)


@pytest.fixture(scope="session")
def hostile_sweep():
    """Markup in every text that a user can write."""

    def kernel(x, y):
        return np.exp(-abs(x - y.T) / 3)

    kernel.__name__ = HOSTILE
    prices = random_walk(0, 150)
    prices.attrs = {"symbol": HOSTILE, "source": HOSTILE, "notes": [HOSTILE]}
    grid = {"kernel": [kernel], "past": [5, 10]}
    return gp.optimize(prices, grid, min_trades=1, jobs=1, progress=False)


@pytest.fixture(scope="session", params=["ruined", "no trades", "two bars", "flat"])
def odd_run(request):
    prices = random_walk(0, 80)
    if request.param == "ruined":
        run = gp.backtest(prices, lots=100, leverage=1e5, loss_cut=0, stop_out=0)
        assert run.stats["ruined"]
        return run
    if request.param == "no trades":
        return gp.backtest(prices, cash=1)
    if request.param == "flat":
        return gp.backtest(frame([150] * 80))
    return gp.backtest(prices.iloc[:36])
