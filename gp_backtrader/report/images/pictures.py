"""The pictures of a run, a sweep and a walk."""

from matplotlib.figure import Figure

from ...research.sweep import Sweep
from .. import captions
from ..contents import RunsReport, SweepReport, WalkReport
from ..curves import run_curves, top_curves, walk_curves
from ..heat_map import Cells
from .frame import framed
from .panels import draw_cells, draw_drawdown, draw_equity, draw_folds


def equity_image(report: RunsReport) -> Figure:
    """Equity and drawdown beside buy-and-hold, and how the same settings did in other years."""
    curves, lines = run_curves(report.results), [captions.YEARS_NOT_CHECKED]
    if report.years:
        lines = [captions.other_years(result) for result in report.results]
    figure, (upper, lower) = framed(report.study, "", curves, [3.7, 1.8], lines)
    draw_equity(upper, curves)
    draw_drawdown(lower, curves)
    lower.sharex(upper)
    return figure


def heat_map(report: SweepReport) -> Figure:
    """The objective over two swept settings: by default, those with the most values."""
    sweep, cells = report.sweep, Cells.of(report.sweep, report.x, report.y)
    lines = [cells.caption, *_caveats(sweep)]
    figure, (panel,) = framed(sweep.study, captions.in_sample(sweep), [], [_height(cells)], lines)
    draw_cells(panel, cells)
    return figure


def best_curves(report: SweepReport) -> Figure:
    """The equity of the top few distinct rows, beside buy-and-hold."""
    sweep, curves = report.sweep, top_curves(report.sweep)
    lines = [str(report.verdict or ""), *_caveats(sweep), *captions.runners_up_years(sweep)]
    figure, (panel,) = framed(sweep.study, captions.in_sample(sweep), curves, [4.2], lines)
    draw_equity(panel, curves)
    return figure


def sweep_image(report: SweepReport) -> Figure:
    """The best curves above the heat map."""
    sweep = report.sweep
    cells, curves = Cells.of(sweep, report.x, report.y), top_curves(sweep)
    heights = [3.4, _height(cells)]
    lines = [cells.caption, *_caveats(sweep), *captions.runners_up_years(sweep)]
    figure, panels = framed(sweep.study, captions.in_sample(sweep), curves, heights, lines)
    draw_equity(panels[0], curves)
    draw_cells(panels[1], cells)
    return figure


def walk_image(report: WalkReport) -> Figure:
    """The stitched out-of-sample equity against the in-sample promise, and each fold's score."""
    walk, lines = report.walk, [str(report.verdict or captions.NOT_TESTED)]
    curves, subtitle = walk_curves(walk), captions.walk_scheme(walk)
    figure, (upper, lower) = framed(walk.study, subtitle, curves, [3.6, 2.2], lines)
    draw_equity(upper, curves)
    draw_folds(lower, walk)
    lower.sharex(upper)
    return figure


def _caveats(sweep: Sweep) -> list[str]:
    return [sweep.partial or "", captions.top_rows_years(sweep)]


def _height(cells: Cells) -> float:
    return min(1.4 + 0.5 * len(cells.y.labels), 4.8)
