"""A user's own signal."""

import numpy as np
import pytest

import gp_backtrader as gp
from benchmarks.markets import market
from tests.markets import ENGINES, assert_same_ledger, assert_same_stats, random_walk

PRICES = random_walk(7, 300)


def with_the_trend(prices, votes, trend=30):
    above = prices["close"] > prices["close"].rolling(trend).mean()
    return votes.where((votes > 0) == above, 0) * 0.105


@pytest.mark.parametrize("engine", ENGINES)
def test_each_row_of_a_sweep_is_a_backtest_of_the_signal(engine):
    grid = {"trend": [5, 60], "past": [3, 20], "stop": [0, 80]}
    sweep = gp.optimize(PRICES, grid, signal=with_the_trend, engine=engine)
    assert sweep.table["final_equity"].nunique() == 8
    for row in sweep.table.to_dict("records"):
        settings = {name: row[name] for name in grid} | {"start": PRICES.index[34]}
        assert_same_stats(row, gp.backtest(PRICES, signal=with_the_trend, **settings).stats)
    assert sweep.best.settings["trend"] == sweep.table["trend"][0]


def test_it_gets_all_the_bars_up_to_the_end_with_their_further_columns_and_may_change_them():
    seen, prices = [], PRICES.assign(mood=1.0)

    def spy(prices, votes, past=0):
        seen.append((len(prices), past, votes.iloc[-1]))
        prices["close"] *= 2
        return votes * prices["mood"]

    dates = {"start": prices.index[200], "end": prices.index[249], "past": 10}
    assert_same_ledger(gp.backtest(prices, signal=spy, **dates), gp.backtest(prices, **dates))
    assert max(seen) == (250, 10, gp.forecast(PRICES["close"], past=10).votes()[249])


@pytest.mark.parametrize(
    "signal",
    [
        lambda prices, votes: 100 * np.sign(prices["close"].shift(-1) - prices["close"]),
        lambda prices, votes: votes.where(prices["close"].shift(-1) > prices["close"], 0),
        lambda prices, votes: votes.mask((votes > 0) & (prices["close"].diff(-1) > 0), 0),
        lambda prices, votes: votes.where(prices["close"] > prices["close"].mean(), 0),
        lambda prices, votes: votes.rolling(3, center=True).mean(),
        lambda prices, votes: votes.mask(prices["close"].pct_change().shift(-1).abs() > 0.012, 0),
        lambda prices, votes: (
            100 * np.sign(prices["close"].resample("W").transform("last") - prices["close"])
        ),
    ],
)
@pytest.mark.parametrize("call", [gp.backtest, gp.optimize])
def test_one_that_looks_ahead_is_refused_with_a_date(signal, call):
    with pytest.raises(gp.InputError, match=r"looks ahead: its vote at 202\d-\d\d-\d\d"):
        call(PRICES, signal=signal)


def test_a_setting_that_makes_it_look_ahead_cannot_win():
    def momentum(prices, votes, lag=0):
        return 100 * np.sign(prices["close"].diff().shift(lag))

    with pytest.raises(gp.InputError, match="looks ahead"):
        gp.optimize(PRICES, {"lag": [1, -1, 0]}, signal=momentum)
    with pytest.raises(gp.InputError, match="looks ahead"):
        gp.walk_forward(PRICES, {"lag": [1, -1, 0]}, signal=momentum, train=100)


@pytest.mark.parametrize(
    ("signal", "settings", "message"),
    [
        ("trend", {}, "signal must be a function"),
        (lambda prices: 0, {}, "signal must be a function"),
        (lambda prices, votes: None, {}, "for each of the 300 bars"),
        (lambda prices, votes: votes > 0, {}, "a number from -100 to 100"),
        (lambda prices, votes, length: votes, {}, "length has no default"),
        (lambda prices, votes, cash=1: votes, {}, "rename it"),
        (with_the_trend, {"trent": 3}, "did you mean 'trend'"),
    ],
)
def test_a_bad_signal_names_the_cause(signal, settings, message):
    with pytest.raises(gp.InputError, match=message):
        gp.backtest(PRICES, signal=signal, **settings)


def test_it_is_called_again_on_each_shuffle_and_in_each_walk():
    def as_they_are(prices, votes):
        return votes

    grid, folds = {"past": [5, 20]}, {"train": 100, "test": 60}
    for call, more in ((gp.optimize, {}), (gp.walk_forward, folds)):
        own, plain = (call(PRICES, grid, signal=s, **more).verdict(9) for s in (as_they_are, None))
        assert own.shuffled_winners == plain.shuffled_winners and own.conclusion == plain.conclusion


def test_votes_that_were_fitted_beforehand_never_pass_for_an_edge():
    prices = PRICES.assign(fitted=100 * np.sign(PRICES["close"].diff().shift(-1)).fillna(0))
    verdict = gp.backtest(prices, signal=lambda prices, votes: prices["fitted"]).verdict(19)
    assert (verdict.p_value, verdict.significant, verdict.conclusion) == (0.05, False, "Unproven")
    assert "never changed the signal's votes" in str(verdict)


def test_a_column_that_shuffles_leave_on_the_real_path_never_passes_for_an_edge():
    prices = market("reverting", 1_000, seed=0)
    prices = prices.assign(before=prices["close"].shift())

    def of_a_column(prices, votes):
        return -100 * np.sign(prices["close"] - prices["before"])

    def worked_out(prices, votes):
        return -100 * np.sign(prices["close"].diff())

    assert gp.backtest(prices, signal=worked_out).verdict(19).significant
    verdict = gp.backtest(prices, signal=of_a_column).verdict(19)
    assert not verdict.significant and "reads a column of your own" in str(verdict)
