"""The files of a run, a sweep and a walk. All are made before any is written."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ...research.backtest import Result
from ...research.luck.verdict import Verdict
from ..contents import Report, RunsReport, SweepReport, WalkReport
from .description import run_file_of
from .folder import RUN_FILE, replaceable, save_run
from .spreadsheet import as_csv

Files = dict[str, bytes]

_ALWAYS = ("report.html", "equity.png", "equity.csv", "trades.csv", RUN_FILE)
FILE_NAMES = {
    "run": _ALWAYS,
    "optimize": (*_ALWAYS, "table.csv", "heatmap.png"),
    "walk-forward": (*_ALWAYS, "folds.csv"),
}


def save(folder: Path, report: Report, judge: Callable[[], Verdict | None] | None = None) -> Path:
    """Write a report's files. `judge` gives the verdict of a search or walk that has none yet.

    If it fails or is interrupted, the rest is saved before its error is raised.
    """
    stored = run_file_of(report)
    read = [
        Path(file) for data in (*stored.data, *stored.conversion) if data for file in data.files
    ]
    inputs = [*read, *report.background.inputs]

    def write(files: Files, report: Report) -> None:
        save_run(folder, files, run_file_of(report), inputs)

    holds_a_run = bool(replaceable(folder, FILE_NAMES[stored.command], inputs))
    table = _table(report)
    if isinstance(report, RunsReport) or report.verdict is not None or judge is None:
        write(table | _findings(report), report)
        return folder
    if not holds_a_run:  # Should the verdict be killed, the search is safe.
        write(table, report)
    try:
        report = replace(report, verdict=judge())
    finally:
        write(table | _findings(report), report)
    return folder


def _table(report: Report) -> Files:
    if isinstance(report, SweepReport):
        return {"table.csv": as_csv(report.sweep.table)}
    return {"folds.csv": as_csv(report.walk.folds)} if isinstance(report, WalkReport) else {}


def _findings(report: Report) -> Files:
    from .. import images, page

    if isinstance(report, RunsReport):
        files, html = _ledgers(report.results), page.run_page(report)
        pictures = {"equity.png": images.equity_image(report)}
    elif isinstance(report, SweepReport):
        files, html = _ledgers([report.sweep.best]), page.sweep_page(report)
        pictures = {
            "equity.png": images.best_curves(report),
            "heatmap.png": images.heat_map(report),
        }
    else:
        walk, html = report.walk, page.walk_page(report)
        curves = {"equity": walk.equity, "promise": walk.promise}
        curves["buy and hold"] = walk.buy_and_hold.equity
        files = {"trades.csv": as_csv(walk.trades), "equity.csv": _curves_csv(curves)}
        pictures = {"equity.png": images.walk_image(report)}
    files |= {name: images.png(figure) for name, figure in pictures.items()}
    return files | {"report.html": html.encode(errors="replace")}


def _ledgers(results: Sequence[Result]) -> Files:
    trades = pd.concat({run.label: run.trades for run in results}, names=["run"]).reset_index("run")
    curves = {run.label: run.equity for run in results}
    curves["buy and hold"] = results[0].buy_and_hold.equity
    return {"trades.csv": as_csv(trades), "equity.csv": _curves_csv(curves)}


def _curves_csv(curves: "dict[str, pd.Series[float]]") -> bytes:
    return as_csv(pd.DataFrame(curves).rename_axis("time").reset_index())
