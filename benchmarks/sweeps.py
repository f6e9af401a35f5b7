"""`optimize` on one thread, against its peers and against version 0.1.0."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd

import gp_backtrader as gp
from gp_backtrader.model import forecast as model
from gp_backtrader.study.grid import DEFAULT_GRID

from .calibration import with_the_trend
from .markets import market
from .peers import ready_made_signals, vectorbt_sweep
from .straight_port import StraightPort, port_cerebro
from .timing import Row, best_times, cost_row, duration, first_release, in_new_process, speed_row

KERNELS = {"kernel": ["linear", "matern"], "past": range(10, 60, 5)}
EXITS = {"stop": range(0, 500, 50), "target": range(0, 500, 100)}
CUTS = {"decrease_factor": [0, 2, 3, 4, 5]}
THRESHOLDS = {"open_threshold": range(10, 101, 10)}

# Each has 10,000 combinations.
FORTY_FORECASTS = KERNELS | {"horizon": [3, 5]} | CUTS | EXITS
OWN_FORECASTS = KERNELS | {"horizon": [3, 5, 8, 10, 12], "noise": np.geomspace(0.1, 30, 100)}
WITH_DUPLICATES = KERNELS | THRESHOLDS | CUTS | {"stop": range(0, 500, 50)}
SIGNALS = {"trend": range(5, 105, 5), "trail": range(0, 500, 50)} | EXITS
EVERY_RULE = (
    KERNELS
    | CUTS
    | {
        "stop": [1, 1.5, 2, 3, 4],
        "target": [1, 2, 3, 4, 5],
        "entry_offset": [-0.5, -0.2, 0.2, 0.5],
    }
)
EVERY_RULES_SETTINGS = {
    "distances": "atr",
    "trail": 2,
    "risk": 1,
    "like_wizard": True,
    "slippage": 0.5,
    "swap_long": {"2000-01-01": 1, "2004-09-01": 2},
    "swap_short": -2,
}
WARM_UP, YEAR = 69, 260


def sweep(prices: pd.DataFrame | dict, grid: dict, **options: object) -> gp.Sweep:
    model._shared.clear()  # Every factorisation is part of the time.
    return gp.optimize(
        prices, grid, **{"engine": "compiled", "jobs": 1, "progress": False} | options
    )


def vectorbt_on(prices: pd.DataFrame, grid: dict, first: int) -> partial:
    signals = ready_made_signals(prices, grid)[first:]
    return partial(vectorbt_sweep, prices["close"][first:], signals > 0, signals < 0, "rust")


def default_grid(size: str, bars: int, repeats: int) -> Iterator[Row]:
    warm_up = 14 + max(DEFAULT_GRID["past"])
    prices = market("independent", warm_up + bars, seed=3)
    table, best, peer = best_times(
        lambda: sweep(prices, DEFAULT_GRID),
        lambda: sweep(prices, DEFAULT_GRID).best,
        vectorbt_on(prices, DEFAULT_GRID, warm_up),
        repeats=repeats,
    )
    yield speed_row(f"**the default grid, {size}**", "vectorbt, Rust", table, peer, 5)
    yield speed_row("the same, and `.best`", "vectorbt, Rust", best, peer, None)


def ten_thousand(size: str, bars: int, own_goal: float, repeats: int) -> Iterator[Row]:
    prices = market("independent", WARM_UP + bars, seed=3)
    spreads, start = prices.assign(spread=0.03), prices.index[WARM_UP]
    cases = [
        ("40 forecasts", 25, partial(sweep, prices, FORTY_FORECASTS)),
        ("20 forecasts, nearly half duplicates", None, partial(sweep, prices, WITH_DUPLICATES)),
        ("each its own forecast", own_goal, partial(sweep, prices, OWN_FORECASTS)),
        ("20 signals", 10, partial(sweep, prices, SIGNALS, start=start, signal=with_the_trend)),
        ("every rule and cost", 10, partial(sweep, spreads, EVERY_RULE, **EVERY_RULES_SETTINGS)),
    ]
    runs = [run for _, _, run in cases]
    *ours, peer = best_times(*runs, vectorbt_on(prices, FORTY_FORECASTS, WARM_UP), repeats=repeats)
    for (case, goal, _), mine in zip(cases, ours, strict=True):
        yield speed_row(f"10,000 rows, {size}, {case}", "vectorbt, Rust", mine, peer, goal)


def against_the_port() -> Row:
    prices = market("independent", 44 + YEAR, seed=3)
    grid = {"past": [10, 20, 30], "decrease_factor": [0, 2, 3, 4]}

    def port() -> None:
        cerebro = port_cerebro(prices)
        cerebro.optstrategy(StraightPort, **grid)
        cerebro.run()

    mine, peer = best_times(lambda: sweep(prices, grid, engine="optstrategy"), port)
    return speed_row("`optstrategy`, 12 rows, 1 year", "straight port", mine, peer, 2)


PLAIN_SWEEP = """
import gp_backtrader as gp
from benchmarks.markets import market
from benchmarks.timing import best_times
prices = market("independent", {bars}, seed=3)
options = dict(engine="compiled", jobs=1, progress=False)
print(*best_times(lambda: gp.optimize(prices, {grid}, **options), repeats=15))
"""


def against_the_first_release(size: str, bars: int) -> Row:
    """What the later rules cost a sweep that uses none of them."""
    code = PLAIN_SWEEP.format(bars=WARM_UP + bars, grid=WITH_DUPLICATES)
    with first_release() as folder:
        turns = [[float(in_new_process(code, each)) for each in (None, folder)] for _ in range(3)]
    mine, theirs = np.min(turns, axis=0)
    return speed_row(f"10,000 rows, {size}, 20 forecasts", "version 0.1.0", mine, theirs, 0.8)


FIRST_CALL = """
import time, numpy as np, {library}
from benchmarks.sweeps import market, sweep, vectorbt_sweep
prices, signals = market("independent", 300, seed=3), np.eye(300, 2, dtype=bool)
began = time.perf_counter()
{call}
print(time.perf_counter() - began)
"""


def first_compilation() -> Row:
    ours = FIRST_CALL.format(library="numba", call="sweep(prices, {'past': [9]})")
    theirs = FIRST_CALL.format(
        library="vectorbt", call="vectorbt_sweep(prices.close, signals, ~signals, 'numba')"
    )
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
        cold, cached, peer = (float(in_new_process(code)) for code in (ours, ours, theirs))
    row = cost_row("first compilation", "vectorbt, Numba", cold, peer, 0.25)
    return row._replace(detail=f"{row.detail}; {duration(cached)} once cached")


def measure() -> Iterator[Row]:
    yield from default_grid("1 year", YEAR, repeats=15)
    yield from default_grid("20 years", 20 * YEAR, repeats=5)
    yield from ten_thousand("1 year", YEAR, own_goal=5, repeats=7)
    yield from ten_thousand("20 years", 20 * YEAR, own_goal=10, repeats=2)
    yield against_the_port()
    yield against_the_first_release("1 year", YEAR)
    yield against_the_first_release("20 years", 20 * YEAR)
    yield first_compilation()
