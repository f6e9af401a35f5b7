"""The pictures: matplotlib Figures, made without pyplot."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from ..research.run import Run
from ..research.search import Search
from ..research.walk import Walk
from . import captions
from .cells import Cells
from .curves import run_curves, top_curves, walk_curves
from .panels import draw_cells, draw_drawdown, draw_equity, draw_folds
from .sheet import framed, png

__all__ = ["best_curves", "equity_image", "heat_map", "png", "sweep_image", "walk_image"]


def equity_image(runs: Sequence[Run], years: bool = True) -> Figure:
    """Equity and drawdown beside buy-and-hold, and how the same settings did in other years."""
    curves = run_curves(runs)
    lines = [captions.other_years(run) for run in runs] if years else [captions.YEARS_NOT_CHECKED]
    figure, (upper, lower) = framed(runs[0].study, "", curves, [3.7, 1.8], lines)
    draw_equity(upper, curves)
    draw_drawdown(lower, curves)
    lower.sharex(upper)
    return figure


def heat_map(search: Search, x: str | None = None, y: str | None = None) -> Figure:
    """The objective over two swept settings: by default, those with the most values."""
    cells = Cells.of(search, x, y)
    lines = [cells.caption, *_caveats(search)]
    figure, (panel,) = framed(search.study, captions.in_sample(search), [], [_height(cells)], lines)
    draw_cells(panel, cells)
    return figure


def best_curves(search: Search, caption: str = "") -> Figure:
    """The equity of the top few distinct rows, beside buy-and-hold."""
    curves = top_curves(search)
    lines = [caption, *_caveats(search), *captions.runners_up_years(search)]
    figure, (panel,) = framed(search.study, captions.in_sample(search), curves, [4.2], lines)
    draw_equity(panel, curves)
    return figure


def sweep_image(search: Search, x: str | None = None, y: str | None = None) -> Figure:
    """The best curves above the heat map."""
    cells, curves = Cells.of(search, x, y), top_curves(search)
    heights = [3.4, _height(cells)]
    lines = [cells.caption, *_caveats(search), *captions.runners_up_years(search)]
    figure, panels = framed(search.study, captions.in_sample(search), curves, heights, lines)
    draw_equity(panels[0], curves)
    draw_cells(panels[1], cells)
    return figure


def walk_image(walk: Walk) -> Figure:
    """The stitched out-of-sample equity against the in-sample promise, and each fold's score."""
    curves, subtitle = walk_curves(walk), captions.walk_scheme(walk)
    figure, (upper, lower) = framed(walk.study, subtitle, curves, [3.6, 2.2], walk.sentences)
    draw_equity(upper, curves)
    draw_folds(lower, walk)
    lower.sharex(upper)
    return figure


def _caveats(search: Search) -> list[str]:
    return [search.partial or "", captions.top_rows_years(search)]


def _height(cells: Cells) -> float:
    return min(1.4 + 0.5 * len(cells.y.labels), 4.8)
