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
    length = -(-count // (limit // 2 - 1))
    stretches = np.pad(values, (0, -count % length), "edge").reshape(-1, length)
    starts, missing = np.arange(0, count, length), np.isnan(stretches)
    lowest = starts + np.where(missing, np.inf, stretches).argmin(axis=1)
    highest = starts + np.where(missing, -np.inf, stretches).argmax(axis=1)
    return np.unique(np.concatenate([[0, count - 1], lowest, highest]))


def thinned(rows: Rows, limit: int) -> Rows:
    """At most `limit` of the rows, among them the extremes of every column."""
    if len(rows) <= limit:
        return rows
    columns = np.asarray(rows, dtype=float).reshape(len(rows), -1).T
    kept = [extremes(column, limit // len(columns)) for column in columns]
    return rows.iloc[np.unique(np.concatenate(kept))]
