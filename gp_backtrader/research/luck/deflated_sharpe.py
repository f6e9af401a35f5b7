"""The deflated Sharpe ratio of Bailey and López de Prado (2014)."""

import math
from statistics import NormalDist

import numpy as np

from ...arrays import Floats


def deflated_sharpe(
    sharpe: float, variance: float, trials: int, bars: int, skew: float, kurtosis: float
) -> float | None:
    """The chance that a true Sharpe ratio beats what the best of `trials` gets by luck.

    `sharpe` is a bar's, and `variance` is that of a trial's.
    """
    normal, gamma, by_luck = NormalDist(), float(np.euler_gamma), 0.0
    if trials > 1:
        near, far = normal.inv_cdf(1 - 1 / trials), normal.inv_cdf(1 - 1 / (trials * math.e))
        by_luck = math.sqrt(variance) * ((1 - gamma) * near + gamma * far)
    spread = 1 - skew * sharpe + (kurtosis - 1) / 4 * sharpe**2
    return normal.cdf((sharpe - by_luck) * math.sqrt((bars - 1) / spread)) if spread > 0 else None


def deflated_sharpe_of(equity: Floats, trials: int) -> float | None:
    """For the equity of the best of `trials`.

    The variance is a worthless trial's. That among a sweep's rows would not do: it grows with a
    real edge, and shrinks with a narrow grid.
    """
    returns = equity[1:] / equity[:-1] - 1
    if not returns.std() > 0:
        return None
    standard = (returns - returns.mean()) / returns.std()
    return deflated_sharpe(
        sharpe=returns.mean() / returns.std(ddof=1),
        variance=1 / (len(returns) - 1),
        trials=trials,
        bars=len(returns),
        skew=float((standard**3).mean()),
        kurtosis=float((standard**4).mean()),
    )
