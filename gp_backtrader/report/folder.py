"""The files that a result leaves. All are made before any is written, and each in one step."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ..research.run import Run, value_text
from ..research.search import Search
from ..research.study import Study
from ..research.verdict import Verdict
from ..research.walk import Walk
from ..storage import write_atomically
from .manifest import as_json, run_manifest, sweep_manifest, walk_manifest

_FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")


def save_runs(
    folder: Path, study: Study, runs: Sequence[Run], years: bool, verdicts: Sequence[Verdict]
) -> Path:
    from . import images, page

    return _write(
        folder,
        {
            **_ledger_files(runs),
            "equity.png": images.png(images.equity_image(runs, years)),
            "report.html": page.run_page(runs, years, verdicts),
            "run.json": as_json(run_manifest(study)),
        },
    )


def save_table(folder: Path, search: Search) -> None:
    """Apart from the rest, so that nothing which follows can lose it."""
    _write(folder, {"table.csv": _csv(search.table)})


def save_sweep(
    folder: Path,
    search: Search,
    verdict: Verdict | None,
    x: str | None = None,
    y: str | None = None,
) -> Path:
    from . import images, page

    return _write(
        folder,
        {
            **_ledger_files([search.best]),
            "heatmap.png": images.png(images.heat_map(search, x, y)),
            "equity.png": images.png(images.best_curves(search, str(verdict or ""))),
            "report.html": page.sweep_page(search, verdict, x, y),
            "run.json": as_json(sweep_manifest(search, verdict.shuffles if verdict else 0)),
        },
    )


def save_walk(folder: Path, walk: Walk) -> Path:
    from . import images, page

    curves = {
        "equity": walk.equity,
        "promise": walk.promise,
        "buy and hold": walk.buy_and_hold.equity,
    }
    return _write(
        folder,
        {
            "folds.csv": _csv(walk.folds),
            "trades.csv": _csv(walk.trades),
            "equity.csv": _curves_csv(curves),
            "equity.png": images.png(images.walk_image(walk)),
            "report.html": page.walk_page(walk),
            "run.json": as_json(walk_manifest(walk)),
        },
    )


def _ledger_files(runs: Sequence[Run]) -> dict[str, str]:
    trades = pd.concat({run.label: run.trades for run in runs}, names=["run"]).reset_index("run")
    curves = {run.label: run.equity for run in runs} | {"buy and hold": runs[0].buy_and_hold.equity}
    return {"trades.csv": _csv(trades), "equity.csv": _curves_csv(curves)}


def _curves_csv(curves: "dict[str, pd.Series[float]]") -> str:
    return _csv(pd.DataFrame(curves).rename_axis("time").reset_index())


def _csv(table: pd.DataFrame) -> str:
    words = table.select_dtypes(exclude=["number", "bool", "datetime"])
    table = table.assign(**{name: words[name].map(_cell) for name in words.columns})
    return table.rename(columns=_cell).to_csv(index=False, lineterminator="\n")


def _cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets its mark for plain text."""
    if value is None or isinstance(value, int | float):
        return value
    text = value_text(value)
    return f"'{text}" if text.startswith(_FORMULA_MARKS) else text


def _write(folder: Path, files: dict[str, Any]) -> Path:
    for name, content in files.items():
        write_atomically(folder / name, content.encode() if isinstance(content, str) else content)
    return folder
