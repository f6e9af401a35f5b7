"""Several symbols in one account."""

import backtrader as bt
import numpy as np
import pandas as pd
import pytest

import gp_backtrader as gp
from gp_backtrader.research.luck.shuffles import shuffled_markets
from tests.markets import ENGINES, assert_same_ledger, frame, on_own_calendar, random_walk

PRICES = {
    "GBPJPY": random_walk(1, 200),
    "USDJPY": on_own_calendar(random_walk(2, 190, "closes", symbol="USDJPY"), 0, 0.1, 0),
}
QUIET = (100.0, 100.1, 99.9, 100.0)


def long_at_first(prices, votes):
    return np.where(np.arange(len(prices)) == 3, 100, 0)


def held(first, second, engine, **settings):
    prices = {
        "GBPJPY": frame([QUIET] * 4 + first),
        "USDJPY": frame([QUIET] * 4 + second, symbol="USDJPY"),
    }
    plain = {"account_currency": "JPY", "cash": 1e6, "spread": 0, "past": 2, "atr_period": 1}
    return gp.backtest(prices, signal=long_at_first, engine=engine, **plain | settings)


@pytest.mark.parametrize("engine", ENGINES)
def test_percent_is_shared_and_margin_is_the_accounts(engine):
    assert held([QUIET], [QUIET], engine, percent=20).trades["lots"].tolist() == [0.3, 0.3]
    crowded = held([QUIET], [QUIET], engine, lots=2)  # Each needs two thirds of the equity.
    assert crowded.trades["symbol"].tolist() == ["GBPJPY"] and crowded.stats["skipped_entries"] == 1
    assert crowded.by_symbol["trades"].to_dict() == {"GBPJPY": 1, "USDJPY": 0}


@pytest.mark.parametrize("engine", ENGINES)
def test_a_stop_out_closes_every_position_as_their_paths_run_together(engine):
    result = held([(100, 100, 90, 100)], [(100, 100, 95, 100)], engine, lots=1)
    # The cushion is 2,000,000 / 3 at the start, and falls by 1,500,000 less 1/60 of that.
    share = (2e6 / 3) / (1.5e6 * 59 / 60)
    assert result.trades["exit_price"].tolist() == pytest.approx(
        [100 - 10 * share, 100 - 5 * share]
    )
    assert set(result.trades["reason"]) == {"stop_out"}


def own_cerebro(**modes):
    cerebro = bt.Cerebro(**modes)
    for symbol, prices in PRICES.items():
        cerebro.adddata(gp.PriceFeed(dataname=prices))
        cerebro.broker.addcommissioninfo(gp.ForexCommInfo(symbol=symbol), name=symbol)
    cerebro.addanalyzer(gp.GPStats)
    return cerebro


@pytest.mark.parametrize("modes", [{}, {"runonce": False}, {"preload": False}])
def test_a_users_cerebro_trades_them_all_in_dollars_until_one_ends(modes):
    cerebro = own_cerebro(**modes)
    cerebro.optstrategy(gp.GPVoteStrategy, feeds="all", stop=[0, 60])
    for [run] in cerebro.run(maxcpus=1):
        expected = gp.backtest(PRICES, stop=run.p.stop)
        assert_same_ledger(run.analyzers.gpstats.ledger, expected)
    assert expected.settings["account_currency"] == "USD"
    assert "as USDJPY does" in expected.notes[-1]


class OneAverage(gp.GPVoteStrategy):
    def __init__(self):
        super().__init__()
        self.average = bt.ind.SMA(period=40)


class Averages(gp.GPVoteStrategy):
    def __init__(self):
        super().__init__()
        self.averages = {data: bt.ind.SMA(data.close, period=40) for data in self.datas}

    def vote(self):
        return super().vote() * (self.data.close[0] > self.averages[self.data][0])


def test_a_subclass_decides_each_feed_by_its_own_indicators():
    def above(prices, votes):
        return votes * (prices["close"] > prices["close"].rolling(40).mean())

    subclassed = gp.backtest(PRICES, strategy=Averages)
    assert_same_ledger(
        gp.backtest(PRICES, signal=above, start=subclassed.equity.index[0]), subclassed
    )
    with pytest.raises(gp.InputError, match="indicators are all on the first"):
        gp.backtest(PRICES, strategy=OneAverage)


def test_costs_by_symbol_and_buy_and_hold():
    result = gp.backtest(PRICES, spread={"usd/jpy": 0}, swap_long={"GBPJPY": {"2020-01-01": 1}})
    assert result.settings["spread"] == {"GBPJPY": 2, "USDJPY": 0}
    paid = result.by_symbol[["costs_paid", "swap_earned"]]
    assert (paid.loc["GBPJPY"] > 0).all() and (paid.loc["USDJPY"] == 0).all()
    assert sorted(result.buy_and_hold.trades["symbol"]) == list(PRICES)
    assert "USDJPY" in repr(result).split("Symbol")[1]


@pytest.mark.parametrize(
    ("prices", "settings", "message"),
    [
        (PRICES | {"gbp/jpy": PRICES["GBPJPY"]}, {}, "GBPJPY is given twice"),
        (PRICES, {"spread": {"EURUSD": 1}}, "EURUSD, which is not among GBPJPY, USDJPY"),
        (PRICES, {"cash": {"GBPJPY": 1}}, "the whole account's"),
        (PRICES | {"USDJPY": PRICES["USDJPY"].shift(900, "D")}, {}, "do not overlap"),
        (PRICES | {"USDJPY": PRICES["USDJPY"][-20:]}, {}, "USDJPY has too few bars"),
        ({"EURUSD": PRICES["GBPJPY"]}, {}, "prices of GBPJPY, not of EURUSD"),
        (PRICES, {"symbol": "GBPJPY"}, "with no symbol="),
    ],
)
def test_bad_portfolios_name_the_cause(prices, settings, message):
    with pytest.raises(gp.InputError, match=message):
        gp.backtest(prices, **settings)


def test_sweeps_and_walks_trade_the_whole_account():
    grid = {"past": [5, 20], "stop": [0, 60]}
    tables = [gp.optimize(PRICES, grid, engine=engine).table for engine in ENGINES]
    pd.testing.assert_frame_equal(*tables, rtol=1e-9)
    walks = [gp.walk_forward(PRICES, grid, train=60, test=7, engine=engine) for engine in ENGINES]
    assert_same_ledger(*walks)
    assert set(walks[0].trades["symbol"]) == set(PRICES)


def test_a_shuffle_keeps_together_what_happened_together():
    first = random_walk(1, 120).assign(volume=np.arange(1.0, 121), spread=np.arange(120) / 1000)
    twin = (first[["open", "high", "low", "close"]] ** 2 / 150).drop(first.index[[70, 90]])
    twin.attrs["symbol"] = "USDJPY"
    study = gp.backtest({"GBPJPY": first, "USDJPY": twin}).study
    one, other = next(shuffled_markets(study, 0)).prices.values()
    assert other.index.equals(twin.index) and other["close"].iloc[-1] == pytest.approx(
        twin["close"].iloc[-1]
    )
    moves = pd.concat([np.log(p["close"]).diff() for p in (one, other)], axis=1, sort=True).dropna()
    assert np.isclose(2 * moves.iloc[:, 0], moves.iloc[:, 1]).sum() == len(moves) - 2
    assert one["spread"].equals(first["spread"]) and not one["volume"].equals(first["volume"])
    sources = one["volume"].astype(int)[1:] - 1
    assert moves.iloc[:60, 0].tolist() == pytest.approx(
        np.log(first["close"]).diff().iloc[sources[:60]].tolist()
    )
