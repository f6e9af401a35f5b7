"""What goes on the page of a run, of a sweep and of a walk-forward test.

Given a `picture`, which is a PNG, a page shows that in place of its charts. It then needs no
Plotly, and is small enough for a notebook to hold many.
"""

from base64 import b64encode
from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from ...research.backtest import Traded
from ...research.luck.verdict import Verdict
from ...research.sweep import why_no_winner
from .. import captions
from ..contents import Report, RunsReport, SweepReport, WalkReport
from ..curves import Curve, needs_log_scale, run_curves, top_curves, walk_curves, worst_fall
from . import charts, tables
from .document import rendered
from .evidence import exhibits
from .heat_maps import heat_maps
from .limits import limits_for, thinned_panels
from .settings import settings_table
from .timeline import timeline
from .trades import shown_trades, trade_listing


class Subject(NamedTuple):
    """A result that a page tells of. `on_years` is empty if other years were not tried."""

    traded: Traded
    verdict: Verdict | None
    on_years: str = ""


def run_page(report: RunsReport, picture: bytes | None = None) -> str:
    """The report on one run, or several of the same bars."""
    runs = report.results
    judged = dict(zip(runs, report.verdicts, strict=False))
    subjects = [
        Subject(run, judged.get(run), captions.other_years(run) if report.years else "")
        for run in runs
    ]
    banners = [
        (f"{run.label}: " * (len(runs) > 1) + verdict.sentences[0], *verdict.sentences[1:])
        for run, verdict in judged.items()
    ]
    return rendered(
        "page.html",
        kind="Backtest",
        verdicts=banners or [[captions.NOT_TESTED]],
        settings=settings_table([run.study for run in runs]),
        **_common(report, run_curves(runs), subjects, picture),
    )


def sweep_page(report: SweepReport, picture: bytes | None = None) -> str:
    """The report on a sweep and its winner."""
    sweep, verdict = report.sweep, report.verdict
    winner = Subject(sweep.best, verdict, captions.top_rows_years(sweep))
    return rendered(
        "sweep.html",
        kind="Optimisation",
        verdicts=[[captions.NOT_TESTED] if verdict is None else verdict.sentences],
        settings=settings_table([sweep.study], sweep.settings),
        sweep=sweep,
        why_barred=why_no_winner(sweep.settings),
        heat_maps={} if picture else heat_maps(sweep, report.x, report.y),
        top_rows=tables.top_listing(sweep),
        **_common(report, top_curves(sweep), [winner], picture),
    )


def walk_page(report: WalkReport, picture: bytes | None = None) -> str:
    """The report on a walk-forward test's out-of-sample spans."""
    walk, verdict = report.walk, report.verdict
    return rendered(
        "walk.html",
        kind="Walk-forward test",
        verdicts=[[captions.NOT_TESTED] if verdict is None else verdict.sentences],
        settings=settings_table([walk.study], walk.search, walk.settings),
        walk=walk,
        folds_chart=charts.folds_chart(walk),
        folds=tables.fold_listing(walk),
        **_common(report, walk_curves(walk), [Subject(walk, verdict)], picture),
    )


def _common(
    report: Report, curves: Sequence[Curve], subjects: Sequence[Subject], picture: bytes | None
) -> dict[str, Any]:
    """What every page shows. The subjects' curves come first, and buy-and-hold's last."""
    runs = [subject.traded for subject in subjects]
    study = runs[0].study
    limits = limits_for(study, len(runs), len(curves), in_notebook=picture is not None)
    trades = [shown_trades(run, limits.trades) for run in runs]
    return {
        "study": study,
        "assumed": report.assumed,
        "notes": report.notes,
        "curves": curves,
        "picture": picture and b64encode(picture).decode(),
        "timeline": None if picture else timeline(curves, runs, trades, limits),
        "log_scale": needs_log_scale(curves),
        "thinned": thinned_panels(study, limits),
        "month_names": tables.MONTHS,
        "results": [_details(*each) for each in zip(subjects, curves, trades, strict=False)],
    }


def _details(subject: Subject, curve: Curve, trades: pd.DataFrame) -> dict[str, Any]:
    traded, verdict, on_years = subject
    return {
        "curve": curve,
        "stats": traded.stats,
        "verdict": verdict,
        "on_years": on_years,
        "exhibits": exhibits(traded, verdict, years=bool(on_years)),
        "fall": worst_fall(traded.equity),
        "months": tables.monthly_table(traded.equity),
        "symbols": tables.symbol_listing(traded) if len(traded.study.markets) > 1 else None,
        "trades": trade_listing(trades, traded.study),
        "listed": len(trades),
    }
