"""`forecast`, against scikit-learn."""

import warnings

import numpy as np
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


@threadpool_limits.wrap(limits=1)
def measure() -> list[Row]:
    close = market("clustered", 5_200, seed=1)["close"].to_numpy()
    bars = range(PAST, len(close), 52)
    windows = [np.diff(close[bar - PAST : bar + 1]) for bar in bars]
    forecasts = len(close) - PAST

    fixed = {"kernel": Matern(HORIZON), "alpha": 10, "optimizer": None}
    mine, peer = best_times(  # Both repeat, so that neither is timed on cold caches alone.
        lambda: [ours(close).mean.shape for _ in windows],
        lambda: [refit(window, **fixed) for window in windows],
        repeats=20,
    )
    mine, peer = mine / forecasts / len(windows), peer / len(windows)
    rows = [
        Row(
            "`forecast`, 20 years, speed",
            "scikit-learn refitted",
            peer / mine,
            3_000,
            True,
            versus(mine, peer, "a bar"),
        )
    ]

    with warnings.catch_warnings(action="ignore"):  # The optimiser often ends on a bound.
        mine, peer = best_times(
            lambda: ours(close, learn=True),
            lambda: [refit(window, learnable(), alpha=0) for window in windows],
            repeats=3,
        )
        made = ours(close, learn=True)
        gaps = [likelihood_gap(made, *case) for case in zip(bars, windows, strict=True)]
    mine, peer = mine / forecasts, peer / len(windows)
    peer_name = "scikit-learn's optimiser"
    rows += [
        Row(
            "`learn=True`, speed", peer_name, peer / mine, 1_000, True, versus(mine, peer, "a bar")
        ),
        Row(
            "`learn=True`, median log-likelihood short by",
            peer_name,
            np.median(gaps),
            0.1,
            False,
            f"at worst {max(gaps):.2f}",
        ),
    ]

    (small, _), (large, memory) = (
        map(float, in_new_process(LARGE.format(bars=bars)).split()) for bars in (10**6, 10**7)
    )
    return [
        *rows,
        Row(
            "`forecast`, 10 million bars, time a bar",
            "1 million bars",
            large / small,
            1.5,
            False,
            duration(large),
        ),
        Row("`forecast`, 10 million bars, memory", "its answer", memory, 3, False),
    ]
