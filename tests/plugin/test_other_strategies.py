"""The sizer, the account and the analyzer under strategies that know nothing of them."""

import backtrader as bt
import numpy as np
import pandas as pd
import pytest

import gp_backtrader as gp
from tests.markets import analysis, frame, own_cerebro, random_walk

PRICES = random_walk(11, 300)


class Crossover(bt.Strategy):
    params = (("reverses", True),)

    def __init__(self):
        self.crosses = [
            bt.ind.CrossOver(data.close, bt.ind.SMA(data, period=4)) for data in self.datas
        ]

    def next(self):
        for data, cross in zip(self.datas, self.crosses, strict=True):
            if self.p.reverses and cross[0]:
                self.close(data)
            if cross[0] > 0:
                self.buy(data)
            elif cross[0] < 0 and (self.p.reverses or self.getposition(data)):
                self.sell(data)


def sized(*feeds, sizing=(), modes=(), **params):
    cerebro = own_cerebro(*feeds, **dict(modes))
    cerebro.addsizer(gp.GPSizer, lots=0.3, **dict(sizing))
    return analysis(cerebro, Crossover, **params)


@pytest.mark.parametrize("modes", [{}, {"preload": False}, {"exactbars": 1}])
def test_lots_are_cut_after_losses_only_when_atr_is_forecast_to_rise(modes):
    trades = sized(PRICES, modes=modes, reverses=False).trades
    previous = PRICES["close"].shift()
    true_range = np.maximum(PRICES["high"], previous) - np.minimum(PRICES["low"], previous)
    atr = true_range.rolling(14).mean().dropna()
    rising = pd.Series(gp.forecast(atr).mean.sum(axis=1) > 0, atr.index)
    rising_when_decided = rising.reindex(PRICES.index, fill_value=False).shift(fill_value=False)

    losses, expected = 0, []
    for trade in trades.itertuples():
        cut = losses if rising_when_decided[trade.entry_time] else 0
        expected.append(max(round(0.3 - 0.1 * cut, 2), 0.01))
        losses = 0 if trade.pips > 0 else losses + (trade.pips < 0)
    assert trades["lots"].tolist() == expected
    assert set(expected) == {0.3, 0.2, 0.1, 0.01}
    assert set(trades["side"]) == {"long"}  # A bare sell() closed each of them.
    assert trades["entry_time"][0] < PRICES.index[20]  # The host was not delayed.


def test_each_feed_keeps_its_own_losses():
    other = random_walk(12, 300)
    together = sized(PRICES, other).trades
    apart = pd.concat([sized(PRICES).trades, sized(other).trades])
    by_entry = ["entry_time", "entry_price"]
    assert together["lot_cut"].any() and set(together["side"]) == {"long", "short"}
    pd.testing.assert_frame_equal(
        together.sort_values(by_entry, ignore_index=True),
        apart.sort_values(by_entry, ignore_index=True),
    )


class Orders(bt.Strategy):
    """Sends `sizes`, one a bar."""

    params = (("sizes", ()), ("feeds", ()))

    def start(self):
        self.outcomes = []

    def next(self):
        bar = len(self) - 1
        if bar < len(self.p.sizes) and (size := self.p.sizes[bar]):
            data = self.datas[self.p.feeds[bar] if self.p.feeds else 0]
            (self.buy if size > 0 else self.sell)(data, abs(size))

    def notify_order(self, order):
        if not order.alive():
            self.outcomes.append(order.getstatusname())


@pytest.mark.parametrize(
    ("sizes", "feeds", "outcomes", "held"),
    [
        ([300_000], (), ["Completed"], 300_000),  # All that 10,000 can margin at 30 to 1.
        ([301_000], (), ["Margin"], 0),
        ([-301_000], (), ["Margin"], 0),
        ([200_000, 200_000], (), ["Completed", "Margin"], 200_000),
        ([200_000, -400_000], (), ["Completed", "Completed"], -200_000),
        ([200_000, -600_000], (), ["Completed", "Margin"], 0),  # It closes, and cannot reverse.
        ([200_000, 200_000], (1, 0), ["Completed", "Margin"], 0),
    ],
)
def test_margin_is_enforced(sizes, feeds, outcomes, held):
    cerebro = own_cerebro(frame([150.0] * 5), frame([150.0] * 5), account={"spread": 0})
    cerebro.addstrategy(Orders, sizes=sizes, feeds=feeds)
    [strategy] = cerebro.run()
    assert (strategy.outcomes, strategy.position.size) == (outcomes, held)
    assert strategy.analyzers.gpstats.get_analysis()["skipped_entries"] == outcomes.count("Margin")


def test_scaling_in_and_out_is_one_trade_with_its_swap():
    prices = frame([(price, price + 1, price - 1, price) for price in (99, 100, 102, 104, 108, 50)])
    account = {"account_currency": "JPY", "spread": 2, "swap_long": 1}
    found = analysis(own_cerebro(prices, account=account), Orders, sizes=[100, 100, -50, -150])
    [trade] = found.trades.itertuples()
    assert (trade.lots, trade.entry_price, trade.exit_price) == (0.002, 101, 107)
    # Tuesday night on 100 units, the triple Wednesday on 200, and Thursday on 150.
    assert (trade.costs, trade.swap) == pytest.approx((4, 1 + 6 + 1.5))
    assert found.get_analysis()["net_profit"] == trade.profit == pytest.approx(1_204.5)


def test_mixed_up_money_is_refused():
    euros = frame([1.1] * 5, symbol="EURUSD")
    with pytest.raises(ValueError, match="EURUSD is priced by the ForexCommInfo of GBPJPY"):
        analysis(own_cerebro(euros), Orders, sizes=[1_000])

    cerebro = own_cerebro(euros)
    cerebro.broker.addcommissioninfo(gp.ForexCommInfo(symbol="EURUSD"), name="EURUSD")
    with pytest.raises(ValueError, match="cannot be in GBP and USD"):
        analysis(cerebro, Orders, sizes=[1_000])


@pytest.mark.parametrize("target", [0.5, -0.5])
def test_a_target_percent_is_held_steady(target):
    class Targeting(bt.Strategy):
        def next(self):
            self.order_target_percent(target=target)

    cerebro = own_cerebro(frame([150.0] * 9), account={"spread": 0})
    cerebro.addstrategy(Targeting)
    assert cerebro.run()[0].position.size == pytest.approx(10_000 * target, abs=1)
    assert cerebro.broker.getcash() == cerebro.broker.getvalue() == 10_000
