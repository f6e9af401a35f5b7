"""Colours that the colour-blind can tell apart: Okabe and Ito's, and never red against green."""

from typing import Literal

Dash = Literal["solid", "dashed", "dotted"]

INK, MUTED, GREY, RULE = "#1c2430", "#5b6675", "#8d96a3", "#e4e8ed"
GAIN, LOSS, NEUTRAL = "#0072b2", "#d55e00", "#ffffff"
EMPTY = "#d5d9df"

_LINES = (GAIN, LOSS, "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


def line_style(position: int) -> tuple[str, Dash]:
    """The colour and dash of one of up to twelve curves."""
    lap, place = divmod(position, len(_LINES))
    return _LINES[place], "dashed" if lap else "solid"


def tint(colour: str, opacity: float) -> str:
    """A see-through colour, as CSS and Plotly write it."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.2f})"
