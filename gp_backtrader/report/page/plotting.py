"""What the page's charts share. They are plain dicts, which Plotly's classes take long to check."""

from base64 import b64encode
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..palette import GREY, INK, MUTED, RULE

Spec = dict[str, Any]  # A figure, a trace, a layout or an axis.

TEXT_ONLY = "%{hovertext}<extra></extra>"
_IN_DIGITS = {"tickformat": ",.12~g"}  # Plotly would write 0.00002 as 20µ.


def packed(values: ArrayLike, kind: str = "f8") -> Spec:
    """Numbers as Plotly's typed array, which holds NaN too. Times become milliseconds."""
    array = np.asarray(values)
    if array.dtype.kind == "M":
        array = array.astype("datetime64[ms]").astype(np.int64)
    spec = {"dtype": kind, "bdata": b64encode(array.astype(f"<{kind}").tobytes()).decode()}
    return spec | {"shape": ",".join(map(str, array.shape))}


def inert(text: str) -> str:
    """A user's text, in which Plotly will find no tag, link or placeholder."""
    return escape(text, quote=False).replace("%", "&#37;")


def axis(title: str = "", **options: Any) -> Spec:
    return (
        {
            "title": {"text": inert(title), "standoff": 8},
            "gridcolor": RULE,
            "zerolinecolor": GREY,
            "automargin": True,
            "ticklabelstandoff": 4,
            "fixedrange": True,
        }
        | ({} if "type" in options else _IN_DIGITS)
        | options
    )


def layout(height: int, **options: Any) -> Spec:
    return {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 26, "b": 8},
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": MUTED},
        "hoverlabel": {"bgcolor": "white", "font": {"color": INK}, "namelength": -1},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "showlegend": False,
        "dragmode": False,
    } | options
