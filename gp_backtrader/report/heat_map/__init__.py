"""Heat maps: a sweep's objective over two of its settings, for the page and the images alike."""

from .caption import caption_of
from .cells import Cells
from .mapper import MODES, Mapper, cells_of
from .sides import Side, chosen_axes

__all__ = ["MODES", "Cells", "Mapper", "Side", "caption_of", "cells_of", "chosen_axes"]
