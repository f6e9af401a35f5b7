"""Made-up prices and settings, and the Cerebro that a user would build around them."""

from pathlib import Path

import backtrader as bt
import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

import gp_backtrader as gp
from gp_backtrader.settings.account import AccountSettings
from gp_backtrader.settings.base import choices
from gp_backtrader.settings.strategy import StrategySettings

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the outside test data is absent")

ENGINES = ["backtrader", "compiled"]
YEAR_2023 = {"start": "2023-01-01", "end": "2023-12-31"}


def frame(rows, start="2021-01-04", freq="B", symbol="GBPJPY"):
    """Prices from rows of (open, high, low, close), or from closes alone."""
    rows = [row if isinstance(row, tuple) else (row,) * 4 for row in rows]
    times = pd.date_range(start, periods=len(rows), freq=freq, name="time")
    prices = pd.DataFrame(rows, times, ["open", "high", "low", "close"], dtype=float)
    prices.attrs["symbol"] = symbol
    return prices


def random_walk(
    seed, bars=200, shape="bars", volatility=0.006, freq="B", symbol="GBPJPY", spreads=False
):
    """Quotes near 150. `shape` is bars, closes, or mixed: stretches of each."""
    random = np.random.default_rng(seed)
    steps = random.normal(0, volatility / 2, (bars, 4)) * (random.random((bars, 1)) > 0.05)
    path = np.round(150 * np.exp(steps.cumsum()), 3).reshape(bars, 4)
    rows = np.column_stack([path[:, 0], path.max(axis=1), path.min(axis=1), path[:, 3]])
    rangeless = {"bars": False, "closes": True, "mixed": np.arange(bars) // 25 % 2 == 0}[shape]
    rows = np.where(np.reshape(rangeless, (-1, 1)), path[:, 3:], rows)
    prices = frame(map(tuple, rows), freq=freq, symbol=symbol)
    return prices.assign(spread=random.integers(0, 60, bars) / 1000) if spreads else prices


shapes = st.sampled_from(["bars", "closes", "mixed"])
markets = st.builds(
    random_walk,
    seed=st.integers(0, 10**6),
    bars=st.integers(60, 140),
    shape=shapes,
    volatility=st.sampled_from([0.002, 0.006, 0.03]),
    freq=st.sampled_from(["B", "D", "4h"]),
    spreads=st.booleans(),
)


def other_values(group, name):
    """What the definition of a setting offers to try, beside its default."""
    field = group.model_fields[name]
    if field.annotation is bool:
        return [not field.default]
    return field.examples or [word for word in choices(field) if word != field.default]


def _some_of(group):
    """Drawn from the definitions, so that a new setting is tested without being named here."""
    values = {name: st.sampled_from(other_values(group, name)) for name in group.model_fields}
    return st.fixed_dictionaries({}, optional=values)


def usable(settings):
    """`risk` needs a stop."""
    return {"stop": 60} | settings if settings.get("risk") else settings


strategy_settings = _some_of(StrategySettings).map(usable)
account_settings = _some_of(AccountSettings)
any_settings = st.builds(lambda a, b: a | b, strategy_settings, account_settings)
symbols = st.sampled_from(["GBPJPY", "GBPJPY", "USDJPY", "XAUJPY"])


def on_own_calendar(prices, seed, missing, hours):
    """Less some of its bars, and perhaps with later times."""
    kept = np.random.default_rng(seed).random(len(prices)) >= missing
    return prices[kept].shift(freq=f"{hours}h")


@st.composite
def portfolios(draw):
    """Two to four yen pairs, whose bars only partly share their times."""
    freq, prices = draw(st.sampled_from(["B", "4h"])), {}
    for symbol in ["GBPJPY", "USDJPY", "EURJPY", "CHFJPY"][: draw(st.integers(2, 4))]:
        seed, bars = draw(st.integers(0, 10**6)), draw(st.integers(100, 130))
        shape, volatility = draw(shapes), draw(st.sampled_from([0.004, 0.03]))
        walk = random_walk(seed, bars, shape, volatility, freq, symbol=symbol)
        missing, hours = draw(st.sampled_from([0, 0.05, 0.25])), draw(st.sampled_from([0, 0, 0, 2]))
        prices[symbol] = on_own_calendar(walk, seed, missing, hours if freq == "4h" else 0)
    return prices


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
    ledgers = (getattr(run, "ledger", run) for run in (found, expected))
    one, other = (list(_flat(ledger.last_closes)) for ledger in ledgers)
    assert one == [pytest.approx(x, nan_ok=True) if isinstance(x, float) else x for x in other]


def _flat(value):
    if isinstance(value, tuple):
        for part in value:
            yield from _flat(part)
    else:
        yield value
