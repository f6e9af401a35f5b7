"""Colours that the colour-blind can tell apart: Okabe and Ito's, and never red against green."""

from typing import Literal

Dash = Literal["solid", "dashed", "dotted"]

INK, MUTED, GREY, RULE = "#1c2430", "#5b6675", "#8d96a3", "#e4e8ed"
GAIN, LOSS, NEUTRAL = "#0072b2", "#d55e00", "#ffffff"
EMPTY, RUIN = "#d5d9df", "#7a2a00"
# Fills that are pale enough to write on in ink.
PALE_GAIN, PALE_LOSS, PALE_PURPLE = "#66aad1", "#e69e66", "#c49ad0"

_LINES = (GAIN, LOSS, "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


def line_style(position: int) -> tuple[str, Dash]:
    """The colour and dash of one of up to twelve curves."""
    lap, place = divmod(position, len(_LINES))
    return _LINES[place], "dashed" if lap else "solid"


def tint(colour: str, opacity: float) -> str:
    """A see-through colour, as CSS and Plotly write it."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.2f})"
