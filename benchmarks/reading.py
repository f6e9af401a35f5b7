"""Reading a million minute bars, against pandas when it is told the exact layout."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd

from gp_backtrader.prices.frame import COLUMNS
from gp_backtrader.prices.reader import read_prices

from .timing import Row, best_times, versus

BARS = 1_000_000
UNIX = "seconds since 1970"


class Layout(NamedTuple):
    """`time_columns` maps each column that holds the time to its strftime format, or UNIX."""

    name: str
    time_columns: dict[str, str]
    sep: str = ","
    decimal: str = "."
    header: bool = True


LAYOUTS = [
    Layout("ISO times", {"time": "%Y-%m-%d %H:%M:%S"}),
    Layout("MetaTrader 5", {"date": "%Y.%m.%d", "time": "%H:%M:%S"}, sep="\t"),
    Layout("HistData", {"time": "%Y%m%d %H%M%S"}, sep=";", header=False),
    Layout("day first, decimal commas", {"time": "%d.%m.%Y %H:%M"}, sep=";", decimal=","),
    Layout("Unix times", {"time": UNIX}),
]


def minute_bars() -> pd.DataFrame:
    random = np.random.default_rng(0)
    path = 150 * np.exp(random.normal(0, 1e-4, BARS + 1).cumsum())
    opens, closes = path[:-1], path[1:]
    wicks = random.exponential(0.005, (2, BARS))
    bars = {
        "open": opens,
        "high": np.maximum(opens, closes) + wicks[0],
        "low": np.minimum(opens, closes) - wicks[1],
        "close": closes,
        "volume": random.integers(1, 500, BARS),
    }
    return pd.DataFrame(bars, pd.date_range("2020-01-01", periods=BARS, freq="min")).round(3)


def write(bars: pd.DataFrame, layout: Layout, path: Path) -> None:
    index = pd.DatetimeIndex(bars.index)
    times = {
        name: index.as_unit("s").astype("int64") if form == UNIX else index.strftime(form)
        for name, form in layout.time_columns.items()
    }
    table = pd.concat([pd.DataFrame(times, index), bars], axis=1)
    table.to_csv(path, sep=layout.sep, decimal=layout.decimal, header=layout.header, index=False)


def read_with_pandas(path: Path, layout: Layout) -> pd.DataFrame:
    table = pd.read_csv(
        path,
        sep=layout.sep,
        decimal=layout.decimal,
        header=0 if layout.header else None,
        names=[*layout.time_columns, *COLUMNS, "volume"],
        dtype=dict.fromkeys(COLUMNS, float),
    )
    first, *others = (table[name] for name in layout.time_columns)
    cells = first + " " + others[0] if others else first
    form = " ".join(layout.time_columns.values())
    times = pd.to_datetime(cells, unit="s") if form == UNIX else pd.to_datetime(cells, format=form)
    return table[COLUMNS].set_axis(times)


def measure() -> list[Row]:
    bars, rows = minute_bars(), []
    with TemporaryDirectory() as folder:
        path = Path(folder, "bars.csv")
        for layout in LAYOUTS:
            write(bars, layout, path)
            ours, peer = partial(read_prices, path), partial(read_with_pandas, path, layout)
            pd.testing.assert_frame_equal(ours(), peer(), check_names=False, check_index_type=False)
            our_time, peer_time = best_times(ours, peer, repeats=3)
            rows.append(
                Row(
                    what=f"reading a million bars, {layout.name}, time",
                    peer="pandas, told the layout",
                    ratio=our_time / peer_time,
                    goal=2,
                    at_least=False,
                    detail=versus(our_time, peer_time),
                )
            )
    return rows
