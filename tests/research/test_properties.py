import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gp_backtrader as gp
from gp_backtrader.engines.loop.engine import LoopEngine
from gp_backtrader.settings.account import AccountSettings
from gp_backtrader.settings.strategy import StrategySettings
from tests.markets import (
    ENGINES,
    any_settings,
    assert_same_ledger,
    assert_same_stats,
    frame,
    markets,
    other_values,
    portfolios,
    random_walk,
    symbols,
)


def assert_books_balance(result):
    cash, trades = result.settings["cash"], result.trades
    money_moved = cash + trades["profit"].abs().sum()
    final = pytest.approx(cash + trades["profit"].sum(), abs=1e-11 * money_moved)
    assert result.stats["final_equity"] == result.equity.iloc[-1] == final
    assert result.by_symbol["net_profit"].sum() + cash == final


def assert_engines_agree(prices, given_settings):
    result, looped = (gp.backtest(prices, engine=name, **given_settings) for name in ENGINES)
    assert_same_ledger(looped, result)
    assert_same_ledger(LoopEngine(compiled=False).ledger(result.study), result)
    swept = gp.optimize(prices, {}, engine="compiled", objective="sortino", **given_settings)
    assert_same_stats(swept.table.iloc[0], result.stats)
    assert_books_balance(result)
    return result


@settings(max_examples=300)
@given(markets, symbols, any_settings)
def test_the_books_balance_and_the_engines_agree(prices, symbol, given_settings):
    prices.attrs["symbol"] = symbol
    result = assert_engines_agree(prices, given_settings)
    used, trades = result.settings, result.trades
    steps = trades["lots"].to_numpy() / used["lot_step"]
    assert steps == pytest.approx(steps.round(), rel=1e-9)
    assert trades["lots"].between(used["lot_min"], used["lot_max"] or np.inf).all()
    assert (trades["entry_time"].to_numpy()[1:] >= trades["exit_time"].to_numpy()[:-1]).all()


@settings(max_examples=150)
@given(portfolios(), any_settings)
def test_the_same_holds_for_several_symbols_on_any_calendars(prices, given_settings):
    result = assert_engines_agree(prices, given_settings)
    times = pd.DatetimeIndex(np.unique(np.concatenate([bars.index for bars in prices.values()])))
    first, last = result.equity.index[[0, -1]]
    assert list(result.equity.index) == list(times[(times >= first) & (times <= last)])
    assert last == min(bars.index[-1] for bars in prices.values())


# Each setting matters on top of one of these, so neither engine can ignore it unnoticed.
BUSY = {"noise": 0.1, "vote": "probability", "kernel": "linear+matern", "leverage": 100}
BASES = [BUSY, BUSY | {"stop": 60, "entry_offset": 30, "noise": 1}, BUSY | {"lots": 0.0333}]


@pytest.mark.parametrize(
    ("group", "name"),
    [(group, name) for group in (StrategySettings, AccountSettings) for name in group.model_fields],
)
def test_every_setting_changes_the_result_in_both_engines(group, name):
    prices = random_walk(3, 300, spreads=True)

    def equity(settings, engine="compiled"):
        return gp.backtest(prices, start="2021-03-15", engine=engine, **settings).equity

    trials = (
        (base, base | {name: value})
        for base in BASES
        for value in other_values(group, name)
        if name != "risk" or "stop" in base
    )
    base, changed = next(pair for pair in trials if not equity(pair[0]).equals(equity(pair[1])))
    assert not equity(base, "backtrader").equals(equity(changed, "backtrader"))
    pd.testing.assert_series_equal(equity(changed), equity(changed, "backtrader"), rtol=1e-11)


@settings(max_examples=40)
@given(portfolios(), any_settings)
def test_with_fixed_lots_and_ample_cash_each_symbol_trades_as_it_would_alone(
    prices, given_settings
):
    fixed = given_settings | {"lots": 0.1, "cash": 1e12, "loss_cut": 0, "account_currency": "USD"}
    together = gp.backtest(prices, engine="compiled", **fixed)
    dates = dict(zip(("start", "end"), together.equity.index[[0, -1]], strict=True))
    for symbol, bars in prices.items():
        alone = gp.backtest(bars, engine="compiled", **dates, **fixed).trades
        own = together.trades[together.trades["symbol"] == symbol].reset_index(drop=True)
        pd.testing.assert_frame_equal(own, alone)


class Recording(gp.GPVoteStrategy):
    orders = None

    def buy(self, **order):
        self.orders.append((self.datetime.datetime(), 1, order["size"], order.get("price")))
        return super().buy(**order)

    def sell(self, **order):
        self.orders.append((self.datetime.datetime(), -1, order["size"], order.get("price")))
        return super().sell(**order)


@settings(max_examples=70)
@given(
    st.one_of(markets.map(lambda prices: {"GBPJPY": prices}), portfolios()),
    any_settings,
    st.integers(3, 10),
    st.sampled_from(["bars", "closes"]),
)
def test_later_bars_change_no_earlier_order_or_equity(prices, given_settings, before_end, shape):
    cut = min(bars.index[-before_end] for bars in prices.values())
    changed = {symbol: bars.copy() for symbol, bars in prices.items()}
    for seed, bars in enumerate(changed.values()):
        later = bars.index > cut
        other = random_walk(seed, later.sum(), shape)
        bars.loc[later, other.columns] = other.to_numpy() * bars["close"][~later].iloc[-1] / 140
        if "spread" in bars:
            bars.loc[later, "spread"] = 0.5
    histories = []
    for market in (prices, changed):
        Recording.orders = []
        result = gp.backtest(market, strategy=Recording, **given_settings)
        orders = [order for order in Recording.orders if order[0] <= cut + pd.Timedelta("1s")]
        looped = gp.backtest(market, engine="compiled", **given_settings)
        histories.append((orders, result.equity[:cut].tolist(), looped.equity[:cut].tolist()))
    assert histories[0] == histories[1]


def tick_walk(close_only, bars=40_000, ticks=100):
    """A fair walk, a tenth of a pip at a time. Each bar opens where the last one closed."""
    steps = np.random.default_rng(7).choice([-1, 1], bars * ticks)
    path = (150_000 + np.append(0, steps.cumsum())) / 1_000
    windows = np.lib.stride_tricks.sliding_window_view(path, ticks + 1)[::ticks]
    rows = zip(windows[:, 0], windows.max(axis=1), windows.min(axis=1), windows[:, -1], strict=True)
    return frame([row[3] if close_only else row for row in rows], freq="h")


def mean_and_error(prices, **orders):
    free = {"spread": 0, "lots": 1, "decrease_factor": 0, "account_currency": "JPY", "cash": 1e9}
    pips = gp.backtest(prices, engine="compiled", **free, **orders).trades["pips"]
    assert len(pips) > 2_000
    return pips.mean(), pips.sem()


# A bar's range is about 1.6 pips, and the cushion of the last of these lasts about 1 pip.
EXITS = [{}, {"stop": 1}, {"target": 1}, {"trail": 0.5}, {"trail_sigmas": 0.5}]
EXITS += [{"stop": 3, "target": 4}, {"stop": 1, "distances": "atr"}, {"loss_cut": 1e-4}]
EXITS += [{"stop_out": 200_000}]


@pytest.mark.parametrize("entry_offset", [0, 0.5, -0.5])
@pytest.mark.parametrize("close_only", [False, True])
def test_no_entry_and_exit_make_money_out_of_nothing(close_only, entry_offset):
    prices = tick_walk(close_only)
    for exits in EXITS:
        mean, error = mean_and_error(prices, entry_offset=entry_offset, **exits)
        assert abs(mean) < 3 * error, exits


def test_bars_that_reach_both_levels_cost_money():
    mean, error = mean_and_error(tick_walk(close_only=False), stop=0.3, target=0.3)
    assert mean < -3 * error
