"""The frame of every picture: a title, a legend, panels and captions."""

import textwrap
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.lines import Line2D

from ...study.study import Study
from ..curves import Curve
from ..formats import headline, provenance, stat_text
from ..palette import INK, MUTED, RULE

# For whatever a user wrote: matplotlib's own font, and no `$` read as mathematics.
PLAIN: dict[str, Any] = {"family": "DejaVu Sans", "parse_math": False, "usetex": False}

_WIDTH, _MARGIN, _GAP = 10, 0.3, 0.1  # Inches.
_ABOVE_A_PANEL, _BELOW_A_PANEL, _BESIDE_A_PANEL = 0.34, 0.3, 0.7  # For its title and ticks.
_LINE_SPACING = 1.5
_LETTER_WIDTH, _DIGIT_WIDTH = 0.56, 0.64  # In font sizes. A letter's is a little over the average.
_LEGEND_SIZE, _LONGEST_LABEL = 9.5, 70
TICK_SIZE = 9


class Sheet(Figure):
    """A Figure that shows itself in a notebook without pyplot."""

    def _repr_png_(self) -> bytes:
        return png(self)


def png(figure: Figure) -> bytes:
    file = BytesIO()
    figure.savefig(file, format="png", dpi=figure.dpi, pil_kwargs={"compress_level": 3})
    return file.getvalue()


def framed(
    study: Study,
    subtitle: str,
    curves: Sequence[Curve],
    heights: Sequence[float],
    captions: Sequence[str],
) -> tuple[Figure, list[Axes]]:
    """A figure as tall as its words need, and an empty panel for each of `heights`, in inches."""
    head = _lines([headline(study)], 13, INK) + _lines([subtitle], 10, MUTED)
    foot = _lines(captions, 9.5, INK) + _lines(provenance(study.prices), 8, MUTED)
    legend_top = _MARGIN + sum(_inches(size) for _, size, _ in head)
    top = legend_top + _GAP + len(curves) * _inches(_LEGEND_SIZE)
    bottom = _MARGIN + 2 * _GAP + sum(_inches(size) for _, size, _ in foot)
    height = top + sum(heights) + bottom

    left = _MARGIN / _WIDTH
    figure = Sheet((_WIDTH, height), dpi=130, facecolor="white")
    figure.set_layout_engine("none")  # Whatever the user's rcParams ask for: see `make_room`.
    for lines, level in ((head, height - _MARGIN / 2), (foot, bottom - 2 * _GAP)):
        for text, size, colour in lines:
            level -= _inches(size)
            figure.text(left, level / height, text, size=size, color=colour, **PLAIN)
    if curves:
        _add_legend(figure, curves, (left, 1 - legend_top / height))
    tops = height - top - np.cumsum([0, *heights[:-1]])
    return figure, [_add_panel(figure, *place) for place in zip(tops, heights, strict=True)]


def make_room(panels: Sequence[Axes]) -> None:
    """Narrow the drawn panels alike, until the widest labels beside any of them fit.

    Matplotlib's layout engines would do it too, but draw the whole picture twice more.
    """
    letters = 0
    for panel in panels:
        ticks = panel.yaxis.get_major_formatter().format_ticks(list(panel.get_yticks()))
        letters = max(letters, max(map(len, ticks), default=0) + 3 * bool(panel.get_ylabel()))
    left = (_MARGIN + _GAP + letters * TICK_SIZE * _DIGIT_WIDTH / 72) / _WIDTH
    for panel in panels:
        box = panel.get_position()
        right = 1 - (_MARGIN + _BESIDE_A_PANEL * bool(panel.child_axes)) / _WIDTH
        panel.set_position((left, box.y0, right - left, box.height))


def _add_panel(figure: Figure, top: float, height: float) -> Axes:
    inner, whole = height - _ABOVE_A_PANEL - _BELOW_A_PANEL, figure.get_figheight()
    panel = figure.add_axes((0, (top - _ABOVE_A_PANEL - inner) / whole, 1, inner / whole))
    panel.spines[["top", "right", "left"]].set_visible(False)
    panel.spines["bottom"].set_color(RULE)
    panel.tick_params(length=0, pad=5, labelsize=TICK_SIZE, labelcolor=MUTED)
    return panel


def entitle(panel: Axes, title: str) -> None:
    # With no height given, matplotlib would measure every tick to find one.
    panel.set_title(title, loc="left", size=10, weight="bold", color=INK, y=1)


def legible(text: str, longest: int | None = None) -> str:
    """On one line, with a code such as `\\u5186` for each letter that the font lacks."""
    font = get_font(findfont(FontProperties(family=[PLAIN["family"]])))
    text = "".join(
        letter if font.get_char_index(ord(letter)) else ascii(letter)[1:-1] for letter in text
    )
    return text if longest is None or len(text) <= longest else f"{text[: longest - 1]}…"


def _lines(paragraphs: Sequence[str], size: float, colour: str) -> list[tuple[str, float, str]]:
    letters = int((_WIDTH - 2 * _MARGIN) * 72 / (size * _LETTER_WIDTH))
    wrapped = (textwrap.wrap(legible(text), letters, break_on_hyphens=False) for text in paragraphs)
    return [(line, size, colour) for lines in wrapped for line in lines]


def _inches(font_size: float) -> float:
    return font_size * _LINE_SPACING / 72


def _add_legend(figure: Figure, curves: Sequence[Curve], corner: tuple[float, float]) -> None:
    keys = [Line2D([], [], color=curve.colour, ls=curve.dash, lw=2) for curve in curves]
    legend = figure.legend(
        keys,
        [""] * len(keys),  # Filled in below, since a label that begins with `_` would be dropped.
        loc="upper left",
        bbox_to_anchor=corner,
        frameon=False,
        fontsize=_LEGEND_SIZE,
        labelspacing=_LINE_SPACING - 1.05,
        borderpad=0,
        borderaxespad=0,
    )
    for text, curve in zip(legend.get_texts(), curves, strict=True):
        text.set(text=legible(curve.label, _LONGEST_LABEL) + _gist(curve), color=INK, **PLAIN)


def _gist(curve: Curve) -> str:
    if curve.stats is None:
        return ""
    gain, fall = (stat_text(name, curve.stats[name]) for name in ("return_pct", "max_drawdown_pct"))
    if curve.stats["ruined"]:
        return f":  ruined ({gain} on paper)"
    return f":  {gain}, max drawdown {fall}"
