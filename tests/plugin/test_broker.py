"""The broker, under strategies, sizers, analyzers and feeds that know nothing of it."""

import math
from datetime import timedelta
from zoneinfo import ZoneInfo

import backtrader as bt
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gp_backtrader as gp
from tests.markets import analysis, frame, own_cerebro, random_walk

PRICES = random_walk(5, 160)
QUIET = (100.0, 100.1, 99.9, 100.0)
IN_YEN = {"account_currency": "JPY", "spread": 0}


class Script(bt.Strategy):
    """Calls `steps[bar]` with itself, and keeps what it is told."""

    params = (("steps", {}),)

    def start(self):
        self.told = []

    def next(self):
        self.p.steps.get(len(self) - 1, id)(self)

    def notify_order(self, order):
        self.told.append((order.getordername(), order.getstatusname(), order.info.get("reason")))


def played(rows, steps, account=IN_YEN, cash=10_000, cerebro=None):
    cerebro = cerebro or own_cerebro(frame(rows), account=account)
    cerebro.broker.setcash(cash)
    cerebro.addstrategy(Script, steps=steps)
    [strategy] = cerebro.run()
    return strategy, strategy.analyzers.gpstats.trades


def test_any_strategy_fills_at_the_close_on_close_only_prices():
    steps = {0: lambda s: s.buy(size=100), 2: lambda s: s.close()}
    _, trades = played([100.0, 102.0, 101.0, 110.0], steps)
    assert trades[["entry_price", "exit_price", "profit"]].values.tolist() == [[100, 101, 100]]


def test_an_order_sent_between_a_feeds_bars_gets_no_stale_close():
    cerebro = own_cerebro(
        frame([100.0, 105.0, 107.0], freq="2D"), frame([1.0] * 5, freq="D"), account=IN_YEN
    )
    _, trades = played(None, {1: lambda s: s.buy(size=100)}, cerebro=cerebro)
    assert trades["entry_price"].tolist() == [105]


def test_any_strategy_is_stopped_out_inside_the_bar_and_loses_its_orders():
    def enter(strategy):
        strategy.buy(size=2_000)
        strategy.sell(size=2_000, exectype=bt.Order.Limit, price=120)

    strategy, trades = played([QUIET, QUIET, (100, 100, 90, 100), (100, 130, 100, 100)], {0: enter})
    # 10,000 + 2,000 (p - 100) is half of the margin, 2,000 p / 30.
    assert trades["exit_price"].tolist() == pytest.approx([190_000 / (2_000 - 1_000 / 30)])
    assert trades["reason"].tolist() == ["stop_out"] and not strategy.position
    assert ("Limit", "Canceled", None) in strategy.told
    assert strategy.told[-1] == ("Market", "Completed", "stop_out")


def test_the_stop_out_level_is_the_brokers():
    rows, steps = [QUIET, QUIET, (100, 100, 90, 100)], {0: lambda s: s.buy(size=2_000)}
    cerebro = own_cerebro(frame(rows), account=None)
    cerebro.broker = gp.ForexBroker(stop_out=0)
    cerebro.broker.addcommissioninfo(gp.ForexCommInfo(symbol="GBPJPY", **IN_YEN))
    assert played(None, steps, cerebro=cerebro)[1]["reason"].tolist() == ["end"]


@pytest.mark.parametrize(
    ("bar", "price", "reason"),
    [((103, 104, 98, 99), 103, "target"), ((100, 104, 98, 99), 99, "stop")],
)
def test_a_users_bracket_gets_the_same_order_of_events(bar, price, reason):
    def enter(strategy):
        strategy.buy_bracket(size=100, exectype=bt.Order.Market, stopprice=99, limitprice=102)

    _, trades = played([QUIET, QUIET, bar, QUIET], {0: enter})
    assert trades[["exit_price", "reason"]].values.tolist() == [[price, reason]]


class Scattergun(bt.Strategy):
    """One order at a time, of each kind in turn."""

    params = (("offset", 0.3),)

    def start(self):
        self.order, self.sent, self.told = None, 0, []

    def next(self):
        if self.order is None or not self.order.alive():
            side = 1 if self.sent % 2 else -1
            close, gap = self.data.close[0], side * self.p.offset
            kinds = [
                {},
                {"exectype": bt.Order.Limit, "price": close - gap, "valid": timedelta(days=3)},
                {"exectype": bt.Order.Stop, "price": close + gap},
                {"exectype": bt.Order.StopTrail, "trailamount": self.p.offset},
                {"exectype": bt.Order.Close},
                {
                    "exectype": bt.Order.StopLimit,
                    "price": close + gap,
                    "plimit": close + 2 * gap,
                    "valid": timedelta(days=5),
                },
                {"exectype": bt.Order.Limit, "price": close - gap},
            ]
            send = self.buy if side > 0 else self.sell
            self.order, self.sent = send(size=10, **kinds[self.sent % 7]), self.sent + 1

    def notify_order(self, order):
        figures = order.executed.price, order.executed.comm, order.created.price, order.size
        self.told.append((len(self), order.getstatusname(), *figures, self.broker.getvalue()))
        assert "Ref:" in str(order)


@settings(max_examples=25)
@given(
    st.integers(0, 10**6),
    st.sampled_from([0, 0.05]),
    st.sampled_from(
        [{}, {"commission": 0.001, "interest": 0.05}, {"commission": 1, "margin": 50, "mult": 3}]
    ),
)
def test_under_backtraders_own_schemes_it_does_what_the_stock_broker_does(seed, slippage, scheme):
    prices, told = random_walk(seed, 80).query("high > low"), []
    for broker in (bt.brokers.BackBroker(), gp.ForexBroker()):
        cerebro = bt.Cerebro()
        cerebro.broker = broker
        broker.setcommission(**scheme)
        broker.set_slippage_fixed(slippage)
        cerebro.adddata(bt.feeds.PandasData(dataname=prices))
        cerebro.addstrategy(Scattergun)
        told.append(pd.DataFrame(cerebro.run()[0].told))
    assert len(told[0]) > 5
    pd.testing.assert_frame_equal(*told, check_dtype=False)


class Buyer(bt.Strategy):
    params = (("indicator", None),)

    def __init__(self):
        self.p.indicator and self.p.indicator(past=2)

    def nextstart(self):
        self.buy(size=100_000)


def plain_cerebro(feed=None):
    cerebro = bt.Cerebro()
    cerebro.adddata(bt.feeds.PandasData(dataname=PRICES) if feed is None else feed)
    cerebro.broker.setcash(20_000)
    cerebro.broker.set_slippage_fixed(0.001, slip_out=True)
    cerebro.broker.addcommissioninfo(gp.ForexCommInfo(symbol="GBPJPY"))
    return cerebro


@pytest.mark.parametrize("part", ["feed", "indicator", "sizer", "analyzer"])
def test_each_of_our_classes_puts_it_in_place_with_the_cash_and_settings(part):
    cerebro = plain_cerebro(gp.PriceFeed(dataname=PRICES) if part == "feed" else None)
    broker = cerebro.broker
    cerebro.addstrategy(Buyer, indicator=gp.GPBands if part == "indicator" else None)
    {
        "sizer": lambda: cerebro.addsizer(gp.GPSizer),
        "analyzer": lambda: cerebro.addanalyzer(gp.GPStats),
    }.get(part, str)()
    position = cerebro.run()[0].position
    assert cerebro.broker is broker and isinstance(broker, gp.ForexBroker)
    assert broker.startingcash == 20_000 and position.size == 100_000
    assert round(position.price - 0.001, 3) in PRICES["open"].tolist()[:4]


def test_with_none_of_them_an_error_gives_the_line_to_add():
    cerebro = plain_cerebro()
    cerebro.addstrategy(Buyer)
    with pytest.raises(gp.InputError, match=r"cerebro.broker = gp.ForexBroker\(\)"):
        cerebro.run()


def test_a_users_own_broker_class_must_derive_from_ours():
    def final_equity(base):
        cerebro = own_cerebro(PRICES, account=None)
        cerebro.broker = type("Mine", (base,), {})()
        cerebro.broker.addcommissioninfo(gp.ForexCommInfo(symbol="GBPJPY"))
        return analysis(cerebro).equity.iloc[-1]

    with pytest.raises(gp.InputError, match=r"class Mine\(gp.ForexBroker\)"):
        final_equity(bt.brokers.BackBroker)
    assert final_equity(gp.ForexBroker) == pytest.approx(gp.backtest(PRICES).equity.iloc[-1])


class Capped(gp.ForexCommInfo):
    def getcommission(self, size, price):
        return min(super().getcommission(size, price), 3)


class Flat(gp.ForexCommInfo):
    def _getcommission(self, size, price, pseudoexec):
        return 3


@pytest.mark.parametrize("scheme", [Capped, Flat])
def test_a_schemes_own_fee_is_charged_and_margin_still_holds(scheme):
    cerebro = own_cerebro(frame([QUIET] * 5), account=None)
    cerebro.broker.addcommissioninfo(scheme(symbol="GBPJPY", account_currency="JPY"))
    steps = {0: lambda s: s.buy(size=3_100), 1: lambda s: s.buy(size=2_000), 2: lambda s: s.close()}
    strategy, trades = played(None, steps, cerebro=cerebro)
    assert ("Market", "Margin", None) in strategy.told
    assert trades[["lots", "costs"]].values.tolist() == [[0.02, 6]]
    assert math.isfinite(cerebro.broker.getcommissioninfo(strategy.data).get_leverage())


def test_the_stock_analyzers_see_the_true_leverage():
    cerebro = own_cerebro(frame([QUIET] * 4), account={"spread": 0})
    cerebro.addanalyzer(bt.analyzers.PyFolio)
    strategy, _ = played(None, {0: lambda s: s.sell(size=30_000)}, cerebro=cerebro)
    _, positions, _, leverage = strategy.analyzers.pyfolio.get_pf_items()
    assert leverage.tolist() == pytest.approx([0, 3, 3, 3])
    assert positions.iloc[-1].tolist() == pytest.approx([-30_000, 40_000])
    assert cerebro.broker.getcash() == 10_000 and cerebro.broker.get_margin() == pytest.approx(
        1_000
    )


def test_the_stock_sizers_size_each_entry_afresh_in_the_right_currency():
    def lots(sizer, **params):
        cerebro = own_cerebro(PRICES)
        cerebro.addsizer(sizer, **params)
        return analysis(cerebro).trades["lots"]

    assert set(lots(bt.sizers.FixedReverser, stake=10_000)) == {0.1}
    by_percent = lots(bt.sizers.PercentSizer, percents=90)
    assert by_percent[0] == 0.09 and by_percent.nunique() > len(by_percent) / 2


def test_a_target_percent_works_in_a_third_currency():
    rates = pd.Series(0.008, pd.date_range("2021-01-01", periods=20))
    account = {"account_currency": "USD", "conversion": rates, "spread": 0}
    strategy, _ = played([QUIET] * 3, {0: lambda s: s.order_target_percent(target=0.5)}, account)
    assert strategy.position.size == 5_000 / 0.8


def csv_feed(prices, folder, **params):
    prices.to_csv(folder / "bars.csv", date_format="%Y-%m-%d %H:%M:%S")
    path = str(folder / "bars.csv")
    return bt.feeds.GenericCSVData(dataname=path, volume=-1, openinterest=-1, **params)


@pytest.mark.parametrize("account", [(), None])
def test_feeds_whose_times_do_not_ascend_are_refused(tmp_path, account):
    hourly = random_walk(5, 160, freq="h")
    for strategy in (gp.GPVoteStrategy, Buyer):
        with pytest.raises(gp.InputError, match="give it a timeframe"):
            analysis(own_cerebro(csv_feed(hourly, tmp_path), account=account), strategy)
        with pytest.raises(gp.InputError, match="times must ascend"):
            analysis(
                own_cerebro(bt.feeds.PandasData(dataname=PRICES[::-1]), account=account), strategy
            )


@pytest.mark.parametrize("zone", ["US/Eastern", "Asia/Tokyo", "Europe/London"])
def test_a_feeds_time_zone_moves_no_date(tmp_path, zone):
    class Zone(ZoneInfo):  # backtrader wants the one method of pytz.
        def localize(self, time):
            return time.replace(tzinfo=self)

    account = {"swap_long": 2, "swap_short": -3, "account_currency": "USD"}
    found = analysis(own_cerebro(csv_feed(PRICES, tmp_path, tz=Zone(zone)), account=account))
    expected = gp.backtest(PRICES, **account)
    pd.testing.assert_frame_equal(found.trades, expected.trades)
    pd.testing.assert_series_equal(found.equity, expected.equity)


@pytest.mark.parametrize("modes", [{}, {"runonce": False}])
def test_a_second_feed_that_begins_late_delays_only_a_subclass_which_is_told(modes):
    found = analysis(own_cerebro(PRICES, PRICES[90:], **modes))
    pd.testing.assert_frame_equal(found.trades, gp.backtest(PRICES).trades)
    subclass = analysis(
        own_cerebro(PRICES, PRICES[90:], **modes), type("Mine", (gp.GPVoteStrategy,), {})
    )
    assert subclass.equity.index[0] == PRICES.index[90] and "another feed" in subclass.notes[0]


def test_the_feed_has_a_line_for_each_further_column():
    seen = []
    prices = PRICES[:3].assign(volume=[5, 6, 7], mood=[0.1, 0.2, 0.3], words="text")
    step = {2: lambda s: seen.extend([s.data.volume[0], s.data.mood[0], s.data.lines.mood[-1]])}
    played(None, step, cerebro=own_cerebro(prices))
    assert seen == [7, 0.3, 0.2]


def test_a_spread_line_in_points_is_refused():
    class WithSpread(bt.feeds.PandasData):
        lines = ("spread",)
        params = (("spread", -1),)

    with pytest.raises(gp.InputError, match="looks like points"):
        analysis(own_cerebro(WithSpread(dataname=PRICES.assign(spread=20))))


CRASH = [QUIET, QUIET, (100, 100.1, 90, 91)]


def sell_stop(size, price, **more):
    return lambda s: s.sell(size=size, price=price, **{"exectype": bt.Order.Stop} | more)


def each(*steps):
    return lambda strategy: [step(strategy) for step in steps]


@pytest.mark.parametrize(
    ("stops", "profit"),
    [
        ([sell_stop(1_000, 98), sell_stop(1_000, 99)], -3_000),
        ([sell_stop(2_000, 99, exectype=bt.Order.StopLimit, plimit=98)], -2_000),
        # Then 9,500 + 1,500 (p - 100) falls to half of the margin, 1,500 p / 30.
        ([sell_stop(500, 99)], -500 + 1_500 * (140_500 / 1_475 - 100)),
    ],
)
def test_stops_on_the_way_come_before_a_stop_out(stops, profit):
    _, trades = played(CRASH, {0: lambda s: s.buy(size=2_000), 1: each(*stops)})
    assert trades["profit"].tolist() == pytest.approx([profit])


def test_units_that_a_stop_order_adds_never_meet_the_prices_before_it():
    steps = {
        0: lambda s: s.buy(size=10),
        1: lambda s: s.buy(size=2_500, exectype=bt.Order.Stop, price=104),
    }
    _, trades = played([QUIET, QUIET, (100, 105, 99.9, 105)], steps)
    assert trades[["profit", "reason"]].values.tolist() == [[pytest.approx(2_550), "end"]]


def test_orders_on_one_side_fill_nearest_first():
    def buy_lower(strategy):
        strategy.buy(size=100, exectype=bt.Order.Limit, price=95)

    _, trades = played(
        CRASH, {0: lambda s: s.buy(size=100), 1: each(buy_lower, sell_stop(100, 99))}
    )
    assert trades[["entry_price", "exit_price"]].values.tolist() == [[100, 99], [95, 91]]


def test_a_stop_out_closes_each_of_backtraders_trades():
    strategy, _ = played(CRASH, {0: lambda s: [s.buy(size=1_000, tradeid=n) for n in (0, 1)]})
    assert [last.isclosed for *_, last in strategy._trades[strategy.data].values()] == [True, True]


def test_on_close_only_prices_a_bracket_is_live_at_the_next_close():
    terms = {"exectype": bt.Order.Market, "stopprice": 99.5, "limitprice": 101}
    _, trades = played([100.0, 99.0, 102.0], {0: lambda s: s.buy_bracket(size=100, **terms)})
    assert trades["exit_price"].tolist() == [99]


@pytest.mark.parametrize("slip_match", [True, False])
def test_on_close_only_prices_a_stop_pays_backtraders_slippage(slip_match):
    cerebro = own_cerebro(frame([100.0, 100.0, 99.0, 98.0]), account=IN_YEN)
    cerebro.broker.set_slippage_fixed(0.25, slip_match=slip_match)
    _, trades = played(
        None, {0: lambda s: s.buy(size=100), 1: sell_stop(100, 99.5)}, cerebro=cerebro
    )
    assert trades[["entry_price", "exit_price"]].values.tolist() == [[100.25, 98.75]]


def test_a_filler_has_one_turn_in_a_bar():
    cerebro = own_cerebro(frame([QUIET] * 4).assign(volume=100.0), account=IN_YEN)
    cerebro.broker.set_filler(bt.broker.fillers.FixedBarPerc(perc=100))
    steps = {0: lambda s: s.buy(size=100), 1: sell_stop(200, 99, exectype=bt.Order.Limit)}
    played(None, steps, cerebro=cerebro)
    assert len({fill.dt for fill in cerebro.broker.orders[-1].executed.exbits}) == 2


def test_backtraders_own_scheme_sizes_a_reversal_afresh_and_charges_every_night():
    cerebro = own_cerebro(random_walk(5, 160, "closes", freq="D"), account=None)
    cerebro.broker.setcommission(interest=0.365)
    cerebro.broker.setcash(1e6)
    cerebro.addsizer(bt.sizers.PercentSizerInt, percents=90)
    trades = analysis(cerebro).trades
    assert (trades["lots"] * trades["entry_price"]).between(7e5, 1.1e6).all()
    shorts = trades[trades["side"] == "short"]
    nights = (shorts["exit_time"] - shorts["entry_time"]).dt.days
    expected = -0.001 * nights * shorts["lots"] * shorts["entry_price"]
    assert len(shorts) > 3 and shorts["swap"].tolist() == pytest.approx(expected.tolist())


def test_backtraders_own_trades_are_kept_for_whatever_reads_them():
    cerebro = own_cerebro(PRICES, stdstats=False)
    cerebro.addanalyzer(bt.analyzers.TradeAnalyzer, _name="stock")
    ours = analysis(cerebro, stop=50, target=100)
    alone = analysis(own_cerebro(PRICES, stdstats=False), stop=50, target=100)
    assert ours.strategy.analyzers.stock.get_analysis().total.total == len(ours.trades) > 20
    assert ours.trades.equals(alone.trades)
