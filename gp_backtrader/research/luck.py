"""Two measures of luck: shuffled markets, and the deflated Sharpe ratio."""

import math
from collections.abc import Iterator
from dataclasses import replace
from statistics import NormalDist

import numpy as np
import pandas as pd

from ..arrays import Floats
from .study import Study

ENOUGH_RIVALS = 10


def shuffled_markets(study: Study, seed: int) -> Iterator[Study]:
    """The study, endlessly, with its traded bars reordered as log moves from the previous close.

    The drift, the bars' shapes and the warm-up stay; only the order goes.
    """
    study = study.trimmed()
    bars, first = study.prices.to_numpy(), study.span.first
    moves = np.log(bars[first:] / bars[first - 1 : -1, 3:])
    random = np.random.default_rng(seed)
    while True:
        reordered = random.permutation(moves)
        previous_close = np.append(0, reordered[:-1, 3].cumsum())
        traded = bars[first - 1, 3] * np.exp(previous_close[:, None] + reordered)
        prices = pd.DataFrame(
            np.concatenate([bars[:first], traded]), study.prices.index, study.prices.columns
        )
        yield replace(study, prices=prices)


def sequential_p_value(rivals: int, shuffles: int) -> float:
    """From the shuffles made and their winners at least as good (Besag and Clifford, 1991)."""
    return rivals / shuffles if rivals == ENOUGH_RIVALS else (rivals + 1) / (shuffles + 1)


def deflated_sharpe(
    sharpe: float, variance: float, trials: int, bars: int, skew: float, kurtosis: float
) -> float | None:
    """The chance that a true Sharpe ratio beats what the best of `trials` gets by luck.

    Bailey and López de Prado (2014). `sharpe` is a bar's, and `variance` is its variance among
    the trials.
    """
    normal, gamma, by_luck = NormalDist(), float(np.euler_gamma), 0.0
    if trials > 1:
        near, far = normal.inv_cdf(1 - 1 / trials), normal.inv_cdf(1 - 1 / (trials * math.e))
        by_luck = math.sqrt(variance) * ((1 - gamma) * near + gamma * far)
    spread = 1 - skew * sharpe + (kurtosis - 1) / 4 * sharpe**2
    return normal.cdf((sharpe - by_luck) * math.sqrt((bars - 1) / spread)) if spread > 0 else None


def deflated_sharpe_of(equity: Floats, yearly_sharpes: Floats, years: float) -> float | None:
    """For a winner's equity, given the Sharpe ratio of each distinct trial."""
    returns = equity[1:] / equity[:-1] - 1
    sharpes = yearly_sharpes[np.isfinite(yearly_sharpes)] / math.sqrt(len(returns) / years)
    if not returns.std() > 0:
        return None
    standard = (returns - returns.mean()) / returns.std()
    return deflated_sharpe(
        sharpe=returns.mean() / returns.std(ddof=1),
        variance=float(sharpes.var(ddof=1)) if len(sharpes) > 1 else 0.0,
        trials=len(yearly_sharpes),
        bars=len(returns),
        skew=float((standard**3).mean()),
        kurtosis=float((standard**4).mean()),
    )
