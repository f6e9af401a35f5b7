"""The panel of a heat map."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.patches import Rectangle

from ..formats import stat_label
from ..heat_map import MODES, Cells, Side
from ..palette import EMPTY, INK, MUTED, RUIN
from .frame import PLAIN, TICK_SIZE, entitle, legible

_MOST_TICKS, _LONGEST_TICK, _LETTERS_ACROSS = 15, 24, 90


def draw_cells(panel: Axes, cells: Cells) -> None:
    _paint(panel, cells)
    if cells.has_room_for_figures:
        _write_figures(panel, cells)
    if cells.winner:
        column, row = cells.winner
        corner = (column - 0.5, row - 0.5)
        panel.add_patch(Rectangle(corner, 1, 1, fill=False, ec=INK, lw=2, clip_on=False, zorder=3))
    _label_side(panel.xaxis, cells.x, _LETTERS_ACROSS)
    _label_side(panel.yaxis, cells.y, math.inf)
    entitle(panel, f"{stat_label(cells.objective)}; the other settings: {MODES[cells.mode]}")
    panel.spines["bottom"].set_visible(False)


def _paint(panel: Axes, cells: Cells) -> None:
    """A key to the colours is needed only where the cells have no figures."""
    low, high, colours = cells.scale
    shades = LinearSegmentedColormap.from_list("objective", colours).with_extremes(bad=EMPTY)
    edges = [np.arange(len(side.labels) + 1) - 0.5 for side in (cells.x, cells.y)]
    mesh = panel.pcolormesh(*edges, cells.values.clip(low, high), cmap=shades, vmin=low, vmax=high)
    panel.pcolormesh(*edges, np.where(cells.ruined, 1, np.nan), cmap=ListedColormap([RUIN]))
    if not cells.has_room_for_figures:
        key = panel.figure.colorbar(mesh, panel.inset_axes((1.015, 0, 0.018, 1)))
        key.ax.set_frame_on(False)
        key.ax.yaxis.set_major_formatter("{x:z,.12g}")
        key.ax.tick_params(length=0, labelsize=TICK_SIZE, labelcolor=MUTED)


def _write_figures(panel: Axes, cells: Cells) -> None:
    for mesh in panel.collections:
        mesh.set(edgecolor="white", linewidth=1)
    longest = max(len(figure) for row in cells.figures for figure in row)
    size = min(8.5, 8.5 * 100 / ((longest + 1) * len(cells.x.labels)))
    for (row, column), ruined in np.ndenumerate(cells.ruined):
        figure, ink = cells.figures[row][column], "white" if ruined else INK
        panel.text(column, row, figure, ha="center", va="center", size=size, color=ink)


def _label_side(axis: Axis, side: Side, letters: float) -> None:
    labels = [legible(label, _LONGEST_TICK) for label in side.labels]
    ticks = min(_MOST_TICKS, letters / (max(map(len, labels)) + 2))
    step = math.ceil(len(labels) / ticks)
    axis.set_ticks(range(0, len(labels), step), labels[::step], **PLAIN)
    axis.set_label_text(legible(side.name), color=MUTED, **PLAIN)
