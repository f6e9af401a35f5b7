"""What is built on a sweep: more cores, rows and symbols, shuffles, walks and evolution."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import gp_backtrader as gp
from gp_backtrader.cli.sources import listed_symbols

from .markets import market
from .sweeps import CUTS, FORTY_FORECASTS, KERNELS, WARM_UP, YEAR, sweep
from .timing import Row, best_times, cost_row, duration, in_new_process, speed_row


def on_two_cores(engine: str, size: str, bars: int, grid: dict) -> Row:
    prices = market("independent", WARM_UP + bars, seed=3)
    runs = (partial(sweep, prices, grid, engine=engine, jobs=jobs) for jobs in (2, 1))
    return speed_row(f"{engine}, two cores, {size}", "one core", *best_times(*runs, repeats=3), 1.7)


TEN_MILLION = """
import time
from benchmarks.sweeps import FORTY_FORECASTS, market, sweep
from benchmarks.timing import peak_bytes
grid = FORTY_FORECASTS | {"trail": range(0, 1000)}
began = time.perf_counter()
sweep(market("independent", 329, seed=3), grid, jobs=None).best
print(time.perf_counter() - began, peak_bytes())
"""


def ten_million_rows() -> Iterator[Row]:
    seconds, peak = map(float, in_new_process(TEN_MILLION).split())
    what = "ten million rows, 1 year"
    yield Row(f"{what}, time", "a minute", seconds / 60, 1, False, duration(seconds))
    yield Row(f"{what}, memory", "3 GB", peak / 3e9, 1, False, f"{peak / 1e9:.2f} GB")


def pairs(count: int, start: str) -> dict:
    symbols = listed_symbols("all")[:count]
    return {symbol: gp.bundled_prices(symbol)[start:"2023"] for symbol in symbols}


def against_its_symbols(count: int, size: str, start: str) -> Row:
    prices = pairs(count, start)
    run = partial(sweep, grid=FORTY_FORECASTS, account_currency="USD", lots=0.01, cash=1e6)
    together, apart = best_times(
        partial(run, prices), lambda: [run(each) for each in prices.values()], repeats=3
    )
    return cost_row(f"10,000 rows, {count} pairs, {size}", "one by one", together, apart, 1.5)


PORTFOLIO = """
from benchmarks.searches import FORTY_FORECASTS, pairs, sweep
from benchmarks.timing import peak_bytes
sweep(pairs({count}, "2004"), FORTY_FORECASTS, lots=0.01, cash=1e6)
print(peak_bytes())
"""


def portfolio_memory() -> Row:
    few, many = (float(in_new_process(PORTFOLIO.format(count=count))) for count in (7, 28))
    what = "10,000 rows, 28 pairs, 20 years, memory"
    return Row(what, "7 pairs", many / few, 4, False, f"{many / 1e6:,.0f} MB")


def shuffles_and_walks() -> Iterator[Row]:
    year, years = market("reverting", WARM_UP + YEAR, seed=3), market("independent", 2_569, seed=3)
    swept, as_long = sweep(year, FORTY_FORECASTS), market("independent", WARM_UP + 16 * 500, seed=3)
    shuffles = len(swept.verdict(9, progress=False).shuffled_winners)
    verdict, one, walk, whole = best_times(
        lambda: swept.verdict(9, progress=False),
        lambda: sweep(year, FORTY_FORECASTS),
        lambda: gp.walk_forward(years, FORTY_FORECASTS, jobs=1, progress=False).stats,
        lambda: sweep(as_long, FORTY_FORECASTS),
    )
    yield cost_row("a shuffle", "the sweep", verdict / shuffles, one, 1.5)
    yield cost_row("`walk_forward`, 16 folds of 500", "a sweep of 8,000 bars", walk, whole, 1.5)


def evolution(markets: int = 21) -> Row:
    """Neither this grid of 4 million rows nor these markets had a part in tuning the search."""
    grid = KERNELS | {"horizon": [3, 5, 8, 12], "trail": range(0, 500, 25)}
    grid |= {"stop": range(10, 510, 10), "target": range(10, 510, 10)}
    ranks = []
    for seed in range(markets):
        prices = market("clustered", WARM_UP + YEAR, seed, close_only=seed % 3 == 0)
        found = sweep(prices, grid, method="evolve", samples=5_000).table["sharpe"][0]
        table = sweep(prices, grid, jobs=None).table
        ranks.append(1 + np.argmax(table["sharpe"].to_numpy() == found))
    what, detail = "`evolve`, 5,000 runs, median rank", f"{markets} markets; at worst {max(ranks)}"
    return Row(what, "all 4 million rows", np.median(ranks), 10, False, detail)


def measure() -> Iterator[Row]:
    trails = {"trail": range(0, 1000, 10)}
    yield on_two_cores("compiled", "a million rows, 1 year", YEAR, FORTY_FORECASTS | trails)
    yield on_two_cores("optstrategy", "300 rows", YEAR, KERNELS | CUTS | {"horizon": [3, 5, 8]})
    yield from ten_million_rows()
    for count in (3, 28):
        yield against_its_symbols(count, "1 year", "2022-09-25")
        yield against_its_symbols(count, "20 years", "2004")
    yield portfolio_memory()
    yield from shuffles_and_walks()
    yield evolution()
