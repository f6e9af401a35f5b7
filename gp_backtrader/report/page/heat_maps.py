"""A sweep's heat maps: one for each pair of swept settings, in each mode."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...research.sweep import Sweep
from ...study.grid import Grid
from ..formats import stat_label
from ..heat_map import MODES, Cells, Mapper, Side, caption_of, chosen_axes
from ..palette import EMPTY, INK, RUIN
from .limits import HEAT_MAP_CELLS
from .plotting import Spec, axis, inert, layout, packed

_FIGURE_SIZE, _LETTER_WIDTH = 11, 6.6  # Pixels.

Pair = tuple[str, str]


class HeatMap(NamedTuple):
    figure: Spec
    caption: str
    least_width: int  # In pixels. A narrower screen scrolls, since the figures must not shrink.


def heat_maps(sweep: Sweep, x: str | None, y: str | None) -> dict[Pair, dict[str, HeatMap]]:
    """By pair, with the one asked for first, and then by the mode's description."""
    grid, mapper = sweep.study.grid, Mapper.of(sweep)
    first = chosen_axes(grid, x, y)
    varied = [name for name, values in grid.axes.items() if len(values) > 1]
    pairs = [first, *(pair for pair in combinations(varied, 2) if set(pair) != set(first))]
    most = _fitting_cells(grid, pairs, mapper.most_cells)
    return {
        pair: {MODES[mode]: _heat_map(mapper.cells(*pair, mode, most)) for mode in mapper.modes}
        for pair in pairs
    }


def _fitting_cells(grid: Grid, pairs: list[Pair], wanted: int) -> int:
    """Along one side, for all the maps to fit the page."""
    lengths = np.array([[len(grid.axes.get(name, [""])) for name in pair] for pair in pairs])
    fitting = (
        most
        for most in range(wanted, 1, -1)
        if len(MODES) * lengths.clip(max=most).prod(axis=1).sum() <= HEAT_MAP_CELLS
    )
    return next(fitting, 1)


def _heat_map(cells: Cells) -> HeatMap:
    (low, high, colours), written = cells.scale, cells.has_room_for_figures
    key = {"thickness": 10, "outlinewidth": 0, "xpad": 4, "tickformat": ",~r"}
    scale = {"zmin": low, "zmax": high, "colorscale": colours, "colorbar": key}
    values = _layer(cells, cells.values.clip(low, high), INK) | scale | {"showscale": not written}
    layers = [values]
    if cells.ruined.any():
        ruin = {"colorscale": [(0, RUIN), (1, RUIN)], "showscale": False}
        layers.append(_layer(cells, np.where(cells.ruined, 0, np.nan), "white") | ruin)
    frame = layout(
        min(130 + 50 * len(cells.y.labels), 460),
        xaxis=_categories(cells.x),
        yaxis=_categories(cells.y),
        plot_bgcolor=EMPTY,
        shapes=[_outline(*cells.winner)] if cells.winner else [],
    )
    width = _width_of_figures(cells) if written else 0
    return HeatMap({"data": layers, "layout": frame}, caption_of(cells), width)


def _layer(cells: Cells, shades: Floats, ink: str) -> Spec:
    """The cells whose `shades` are not NaN."""
    sides = {"x": cells.x, "y": cells.y}
    where = "".join(f"{inert(s.name)} %{{{key}}}<br>" for key, s in sides.items() if s.name)
    layer: Spec = {
        "type": "heatmap",
        **{key: [inert(label) or " " for label in side.labels] for key, side in sides.items()},
        "z": packed(shades),
        "text": np.where(np.isnan(shades), "", cells.figures).tolist(),
        "hoverongaps": False,
        "hovertemplate": f"{where}{stat_label(cells.objective)} %{{text}}<extra></extra>",
    }
    if cells.has_room_for_figures:
        font = {"size": _FIGURE_SIZE, "color": ink}
        layer |= {"texttemplate": "%{text}", "textfont": font, "xgap": 2, "ygap": 2}
    return layer


def _width_of_figures(cells: Cells) -> int:
    figure = max(len(text) for row in cells.figures for text in row)
    label = min(max(map(len, cells.y.labels)), 24)
    return round(_LETTER_WIDTH * ((figure + 1) * len(cells.x.labels) + label) + 50)


def _categories(side: Side) -> Spec:
    return axis(side.name, type="category", showgrid=False, ticks="", nticks=15)


def _outline(column: int, row: int) -> Spec:
    box = {"x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5}
    return box | {"type": "rect", "line": {"color": INK, "width": 2.5}}
