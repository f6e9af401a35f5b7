"""Which columns hold the open, high, low and close. A lone price is all four."""

from collections import defaultdict
from itertools import pairwise

from .fault import FileError
from .frame import COLUMNS
from .headings import Heading

_PREFERRED = ("bid", "", "mid")  # MetaTrader's bars are of bids
_NAME_THEM = "head the columns Date, Open, High, Low and Close, or keep a date and one price"


def by_order(numeric: list[int]) -> list[int]:
    """MetaTrader's order, for a table with no header."""
    if len(numeric) == 1:
        return numeric * 4
    if len(numeric) < 4 or numeric[3] != numeric[0] + 3:
        raise FileError(
            f"no header, and no four prices side by side (ticks, perhaps); {_NAME_THEM}"
        )
    return numeric[:4]


def by_name(
    header: list[str], headings: dict[int, Heading], numeric: dict[int, list[str]]
) -> list[int]:
    """`numeric` has the first cells of each column of numbers."""
    named = [n for n in numeric if any(header[n : n + 1])]
    sets = _price_sets(headings)
    is_close_only = not any(any(found[:3]) for found in sets.values())
    if is_close_only:
        if len(numeric) - len(named) > 2:
            raise FileError(f"several columns of numbers have no heading; {_NAME_THEM}")
        whole = {name: [found[3]] * 4 for name, found in sets.items() if name in _PREFERRED}
    else:
        whole = {name: found for name, found in sets.items() if all(found)}
    offered = [whole[name] for name in _PREFERRED if name in whole][:1] or list(whole.values())
    if len(offered) == 1 and all(len(columns) == 1 for columns in offered[0]):
        return [columns[0] for columns in offered[0]]
    if offered:
        raise FileError("several sets of prices, perhaps of several symbols; keep one in a file")

    others = [n for n in named if headings[n].role != "volume"]
    if len(others) > 1:
        others = [n for n in others if not _is_counter_or_constant(numeric[n])]
    if len(others) == 1 and is_close_only:
        return others * 4
    none_found: list[list[int]] = [[]] * 4
    nearest = min(sets.values(), key=lambda found: found.count([]), default=none_found)
    missing = ", ".join(name for name, found in zip(COLUMNS, nearest, strict=True) if not found)
    raise FileError(
        f"no column for {missing or 'a price'} among {', '.join(header)[:120]!r}; {_NAME_THEM}"
    )


def _is_counter_or_constant(cells: list[str]) -> bool:
    if all(cell.isdecimal() for cell in cells):
        return len({int(later) - int(earlier) for earlier, later in pairwise(cells)}) == 1
    return len(cells) > 2 and len(set(cells)) == 1


def _price_sets(headings: dict[int, Heading]) -> dict[str, list[list[int]]]:
    """For each qualifier (bid, ask, adj...), the columns that claim each of the four prices."""
    claims: defaultdict[str, defaultdict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for column, (role, qualifier) in headings.items():
        if role in (*COLUMNS, "last"):
            claims[qualifier][role].append(column)
    return {
        qualifier: [found["open"], found["high"], found["low"], found["close"] or found["last"]]
        for qualifier, found in claims.items()
    }
