"""A table that the reader can sort, as `listing.js` takes it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...settings.research import objective_sign
from ..formats import stat_label, stat_text


class Column(NamedTuple):
    texts: list[str]
    first_order: int = 1  # Of a first click: 1 ascends and -1 descends, so that the best lead.


Listing = dict[str, Column]  # By heading.


def stat_column(name: str, values: Iterable[float]) -> Column:
    best_first = -objective_sign(name.removeprefix("forward_"))
    return Column([stat_text(name, value) for value in values], best_first)


def stat_columns(rows: pd.DataFrame, names: Iterable[str]) -> Listing:
    """Those of `names` that the rows have. A ruined row's return says so: it is only on paper."""
    columns = {name: stat_column(name, rows[name]) for name in names if name in rows}
    for span in ("", "forward_"):
        if returns := columns.get(f"{span}return_pct"):
            for row in np.flatnonzero(rows[f"{span}ruined"]):
                returns.texts[row] = f"ruined, {returns.texts[row]}"
    return {stat_label(name): column for name, column in columns.items()}


def time_column(times: "pd.Series[pd.Timestamp]") -> Column:
    """With no more digits than the times need."""
    values = times.to_numpy("M8[us]")
    unit = next(u for u in ("D", "m", "s", "us") if (values.astype(f"M8[{u}]") == values).all())
    return Column([text.replace("T", " ") for text in values.astype(f"M8[{unit}]").astype(str)])
