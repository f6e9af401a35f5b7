"""Fills a template, with the styles, the scripts and Plotly inside it."""

from functools import cache
from html import escape
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ... import __version__
from ...prices.frame import stamp
from .. import captions, formats, palette


def rendered(template: str, **content: Any) -> str:
    return _environment().get_template(template).render(content)


def notebook_frame(page: str) -> str:
    """The page in a frame of its own, so that its styles and the notebook's never meet."""
    return (
        '<iframe title="Backtest report" sandbox="allow-scripts" '
        f'style="width:100%;height:860px;border:0" srcdoc="{escape(page)}"></iframe>'
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.globals.update(
        captions=captions,
        formats=formats,
        palette=palette,
        stamp=stamp,
        version=__version__,
        asset=lambda name: _verbatim(__package__, f"assets/{name}"),
        plotly_js=lambda: _verbatim("plotly", "package_data/plotly.min.js"),
    )
    return environment


def _verbatim(package: str, path: str) -> Markup:
    return Markup(files(package).joinpath(path).read_text(encoding="utf-8"))
