"""`forecast`, against scikit-learn."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from threadpoolctl import threadpool_limits

import gp_backtrader as gp
from gp_backtrader.model import forecast as model
from gp_backtrader.model.bank import LENGTH_SCALES, NOISES

from .markets import market
from .timing import Row, best_times, duration, in_new_process, versus

PAST, HORIZON = 50, 10
TIMES = np.arange(PAST + HORIZON, dtype=float)[:, None]


def ours(close: np.ndarray, **settings: object) -> gp.Forecast:
    model._shared.clear()  # The factorisation is part of the time.
    made = gp.forecast(close, past=PAST, horizon=HORIZON, **settings)
    assert made.std.shape == made.mean.shape
    return made


def refit(changes: np.ndarray, kernel: object, **options: object) -> GaussianProcessRegressor:
    fitted = GaussianProcessRegressor(kernel, **options).fit(TIMES[:PAST], changes)
    fitted.predict(TIMES[PAST:], return_std=True)
    return fitted


def all_at_once(close: np.ndarray, fixed: dict) -> tuple[np.ndarray, np.ndarray]:
    """Our `mean` and `std` from one multi-output fit, in which each window is a target."""
    windows = sliding_window_view(np.diff(close), PAST).T
    fitted = GaussianProcessRegressor(**fixed, copy_X_train=False).fit(TIMES[:PAST], windows)
    mean, std = fitted.predict(TIMES[PAST:], return_std=True)
    amplitude = np.einsum("ij,ij->j", windows, fitted.alpha_) / PAST
    return mean.T, np.sqrt(amplitude * (std[:, :1] ** 2 + fixed["alpha"])).T


def learnable(length_scale: float = HORIZON, noise: float = 10, amplitude: float = 0.1) -> object:
    """Our model, over our ladder's range."""
    shape = Matern(length_scale, LENGTH_SCALES[[0, -1]]) + WhiteKernel(noise, NOISES[[0, -1]])
    return ConstantKernel(amplitude, (1e-12, 1e6)) * shape


def likelihood_gap(made: gp.Forecast, bar: int, changes: np.ndarray) -> float:
    """The optimiser's log-likelihood less ours, both by scikit-learn."""
    chosen = made.length_scale[bar], made.noise[bar]
    amplitude = changes @ np.linalg.solve(learnable(*chosen, 1)(TIMES[:PAST]), changes) / PAST
    theirs = refit(changes, learnable(), alpha=0)
    mine = refit(changes, learnable(*chosen, amplitude), alpha=0, optimizer=None)
    return theirs.log_marginal_likelihood_value_ - mine.log_marginal_likelihood_value_


LARGE = """
import time, numpy as np, gp_backtrader as gp
from benchmarks.timing import peak_bytes
values = np.random.default_rng(0).normal(size={bars}).cumsum()
gp.forecast(values[:99])
before, began = peak_bytes(), time.perf_counter()
made = gp.forecast(values, past=50)
answer = made.mean.nbytes + made.std.nbytes + made.level_std.nbytes
print((time.perf_counter() - began) / len(values), (peak_bytes() - before) / answer)
"""
COMMAND = """
import contextlib, io, time
from benchmarks.timing import peak_bytes
from gp_backtrader.cli.main import main
began = time.perf_counter()
with contextlib.redirect_stdout(io.StringIO()):
    assert main({words!r}) == 0
print(time.perf_counter() - began, peak_bytes())
"""


def with_fixed_settings(close: np.ndarray, windows: list[np.ndarray]) -> list[Row]:
    fixed = {"kernel": Matern(HORIZON), "alpha": 10, "optimizer": None}
    made, (mean, std) = ours(close), all_at_once(close, fixed)
    assert np.allclose([made.mean[PAST:], made.std[PAST:]], [mean, std])
    mine, at_once, refitted = best_times(  # All repeat, so that none is timed on cold caches alone.
        lambda: [ours(close).mean.shape for _ in windows],
        lambda: [all_at_once(close, fixed)[0].shape for _ in windows],
        lambda: [refit(window, **fixed) for window in windows],
        repeats=10,
    )
    mine, at_once = (seconds / len(windows) / len(mean) for seconds in (mine, at_once))
    peers = [
        ("scikit-learn, all windows in one fit", at_once, None),
        ("scikit-learn, refitted at each bar", refitted / len(windows), 3_000),
    ]
    return [
        Row(
            "`forecast`, 20 years, speed",
            name,
            peer / mine,
            goal,
            True,
            versus(mine, peer, "a bar"),
        )
        for name, peer, goal in peers
    ]


def with_learning(close: np.ndarray, bars: range, windows: list[np.ndarray]) -> list[Row]:
    with warnings.catch_warnings(action="ignore"):  # The optimiser often ends on a bound.
        mine, peer = best_times(
            lambda: ours(close, learn=True),
            lambda: [refit(window, learnable(), alpha=0) for window in windows],
            repeats=3,
        )
        made = ours(close, learn=True)
        gaps = [likelihood_gap(made, *case) for case in zip(bars, windows, strict=True)]
    mine, peer = mine / (len(close) - PAST), peer / len(windows)
    name, worst = "scikit-learn's optimiser", f"at worst {max(gaps):.2f}"
    return [
        Row("`learn=True`, speed", name, peer / mine, 1_000, True, versus(mine, peer, "a bar")),
        Row(
            "`learn=True`, median log-likelihood short by", name, np.median(gaps), 0.1, False, worst
        ),
    ]


def on_long_series() -> list[Row]:
    (small, _), (large, memory) = (
        map(float, in_new_process(LARGE.format(bars=bars)).split()) for bars in (10**6, 10**7)
    )
    what = "`forecast`, 10 million bars"
    return [
        Row(f"{what}, time a bar", "1 million bars", large / small, 1.5, False, duration(large)),
        Row(f"{what}, memory", "its answer", memory, 3, False),
    ]


def the_command() -> list[Row]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "GBPJPY.csv")
        market("independent", 10**6, seed=1, freq="min").to_csv(file)
        for flags in ("--horizon 250", "--horizon 250 --learn"):
            words = ["forecast", "--data", str(file), *flags.split()]
            seconds, peak = map(float, in_new_process(COMMAND.format(words=words)).split())
            what = f"`gp-backtrader forecast {flags}`, a million bars, memory"
            rows.append(Row(what, "1 GB", peak / 1e9, 1, False, f"in {duration(seconds)}"))
    return rows


@threadpool_limits.wrap(limits=1)
def measure() -> list[Row]:
    close = market("clustered", 5_200, seed=1)["close"].to_numpy()
    bars = range(PAST, len(close), 52)
    windows = [np.diff(close[bar - PAST : bar + 1]) for bar in bars]
    return [
        *with_fixed_settings(close, windows),
        *with_learning(close, bars, windows),
        *on_long_series(),
        *the_command(),
    ]
