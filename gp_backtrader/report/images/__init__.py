"""The pictures: matplotlib Figures, made without pyplot."""

from .frame import png
from .pictures import best_curves, equity_image, heat_map, sweep_image, walk_image

__all__ = ["best_curves", "equity_image", "heat_map", "png", "sweep_image", "walk_image"]
