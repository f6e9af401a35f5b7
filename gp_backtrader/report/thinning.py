"""Fewer points to draw, with no peak or trough lost."""

from typing import TypeVar

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints

Rows = TypeVar("Rows", "pd.Series[float]", pd.DataFrame)


def extremes(values: Floats, limit: int) -> Ints:
    """At most `limit` positions, ascending: both ends, and each stretch's lowest and highest."""
    count = len(values)
    if count <= limit:
        return np.arange(count)
    length = -(-count // max(limit // 2 - 1, 1))
    stretches = np.pad(values, (0, -count % length), "edge").reshape(-1, length)
    lows = highs = stretches
    if (missing := np.isnan(stretches)).any():
        lows, highs = np.where(missing, np.inf, lows), np.where(missing, -np.inf, highs)
    starts = np.arange(0, count, length)
    lowest, highest = starts + lows.argmin(axis=1), starts + highs.argmax(axis=1)
    return np.unique(np.concatenate([[0, count - 1], lowest, highest]))


def thinned(rows: Rows, limit: int) -> Rows:
    """At most `limit` of the rows, among them the extremes of every column."""
    if len(rows) <= limit:
        return rows
    columns = np.asarray(rows, dtype=float).reshape(len(rows), -1).T
    kept = [extremes(column, limit // len(columns)) for column in columns]
    return rows.iloc[np.unique(np.concatenate(kept))]
