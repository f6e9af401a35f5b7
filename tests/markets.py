"""Made-up prices and settings, and the Cerebro that a user would build around them."""

from pathlib import Path

import backtrader as bt
import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

import gp_backtrader as gp

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the outside test data is absent")

YEAR_2023 = {"start": "2023-01-01", "end": "2023-12-31"}


def frame(rows, start="2021-01-04", freq="B", symbol="GBPJPY"):
    """Prices from rows of (open, high, low, close), or from closes alone."""
    rows = [row if isinstance(row, tuple) else (row,) * 4 for row in rows]
    times = pd.date_range(start, periods=len(rows), freq=freq, name="time")
    prices = pd.DataFrame(rows, times, ["open", "high", "low", "close"], dtype=float)
    prices.attrs["symbol"] = symbol
    return prices


def random_walk(seed, bars=200, shape="bars", volatility=0.006, freq="B"):
    """Quotes near 150. `shape` is bars, closes, or mixed: stretches of each."""
    random = np.random.default_rng(seed)
    steps = random.normal(0, volatility / 2, (bars, 4)) * (random.random((bars, 1)) > 0.05)
    path = np.round(150 * np.exp(steps.cumsum()), 3).reshape(bars, 4)
    rows = np.column_stack([path[:, 0], path.max(axis=1), path.min(axis=1), path[:, 3]])
    rangeless = {"bars": False, "closes": True, "mixed": np.arange(bars) // 25 % 2 == 0}[shape]
    rows = np.where(np.reshape(rangeless, (-1, 1)), path[:, 3:], rows)
    return frame(map(tuple, rows), freq=freq)


markets = st.builds(
    random_walk,
    seed=st.integers(0, 10**6),
    bars=st.integers(60, 140),
    shape=st.sampled_from(["bars", "closes", "mixed"]),
    volatility=st.sampled_from([0.002, 0.006, 0.03]),
    freq=st.sampled_from(["B", "D", "4h"]),
)


def _some_of(**choices):
    optional = {name: st.sampled_from(values) for name, values in choices.items()}
    return st.fixed_dictionaries({}, optional=optional)


strategy_settings = _some_of(
    kernel=["linear", "rbf", "ou", "linear+matern", "linear*rbf"],
    past=[2, 7, 30],
    horizon=[2, 9],
    noise=[0.1, 1],
    length_scale=[1.5, 12],
    nu=[0.5, 2.5, 0.8],
    constant=[0, 20],
    learn=[False, False, True],
    vote=["levels", "probability"],
    open_threshold=[1, 25, 70],
    close_threshold=[1, 25, 100],
    stop=[5, 60, 20_000],
    target=[5, 90, 20_000],
    trail=[10, 70.55],
    trail_sigmas=[0.3, 1.5],
    loss_cut=[0, 1],
    stop_out=[0, 95],
    percent=[0.1, 60, 100],
    lots=[0.333, 4],
    decrease_factor=[0, 1.5, 6],
    loss_window=[1, 4],
    atr_period=[1, 5],
    atr_rule=["changes", "always"],
)
account_settings = _some_of(
    symbol=["USDJPY", "ACME"],
    cash=[300, 2_000_000],
    account_currency=["JPY", "USD", "CHF"],
    leverage=[5, 500],
    spread=[0, 25],
    commission=[3.5, 9_000],
    swap_long=[2.2, -9],
    swap_short=[-3.1, 4],
    lot_max=[0.2],
)
any_settings = st.builds(lambda a, b: a | b, strategy_settings, account_settings)


def own_cerebro(*feeds, account=(), **modes):
    cerebro = bt.Cerebro(**modes)
    for feed in feeds:
        cerebro.adddata(gp.PriceFeed(dataname=feed) if isinstance(feed, pd.DataFrame) else feed)
    cerebro.broker.setcash(10_000)
    if account is not None:
        cerebro.broker.addcommissioninfo(gp.ForexCommInfo(symbol="GBPJPY", **dict(account)))
    cerebro.addanalyzer(gp.GPStats)
    return cerebro


def analysis(cerebro, strategy=gp.GPVoteStrategy, **params):
    cerebro.addstrategy(strategy, **params)
    return cerebro.run()[0].analyzers.gpstats


def assert_same_stats(row, stats):
    names = [name for name in dict(row) if name in stats]
    assert len(names) >= 11
    expected = {name: float(stats[name]) for name in names}
    found = {name: float(row[name]) for name in names}
    assert found == pytest.approx(expected, rel=1e-9, abs=1e-9, nan_ok=True)


def assert_same_ledger(found, expected):
    pd.testing.assert_series_equal(found.equity, expected.equity, rtol=1e-11)
    pd.testing.assert_frame_equal(found.trades, expected.trades, rtol=1e-9, atol=1e-7)
    assert_same_stats(found.stats, expected.stats)
