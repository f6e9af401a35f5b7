"""How to read a heat map, in words."""

import numpy as np

from ...research.sweep import Sweep
from ...wording import label_of
from ..captions import top_row_name
from .cells import Cells


def caption_of(cells: Cells) -> str:
    sweep, empty = cells.sweep, np.isnan(cells.values)
    is_merged = any(len(side.labels) < len(side.cell_of_value) for side in (cells.x, cells.y))
    is_starred = cells.has_room_for_figures and (cells.barred & ~empty).any()
    lacks = "may win" if cells.mode == "best" else "has a value"
    applies = {
        _what_a_cell_shows(cells): True,
        _losers(sweep): len(sweep.table) > 1,
        "Neighbouring values share a cell.": is_merged and cells.mode != "winner",
        "Neighbouring values share a cell, which shows their median.": (
            is_merged and cells.mode == "winner"
        ),
        "Evolution runs more rows where they do well, which flatters a median.": (
            sweep.settings.method == "evolve" and cells.mode == "median"
        ),
        "White breaks even, and orange loses.": cells.even is not None,
        "Darker is higher, and the colour says nothing of profit.": cells.even is None,
        "The winner is outlined.": sweep.has_winner,
        "It was picked by its plateau, so a cell may beat it.": (
            sweep.has_winner and sweep.settings.pick == "plateau"
        ),
        "A dark brown cell is ruined.": cells.ruined.any(),
        "No row of a cell with a * may win.": is_starred,
        f"In a grey cell no row was run, or none {lacks}.": (empty & ~cells.ruined).any(),
    }
    return " ".join(sentence for sentence, holds in applies.items() if holds)


def _losers(sweep: Sweep) -> str:
    """A map of two settings may be all blue, while a third decides who loses."""
    gains = (sweep.table["net_profit"].to_numpy() > 0) & ~sweep.table["ruined"].to_numpy()
    return (
        f"Of all the {len(gains):,} rows, {len(gains) - np.count_nonzero(gains):,} made no money."
    )


def _what_a_cell_shows(cells: Cells) -> str:
    if cells.mode == "median":
        return "Each cell shows its median row, whatever the other settings; ruin counts as worst."
    if cells.mode == "best":
        return "Each cell shows its best row that may win, which hides all those that did worse."
    top = cells.sweep.combination(0)
    held = {name: value for name, value in top.items() if name not in (cells.x.name, cells.y.name)}
    if not held:
        return "No other setting was swept."
    return (
        f"The other settings are held at {top_row_name(cells.sweep).lower()}'s: {label_of(held)}."
    )
