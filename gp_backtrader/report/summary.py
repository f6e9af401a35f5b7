"""Results as data, for `--json`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ..research.outlook import Outlook
from ..research.run import Run
from ..research.search import Search
from ..research.sentences import years_sentence
from ..research.study import Study
from ..research.verdict import Verdict
from ..research.walk import Walk
from .terminal import TOP_ROWS

Summary = dict[str, Any]


def runs_summary(runs: Sequence[Run], years: bool, verdicts: Sequence[Verdict]) -> Summary:
    summaries = [_run(run) for run in runs]
    for summary, run in zip(summaries, runs if years else (), strict=False):
        summary["years"] = run.years.reset_index()
        summary["years_summary"] = years_sentence(run.label, run.years)
    for summary, verdict in zip(summaries, verdicts, strict=False):
        summary["verdict"] = asdict(verdict)
    return _market(runs[0].study) | {"runs": summaries, "buy_and_hold": runs[0].buy_and_hold.stats}


def sweep_summary(search: Search, verdict: Verdict | None) -> Summary:
    return _market(search.study) | {
        "objective": search.settings.objective,
        "engine": search.engine,
        "combinations": len(search.table),
        "partial": search.partial is not None,
        "top": search.table.head(TOP_ROWS),
        "best": _run(search.best),
        "verdict": None if verdict is None else asdict(verdict),
        "notes": search.notes,
    }


def walk_summary(walk: Walk) -> Summary:
    return _market(walk.study) | {
        "objective": walk.search.objective,
        "stats": walk.stats,
        "buy_and_hold": walk.buy_and_hold.stats,
        "folds": walk.folds,
        "verdict": {"sentences": walk.sentences},
        "notes": walk.notes,
    }


def outlook_summary(
    outlook: Outlook, symbol: str, attrs: dict[Any, Any], notes: list[str]
) -> Summary:
    return {"symbol": symbol, **_source(attrs), **vars(outlook), "notes": notes}


def _market(study: Study) -> Summary:
    return {
        "symbol": study.symbol,
        "start": study.times[0],
        "end": study.times[-1],
        "bars": study.span.bars,
        **_source(study.prices.attrs),
    }


def _source(attrs: dict[Any, Any]) -> Summary:
    return {"source": attrs.get("source"), "repairs": attrs.get("notes", [])}


def _run(run: Run) -> Summary:
    return {"label": run.label, "settings": run.settings, "stats": run.stats, "notes": run.notes}
