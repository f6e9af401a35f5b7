"""The small charts: years, folds, shuffled markets and resampled drawdowns."""

import math
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...research.luck.verdict import Verdict
from ...research.walk_forward import WalkForward
from ...settings.research import objective_sign
from ..curves import year_returns
from ..folds import fold_dots
from ..formats import stat_label, stat_text
from ..palette import GAIN, GREY, INK, LOSS, RUIN, tint
from .plotting import TEXT_ONLY, Spec, axis, layout, packed

_BINS = 30


def years_chart(years: pd.DataFrame) -> Spec:
    returns, ruined = year_returns(years), years["ruined"]
    bars = {
        "type": "bar",
        "x": years.index.tolist(),
        "y": packed(returns),
        "marker": {
            "color": np.select([ruined, returns < 0], [RUIN, LOSS], GAIN).tolist(),
            "pattern": {"shape": np.where(years["whole"], "", "/").tolist()},
        },
        "hovertext": [
            f"{year}{'' if row['whole'] else ', in part'}: "
            f"{'ruined' if row['ruined'] else stat_text('return_pct', row['return_pct'])}"
            for year, row in years.to_dict("index").items()
        ],
        "hovertemplate": TEXT_ONLY,
    }
    across = axis(tickformat="d", dtick=math.ceil(len(years) / 7))
    return {"data": [bars], "layout": layout(260, xaxis=across, yaxis=axis(ticksuffix="%"))}


def folds_chart(walk: WalkForward) -> Spec:
    data = [
        {
            "name": dots.name,
            "x": packed(dots.folds + 1),
            "y": packed(dots.heights),
            "hovertext": [f"{dots.name}: {text}" for text in dots.texts],
            "hovertemplate": TEXT_ONLY,
            "mode": "markers",
            "marker": {"color": dots.colour, "symbol": dots.shape, "size": 8},
        }
        for dots in fold_dots(walk)
    ]
    frame = layout(
        300,
        xaxis=axis("Fold", zeroline=False, dtick=math.ceil(len(walk.folds) / 8)),
        yaxis=axis(stat_label(walk.search.objective_name)),
        showlegend=True,
        hovermode="x unified",
    )
    return {"data": data, "layout": frame}


def luck_chart(verdict: Verdict) -> Spec | None:
    """The real market's result among the shuffled markets'; None if there is nothing to draw."""
    values, real = np.array(verdict.shuffled_winners), verdict.winner
    values = values[np.isfinite(values)]
    if not len(values) or not math.isfinite(real):
        return None
    # Bins count from the real result, so that none holds markets of both sides.
    sign, width = objective_sign(verdict.objective), _bin_width(np.append(values, real))
    leads = np.where(np.isclose(values, real, rtol=1e-9, atol=0), 0, sign * (values - real))
    bins, counts = np.unique(np.floor(leads / width), return_counts=True)
    middles = real + sign * (bins + 0.5) * width
    bars = _bars(middles, width, counts, verdict.objective, np.where(bins < 0, GREY, LOSS).tolist())
    frame = _histogram_frame(stat_label(verdict.objective), "Shuffled markets", counts.max())
    ends = min(middles.min(), real) - width, max(middles.max(), real) + width
    lucks_side = {"x0": real, "x1": ends[sign > 0], "y0": 0, "y1": 1, "yref": "paper"}
    shade = {"type": "rect", "fillcolor": tint(LOSS, 0.1), "line": {"width": 0}, "layer": "below"}
    frame["shapes"].append(lucks_side | shade)
    words = f"Real market: {stat_text(verdict.objective, real)}"
    _add_rule(frame, real, words, GAIN, leftwards=real > sum(ends) / 2)
    return {"data": [bars], "layout": frame}


def drawdowns_chart(depths: "pd.Series[float]", real: float) -> Spec:
    """The deepest drawdown of each resampled history, and that of the real one."""
    width, name = _bin_width(depths.to_numpy(np.float64)), "max_drawdown_pct"
    # A bin ends at its upper edge, so that none reaches past 100%.
    bins, counts = np.unique(np.floor((depths.max() - depths) / width), return_counts=True)
    bars = _bars(depths.max() - (bins + 0.5) * width, width, counts, name, GREY)
    frame = _histogram_frame(stat_label(name), "Histories", counts.max(), ticksuffix="%")
    rules: dict[str, tuple[float, str]] = {
        "This run": (real, GAIN),
        "Median": (float(depths.median()), INK),
        "95th percentile": (float(depths.quantile(0.95)), LOSS),
    }
    middle = (min(depths.min(), real) + max(depths.max(), real)) / 2
    for row, (label, (depth, colour)) in enumerate(rules.items()):
        _add_rule(frame, depth, f"{label}: {stat_text(name, depth)}", colour, depth > middle, row)
    frame["margin"]["t"] = 60
    return {"data": [bars], "layout": frame}


def _bin_width(values: Any) -> float:
    return float(np.ptp(values) or abs(values[0]) or 1) / _BINS


def _bars(middles: Floats, width: float, counts: Any, name: str, colours: Any) -> Spec:
    return {
        "type": "bar",
        "x": packed(middles),
        "y": packed(counts),
        "width": width,
        "marker": {"color": colours, "line": {"color": "white", "width": 1}},
        "hovertext": [
            f"{count:,} from {stat_text(name, at - width / 2)} to {stat_text(name, at + width / 2)}"
            for at, count in zip(middles, counts, strict=True)
        ],
        "hovertemplate": TEXT_ONLY,
    }


def _histogram_frame(across: str, up: str, tallest: int, **options: Any) -> Spec:
    counts = axis(up, nticks=6) if tallest > 5 else axis(up, dtick=1)
    values = axis(across, zeroline=False, **options)
    return layout(260, xaxis=values, yaxis=counts, shapes=[], annotations=[])


def _add_rule(
    frame: Spec, at: float, words: str, colour: str, leftwards: Any, row: int = 0
) -> None:
    """An upright line, with its words in one of the rows above the chart."""
    line = {"x0": at, "x1": at, "y0": 0, "y1": 1, "yref": "paper"}
    frame["shapes"].append(line | {"type": "line", "line": {"color": colour, "width": 2.5}})
    place = {"x": at, "y": 1, "yref": "paper", "yanchor": "bottom", "yshift": 17 * row}
    look = {"xanchor": "right" if leftwards else "left", "font": {"color": colour}}
    frame["annotations"].append(place | look | {"text": f"<b>{words}</b>", "showarrow": False})
