import subprocess
import sys
from datetime import datetime

import backtrader as bt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

import gp_backtrader as gp
from tests.markets import ROOT, analysis, markets, own_cerebro, random_walk, strategy_settings

PRICES = random_walk(5, 160, "mixed")
ACCOUNT = {"swap_long": 2, "swap_short": -3, "account_currency": "USD"}
EXITS = {"stop": 70, "target": 120, "trail": 50}


def assert_same_run(found, expected):
    pd.testing.assert_frame_equal(found.trades, expected.trades)
    pd.testing.assert_series_equal(found.equity, expected.equity)


@settings(max_examples=12)
@given(markets, strategy_settings)
@pytest.mark.parametrize("modes", [{"runonce": False}, {"preload": False}, {"exactbars": 1}])
def test_the_same_trades_in_every_mode(modes, prices, given_settings):
    found = analysis(own_cerebro(prices, account=ACCOUNT, **modes), **given_settings)
    assert_same_run(found, gp.backtest(prices, **given_settings, **ACCOUNT))


def test_the_same_trades_on_the_stock_feeds(tmp_path):
    PRICES.assign(volume=0, interest=0).to_csv(tmp_path / "bars.csv")
    expected = gp.backtest(PRICES, start="2021-03-01", **EXITS, **ACCOUNT)
    assert len(expected.trades) > 20
    from_file = bt.feeds.BacktraderCSVData(dataname=str(tmp_path / "bars.csv"))
    for feed in (bt.feeds.PandasData(dataname=PRICES), from_file):
        found = analysis(own_cerebro(feed, account=ACCOUNT), start="2021-03-01", **EXITS)
        assert_same_run(found, expected)


@pytest.mark.parametrize("modes", [{}, {"preload": False}])
def test_the_feed_honours_its_dates(modes):
    feed = gp.PriceFeed(dataname=PRICES, fromdate=datetime(2021, 2, 1), todate=datetime(2021, 6, 1))
    expected = gp.backtest(PRICES["2021-02-01":"2021-06-01"])
    assert_same_run(analysis(own_cerebro(feed, **modes)), expected)


@pytest.mark.parametrize("modes", [{}, {"runonce": False}])
def test_a_second_feed_with_other_dates_changes_nothing(modes):
    prices, every_day = random_walk(5, 160), random_walk(6, 220, freq="D")
    found = analysis(own_cerebro(prices, every_day, account=ACCOUNT, **modes), **EXITS)
    assert_same_run(found, gp.backtest(prices, **EXITS, **ACCOUNT))


@pytest.mark.parametrize("maxcpus", [1, 2])
def test_optstrategy_sweeps_sizing_settings_too(gbpjpy, maxcpus):
    prices = gbpjpy["2022-06":"2023"]
    cerebro = own_cerebro(prices, account=ACCOUNT, maxcpus=maxcpus)
    grid = {"kernel": ["linear", "matern"], "decrease_factor": [0, 3]}
    cerebro.optstrategy(gp.GPVoteStrategy, start="2023-01-01", **grid)
    equities = set()
    for [run] in cerebro.run():
        swept = {name: getattr(run.p, name) for name in grid}
        expected = gp.backtest(prices, start="2023-01-01", **swept, **ACCOUNT)
        assert_same_run(run.analyzers.gpstats, expected)
        assert run.analyzers.gpstats.get_analysis() == expected.stats
        equities.add(expected.stats["final_equity"])
    assert len(equities) == 4


def test_the_brokers_own_figures_agree_with_ours():
    cerebro = own_cerebro(random_walk(5, 160), account=ACCOUNT)
    cerebro.addanalyzer(bt.analyzers.TradeAnalyzer)
    cerebro.addstrategy(gp.GPVoteStrategy, **EXITS)
    analyzers = cerebro.run()[0].analyzers
    closed = analyzers.gpstats.trades.query("reason != 'end'")
    assert analyzers.tradeanalyzer.get_analysis().pnl.net.total == pytest.approx(
        closed["profit"].sum()
    )


def test_the_brokers_cheat_on_close_setting_is_left_as_found():
    cerebro = own_cerebro(random_walk(5, 60, "closes"))
    assert len(analysis(cerebro).trades) > 0
    assert cerebro.broker.p.coc is False


def test_an_added_sizer_replaces_ours_but_may_silence_nothing():
    cerebro = own_cerebro(PRICES)
    cerebro.addsizer(bt.sizers.FixedSize, stake=5_000)
    assert set(analysis(cerebro).trades["lots"]) == {0.05}

    cerebro = own_cerebro(PRICES)
    cerebro.addsizer(gp.GPSizer)
    with pytest.raises(ValueError, match="would silence the strategy's decrease_factor"):
        analysis(cerebro, decrease_factor=0)


def test_an_added_gpsizer_forecasts_atr_like_the_strategy():
    cerebro = own_cerebro(PRICES)
    cerebro.addsizer(gp.GPSizer, percent=20, atr_period=9)
    expected = gp.backtest(PRICES, kernel="linear", past=8, percent=20, atr_period=9)
    assert_same_run(analysis(cerebro, kernel="linear", past=8), expected)


def test_without_our_account_it_trades_single_units_on_the_brokers_scheme():
    cerebro = own_cerebro(random_walk(5, 160), account=None)
    cerebro.broker.setcommission(commission=0.001)
    found = analysis(cerebro, decrease_factor=0)
    first = found.trades.iloc[0]
    assert first["lots"] == 1_000 // random_walk(5, 160)["close"].iloc[34]
    assert first["costs"] == pytest.approx(
        0.001 * first["lots"] * (first["entry_price"] + first["exit_price"])
    )
    assert found.equity.iloc[-1] == pytest.approx(10_000 + found.trades["profit"].sum())


def test_many_trades_are_all_logged_though_their_orders_are_dropped():
    result = gp.backtest(random_walk(8, 2_500), past=2, lots=0.01, **EXITS)
    assert len(result.trades) > 1_000
    assert result.stats["net_profit"] == pytest.approx(result.trades["profit"].sum())


def test_bad_input_in_a_users_cerebro():
    holed = PRICES.copy()
    holed.iloc[80] = np.nan
    for feed, params, message in [
        (PRICES[:30], {}, "36 are needed"),
        (PRICES, {"start": "2030-01-01"}, "no bars from start"),
        (PRICES, {"treshold": 3}, "did you mean"),
        (bt.feeds.PandasData(dataname=holed), {}, "2021-04-26 00:00:00 has a NaN"),
    ]:
        with pytest.raises(ValueError, match=message):
            analysis(own_cerebro(feed), **params)


PLOT = """
import backtrader as bt, backtrader.plot, matplotlib
import gp_backtrader as gp
matplotlib.use("Agg")
cerebro = bt.Cerebro()
cerebro.adddata(gp.PriceFeed(dataname=gp.bundled_prices("GBPJPY")["2023":"2023"]))
cerebro.broker.addcommissioninfo(gp.ForexCommInfo(symbol="GBPJPY"))
cerebro.addstrategy(gp.GPVoteStrategy, stop=100)
cerebro.addindicator(gp.GPBands)
cerebro.run()
[[figure]] = cerebro.plot(iplot=False)
print([text.get_text() for text in figure.findobj(matplotlib.text.Text)])
"""


def test_cerebro_plots_it_all():
    legends = subprocess.check_output([sys.executable, "-c", PLOT], cwd=ROOT, text=True)
    assert all(name in legends for name in ("GPForecast (matern, 20)", "GPBands", "GBPJPY", "buy"))


@pytest.mark.parametrize("slip_match", [True, False])
def test_slippage_on_close_only_prices_costs_just_the_slippage(slip_match):
    prices, fixed = random_walk(5, 160, "closes"), {"lots": 0.1, "decrease_factor": 0}
    cerebro = own_cerebro(prices)
    cerebro.broker.set_slippage_fixed(0.01, slip_match=slip_match)
    slipped, exact = analysis(cerebro, **fixed).trades, gp.backtest(prices, **fixed).trades
    assert (exact["pips"] - slipped["pips"]).tolist() == pytest.approx([2] * (len(exact) - 1) + [1])


def test_orders_that_fill_slowly_do_not_pile_up():
    cerebro = own_cerebro(bt.feeds.PandasData(dataname=random_walk(5, 160).assign(volume=10_000)))
    cerebro.broker.set_filler(bt.broker.fillers.FixedSize())
    assert set(analysis(cerebro, lots=0.3, decrease_factor=0, stop=900).trades["lots"][:-1]) == {
        0.3
    }


class Meddler(gp.GPVoteStrategy):
    """Closes all of its position on Fridays, and halves it on Wednesdays."""

    params = (("carries_on", False),)

    def next(self):
        weekday = self.data.datetime.date().weekday()
        if weekday in (2, 4):
            self.close(size=self.position.size // (2 if weekday == 2 else 1))
        if self.p.carries_on or weekday not in (2, 4):
            super().next()


@pytest.mark.parametrize("carries_on", [False, True])
@pytest.mark.parametrize("shape", ["bars", "closes"])
def test_a_subclasss_own_exits_open_nothing_and_fill_like_ours(shape, carries_on):
    prices = random_walk(5, 400, shape)
    trades = gp.backtest(prices, strategy=Meddler, carries_on=carries_on, stop=90, target=60).trades
    assert trades["vote"].notna().all() and {"stop", "target", "signal"} <= set(trades["reason"])
    closed_on = trades.query("reason == 'signal'")["exit_time"].dt.day_name()
    assert set(closed_on) <= (
        {"Monday", "Thursday"} if shape == "bars" else {"Friday", "Wednesday"}
    )


def test_a_shared_account_is_refused():
    class Depositor(gp.GPVoteStrategy):
        def nextstart(self):
            self.broker.add_cash(5_000)

    with pytest.raises(ValueError, match="cash added during the run"):
        analysis(own_cerebro(PRICES), Depositor)
    for other, message in ((gp.GPVoteStrategy, "share a position"), (bt.Strategy, "own Cerebro")):
        cerebro = own_cerebro(PRICES)
        cerebro.addstrategy(other)
        with pytest.raises(ValueError, match=message):
            analysis(cerebro)


class Widening(gp.GPVoteStrategy):
    def vote(self):
        self.p.stop, self.p.lots = (40, 0.1) if len(self.data) < 100 else (90, 0.2)
        return super().vote()


class Swing(gp.GPVoteStrategy):
    def levels(self, side, price):
        return self.data.low[0] - 0.1 if side > 0 else self.data.high[0] + 0.1, None


def test_a_subclass_can_change_its_settings_as_it_runs():
    prices = random_walk(5, 160)
    trades = gp.backtest(prices, strategy=Widening, decrease_factor=0).trades
    pips = (trades["stop"] - prices["close"].shift()[trades["entry_time"]].to_numpy()).abs() * 100
    late = trades["entry_time"] >= prices.index[100]
    assert pips.round(6).tolist() == np.where(late, 90, 40).tolist()
    assert trades["lots"].tolist() == np.where(late, 0.2, 0.1).tolist()

    class Forgetful(gp.GPVoteStrategy):
        def next(self):
            self.p.past = 30
            super().next()

    with pytest.raises(gp.InputError, match="past cannot change during a run"):
        gp.backtest(prices, strategy=Forgetful)


def test_a_subclass_can_set_an_entrys_levels_and_be_sized_by_them():
    prices = random_walk(5, 160)
    result = gp.backtest(
        prices, strategy=Swing, risk=1, decrease_factor=0, account_currency="JPY", cash=1e7
    )
    trades = result.trades
    decided = prices.shift().loc[trades["entry_time"]].reset_index(drop=True)
    stops = (decided["low"] - 0.1).where(trades["side"] == "long", decided["high"] + 0.1)
    assert (
        trades["stop"].tolist() == pytest.approx(stops.tolist()) and trades["target"].isna().all()
    )
    assert trades["lots"][0] == np.floor(100 / abs(decided["close"][0] - stops[0]) + 1e-6) / 100
    assert "stop" in set(trades["reason"])


def test_waiting_entries_and_their_exits_are_real_orders():
    class Listener(gp.GPVoteStrategy):
        def start(self):
            self.told = set()

        def notify_order(self, order):
            self.told.add((order.getordername(), order.getstatusname()))

    cerebro = own_cerebro(random_walk(5, 300))
    cerebro.addstrategy(Listener, entry_offset=60, expiry=2, stop=70, target=70)
    told = cerebro.run()[0].told
    assert {
        ("Limit", status) for status in ("Accepted", "Completed", "Expired", "Canceled")
    } <= told
    assert ("Stop", "Completed") in told


def test_the_bands_are_drawn_at_the_close_that_they_forecast():
    cerebro = own_cerebro(PRICES)
    cerebro.addindicator(gp.GPBands)
    [bands] = cerebro.run()[0].getindicators()
    bands._plotinit()
    made = gp.forecast(PRICES["close"]).levels[:, 0]
    np.testing.assert_allclose(bands.mid.array, made)
    np.testing.assert_allclose(bands.mid.plotrange(30, len(PRICES)), made[29:-1])
