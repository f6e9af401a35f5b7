import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gp_backtrader as gp
from gp_backtrader.research.context import quick_ledger
from gp_backtrader.research.study import Study
from tests.markets import (
    any_settings,
    assert_same_ledger,
    assert_same_stats,
    frame,
    markets,
    random_walk,
)


@settings(max_examples=250)
@given(markets, any_settings)
def test_the_books_balance_and_the_engines_agree(prices, given_settings):
    result = gp.backtest(prices, **given_settings)
    used, trades = result.settings, result.trades
    money_moved = used["cash"] + trades["profit"].abs().sum()
    final = pytest.approx(used["cash"] + trades["profit"].sum(), abs=1e-11 * money_moved)
    assert result.stats["final_equity"] == result.equity.iloc[-1] == final

    steps = trades["lots"].to_numpy() / used["lot_step"]
    assert steps == pytest.approx(steps.round(), rel=1e-9)
    assert trades["lots"].between(used["lot_min"], used["lot_max"] or np.inf).all()
    assert (trades["entry_time"].to_numpy()[1:] >= trades["exit_time"].to_numpy()[:-1]).all()

    swept = gp.optimize(prices, {}, engine="compiled", **given_settings)
    assert_same_stats(swept.table.iloc[0], result.stats)
    assert_same_ledger(quick_ledger(result.study, bars_in_all=10**9), result)


class Recording(gp.GPVoteStrategy):
    orders = None

    def buy(self, **order):
        self.orders.append((len(self.data), 1, order["size"], order.get("price")))
        return super().buy(**order)

    def sell(self, **order):
        self.orders.append((len(self.data), -1, order["size"], order.get("price")))
        return super().sell(**order)


@settings(max_examples=50)
@given(markets, any_settings, st.integers(48, 58), st.sampled_from(["bars", "closes"]))
def test_later_bars_change_no_earlier_order_or_equity(prices, given_settings, cut, shape):
    changed = prices.copy()
    changed.iloc[cut:] = random_walk(cut, len(prices) - cut, shape).to_numpy()
    histories = []
    for market in (prices, changed):
        Recording.orders = []
        result = gp.backtest(market, strategy=Recording, **given_settings)
        orders = [order for order in Recording.orders if order[0] <= cut]
        histories.append((orders, result.equity[: prices.index[cut - 1]].tolist()))
    assert histories[0] == histories[1]


def tick_walk(close_only, bars=40_000, ticks=100):
    """A fair walk, a tenth of a pip at a time. Each bar opens where the last one closed."""
    steps = np.random.default_rng(7).choice([-1, 1], bars * ticks)
    path = (150_000 + np.append(0, steps.cumsum())) / 1_000
    windows = np.lib.stride_tricks.sliding_window_view(path, ticks + 1)[::ticks]
    rows = zip(windows[:, 0], windows.max(axis=1), windows.min(axis=1), windows[:, -1], strict=True)
    return frame([row[3] if close_only else row for row in rows], freq="h")


def mean_and_error(prices, **exits):
    free = {"spread": 0, "lots": 1, "decrease_factor": 0, "account_currency": "JPY", "cash": 1e9}
    pips = quick_ledger(Study.of(prices, {}, free | exits)).trades["pips"]
    assert len(pips) > 3_000
    return pips.mean(), pips.sem()


@pytest.mark.parametrize("close_only", [False, True])
def test_exits_make_no_money_out_of_nothing(close_only):
    prices = tick_walk(close_only)
    kinds = [{}, {"stop": 1}, {"target": 1}, {"trail": 0.5}, {"trail_sigmas": 0.5}]
    for exits in [*kinds, {"stop": 3, "target": 4}, {"loss_cut": 1e-4}, {"stop_out": 200_000}]:
        mean, error = mean_and_error(prices, **exits)
        assert abs(mean) < 3 * error, exits


def test_bars_that_reach_both_levels_cost_money():
    mean, error = mean_and_error(tick_walk(close_only=False), stop=0.3, target=0.3)
    assert mean < -3 * error
