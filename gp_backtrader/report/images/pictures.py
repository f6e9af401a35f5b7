"""The pictures of a run, a sweep and a walk."""

from matplotlib.figure import Figure

from ...research.sweep import Sweep
from .. import captions
from ..contents import RunsReport, SweepReport, WalkReport
from ..curves import Curve, run_curves, top_curves, walk_curves, worst_fall
from ..heat_map import Cells, caption_of, cells_of
from .frame import framed, make_room
from .heat_panel import draw_cells
from .panels import draw_drawdown, draw_equity, draw_folds, mark_folds, mark_worst_fall


def equity_image(report: RunsReport) -> Figure:
    """Equity and drawdown beside buy-and-hold, and how the same settings did in other years."""
    curves, lines = run_curves(report.results), [captions.YEARS_NOT_CHECKED]
    if report.years:
        lines = [captions.other_years(result) for result in report.results]
    lines.append(_worst_falls(curves[:-1]))
    figure, (upper, lower) = framed(report.study, report.assumed, curves, [3.7, 1.8], lines)
    draw_equity(upper, curves)
    draw_drawdown(lower, curves)
    for curve in curves[:-1]:
        mark_worst_fall(lower, curve)
    lower.sharex(upper)
    make_room([upper, lower])
    return figure


def heat_map(report: SweepReport) -> Figure:
    """The objective over two swept settings: by default, those with the most values."""
    sweep, cells = report.sweep, cells_of(report.sweep, report.x, report.y)
    lines = [caption_of(cells), *_caveats(sweep)]
    figure, panels = framed(sweep.study, captions.in_sample(sweep), [], [_height(cells)], lines)
    draw_cells(panels[0], cells)
    make_room(panels)
    return figure


def best_curves(report: SweepReport) -> Figure:
    """The equity of the top few distinct rows, beside buy-and-hold."""
    sweep, curves = report.sweep, top_curves(report.sweep)
    lines = [str(report.verdict or ""), *_caveats(sweep), *captions.runners_up_years(sweep)]
    figure, panels = framed(sweep.study, captions.in_sample(sweep), curves, [4.2], lines)
    draw_equity(panels[0], curves)
    make_room(panels)
    return figure


def sweep_image(report: SweepReport, mode: str | None = None) -> Figure:
    """The best curves above the heat map."""
    sweep = report.sweep
    cells, curves = cells_of(sweep, report.x, report.y, mode), top_curves(sweep)
    heights = [3.4, _height(cells)]
    lines = [caption_of(cells), *_caveats(sweep), *captions.runners_up_years(sweep)]
    figure, panels = framed(sweep.study, captions.in_sample(sweep), curves, heights, lines)
    draw_equity(panels[0], curves)
    draw_cells(panels[1], cells)
    make_room(panels)
    return figure


def walk_image(report: WalkReport) -> Figure:
    """The stitched out-of-sample equity against the in-sample promise, and each fold's score."""
    walk, curves = report.walk, walk_curves(report.walk)
    lines = [str(report.verdict or captions.NOT_TESTED), captions.next_settings(walk)]
    subtitle = captions.walk_scheme(walk)
    figure, (upper, lower) = framed(walk.study, subtitle, curves, [3.6, 2.2], lines)
    draw_equity(upper, curves)
    mark_folds(upper, walk)
    draw_folds(lower, walk)
    lower.sharex(upper)
    make_room([upper, lower])
    return figure


def _worst_falls(curves: list[Curve]) -> str:
    falls = [
        f"{curve.label} {captions.dated_fall(fall)}"
        for curve in curves
        if (fall := worst_fall(curve.equity))
    ]
    return f"Worst drawdown, ringed: {'; '.join(falls)}." if falls else ""


def _caveats(sweep: Sweep) -> list[str]:
    return [sweep.partial or "", captions.top_rows_years(sweep)]


def _height(cells: Cells) -> float:
    return min(1.4 + 0.5 * len(cells.y.labels), 4.8)
