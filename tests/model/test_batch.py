import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
from sklearn.gaussian_process.kernels import RationalQuadratic

import gp_backtrader as gp
from gp_backtrader.model import batch
from gp_backtrader.model.batch import make_batch
from gp_backtrader.model.factors import factorise
from gp_backtrader.model.forecast import forecaster_for
from gp_backtrader.model.kernels import Kernels
from gp_backtrader.model.signals import atr_rises, average_true_range, price_signals
from gp_backtrader.settings.strategy import StrategySettings
from tests.markets import ROOT

CHOICES = {
    "kernel": ["linear", "matern", "rbf", "ou", "Linear + Matérn", "ou*rbf", RationalQuadratic(3)],
    "past": [2, 3, 4, 7, 20, 45, 130],
    "horizon": [2, 3, 5, 9, 17],
    "noise": [0.001, 0.1, 0.5, 1, 3, 10, 1e4],
    "length_scale": [None, None, 0.3, 1.5, 12, 300],
    "nu": [0.5, 0.8, 1.5, 2.5],
    "constant": [0, 1, 20],
    "learn": [False] * 60 + [True],
    "vote": ["changes", "changes", "levels", "levels", "probability"],
    "atr_rule": ["levels", "changes", "always"],
    "atr_period": [1, 5, 14],
}
FIRST = 144


def moves_of(kind, random, bars):
    """Whole ticks. Few distinct values make exact ties: zero slopes, and votes of a half."""
    return {
        "walk": np.rint(random.normal(0, 800, bars)),
        "ticks": random.integers(-1, 2, bars),
        "flat stretches": random.integers(-99, 99, bars) * (np.arange(bars) // 40 % 3 == 0),
        "constant steps": np.repeat(random.integers(-3, 4, bars), 60)[:bars] * 125,
        "zigzag": np.resize([250, -250], bars),
        "rare jumps": random.integers(-999, 999, bars) * (random.random(bars) < 0.04),
    }[kind]


def market(kind="walk", seed=0, bars=420):
    random = np.random.default_rng(seed)
    moves = moves_of(kind, random, bars)
    close = 150 + moves.cumsum() / 1000
    return close + np.abs(moves) / 2000, close, close


def drawn(seed, count, **choices):
    random, choices = np.random.default_rng(seed), CHOICES | choices
    picks = ({k: v[random.integers(len(v))] for k, v in choices.items()} for _ in range(count))
    return [StrategySettings(**pick) for pick in picks]


def batch_of(rows):
    return make_batch({name: [getattr(row, name) for row in rows] for name in CHOICES})


def assert_same_as_alone(rows, prices, first=FIRST):
    found = batch_of(rows).signals(*prices, first, band=True, atr=True)
    for index, row in enumerate(rows):
        forecaster = forecaster_for(row)
        vote, mean, std = price_signals(forecaster, prices[2], row.vote)[:, first:]
        atr = average_true_range(*prices, row.atr_period)
        rises = atr_rises(forecaster, atr, row.atr_rule)[-len(vote) :] | (row.atr_rule == "always")
        assert np.array_equal(found.vote[index], vote), row
        assert np.array_equal(found.atr_rises[index], rises), row
        assert np.allclose([found.mean[index], found.std[index]], [mean, std], 1e-7, 1e-9), row


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "kind", ["walk", "ticks", "flat stretches", "constant steps", "zigzag", "rare jumps"]
)
def test_any_mixture_gives_what_each_forecast_gives_alone(kind, seed):
    assert_same_as_alone(drawn(seed, 300), market(kind, seed), FIRST + 31 * seed)


@pytest.mark.parametrize("count", [1, 2, 3, 11, 40])
@pytest.mark.parametrize("kernel", ["linear", "matern"])
def test_so_does_a_batch_of_any_size(kernel, count):
    assert_same_as_alone(drawn(count, count, kernel=[kernel]), market("ticks", bars=2_000))


def test_so_does_a_grid_of_ill_conditioned_forecasts():
    grid = product(["rbf", "matern"], [1e-6, 1e-5, 1e-4], [8, 20, 50, 99, 500], [10, 30, 60])
    rows = [StrategySettings(kernel=k, noise=n, length_scale=s, past=p) for k, n, s, p in grid]
    assert_same_as_alone(rows, market())


@pytest.mark.parametrize("formula", ["linear", "matern", "rbf*ou"])
def test_factors_are_the_same_to_the_last_bit_alone_or_among_longer_ones(formula):
    noise, *parameters = np.random.default_rng(0).uniform(0.01, 9, (4, 21))
    together = factorise([Kernels(formula, *parameters)], noise, 70)
    for index in range(21):
        one = slice(index, index + 1)
        alone = factorise([Kernels(formula, *(each[one] for each in parameters))], noise[one], 33)
        assert np.array_equal(alone.surprises, together.surprises[one, :33, :33])
        assert np.array_equal(alone.variances, together.variances[one, :33])


def test_only_what_is_asked_for_is_made():
    made, prices = batch_of(drawn(1, 80)), market()
    whole, least = (made.signals(*prices, FIRST, asked, asked) for asked in (True, False))
    assert np.array_equal(least.vote, whole.vote) and least.atr_rises.all()
    assert least.mean.shape == least.std.shape == (0, 0)
    assert [array.dtype for array in whole] == [np.int8, bool, float, float]
    assert all(array.flags.c_contiguous and array.shape == (80, 276) for array in whole)


def test_threads_can_share_a_batch():
    made, markets = batch_of(drawn(2, 80)), [market(seed=seed) for seed in range(8)]

    def signals(prices):
        return np.array(made.signals(*prices, FIRST, band=True, atr=True))

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_allclose(list(pool.map(signals, markets)), list(map(signals, markets)))


@pytest.mark.parametrize("kernel", ["linear", "linear*rbf"])
def test_an_ill_conditioned_forecast_is_refused_as_it_is_alone(kernel):
    with pytest.raises(gp.InputError) as alone:
        gp.forecast(market()[2], kernel=kernel, past=100, noise=1e-6)
    rows = [StrategySettings(kernel=kernel, past=100, noise=n) for n in (9, 1e-6, 8, 7, 6)]
    with pytest.raises(gp.InputError) as together:
        batch_of(rows)
    assert str(together.value) == str(alone.value)


def test_what_does_not_fit_in_memory_is_made_again_at_each_use(monkeypatch):
    monkeypatch.setattr(batch, "_MOST_KEPT", 100_000)
    monkeypatch.setattr(batch, "_MOST_IN_A_STACK", 40_000)
    rows = drawn(3, 300, kernel=["linear", "rbf"], learn=[False])
    batch_of(rows)  # So that what is imported or cached on first use is not counted.
    tracemalloc.start()
    made = batch_of(rows)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert made.kept and made.too_large and held < 2 * 8 * 100_000
    assert_same_as_alone(rows, market())


def test_a_batch_imports_no_compiler():
    code = "import sys, gp_backtrader.model.batch; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"False"
