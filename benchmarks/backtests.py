"""One backtest, through Python and through a user's own Cerebro."""

import backtrader as bt
import pandas as pd

import gp_backtrader as gp

from .markets import market
from .straight_port import StraightPort, port_cerebro
from .timing import Row, best_times, duration, in_new_process, versus


def straight_port(prices: pd.DataFrame) -> None:
    cerebro = port_cerebro(prices)
    cerebro.addstrategy(StraightPort)
    cerebro.run()


def own_cerebro(prices: pd.DataFrame) -> None:
    cerebro = bt.Cerebro(stdstats=False)
    cerebro.adddata(gp.PriceFeed(dataname=prices))
    cerebro.broker.addcommissioninfo(gp.ForexCommInfo(symbol="GBPJPY"))
    cerebro.addanalyzer(gp.GPStats)
    cerebro.addstrategy(gp.GPVoteStrategy)
    cerebro.run()


MINUTES = """
import time, gp_backtrader as gp
from benchmarks.markets import market
from benchmarks.timing import peak_bytes
prices = market("independent", {bars}, seed=2, freq="min")
gp.backtest(prices[:99])
began = time.perf_counter()
gp.backtest(prices, lots=0.01, cash=1e6, past=37, trail=25, swap_long=1)
print((time.perf_counter() - began) / len(prices), peak_bytes())
"""


def measure() -> list[Row]:
    rows = []
    for size, bars, repeats in (("250 bars", 284, 20), ("20 years", 5_200, 7)):
        prices = market("independent", bars, seed=2)
        runs = (gp.backtest, own_cerebro, straight_port)
        *ours, peer = best_times(
            *(lambda run=run, p=prices: run(p) for run in runs), repeats=repeats
        )
        for name, mine in zip(("`backtest`", "own Cerebro"), ours, strict=True):
            rows.append(
                Row(
                    f"{name}, {size}, speed",
                    "straight port",
                    peer / mine,
                    2,
                    True,
                    versus(mine, peer),
                )
            )

    (small, small_peak), (large, large_peak) = (
        map(float, in_new_process(MINUTES.format(bars=bars)).split()) for bars in (10**5, 10**6)
    )
    what, peer_name = "`backtest`, a million minute bars", "100,000 bars"
    return [
        *rows,
        Row(f"{what}, time a bar", peer_name, large / small, 1.5, False, duration(large)),
        Row(
            f"{what}, memory",
            peer_name,
            large_peak / small_peak,
            10,
            False,
            f"{large_peak / 1e6:,.0f} MB",
        ),
    ]
