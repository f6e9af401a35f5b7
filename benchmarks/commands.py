"""The command line, from start to exit."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .markets import market
from .timing import Row, best_times, cost_row, duration, first_release, in_new_process, speed_row

LIBRARIES = """import backtrader, click, jinja2, matplotlib.backends.backend_agg, matplotlib.figure
import numpy, pandas, plotly, pydantic.main, rich.console, rich.table, scipy.linalg"""

SMALL_LOTS = "--lots 0.01 --cash 1000000"
GRID = f"--past 15:45:10 --trail 0:40:10 {SMALL_LOTS}"
RUN = f"run --kernel linear+ou --stop 30 {SMALL_LOTS}"
OPTIMIZE = f"optimize {GRID} --shuffles 0"
WALK = f"walk-forward --train 40000 --test 20000 {GRID} --shuffles 0"


def command(words: str, file: Path | None = None, release: Path | None = None) -> None:
    arguments = words.split() + (["--data", str(file)] if file else [])
    code = f"from gp_backtrader.cli.main import main; sys.exit(main({arguments!r}))"
    in_new_process(code, release)


def the_default_jobs() -> Iterator[Row]:
    names = ("run", "run --no-years", "run --help", "optimize", "order", "run --symbol all")
    *seconds, imports, pandas = best_times(
        *(partial(command, name) for name in names),
        partial(in_new_process, LIBRARIES),
        partial(in_new_process, "import pandas"),
    )
    run, bare, help_, optimize, order, portfolio = seconds
    yield cost_row("`run --no-years`", "importing its libraries", bare, imports, 2)
    yield cost_row("`--help`", "`import pandas`", help_, pandas, 1)
    yield cost_row("`optimize`, with its verdict", "`run`", optimize, run, 2)
    yield cost_row("`order`", "`run`", order, run, None)
    yield cost_row("`run --symbol all`", "`run`", portfolio, run, None)


def on_a_million_bars(folder: Path) -> Iterator[Row]:
    small, large = folder / "GBPJPY_small.csv", folder / "GBPJPY_large.csv"
    for file, bars in ((small, 10**5), (large, 10**6)):
        market("independent", bars, seed=4, freq="min").to_csv(file)
    for words in (RUN, OPTIMIZE, WALK, "forecast --past 64 --horizon 12"):
        what = f"`{words.split()[0]}`, a million minute bars"
        few, many = best_times(
            *(partial(command, words, file) for file in (small, large)), repeats=2
        )
        detail = f"{duration(many)} in all"
        yield Row(f"{what}, time a bar", "100,000 bars", many / few / 10, 1.5, False, detail)
        if words in (RUN, OPTIMIZE):
            with first_release() as release:
                command(words, small, release)  # It compiles its loop, as ours has.
                [theirs] = best_times(partial(command, words, large, release), repeats=1)
            yield speed_row(what, "version 0.1.0", many, theirs, 10)


def measure() -> Iterator[Row]:
    yield from the_default_jobs()
    with tempfile.TemporaryDirectory() as folder:
        yield from on_a_million_bars(Path(folder))
