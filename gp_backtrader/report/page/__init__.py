"""The report: one HTML file that opens offline."""

from .document import notebook_frame
from .pages import run_page, sweep_page, walk_page

__all__ = ["notebook_frame", "run_page", "sweep_page", "walk_page"]
