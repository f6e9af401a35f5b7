"""Prices from a DataFrame."""

import pandas as pd

from .frame import COLUMNS, checked_prices


def as_prices(
    frame: pd.DataFrame, symbol: str | None = None, timeframe: str | None = None
) -> pd.DataFrame:
    """The four price columns, then `volume` and `spread` if the frame has them, then the rest."""
    prices = checked_prices(frame)
    known = {str(name).lower(): name for name in frame.columns}
    for name in ("volume", "spread"):
        if name in known:
            prices[name] = frame[known[name]].astype(float).fillna(0)
    for name in frame.columns:
        if str(name).lower() not in (*COLUMNS, "volume", "spread"):
            prices[name] = frame[name]
    return prices
