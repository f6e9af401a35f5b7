"""What goes on the page of a run, of a sweep and of a walk-forward test."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

from ...research.backtest import Result, Traded
from ...research.luck.verdict import Verdict
from ...research.sweep import Sweep
from .. import captions
from ..contents import Report, RunsReport, SweepReport, WalkReport
from ..curves import Curve, needs_log_scale, run_curves, top_curves, walk_curves
from ..formats import price_decimals
from ..heat_map import Cells, chosen_axes
from . import charts, tables
from .document import rendered
from .plotting import Spec
from .timeline import timeline
from .trades import shown_trades, trade_listing

# What a page may hold, shared among its runs. These keep it under 15 MB, of which Plotly is 5.
_POINTS_A_LINE, _POINTS_IN_ALL, _TRADES_IN_ALL = 12_000, 24_000, 8_000
_MOST_HEAT_MAPS = 10


class Evidence(NamedTuple):
    """How one result stands against other years and against luck."""

    on_years: str = ""
    years: Spec | None = None
    luck: Spec | None = None
    shuffles: int = 0
    undrawn: int = 0


def run_page(report: RunsReport) -> str:
    """The report on one run, or several of the same bars."""
    runs = report.results
    judged = dict(zip(runs, report.verdicts, strict=False))
    evidence = [
        _evidence(run, captions.other_years(run) if report.years else None, judged.get(run))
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
        settings=tables.settings_table([run.study for run in runs]),
        **_common(report, run_curves(runs), runs, evidence),
    )


def sweep_page(report: SweepReport) -> str:
    """The report on a sweep and its winner."""
    sweep, verdict = report.sweep, report.verdict
    maps = [Cells.of(sweep, *pair) for pair in _axis_pairs(sweep, report.x, report.y)]
    evidence = _evidence(sweep.best, captions.top_rows_years(sweep), verdict)
    return rendered(
        "sweep.html",
        kind="Optimisation",
        verdicts=[[captions.NOT_TESTED] if verdict is None else verdict.sentences],
        settings=tables.settings_table([sweep.study], sweep.settings),
        sweep=sweep,
        heat_maps=[(cells, charts.heat_chart(cells)) for cells in maps],
        top_rows=tables.top_listing(sweep),
        **_common(report, top_curves(sweep), [sweep.best], [evidence]),
    )


def walk_page(report: WalkReport) -> str:
    """The report on a walk-forward test's out-of-sample spans."""
    walk, verdict = report.walk, report.verdict
    return rendered(
        "walk.html",
        kind="Walk-forward test",
        verdicts=[[captions.NOT_TESTED] if verdict is None else verdict.sentences],
        settings=tables.settings_table([walk.study], walk.search, walk.settings),
        walk=walk,
        folds_chart=charts.folds_chart(walk),
        folds=tables.fold_listing(walk),
        **_common(report, walk_curves(walk), [walk], [Evidence()]),
    )


def _common(
    report: Report,
    curves: Sequence[Curve],
    records: Sequence[Traded],
    evidence: Sequence[Evidence],
) -> dict[str, Any]:
    """What every page shows. The records' curves come first, and buy-and-hold's last."""
    study = records[0].study
    decimals = price_decimals(study.markets[0].typical_price(study.period))
    points = min(_POINTS_A_LINE, _POINTS_IN_ALL // len(records))
    trades = [shown_trades(record.trades, _TRADES_IN_ALL // len(records)) for record in records]
    return {
        "study": study,
        "notes": [report.assumed, *report.notes],
        "curves": curves,
        "timeline": timeline(curves, records, trades, points),
        "log_scale": needs_log_scale(curves),
        "thinned": len(study.times) > points,
        "has_forecasts": isinstance(records[0], Result),
        "month_names": tables.MONTHS,
        "results": [
            {
                "curve": curve,
                "stats": record.stats,
                "evidence": findings,
                "months": tables.monthly_table(record.equity),
                "trades": trade_listing(shown, decimals),
                "listed": len(shown),
            }
            for curve, record, findings, shown in zip(
                curves[: len(records)], records, evidence, trades, strict=True
            )
        ],
    }


def _evidence(run: Result, on_years: str | None, verdict: Verdict | None) -> Evidence:
    sentence = on_years or captions.YEARS_NOT_CHECKED
    years = charts.years_chart(run.years) if on_years and len(run.years) > 1 else None
    if verdict is None:
        return Evidence(sentence, years)
    rivals = verdict.shuffled_winners
    undrawn = sum(not math.isfinite(value) for value in rivals)
    return Evidence(sentence, years, charts.luck_chart(verdict), len(rivals), undrawn)


def _axis_pairs(sweep: Sweep, x: str | None, y: str | None) -> list[tuple[str | None, ...]]:
    """The pair asked for, and then the others."""
    grid = sweep.study.grid
    first = set(chosen_axes(grid, x, y))
    varied = [name for name, values in grid.axes.items() if len(values) > 1]
    others = [pair for pair in combinations(varied, 2) if set(pair) != first]
    return [(x, y), *others[: _MOST_HEAT_MAPS - 1]]
