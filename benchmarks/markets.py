"""Made-up markets, with and without something to find."""

import numpy as np
import pandas as pd

_STEPS_A_BAR = 8
NULL_KINDS = ("independent", "clustered", "drifting")


def market(
    kind: str, bars: int, seed: int, close_only: bool = False, freq: str = "B"
) -> pd.DataFrame:
    """GBPJPY-like prices. `kind` is one of NULL_KINDS, or `reverting` (autocorrelation -0.2)."""
    random = np.random.default_rng(seed)
    shocks, scales = random.normal(size=bars), np.ones(bars)
    if kind == "clustered":  # GARCH(1, 1), with Student's t of 4 degrees of freedom.
        shocks = random.standard_t(4, bars) / np.sqrt(2)
        for bar in range(1, bars):
            scales[bar] = np.sqrt(0.05 + scales[bar - 1] ** 2 * (0.1 * shocks[bar - 1] ** 2 + 0.85))
    moves = scales * shocks + (0.1 if kind == "drifting" else 0)
    if kind == "reverting":
        for bar in range(1, bars):
            moves[bar] -= 0.2 * moves[bar - 1]

    # Within a bar, the price wanders from the last close to this one.
    wander = random.normal(size=(bars, _STEPS_A_BAR)) * scales[:, None] / np.sqrt(_STEPS_A_BAR)
    steps = wander - wander.mean(axis=1, keepdims=True) + moves[:, None] / _STEPS_A_BAR
    volatility = 0.006 if freq == "B" else 0.00016
    path = np.round(160 * np.exp(volatility * steps.cumsum()), 3).reshape(bars, _STEPS_A_BAR)
    if close_only:
        path = path[:, -1:]
    columns = {"open": path[:, 0], "high": path.max(1), "low": path.min(1), "close": path[:, -1]}
    prices = pd.DataFrame(
        columns, pd.date_range("2004-01-05", periods=bars, freq=freq, name="time")
    )
    prices.attrs["symbol"] = "GBPJPY"
    return prices


def correlated(kind: str, bars: int, seed: int, close_only: bool = False) -> dict:
    """Three yen pairs, half of whose variance is common. The last has holidays of its own."""
    common, *own = (market(kind, bars, 4 * seed + place, close_only) for place in range(4))
    symbols = ("GBPJPY", "USDJPY", "EURJPY")
    prices = {symbol: np.sqrt(common * each) for symbol, each in zip(symbols, own, strict=True)}
    prices["EURJPY"] = prices["EURJPY"][np.random.default_rng(seed).random(bars) > 0.03]
    for symbol, frame in prices.items():
        frame.attrs = {"symbol": symbol}
    return prices
