"""How often each test for luck passes a market with nothing to find, and finds what is there."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pandas as pd

import gp_backtrader as gp

from .markets import NULL_KINDS, correlated, market
from .timing import Row

GRID = {"kernel": ["linear", "matern"], "past": [5, 10, 20], "horizon": [3, 5], "noise": [0.1, 10]}
STOPS = GRID | {"stop": [0, 100]}
QUIETLY = {"engine": "compiled", "jobs": 1, "progress": False}
MARKETS, WARM_UP, YEAR, SHUFFLES = 300, 34, 250, 99

Passes = dict[str, bool]  # Whether one market passed each test, by the test's name.


def made_up(kind: str, bars: int, seed: int) -> pd.DataFrame:
    """Every other market is close-only."""
    return market(kind, WARM_UP + bars, seed, close_only=seed % 2 == 0)


def significant(found: gp.Sweep | gp.WalkForward, seed: int, shuffles: int = SHUFFLES) -> bool:
    return found.verdict(shuffles, seed, progress=False).significant


def a_sweep(kind: str, seed: int, bars: int = YEAR, shuffles: int = SHUFFLES) -> Passes:
    """With as many bars again on each side of the tested ones."""
    prices = made_up(kind, 3 * bars, seed)
    start, end = prices.index[[-2 * bars, -bars - 1]]
    sweep = gp.optimize(prices, STOPS, start=start, end=end, **QUIETLY)
    verdict = sweep.verdict(shuffles, seed, progress=False)
    return {
        "a sweep": verdict.significant,
        '"held up"': verdict.held_up,
        "a deflated Sharpe ratio of 0.95": (verdict.deflated_sharpe or 0) >= 0.95,
    }


def a_walk(kind: str, seed: int, bars: int = 4 * YEAR, shuffles: int = SHUFFLES) -> Passes:
    walk = gp.walk_forward(made_up(kind, bars, seed), STOPS, **QUIETLY)
    return {"a walk": significant(walk, seed, shuffles)}


def an_evolution(kind: str, seed: int) -> Passes:
    grid = {"past": [5, 20], "stop": range(20, 400, 10), "target": range(20, 400, 10)}
    sweep = gp.optimize(made_up(kind, YEAR, seed), grid, method="evolve", samples=200, **QUIETLY)
    return {"an `evolve` search": significant(sweep, seed)}


def with_the_trend(prices: pd.DataFrame, votes: pd.Series, trend: int = 20) -> pd.Series:
    above = prices["close"] > prices["close"].rolling(trend).mean()
    return votes.where((votes > 0) == above, 0)


def a_signal(kind: str, seed: int) -> Passes:
    grid = {"trend": [3, 10, 30], "kernel": ["linear", "matern"], "stop": [0, 50, 100]}
    sweep = gp.optimize(made_up(kind, YEAR, seed), grid, signal=with_the_trend, **QUIETLY)
    return {"a search over a signal": significant(sweep, seed)}


def a_portfolio(kind: str, seed: int) -> Passes:
    prices = correlated(kind, WARM_UP + YEAR, seed, close_only=seed % 2 == 0)
    return {"three correlated pairs": significant(gp.optimize(prices, STOPS, **QUIETLY), seed)}


def a_fresh_path(seed: int) -> Passes:
    seen, fresh = (
        gp.backtest(made_up("independent", 4 * YEAR, each), engine="compiled")
        for each in (seed, seed + 10**6)
    )
    limit = np.percentile(seen.drawdowns(seed=seed)["max_drawdown_pct"], 95)
    return {"passed": fresh.stats["max_drawdown_pct"] > limit}


def percent_passing(test: Callable[[int], Passes], markets: int = MARKETS) -> pd.Series:
    with ProcessPoolExecutor() as pool:
        return 100 * pd.DataFrame(pool.map(test, range(markets), chunksize=10)).mean()


def false_alarm_limit(markets: int) -> float:
    """5%, plus two standard errors."""
    return 5 + 200 * math.sqrt(0.05 * 0.95 / markets)


def false_alarms(test: Callable[[str, int], Passes]) -> list[Row]:
    found = pd.DataFrame({kind: percent_passing(partial(test, kind)) for kind in NULL_KINDS})
    rows = []
    for name, by_kind in found.iterrows():
        # The deflated ratio asks only whether the return is above nothing, which drift is.
        worst = by_kind.drop("drifting" if "deflated" in name else []).max()
        detail = ", ".join(f"{kind} {share:.1f}" for kind, share in by_kind.items())
        limit = round(false_alarm_limit(MARKETS), 1)
        rows.append(Row(f"{name}, % passed", "nothing to find", worst, limit, False, detail))
    return rows


def power(test: Callable[..., Passes]) -> list[Row]:
    found = percent_passing(partial(test, "reverting", bars=10 * YEAR, shuffles=39))
    peer = "autocorrelation -0.2, 2,500 bars"
    return [Row(f"{name}, % passed", peer, share, 80) for name, share in found.items()]


def measure() -> Iterator[Row]:
    for test in (a_sweep, a_walk, an_evolution, a_signal, a_portfolio):
        yield from false_alarms(test)
    for test in (a_sweep, a_walk):
        yield from power(test)
    [passed] = percent_passing(a_fresh_path, 1_000)
    what = "a fresh path's drawdown, % above"
    yield Row(what, "the 95th percentile of `drawdowns()`", passed, 12, False, "1,000 markets")
