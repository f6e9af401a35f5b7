"""The small charts: years, heat maps, shuffled markets and folds."""

import math

import numpy as np
import pandas as pd

from ...research.luck.verdict import Verdict
from ...research.walk_forward import WalkForward
from ..formats import stat_label, stat_text
from ..heat_map import Cells, Side
from ..palette import EMPTY, GAIN, GREY, INK, LOSS
from .plotting import Spec, axis, inert, layout, packed

_TEXT_ONLY = "%{hovertext}<extra></extra>"


def years_chart(years: pd.DataFrame) -> Spec:
    returns = years["return_pct"]
    bars = {
        "type": "bar",
        "x": years.index.tolist(),
        "y": packed(returns),
        "marker": {
            "color": np.where(returns < 0, LOSS, GAIN).tolist(),
            "pattern": {"shape": np.where(years["whole"], "", "/").tolist()},
        },
        "hovertext": [
            f"{year}{'' if row['whole'] else ', in part'}: "
            f"{stat_text('return_pct', row['return_pct'])}{', ruined' * row['ruined']}"
            for year, row in years.to_dict("index").items()
        ],
        "hovertemplate": _TEXT_ONLY,
    }
    across = axis(tickformat="d", dtick=math.ceil(len(years) / 7))
    return {"data": [bars], "layout": layout(260, xaxis=across, yaxis=axis(ticksuffix="%"))}


def heat_chart(cells: Cells) -> Spec:
    low, high, colours = cells.scale
    figures = [
        ["" if math.isnan(value) else stat_text(cells.objective, value) for value in row]
        for row in cells.values.tolist()
    ]
    sides = {"x": cells.x, "y": cells.y}
    where = "".join(
        f"{inert(side.name)} %{{{key}}}<br>" for key, side in sides.items() if side.name
    )
    heat: Spec = {
        "type": "heatmap",
        **{key: [inert(label) or " " for label in side.labels] for key, side in sides.items()},
        "z": packed(cells.values.clip(low, high)),
        "zmin": low,
        "zmax": high,
        "colorscale": colours,
        "colorbar": {"thickness": 10, "outlinewidth": 0, "xpad": 4},
        "text": figures,
        "hoverongaps": False,
        "hovertemplate": f"{where}{stat_label(cells.objective)} %{{text}}<extra></extra>",
    }
    if cells.has_room_for_figures:
        heat |= {"texttemplate": "%{text}", "xgap": 2, "ygap": 2}
    frame = layout(
        min(130 + 50 * len(cells.y.labels), 460),
        xaxis=_categories(cells.x),
        yaxis=_categories(cells.y),
        plot_bgcolor=EMPTY,
        shapes=[_outline(*cells.winner)] if cells.winner else [],
    )
    return {"data": [heat], "layout": frame}


def luck_chart(verdict: Verdict) -> Spec | None:
    """The real market's result among the shuffled markets'; None if there is nothing to draw."""
    rivals = [value for value in verdict.shuffled_winners if math.isfinite(value)]
    if not rivals or not math.isfinite(verdict.winner):
        return None
    bars = {
        "type": "histogram",
        "x": packed(rivals),
        "nbinsx": 30,
        "marker": {"color": GREY, "line": {"color": "white", "width": 1}},
        "hovertemplate": "%{y} at %{x}<extra></extra>",
    }
    place = {"x0": verdict.winner, "x1": verdict.winner, "y0": 0, "y1": 1, "yref": "paper"}
    label = {
        "text": f"<b>Real market: {stat_text(verdict.objective, verdict.winner)}</b>",
        "x": verdict.winner,
        "y": 1,
        "yref": "paper",
        "xanchor": "right" if verdict.winner > np.median(rivals) else "left",
        "yanchor": "bottom",
        "showarrow": False,
        "font": {"color": GAIN},
    }
    frame = layout(
        260,
        xaxis=axis(stat_label(verdict.objective), zeroline=False),
        yaxis=axis("Shuffled markets", dtick=math.ceil(len(rivals) / 25)),
        shapes=[place | {"type": "line", "line": {"color": GAIN, "width": 3}}],
        annotations=[label],
    )
    return {"data": [bars], "layout": frame}


def folds_chart(walk: WalkForward) -> Spec:
    objective = walk.search.objective_name
    kinds = [
        ("in_sample", "In sample", {"color": LOSS, "symbol": "diamond-open"}),
        ("out_of_sample", "Out of sample", {"color": GAIN}),
    ]
    dots = [
        {
            "name": name,
            "x0": 1,
            "y": packed(walk.folds[column]),
            "mode": "markers",
            "marker": marker | {"size": 8},
        }
        for column, name, marker in kinds
    ]
    frame = layout(
        300,
        xaxis=axis("Fold", zeroline=False, dtick=math.ceil(len(walk.folds) / 10)),
        yaxis=axis(stat_label(objective), hoverformat=",.2f"),
        showlegend=True,
        hovermode="x unified",
    )
    return {"data": dots, "layout": frame}


def _categories(side: Side) -> Spec:
    return axis(side.name, type="category", showgrid=False, ticks="", nticks=15)


def _outline(column: int, row: int) -> Spec:
    box = {"x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5}
    return box | {"type": "rect", "line": {"color": INK, "width": 2.5}}
