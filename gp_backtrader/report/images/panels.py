"""What the pictures draw, a panel at a time."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.patches import Rectangle
from matplotlib.ticker import LogLocator, NullLocator

from ...research.walk_forward import WalkForward
from ..curves import Curve, drawdown_pct, log_floor, needs_log_scale
from ..formats import stat_label, stat_text
from ..heat_map import Cells, Side, break_even
from ..palette import EMPTY, GAIN, GREY, INK, LOSS, MUTED, RULE
from ..thinning import thinned
from .frame import PLAIN, legible

_POINTS = 3000  # A peak and a trough for each column of pixels.
_MOST_TICKS, _LONGEST_TICK, _LETTERS_ACROSS = 15, 24, 90


def draw_equity(panel: Axes, curves: Sequence[Curve]) -> None:
    cash, logarithmic = curves[0].equity.iloc[0], needs_log_scale(curves)
    panel.axhline(cash, color=GREY, lw=0.6)
    for curve in reversed(curves):
        _draw_line(panel, thinned(curve.equity, _POINTS), curve, width=1.4)
    if logarithmic:
        panel.set_yscale("log")
        panel.set_ylim(log_floor(curves), max(curve.equity.max() for curve in curves) * 1.5)
        panel.yaxis.set_major_locator(LogLocator(numticks=9))
        panel.yaxis.set_minor_locator(NullLocator())
    panel.yaxis.set_major_formatter(lambda money, _: f"{money:,.10g}")
    _dress(panel, "Equity, log scale" if logarithmic else "Equity", curves[0].equity.index)


def draw_drawdown(panel: Axes, curves: Sequence[Curve]) -> None:
    for curve in reversed(curves):
        falls = thinned(drawdown_pct(curve.equity), _POINTS)
        _draw_line(panel, falls, curve, width=1)
        panel.fill_between(falls.index, falls, color=curve.colour, alpha=0.3 / len(curves), lw=0)
    panel.set_ylim(min(panel.get_ylim()[0], -0.1), 0)
    panel.yaxis.set_major_formatter("{x:,g}%")
    _dress(panel, "Drawdown", curves[0].equity.index)


def draw_folds(panel: Axes, walk: WalkForward) -> None:
    """Each fold's objective, in and out of sample, at the middle of its test span."""
    folds, objective = walk.folds, walk.search.objective_name
    middles = folds["start"] + (folds["end"] - folds["start"]) / 2
    scores = folds[["in_sample", "out_of_sample"]].replace([np.inf, -np.inf], np.nan)
    trained, tested = scores["in_sample"], scores["out_of_sample"]
    size = 5 if len(folds) <= 100 else 2
    panel.axhline(break_even(objective), color=GREY, lw=0.6)
    panel.vlines(middles, trained, tested, color=EMPTY, lw=1)
    panel.plot(middles, trained, "D", color=LOSS, mfc="white", ms=size, label="In sample")
    panel.plot(middles, tested, "o", color=GAIN, ms=size, label="Out of sample")
    panel.legend(
        loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, fontsize=9, borderpad=0
    )
    _dress(panel, f"{stat_label(objective)} of each fold's winner", walk.equity.index)


def draw_cells(panel: Axes, cells: Cells) -> None:
    low, high, colours = cells.scale
    shades = LinearSegmentedColormap.from_list("objective", colours).with_extremes(bad=EMPTY)
    image = panel.imshow(
        cells.values.clip(low, high),
        shades,
        vmin=low,
        vmax=high,
        origin="lower",
        aspect="auto",
        interpolation="nearest",
    )
    if cells.has_room_for_figures:
        for draw_rule, side in ((panel.axvline, cells.x), (panel.axhline, cells.y)):
            for edge in range(1, len(side.labels)):
                draw_rule(edge - 0.5, color="white", lw=1.5)
        for (row, column), value in np.ndenumerate(cells.values):
            if not math.isnan(value):
                dark = sum(shades((value - low) / (high - low))[:3]) < 1.6
                figure, ink = stat_text(cells.objective, value), "white" if dark else INK
                panel.text(column, row, figure, ha="center", va="center", size=8.5, color=ink)
    if cells.winner:
        column, row = cells.winner
        corner = (column - 0.5, row - 0.5)
        panel.add_patch(Rectangle(corner, 1, 1, fill=False, ec=INK, lw=2, clip_on=False, zorder=3))
    _label_side(panel.xaxis, cells.x, _LETTERS_ACROSS)
    _label_side(panel.yaxis, cells.y, math.inf)
    _entitle(panel, f"{stat_label(cells.objective)}, best of each cell")
    panel.spines["bottom"].set_visible(False)
    key = panel.figure.colorbar(image, panel.inset_axes((1.015, 0, 0.018, 1)))
    key.ax.set_frame_on(False)
    key.ax.tick_params(length=0, labelsize=9, labelcolor=MUTED)


def _draw_line(panel: Axes, values: "pd.Series[float]", curve: Curve, width: float) -> None:
    panel.plot(values.index, values, color=curve.colour, ls=curve.dash, lw=width)


def _dress(panel: Axes, title: str, times: pd.Index) -> None:
    locator = AutoDateLocator(minticks=3, maxticks=12)  # type: ignore[no-untyped-call]
    formatter = ConciseDateFormatter(locator, show_offset=False)  # type: ignore[no-untyped-call]
    panel.xaxis.set(major_locator=locator, major_formatter=formatter)
    panel.set_xlim(times[0], times[-1])
    panel.set_axisbelow(True)
    panel.grid(color=RULE, lw=0.7)
    _entitle(panel, title)


def _entitle(panel: Axes, title: str) -> None:
    panel.set_title(title, loc="left", size=10, weight="bold", color=INK)


def _label_side(axis: Axis, side: Side, letters: float) -> None:
    labels = [legible(label, _LONGEST_TICK) for label in side.labels]
    ticks = min(_MOST_TICKS, letters / (max(map(len, labels)) + 2))
    step = math.ceil(len(labels) / ticks)
    axis.set_ticks(range(0, len(labels), step), labels[::step], **PLAIN)
    axis.set_label_text(legible(side.name), color=MUTED, **PLAIN)
