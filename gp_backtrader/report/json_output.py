"""Results as data, for `--json`."""

import json
import math
from dataclasses import asdict
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from ..prices.frame import stamp
from ..research.backtest import Result, Traded
from ..research.luck.verdict import Verdict
from . import captions
from .contents import Report, RunsReport, SweepReport, WalkReport
from .formats import TOP_ROWS, repairs, sources

Summary = dict[str, Any]


def as_json(value: Any) -> str:
    """Strict JSON, in which NaN and infinity are null."""
    return json.dumps(_plain(value), indent=2, allow_nan=False) + "\n"


def runs_summary(report: RunsReport) -> Summary:
    summaries = [_run(result) for result in report.results]
    for summary, result in zip(summaries, report.results if report.years else (), strict=False):
        summary["years"] = result.years.reset_index()
        summary["years_summary"] = captions.other_years(result)
    for summary, verdict in zip(summaries, report.verdicts, strict=False):
        summary["verdict"] = _verdict(verdict)
    held, notes = report.results[0].buy_and_hold.stats, list(report.background.notes)
    return _market(report) | {"runs": summaries, "buy_and_hold": held, "notes": notes}


def sweep_summary(report: SweepReport) -> Summary:
    sweep = report.sweep
    return _market(report) | {
        "objective": sweep.settings.objective_name,
        "engine": sweep.engine,
        "combinations": len(sweep.table),
        "partial": sweep.partial is not None,
        "top": sweep.table.head(TOP_ROWS),
        "best": _run(sweep.best),
        "verdict": _verdict(report.verdict),
        "notes": report.notes,
    }


def walk_summary(report: WalkReport) -> Summary:
    walk = report.walk
    return _market(report) | {
        "objective": walk.search.objective_name,
        **_outcome(walk),
        "buy_and_hold": walk.buy_and_hold.stats,
        "folds": walk.folds,
        "next_settings": walk.next_settings,
        "partial": walk.partial is not None,
        "verdict": _verdict(report.verdict),
        "notes": report.notes,
    }


def forecast_summary(
    symbol: str, prices: pd.DataFrame, found: Summary, notes: list[str]
) -> Summary:
    return {"symbol": symbol, **_source({symbol: prices}), **found, "notes": notes}


def _market(report: Report) -> Summary:
    study = report.study
    return {
        "symbol": ",".join(study.symbols),
        "start": study.dates[0],
        "end": study.dates[1],
        "bars": len(study.times),
        **_source(study.prices),
        "assumed": report.assumed,
    }


def _source(prices: dict[str, pd.DataFrame]) -> Summary:
    return {"source": sources(prices), "repairs": repairs(prices)}


def _run(result: Result) -> Summary:
    return {
        "label": result.label,
        "settings": result.settings,
        **_outcome(result),
        "notes": result.notes,
    }


def _outcome(traded: Traded) -> Summary:
    return {"stats": traded.stats, "by_symbol": traded.by_symbol.reset_index()}


def _verdict(verdict: Verdict | None) -> Summary | None:
    return None if verdict is None else asdict(verdict)


def _plain(value: Any) -> Any:
    match value:
        case pd.DataFrame():
            return _plain(value.to_dict("records"))
        case dict():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case np.generic():
            return _plain(value.item())
        case float():
            return value if math.isfinite(value) else None
        case datetime():
            return stamp(pd.Timestamp(value))
        case None | int() | str():
            return value
    return {"python": str(getattr(value, "__name__", value))}  # Such as a callable kernel.
