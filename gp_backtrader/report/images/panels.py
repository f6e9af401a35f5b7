"""The panels that run along time: equity, drawdown and folds."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import LogLocator, NullLocator

from ...research.walk_forward import WalkForward
from ..curves import Curve, drawdown_pct, log_floor, needs_log_scale, worst_fall
from ..folds import fold_dots
from ..formats import break_even, stat_label
from ..palette import GREY, INK, RULE
from ..thinning import thinned
from .frame import entitle

_POINTS = 3000  # A peak and a trough for each column of pixels.
_MOST_FOLDS_MARKED = 100
_MARKERS = {"diamond": "D", "circle": "o", "triangle-up": "^", "square": "s", "x": "X"}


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
    panel.yaxis.set_major_formatter(lambda money, _: f"{money:,.12g}")
    _dress(panel, "Equity, log scale" if logarithmic else "Equity", curves[0].equity.index)


def draw_drawdown(panel: Axes, curves: Sequence[Curve]) -> None:
    for curve in reversed(curves):
        falls = thinned(drawdown_pct(curve.equity), _POINTS)
        _draw_line(panel, falls, curve, width=1)
        panel.fill_between(falls.index, falls, color=curve.colour, alpha=0.3 / len(curves), lw=0)
    panel.set_ylim(min(panel.get_ylim()[0], -0.1), 0)
    panel.yaxis.set_major_formatter("{x:,g}%")
    _dress(panel, "Drawdown", curves[0].equity.index)


def mark_worst_fall(panel: Axes, curve: Curve) -> None:
    """Ring the trough on a panel of drawdowns."""
    if fall := worst_fall(curve.equity):
        ring: dict[str, Any] = {
            "marker": "o",
            "mfc": "none",
            "mec": curve.colour,
            "ms": 8,
            "mew": 1.5,
        }
        panel.plot(pd.DatetimeIndex([fall.trough]), [-fall.depth_pct], clip_on=False, **ring)


def mark_folds(panel: Axes, walk: WalkForward) -> None:
    """A tick on the equity where each fold begins, unless they would hide it."""
    if len(walk.folds) <= _MOST_FOLDS_MARKED:
        starts = walk.equity[walk.folds["start"]]
        panel.plot(starts.index, starts, "|", color=INK, ms=8, mew=0.8, label="A fold begins")
        _add_key(panel)


def draw_folds(panel: Axes, walk: WalkForward) -> None:
    """Each fold's objective, in and out of sample, at the middle of its test span."""
    folds, objective = walk.folds, walk.search.objective_name
    middles = folds["start"] + (folds["end"] - folds["start"]) / 2
    if (even := break_even(objective, walk.study.cash)) is not None:
        panel.axhline(even, color=GREY, lw=0.6)
    for dots in fold_dots(walk):
        panel.plot(
            middles.iloc[dots.folds],
            dots.heights,
            _MARKERS[dots.shape.removesuffix("-open")],
            color=dots.colour,
            mfc="none" if dots.shape.endswith("-open") else dots.colour,
            ms=5 if len(folds) <= _MOST_FOLDS_MARKED or len(dots.folds) == 1 else 2,
            label=dots.name,
            clip_on=False,
        )
    panel.yaxis.set_major_formatter("{x:z,.12g}")
    _add_key(panel)
    _dress(panel, f"{stat_label(objective)} by fold", walk.equity.index)


def _add_key(panel: Axes) -> None:
    place: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "ncols": 4}
    tight: dict[str, Any] = {"borderpad": 0, "borderaxespad": 0.2, "labelspacing": 0.1}
    panel.legend(frameon=False, fontsize=8, handletextpad=0, columnspacing=0.8, **place, **tight)


def _draw_line(panel: Axes, values: "pd.Series[float]", curve: Curve, width: float) -> None:
    panel.plot(values.index, values, color=curve.colour, ls=curve.dash, lw=width)


def _dress(panel: Axes, title: str, times: pd.Index) -> None:
    locator = AutoDateLocator(minticks=3, maxticks=12)  # type: ignore[no-untyped-call]
    formatter = ConciseDateFormatter(locator, show_offset=False)  # type: ignore[no-untyped-call]
    panel.xaxis.set(major_locator=locator, major_formatter=formatter)
    panel.set_xlim(times[0], times[-1])
    panel.set_axisbelow(True)
    panel.grid(color=RULE, lw=0.7)
    entitle(panel, title)
