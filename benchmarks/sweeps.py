"""`optimize` on both engines, and what is built on it."""

import os
import tempfile
from unittest.mock import patch

import numpy as np
import pandas as pd

import gp_backtrader as gp
from gp_backtrader.model import forecast as model

from .markets import market
from .straight_port import StraightPort, port_cerebro
from .timing import Row, best_times, duration, in_new_process, versus

KERNELS = {"kernel": ["linear", "matern"], "past": range(10, 60, 5)}
FORECASTS = KERNELS | {"horizon": [3, 5, 8, 10, 12]}
TRADING = {"open_threshold": range(10, 101, 10), "decrease_factor": [0, 2, 3, 4, 5]}
# Each has 10,000 combinations. They differ in how many forecasts there are to make.
GRID = KERNELS | TRADING | {"stop": range(0, 500, 50)}
MORE_FORECASTS = FORECASTS | TRADING | {"stop": [0, 150]}
ALL_FORECASTS = FORECASTS | {"noise": np.geomspace(0.1, 30, 100)}
COMBINATIONS, WARM_UP = 10_000, 69


def sweep(prices: pd.DataFrame, grid: dict = GRID, **options: object) -> gp.Sweep:
    model._shared.clear()  # Every factorisation is part of the time.
    return gp.optimize(
        prices, grid, **{"engine": "compiled", "jobs": 1, "progress": False} | options
    )


def ready_made_signals(prices: pd.DataFrame) -> np.ndarray:
    """A column of 1, -1 and 0 for each combination of GRID."""
    forecasts = (
        gp.forecast(prices["close"], kernel=kernel, past=past)
        for kernel in GRID["kernel"]
        for past in GRID["past"]
    )
    columns = [
        np.where(np.abs(votes) >= threshold, np.sign(votes), 0).astype(np.int8)
        for votes in (made.votes()[WARM_UP:] for made in forecasts)
        for threshold in GRID["open_threshold"]
    ]
    return np.repeat(np.transpose(columns), COMBINATIONS // len(columns), axis=1)


def vectorbt(close: pd.Series, longs: np.ndarray, shorts: np.ndarray, engine: str) -> None:
    import vectorbt as vbt

    portfolio = vbt.Portfolio.from_signals(
        close,
        longs,
        short_entries=shorts,
        size=10,
        fees=6e-5,
        init_cash=1e4,
        freq="1D",
        engine=engine,
    )
    for statistic in (portfolio.total_return, portfolio.sharpe_ratio, portfolio.max_drawdown):
        statistic(engine=engine)


def against_vectorbt(size: str, bars: int, repeats: int) -> list[Row]:
    prices = market("independent", WARM_UP + bars, seed=3)
    signals = ready_made_signals(prices)
    close, longs, shorts = prices["close"][WARM_UP:], signals > 0, signals < 0
    *ours, peer = best_times(
        lambda: sweep(prices),
        lambda: sweep(prices).best,
        lambda: sweep(prices, MORE_FORECASTS),
        lambda: sweep(prices, ALL_FORECASTS),
        lambda: vectorbt(close, longs, shorts, "rust"),
        repeats=repeats,
    )
    cases = [
        ("20 forecasts", 20),
        ("20 forecasts and `.best`", 20),
        ("100 forecasts", 20),
        ("10,000 forecasts", None),
    ]
    return [
        Row(
            f"compiled, {size}, {case}, speed",
            "vectorbt, Rust",
            peer / mine,
            goal,
            True,
            versus(mine / COMBINATIONS, peer / COMBINATIONS, "a combination"),
        )
        for (case, goal), mine in zip(cases, ours, strict=True)
    ]


def against_the_port() -> Row:
    prices, grid = (
        market("independent", 44 + 260, seed=3),
        {"past": [10, 20, 30], "decrease_factor": [0, 2, 3, 4]},
    )

    def port() -> None:
        cerebro = port_cerebro(prices)
        cerebro.optstrategy(StraightPort, **grid)
        cerebro.run()

    mine, peer = best_times(lambda: sweep(prices, grid, engine="optstrategy"), port)
    return Row(
        "optstrategy, 1 year, speed",
        "straight port",
        peer / mine,
        2,
        True,
        versus(mine / 12, peer / 12, "a combination"),
    )


def on_two_cores(engine: str, size: str, bars: int, grid: dict) -> Row:
    prices = market("independent", WARM_UP + bars, seed=3)
    one, two = best_times(
        *(lambda jobs=jobs: sweep(prices, grid, engine=engine, jobs=jobs) for jobs in (1, 2)),
        repeats=5,
    )
    return Row(
        f"{engine}, two cores, {size}, speed", "one core", one / two, 1.7, True, versus(two, one)
    )


MILLION = """
import time
from benchmarks.sweeps import GRID, market, sweep
from benchmarks.timing import peak_bytes
began = time.perf_counter()
sweep(market("independent", 329, seed=3), GRID | {"target": range(0, 1000, 10)}, jobs=None).best
print(time.perf_counter() - began, peak_bytes())
"""
FIRST_CALL = """
import time, numpy as np, {library}
from benchmarks.sweeps import market, sweep, vectorbt
prices, signals = market("independent", 300, seed=3), np.eye(300, 2, dtype=bool)
began = time.perf_counter()
{call}
print(time.perf_counter() - began)
"""


def first_calls() -> list[Row]:
    ours = FIRST_CALL.format(library="numba", call="sweep(prices, {'past': [9]})")
    theirs = FIRST_CALL.format(
        library="vectorbt", call="vectorbt(prices.close, signals, ~signals, 'numba')"
    )
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
        cold, cached, peer = (float(in_new_process(code)) for code in (ours, ours, theirs))
    seconds, peak = map(float, in_new_process(MILLION).split())
    return [
        Row(
            "first compilation, time",
            "vectorbt, Numba",
            cold / peer,
            0.25,
            False,
            f"{versus(cold, peer)}; {duration(cached)} once cached",
        ),
        Row(
            "a million combinations, 1 year, memory",
            "1 GB",
            peak / 1e9,
            1,
            False,
            f"in {duration(seconds)}",
        ),
    ]


def built_on_sweeps() -> list[Row]:
    year, years = market("reverting", WARM_UP + 260, seed=3), market("independent", 2_569, seed=3)
    swept, as_many_bars = sweep(year), market("independent", WARM_UP + 16 * 500, seed=3)
    shuffles = len(swept.verdict(9, progress=False).shuffled_winners)
    verdict, one, walk, whole = best_times(
        lambda: swept.verdict(9, progress=False),
        lambda: gp.optimize(year, GRID, jobs=1),
        lambda: gp.walk_forward(years, GRID, train=500, test=125, jobs=1, progress=False).stats,
        lambda: gp.optimize(as_many_bars, GRID, jobs=1, progress=False),
    )
    cases = [
        ("a shuffle", "the sweep", verdict / shuffles, one),
        ("`walk_forward`, 16 folds of 500", "a sweep of 8,000 bars", walk, whole),
    ]
    return [
        Row(f"{what}, time", peer, mine / theirs, 1.5, False, versus(mine, theirs))
        for what, peer, mine, theirs in cases
    ]


def measure() -> list[Row]:
    return [
        *against_vectorbt("1 year", 260, repeats=7),
        *against_vectorbt("20 years", 5_200, repeats=2),
        against_the_port(),
        on_two_cores("compiled", "a million on 1 year", 260, GRID | {"target": range(0, 1000, 10)}),
        on_two_cores(
            "compiled", "200,000 on 20 years", 5_200, GRID | {"target": range(0, 1000, 50)}
        ),
        on_two_cores(
            "optstrategy", "300 on 1 year", 260, FORECASTS | {"decrease_factor": [0, 2, 3]}
        ),
        *first_calls(),
        *built_on_sweeps(),
    ]
