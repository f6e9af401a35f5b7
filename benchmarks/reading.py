"""Reading bars and ticks, against pandas when it is told the exact layout."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gp_backtrader.prices.frame import COLUMNS
from gp_backtrader.prices.frames import as_prices
from gp_backtrader.prices.reader import read_prices

from .timing import Row, best_times, cost_row, in_new_process

BARS = 1_000_000
TICKS = 10_000_000
UNIX = "seconds since 1970"


class Layout(NamedTuple):
    """`time_columns` maps each column that holds the time to its strftime format, or UNIX."""

    name: str
    time_columns: dict[str, str]
    sep: str = ","
    decimal: str = "."
    header: bool = True
    thousands: str | None = None
    footer: str = ""


LAYOUTS = [
    Layout("ISO times", {"time": "%Y-%m-%d %H:%M:%S"}),
    Layout("MetaTrader 5", {"date": "%Y.%m.%d", "time": "%H:%M:%S"}, sep="\t"),
    Layout("HistData", {"time": "%Y%m%d %H%M%S"}, sep=";", header=False),
    Layout("day first, decimal commas", {"time": "%d.%m.%Y %H:%M"}, sep=";", decimal=","),
    Layout("Unix times", {"time": UNIX}),
    Layout("a footer", {"time": "%Y-%m-%d %H:%M:%S"}, footer="Source: made up\n"),
    Layout("thousands separators", {"time": "%Y-%m-%d %H:%M:%S"}, thousands=","),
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
    if layout.thousands:
        bars = (100 * bars).map(f"{{:{layout.thousands}.1f}}".format)
    table = pd.concat([pd.DataFrame(times, index), bars], axis=1)
    text = table.to_csv(sep=layout.sep, decimal=layout.decimal, header=layout.header, index=False)
    path.write_text(text + layout.footer, newline="")


def read_with_pandas(path: Path, layout: Layout) -> pd.DataFrame:
    table = pd.read_csv(
        path,
        sep=layout.sep,
        decimal=layout.decimal,
        thousands=layout.thousands,
        header=0 if layout.header else None,
        names=[*layout.time_columns, *COLUMNS, "volume"],
        dtype=dict.fromkeys([*COLUMNS, "volume"], float),
    )[:BARS]
    first, *others = (table[name] for name in layout.time_columns)
    cells = first + " " + others[0] if others else first
    form = " ".join(layout.time_columns.values())
    times = pd.to_datetime(cells, unit="s") if form == UNIX else pd.to_datetime(cells, format=form)
    return table[[*COLUMNS, "volume"]].set_axis(times)


def write_ticks(path: Path) -> None:
    """In the layout of a MetaTrader 5 export."""
    random = np.random.default_rng(0)
    times = np.datetime64("2024-01-01", "ms") + random.integers(0, 500, TICKS).cumsum()
    texts = pa.array(times).cast(pa.string())
    bids = 150_000 + random.integers(-3, 4, TICKS).cumsum()
    columns = {
        "<DATE>": pc.replace_substring(pc.utf8_slice_codeunits(texts, 0, 10), "-", "."),
        "<TIME>": pc.utf8_slice_codeunits(texts, 11),
        "<BID>": bids / 1000,
        "<ASK>": (bids + random.integers(5, 30, TICKS)) / 1000,
        "<LAST>": pa.nulls(TICKS),
        "<VOLUME>": pa.nulls(TICKS),
        "<FLAGS>": np.full(TICKS, 6),
    }
    options = pyarrow.csv.WriteOptions(delimiter="\t", quoting_style="none")
    pyarrow.csv.write_csv(pa.table(columns), path, options)


def ticks_row() -> Row:
    with TemporaryDirectory() as folder:
        path = Path(folder, "ticks.csv")
        write_ticks(path)
        peak = in_new_process(
            "import gp_backtrader as gp, benchmarks.timing as timing\n"
            f"gp.read_prices({str(path)!r}, timeframe='M1'); print(timing.peak_bytes())"
        )
    what = "ten million ticks to M1 bars, peak memory"
    return Row(what, "1 GB", int(peak) / 1e9, goal=2, at_least=False)


def clean_frame_row(bars: pd.DataFrame) -> Row:
    prices = as_prices(bars)
    ours, copy = best_times(partial(as_prices, prices), prices.copy, repeats=20)
    return cost_row(f"`as_prices` on {len(bars):,} clean bars", "copying them", ours, copy, None)


def measure() -> list[Row]:
    bars = minute_bars()
    return [*layout_rows(bars), *(clean_frame_row(bars[:n]) for n in (300, 200_000)), ticks_row()]


def layout_rows(bars: pd.DataFrame) -> list[Row]:
    rows = []
    with TemporaryDirectory() as folder:
        path = Path(folder, "bars.csv")
        for layout in LAYOUTS:
            write(bars, layout, path)
            ours, peer = partial(read_prices, path), partial(read_with_pandas, path, layout)
            pd.testing.assert_frame_equal(ours(), peer(), check_names=False, check_index_type=False)
            our_time, peer_time = best_times(ours, peer, repeats=3)
            what = f"reading a million bars, {layout.name}"
            rows.append(cost_row(what, "pandas, told the layout", our_time, peer_time, 2))
    return rows
