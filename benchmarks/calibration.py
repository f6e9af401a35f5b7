"""How often the verdict cries "significant" with nothing to find, and finds what is there."""

import math

import gp_backtrader as gp

from .markets import NULL_KINDS, market
from .timing import Row

GRID = {"kernel": ["linear", "matern"], "past": [5, 10, 20], "horizon": [3, 5], "noise": [0.1, 10]}
MARKETS = 400


def share_significant(kind: str, close_only: bool, bars: int, markets: int, shuffles: int) -> float:
    grid = GRID | ({} if close_only else {"stop": [0, 100]})
    verdicts = (
        gp.optimize(
            market(kind, 34 + bars, seed, close_only), grid, engine="compiled", jobs=1
        ).verdict(shuffles, seed, progress=False)
        for seed in range(markets)
    )
    return sum(verdict.significant for verdict in verdicts) / markets


def false_alarm_limit(markets: int) -> float:
    """5%, plus two standard errors."""
    return 0.05 + 2 * math.sqrt(0.05 * 0.95 / markets)


def measure() -> list[Row]:
    rows = []
    for close_only, shape in ((True, "close-only"), (False, "full bars")):
        for kind in NULL_KINDS:
            share = share_significant(kind, close_only, 250, MARKETS, shuffles=199)
            limit = round(100 * false_alarm_limit(MARKETS), 1)
            what = f"% significant, {kind} returns, {shape}"
            rows.append(
                Row(what, "nothing to find", 100 * share, limit, False, f"{MARKETS} markets")
            )
        share = share_significant("reverting", close_only, 1_000, 60, shuffles=199)
        what = f"% significant, autocorrelation -0.2, {shape}"
        rows.append(Row(what, "a real edge", 100 * share, 80, True, "60 markets of 1,000 bars"))
    return rows
