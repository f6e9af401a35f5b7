"""The command line, from start to exit."""

import tempfile
from pathlib import Path

from .markets import market
from .timing import Row, best_times, duration, in_new_process, versus

LIBRARIES = """import backtrader, click, jinja2, matplotlib.backends.backend_agg, matplotlib.figure
import numpy, pandas, plotly, pydantic.main, rich.console, rich.table, scipy.linalg"""

OUTPUT = """
import time, gp_backtrader as gp
prices = gp.bundled_prices()
runs = [gp.backtest(prices, start="{start}", end="2023", kernel=k) for k in ("linear", "matern")]
[(run.years, run.buy_and_hold, run.notes) for run in runs]
began = time.perf_counter()
{make}
print(time.perf_counter() - began)
"""
PAGE = "from gp_backtrader.report.page import run_page; run_page(runs).encode()"
IMAGE = "from gp_backtrader.report import images; images.png(images.equity_image(runs))"


def command(*words: object) -> None:
    arguments = [str(word) for word in words]
    in_new_process(f"from gp_backtrader.cli.main import main; sys.exit(main({arguments!r}))")


def page_against_image(size: str, start: str) -> Row:
    page, image = (
        min(float(in_new_process(OUTPUT.format(start=start, make=make))) for _ in range(3))
        for make in (PAGE, IMAGE)
    )
    return Row(f"the page, {size}, time", "the image", page / image, 1, False, versus(page, image))


def growth(name: str, *flags: object) -> Row:
    """Time a bar on a million minute bars, against 100,000, with settings we did not tune to."""
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "GBPJPY_M1.csv")
        for bars in (10**5, 10**6):
            market("independent", bars, seed=4, freq="min").to_csv(file)
            seconds += best_times(lambda: command(name, "--data", file, *flags), repeats=1)
    what = f"`{name}`, a million minute bars, time a bar"
    return Row(
        what,
        "100,000 bars",
        seconds[1] / seconds[0] / 10,
        1.5,
        False,
        f"{duration(seconds[1])} in all",
    )


def measure() -> list[Row]:
    run, imports, help_, pandas = best_times(
        lambda: command("run", "--no-years"),
        lambda: in_new_process(LIBRARIES),
        lambda: command("run", "--help"),
        lambda: in_new_process("import pandas"),
    )
    small_lots = ("--lots", 0.01, "--cash", 10**6)
    grid = ("--past", "15:45:10", "--trail", "0:40:10", *small_lots)
    return [
        Row(
            "`run --no-years`, time",
            "importing its libraries",
            run / imports,
            2,
            False,
            versus(run, imports),
        ),
        Row("`--help`, time", "`import pandas`", help_ / pandas, 1, False, versus(help_, pandas)),
        page_against_image("1 year", "2023"),
        page_against_image("20 years", "2004"),
        growth("run", "--kernel", "linear+ou", "--stop", 30, *small_lots),
        growth("optimize", *grid),
        growth("walk-forward", "--train", 40_000, "--test", 20_000, *grid),
        growth("forecast", "--past", 64, "--horizon", 12),
    ]
