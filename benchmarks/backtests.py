"""One backtest, through Python and through a user's own Cerebro."""

from collections.abc import Iterator
from functools import partial

import backtrader as bt
import pandas as pd

import gp_backtrader as gp

from .markets import market
from .peers import backtesting_py, ready_made_signals, vectorbt_backtest
from .straight_port import StraightPort, port_cerebro
from .timing import Row, best_times, duration, in_new_process, speed_row

SMALL_LOTS = {"lots": 0.01, "cash": 1e6}  # So that no run ends early in ruin.


def backtest(prices: pd.DataFrame) -> int:
    result = gp.backtest(prices, progress=False, **SMALL_LOTS)
    assert not result.stats["ruined"]
    return len(result.trades)


def against_the_peers(bars: int, goal: float, repeats: int) -> Row:
    prices = market("independent", bars, seed=2, freq="B" if bars < 10_000 else "min")
    signals = ready_made_signals(prices, {"past": [20]})[:, 0]
    peers = {
        "vectorbt, Rust": partial(vectorbt_backtest, prices, signals, "rust"),
        "vectorbt, Numba": partial(vectorbt_backtest, prices, signals, "numba"),
    }
    if bars < 10**6:  # It is far the slowest on long series.
        peers["backtesting.py"] = partial(backtesting_py, prices, signals)
    mine, *theirs = best_times(partial(backtest, prices), *peers.values(), repeats=repeats)
    seconds, name = min(zip(theirs, peers, strict=True))
    return speed_row(f"`backtest`, {bars:,} bars", name, mine, seconds, goal)


FIRST_CALL = """
import time, {library}
from benchmarks.backtests import backtest, backtesting_py, market, ready_made_signals
prices = market("independent", 5_000, seed=2)
signals = ready_made_signals(prices, {{"past": [20]}})[:, 0]
began = time.perf_counter()
{call}
print(time.perf_counter() - began)
"""


def first_call() -> Row:
    """vectorbt's first call, which loads compiled code, takes seconds."""
    ours = FIRST_CALL.format(library="gp_backtrader.api", call="backtest(prices)")
    theirs = FIRST_CALL.format(library="backtesting", call="backtesting_py(prices, signals)")
    mine, peer = (min(float(in_new_process(code)) for _ in range(3)) for code in (ours, theirs))
    return speed_row("`backtest`, 5,000 bars, a process's first", "backtesting.py", mine, peer, 2)


def straight_port(prices: pd.DataFrame) -> None:
    cerebro = port_cerebro(prices)
    cerebro.addstrategy(StraightPort)
    cerebro.run()


def own_cerebro(prices: pd.DataFrame, **settings: float) -> None:
    cerebro = bt.Cerebro(stdstats=False)
    cerebro.adddata(gp.PriceFeed(dataname=prices))
    cerebro.broker.addcommissioninfo(gp.ForexCommInfo(symbol="GBPJPY"))
    cerebro.addanalyzer(gp.GPStats)
    cerebro.addstrategy(gp.GPVoteStrategy, **settings)
    assert not cerebro.run()[0].analyzers.gpstats.get_analysis()["ruined"]


def against_the_port(size: str, bars: int, repeats: int) -> Iterator[Row]:
    prices = market("independent", bars, seed=2)
    cases = {
        "no stops": {},
        "stop 100, target 200, trail 80": {"stop": 100, "target": 200, "trail": 80},
        "stop 50, target 100, trail 40": {"stop": 50, "target": 100, "trail": 40},
    }
    runs = [partial(own_cerebro, prices, **settings) for settings in cases.values()]
    *ours, peer = best_times(*runs, partial(straight_port, prices), repeats=repeats)
    for case, mine in zip(cases, ours, strict=True):
        yield speed_row(f"own Cerebro, {size}, {case}", "straight port", mine, peer, 2)


MINUTES = """
import time, gp_backtrader as gp
from benchmarks.markets import market
from benchmarks.timing import peak_bytes
prices = market("independent", {bars}, seed=2, freq="min")
began = time.perf_counter()
gp.backtest(prices, lots=0.01, cash=1e6, past=37, trail=25, engine="backtrader", progress=False)
print((time.perf_counter() - began) / len(prices), peak_bytes())
"""


def growth_in_backtrader() -> Iterator[Row]:
    (small, small_peak), (large, large_peak) = (
        map(float, in_new_process(MINUTES.format(bars=bars)).split()) for bars in (10**5, 10**6)
    )
    what, peer = "backtrader engine, a million bars", "100,000 bars"
    yield Row(f"{what}, time a bar", peer, large / small, 1.5, False, duration(large))
    yield Row(
        f"{what}, memory", peer, large_peak / small_peak, 10, False, f"{large_peak / 1e6:,.0f} MB"
    )


def measure() -> Iterator[Row]:
    yield against_the_peers(5_000, goal=2, repeats=9)
    yield against_the_peers(200_000, goal=5, repeats=3)
    yield against_the_peers(1_000_000, goal=5, repeats=3)
    yield first_call()
    yield from against_the_port("1 year", 284, repeats=20)
    yield from against_the_port("20 years", 5_200, repeats=5)
    yield from growth_in_backtrader()
