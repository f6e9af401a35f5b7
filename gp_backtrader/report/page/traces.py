"""The lines of the main chart. Each names its `panel`; `timeline.py` tells of their other keys."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...prices.frame import COLUMNS
from ...research.backtest import Result
from ...wording import label_of
from ..captions import dated_fall
from ..curves import Curve, drawdown_pct, worst_fall
from ..palette import GAIN, GREY, INK, LOSS, MUTED, tint
from ..thinning import thinned
from .plotting import TEXT_ONLY, Spec, inert, packed

_DASHES = {"solid": "solid", "dashed": "dash", "dotted": "dot"}
_LONGEST_NAME = 36  # In a tooltip.
_IN_FULL = ("equity", "prices")  # The other panels show so few digits that half the bytes do.


def tagged(traces: Iterable[Spec], **keys: Any) -> list[Spec]:
    return [trace | keys for trace in traces]


def curve_traces(curve: Curve, points: int, shade: float) -> list[Spec]:
    """Its equity and, if it was traded, its drawdown."""
    name = curve.label[:_LONGEST_NAME] + "…" * (len(curve.label) > _LONGEST_NAME)
    style = {"color": curve.colour, "dash": _DASHES[curve.dash]}
    lines = [_line("equity", name, thinned(curve.equity, points), **style)]
    if curve.stats is not None:
        falls = _line("drawdown", name, thinned(drawdown_pct(curve.equity), points), **style)
        lines.append(falls | _filled(curve.colour, shade))
    return tagged(lines, thinned=len(curve.equity) > points)


def worst_fall_traces(curve: Curve) -> list[Spec]:
    """Rings on the equity at its peak and its trough, and on the drawdown at its depth."""
    if (fall := worst_fall(curve.equity)) is None:
        return []
    ends = curve.equity.iloc[curve.equity.index.searchsorted([fall.peak, fall.trough])]
    depth, words = (
        pd.Series(-fall.depth_pct, ends.index[1:]),
        f"Worst drawdown:<br>{dated_fall(fall)}",
    )
    ring = {"symbol": "circle-open", "color": INK, "size": 11, "line": {"width": 2}}
    return [
        _marks("equity", ends, [words] * 2, ring),
        _marks("drawdown", depth, [words], ring),
    ]


def fold_marks(equity: "pd.Series[float]", legs: Sequence[Result], swept: Sequence[str]) -> Spec:
    """A tick on the equity where each fold begins."""
    starts = equity.iloc[equity.index.searchsorted([leg.study.period.first for leg in legs])]
    words = [
        f"Fold {number} begins: {label_of({name: leg.study.given[name] for name in swept})}"
        for number, leg in enumerate(legs, 1)
    ]
    tick = {"symbol": "line-ns-open", "color": INK, "size": 14, "line": {"width": 1}}
    return _marks("equity", starts, [inert(text) for text in words], tick) | {"detail": "folds"}


def price_traces(bars: pd.DataFrame, points: int) -> list[Spec]:
    if bars["high"].equals(bars["low"]):
        return tagged([_close(thinned(bars["close"], points))], thinned=len(bars) > points)
    kept = thinned(bars[["low", "high", "close"]], points)
    lines = [*_ribbon("Bar", kept, GREY, 0.45), _close(kept["close"])]
    if len(bars) > points:
        return tagged(lines, thinned=True)
    outline = {"color": GREY, "width": 1}
    candles = {
        "type": "candlestick",
        "name": "Bar",
        "panel": "prices",
        "detail": "candles",
        "x": packed(bars.index),
        "increasing": {"line": outline, "fillcolor": "white"},
        "decreasing": {"line": outline, "fillcolor": GREY},
    } | {name: packed(bars[name]) for name in COLUMNS}
    return [*tagged(lines, instead_of="candles"), candles]


def forecast_traces(forecasts: pd.DataFrame, points: int) -> list[Spec]:
    kept = thinned(forecasts, points)
    rise = _line("rise", "Forecast rise of ATR", kept["rise"], color=LOSS, width=1)
    lines = [
        *_ribbon("Forecast", kept, GAIN, 0.13),
        _line("votes", "Vote", kept["vote"], color=MUTED, width=1, shape="hv"),
        _line("atr", "ATR", kept["atr"], color=MUTED, width=1.2),
        rise | _filled(LOSS, 0.15),
    ]
    return tagged(lines, thinned=len(kept) < len(forecasts))


def threshold_traces(legs: Sequence[Result]) -> list[Spec]:
    """The votes that close and that open, which may change with each fold."""
    times = [*(leg.study.period.first for leg in legs), legs[-1].study.period.last]
    traces = []
    for name, colour, dash in (("close_threshold", LOSS, "dot"), ("open_threshold", GAIN, "dash")):
        levels = [getattr(leg.study.settings, name) for leg in (*legs, legs[-1])]
        for side in (1, -1):
            steps = side * pd.Series(levels, pd.DatetimeIndex(times), float)
            rule = _line("votes", name, steps, color=colour, dash=dash, width=1.2, shape="hv")
            traces.append(rule | {"hoverinfo": "skip"})
    return traces


def lots_trace(trades: Any, points: int) -> Spec:
    """The position's size from each entry and exit on, given one symbol's rows of a ledger."""
    times = np.column_stack([trades["entry_time"], trades["exit_time"]]).ravel()
    held = pd.Series(np.outer(trades["lots"], [1, 0]).ravel(), pd.DatetimeIndex(times))
    kept = thinned(held, 2 * points)  # Each bar may have an entry and an exit.
    steps = _line("lots", "Lots", kept, color=GAIN, width=1, shape="hv")
    return steps | _filled(GAIN, 0.18) | {"hoverinfo": "skip", "thinned": len(kept) < len(held)}


def _close(closes: "pd.Series[float]") -> Spec:
    return _line("prices", "Close", closes, color=MUTED, width=1.1)


def _ribbon(name: str, edges: pd.DataFrame, colour: str, opacity: float) -> list[Spec]:
    style = {"width": 0, "color": colour}
    low, high = (_line("prices", f"{name} {end}", edges[end], **style) for end in ("low", "high"))
    return [low, high | {"fill": "tonexty", "fillcolor": tint(colour, opacity)}]


def _filled(colour: str, opacity: float) -> Spec:
    return {"fill": "tozeroy", "fillcolor": tint(colour, opacity)}


def _line(panel: str, name: str, values: "pd.Series[float]", **style: Any) -> Spec:
    look = {"name": inert(name), "mode": "lines", "line": {"width": 1.6} | style}
    return _points(panel, values) | look


def _marks(panel: str, values: "pd.Series[float]", texts: list[str], marker: Spec) -> Spec:
    look = {"mode": "markers", "marker": marker, "cliponaxis": False}
    return _points(panel, values) | look | {"hovertext": texts, "hovertemplate": TEXT_ONLY}


def _points(panel: str, values: "pd.Series[float]") -> Spec:
    kind = "f8" if panel in _IN_FULL else "f4"
    return {"panel": panel, "x": packed(values.index), "y": packed(values, kind)}
