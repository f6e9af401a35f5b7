import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

import gp_backtrader as gp
from gp_backtrader.model import forecast, signals
from gp_backtrader.model.bank import LENGTH_SCALES, NOISES
from gp_backtrader.model.forecast import BAND_SIGMAS, forecaster_for
from gp_backtrader.settings.strategy import ForecastSettings
from tests.markets import random_walk

CLOSE = random_walk(1, 120)["close"].to_numpy()
LINEAR = sk.DotProduct(1)
WHITE = sk.RationalQuadratic(3) + sk.WhiteKernel(0.5)
KERNELS = [
    ({"kernel": "linear"}, LINEAR),
    ({"kernel": "linear", "constant": 9}, sk.DotProduct(3)),
    ({}, sk.Matern(5, nu=1.5)),
    *(({"nu": nu, "length_scale": 3}, sk.Matern(3, nu=nu)) for nu in (0.5, 0.8, 2.5, 4, 12)),
    ({"kernel": "rbf"}, sk.RBF(5)),
    ({"kernel": "ou"}, sk.Matern(5, nu=0.5)),
    ({"kernel": "Linear + Matérn"}, LINEAR + sk.Matern(5, nu=1.5)),
    ({"kernel": "ou+linear*rbf"}, sk.Matern(5, nu=0.5) + LINEAR * sk.RBF(5)),
    ({"kernel": "(ou+linear)*rbf"}, (sk.Matern(5, nu=0.5) + LINEAR) * sk.RBF(5)),
    ({"kernel": WHITE}, WHITE),
    ({"kernel": lambda x, y: np.exp(-((x - y.T) ** 2) / 8)}, sk.RBF(2)),
]


def by_scikit_learn(kernel, noise, bar, past=20, horizon=5):
    changes, times = np.diff(CLOSE)[bar - past : bar], np.arange(past + horizon)[:, None]
    model = GaussianProcessRegressor(kernel, alpha=noise, optimizer=None).fit(times[:past], changes)
    mean, covariance = model.predict(times[past:], return_cov=True)
    return mean, changes @ model.alpha_ / past * (covariance + noise * np.eye(horizon))


@pytest.mark.parametrize("noise", [0.1, 10])
@pytest.mark.parametrize(("ours", "theirs"), KERNELS)
def test_agrees_with_scikit_learn(ours, theirs, noise):
    made = gp.forecast(CLOSE, noise=noise, **ours)
    for bar in (20, 57, 119):
        mean, covariance = by_scikit_learn(theirs, noise, bar)
        level_variance = [covariance[:step, :step].sum() for step in range(1, 6)]
        assert made.mean[bar] == pytest.approx(mean, abs=1e-8)
        assert made.std[bar] == pytest.approx(np.sqrt(covariance.diagonal()), abs=1e-8)
        assert made.level_std[bar] == pytest.approx(np.sqrt(level_variance), abs=1e-8)
        chance = norm.cdf(mean.sum() / np.sqrt(covariance.sum()))
        assert made.votes("probability")[bar] == round(100 * (2 * chance - 1))


@pytest.mark.parametrize("learn", [False, True])
def test_the_first_rows_are_nan_and_no_others(learn):
    made = gp.forecast(CLOSE, past=7, horizon=3, learn=learn)
    for values in (made.mean, made.std, made.level_std):
        assert values.shape == (120, 3)
        assert np.isnan(values[:7]).all() and np.isfinite(values[7:]).all()
    for rule in ("changes", "levels", "probability"):
        assert np.isnan(made.votes(rule)).tolist() == [True] * 7 + [False] * 113


def test_matern_of_high_order_nears_rbf_at_any_length_scale():
    for length_scale in (1e-6, 5, 1e9):
        matern = gp.forecast(CLOSE, nu=50, length_scale=length_scale)
        rbf = gp.forecast(CLOSE, kernel="rbf", length_scale=length_scale)
        assert matern.mean[20:] == pytest.approx(rbf.mean[20:], abs=0.01)


def test_learning_picks_the_most_likely_rung_and_forecasts_with_it():
    made, times = gp.forecast(CLOSE, learn=True), np.arange(20.0)[:, None]

    def log_likelihood(changes, length_scale, noise):
        covariance = sk.Matern(length_scale)(times) + noise * np.eye(20)
        amplitude = changes @ np.linalg.solve(covariance, changes) / 20
        return -np.linalg.slogdet(amplitude * covariance)[1] / 2

    for bar in (20, 66, 119):
        changes, length_scale, noise = (
            np.diff(CLOSE)[bar - 20 : bar],
            made.length_scale[bar],
            made.noise[bar],
        )
        best = max(log_likelihood(changes, s, n) for s in LENGTH_SCALES for n in NOISES)
        assert log_likelihood(changes, length_scale, noise) == pytest.approx(best, abs=1e-9)
        mean, covariance = by_scikit_learn(sk.Matern(length_scale), noise, bar)
        assert made.mean[bar] == pytest.approx(mean, abs=1e-8)
        assert made.std[bar] == pytest.approx(np.sqrt(covariance.diagonal()), abs=1e-8)
        assert made.level_std[bar, -1] == pytest.approx(np.sqrt(covariance.sum()), abs=1e-8)


def test_a_kernel_without_a_length_scale_learns_only_noise():
    made = gp.forecast(CLOSE, kernel="linear", learn=True)
    assert np.isnan(made.length_scale).all() and len(set(made.noise[20:])) > 1


@pytest.mark.parametrize("symbol", ["GBPJPY", "EURUSD"])
def test_the_band_holds_as_often_as_it_says(symbol):
    close = gp.bundled_prices(symbol)["close"].to_numpy()
    made = gp.forecast(close)
    for step in range(1, 6):
        error = np.abs(close[20 + step :] - made.levels[20:-step, step - 1])
        assert 0.92 <= np.mean(error <= BAND_SIGMAS * made.level_std[20:-step, step - 1]) <= 0.97


@settings(max_examples=30)
@given(st.sampled_from(KERNELS), st.booleans(), st.integers(25, 119), st.integers(2, 99))
def test_later_values_change_no_earlier_forecast(kernel, learn, cut, seed):
    other = np.append(CLOSE[:cut], random_walk(seed, 120 - cut)["close"])
    before, after = (gp.forecast(values, learn=learn, **kernel[0]) for values in (CLOSE, other))
    for name in ("mean", "std", "level_std"):
        expected = getattr(before, name)[:cut]
        np.testing.assert_allclose(getattr(after, name)[:cut], expected, rtol=0, atol=1e-12)


def test_long_series_are_pieced_together_without_seams(monkeypatch):
    close = random_walk(2, 9_000)["close"].to_numpy()
    whole = gp.forecast(close)
    assert whole.mean[-1] == pytest.approx(gp.forecast(close[-21:]).mean[-1], abs=1e-14)
    monkeypatch.setattr(forecast, "_VALUES_AT_ONCE", 5_000)
    pieced = signals.price_signals(forecaster_for(ForecastSettings()), close, "levels")
    expected = [whole.votes("levels"), whole.mean[:, 0], whole.std[:, 0]]
    np.testing.assert_allclose(pieced, expected, rtol=0, atol=1e-14)


@pytest.mark.parametrize("learn", [False, True])
def test_memory_stays_within_three_times_the_answer(learn):
    values = np.random.default_rng(0).normal(size=150_000).cumsum()
    tracemalloc.start()
    made = gp.forecast(values, past=50, learn=learn)
    answer = made.mean.nbytes + made.std.nbytes + made.level_std.nbytes
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= 3 * answer


@pytest.mark.parametrize("learn", [False, True])
def test_votes_and_printing_never_hold_a_whole_array(learn):
    values = np.random.default_rng(0).normal(size=30_000).cumsum()
    tracemalloc.start()
    made = gp.forecast(values, horizon=250, learn=learn)
    assert len(made.votes("probability")) == 30_000 and "250 ahead" in repr(made)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000 * 250 * 8 / 2


def test_a_series_keeps_its_dates_in_the_table():
    close = random_walk(1, 120)["close"]
    made = gp.forecast(close, horizon=3)
    table = made.to_frame()
    pd.testing.assert_index_equal(table.index, close.index)
    for name in ("mean", "std", "levels", "level_std"):
        assert list(table[name].columns) == [1, 2, 3]
        np.testing.assert_array_equal(table[name], getattr(made, name))
    assert list(gp.forecast(list(CLOSE)).to_frame().index) == list(range(120))


def test_changing_the_input_later_changes_no_forecast():
    values = CLOSE.copy()
    made = gp.forecast(values)
    values[:] = 0
    np.testing.assert_array_equal(made.mean, gp.forecast(CLOSE).mean)


def test_it_prints_the_latest_forecast():
    made = gp.forecast(random_walk(1, 120)["close"], horizon=2)
    level, half_band = made.levels[-1, 1], BAND_SIGMAS * made.level_std[-1, 1]
    heading, origin, _, last = repr(made).splitlines()
    assert heading == "Forecast of 120 bars: kernel=matern, past=20, horizon=2"
    assert origin == f"From {CLOSE[-1]:.6g} on 2021-06-18, with 95% bands:"
    assert last == f"    2 ahead  {level:.6g} ± {half_band:.3g}"


@pytest.mark.parametrize(
    ("values", "given_settings", "message"),
    [
        (CLOSE[:20], {}, "needs 21, and there are 20"),
        (np.append(CLOSE, np.nan), {}, "value 120 is NaN"),
        (np.ones((50, 2)), {}, "one series"),
        (CLOSE, {"kernel": "linear", "past": 100, "noise": 1e-6}, "raise noise to at least"),
        (CLOSE, {"kernel": lambda x, y: x}, "symmetric matrix"),
        (CLOSE, {"kernel": lambda x, y: -99 * np.eye(len(x))}, "positive semi-definite"),
        (CLOSE, {"kernel": lambda x, y: -np.eye(len(x)), "learn": True}, "positive semi-definite"),
        (["a", "b"], {}, "one series"),
        (np.zeros(1_000_001), {"horizon": 250}, "over the limit of 250,000,000 values"),
        (CLOSE, {"stop": 3}, "unknown setting 'stop'"),
    ],
)
def test_bad_input_is_refused(values, given_settings, message):
    with pytest.raises(ValueError, match=message):
        gp.forecast(values, **given_settings)


def test_the_noise_that_a_refusal_suggests_is_accepted_and_accurate():
    close = random_walk(3, 1_001)["close"].to_numpy()
    with pytest.raises(ValueError, match="at least") as refusal:
        gp.forecast(close, kernel="linear", past=1000, noise=1e-6)
    noise = float(str(refusal.value).split("at least ")[1].split(",")[0])
    # The linear kernel is ridge regression on (time, 1), which needs only a 2 by 2 solve.
    design = np.column_stack([np.arange(1_000), np.ones(1_000)])
    line = np.linalg.solve(design.T @ design + noise * np.eye(2), design.T @ np.diff(close))
    made = gp.forecast(close, kernel="linear", past=1000, noise=noise)
    assert made.mean[-1, 0] == pytest.approx(line @ [1_000, 1], rel=1e-5)
