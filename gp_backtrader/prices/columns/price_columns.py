"""Which columns hold the open, high, low and close. A lone price is all four."""

import re
from collections import defaultdict
from itertools import pairwise

from ...errors import InputError
from ..frame import COLUMNS
from ..pair_names import pair_in
from .headings import Heading, unaccented

Headings = dict[int, Heading]

_SIDES = ("bid", "", "mid", "ask")  # in order of preference: MetaTrader's bars are of bids
_NO_PRICE = ("change", "volume", "spread", "symbol", "year", "month", "day", "hour", "minute")
NAME_THEM = "head the columns Date, Open, High, Low and Close, or keep a date and one price"


def by_name(
    numeric: Headings, samples: list[list[str]], column: str | None, symbol: str | None
) -> list[int]:
    """The four price columns, among those that hold numbers.

    Args:
        numeric: The heading of each column of numbers.
        samples: Each column's first cells.
        column: The heading, or the part of several headings, that the user asked for.
        symbol: Picks its own columns, if the table has those of several markets.
    """
    if column is not None:
        offered = _called(column, numeric)
        if not offered:
            raise InputError(f"no column of numbers is {column!r}; choose from {_listed(numeric)}")
        if len(offered) == 1:
            return list(offered) * 4
    else:
        offered = {n: h for n, h in numeric.items() if _may_be_price(h, samples[n])}
        own = _called(symbol, offered) if symbol else {}
        if own and _has_ranges(own) == _has_ranges(offered):
            offered = own
    if not _has_ranges(offered):
        if sum(not any(heading.names) for heading in offered.values()) > 2:
            raise InputError(f"several columns of numbers have no heading; {NAME_THEM}")
        offered = _without_extras(offered, samples)
    sets = _whole_sets(offered)
    plain = {key: found for key, found in sets.items() if not key[0]} or sets
    if len({qualifier for qualifier, _ in plain}) == 1:
        chosen = plain[min(plain, key=lambda key: _SIDES.index(key[1]))]
        if all(len(claims) == 1 for claims in chosen):
            return [claims[0] for claims in chosen]
    if not sets:
        roles = {
            "close" if heading.role == "last" else heading.role for heading in offered.values()
        }
        missing = ", ".join(name for name in COLUMNS if name not in roles) or "a price"
        raise InputError(f"no column for {missing} among {_listed(numeric)}; {NAME_THEM}")
    raise InputError(
        f"several columns could be the price ({_listed(offered)}); "
        "name one with column= (--column), or head them Open, High, Low and Close"
    )


def _called(name: str, headings: Headings) -> Headings:
    """The columns with this very heading; failing that, with it as a pair or a word of theirs."""
    wanted, pair = unaccented(str(name).strip()), pair_in(str(name))
    word = re.compile(rf"(?<![a-z0-9]){re.escape(wanted)}(?![a-z0-9])")
    names = {n: [unaccented(text) for text in heading.names] for n, heading in headings.items()}
    return {n: headings[n] for n in names if wanted in names[n]} or {
        n: heading
        for n, heading in headings.items()
        if (pair and heading.pair == pair) or any(map(word.search, names[n]))
    }


def _may_be_price(heading: Heading, cells: list[str]) -> bool:
    return heading.role not in _NO_PRICE and (
        bool(heading.role) or not any(cell.startswith("-0") for cell in cells)
    )


def _has_ranges(headings: Headings) -> bool:
    return any(heading.role in ("open", "high", "low") for heading in headings.values())


def _without_extras(headings: Headings, samples: list[list[str]]) -> Headings:
    """Beside a lone price may stand row numbers, a constant, or a column with no heading."""
    return {
        n: heading
        for n, heading in headings.items()
        if heading.role or (any(heading.names) and not _is_counter_or_constant(samples[n]))
    } or headings


def _is_counter_or_constant(cells: list[str]) -> bool:
    if all(cell.isdecimal() for cell in cells):
        return len({int(later) - int(earlier) for earlier, later in pairwise(cells)}) == 1
    return len(cells) > 2 and len(set(cells)) == 1


def _whole_sets(headings: Headings) -> dict[tuple[str, str], list[list[int]]]:
    """For each qualifier and side with all four prices, the columns that claim each price."""
    has_ranges = _has_ranges(headings)
    claims: dict[tuple[str, str], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for n, (role, side, qualifier, _) in headings.items():
        if role or not has_ranges:
            claims[qualifier if role else f"column {n}", side][role or "last"].append(n)
    sets = {}
    for key, found in claims.items():
        close = found["close"] or found["last"]
        sets[key] = [found[name] if has_ranges else close for name in COLUMNS[:3]] + [close]
    return {key: found for key, found in sets.items() if all(found)}


def _listed(headings: Headings) -> str:
    names = [" ".join(heading.names).strip() for heading in headings.values()]
    shown = [" ".join(name.split())[:30] for name in names if name]
    listed = ", ".join(shown[:45]) + (", ..." if len(shown) > 45 else "")
    if not all(map(_makes_sense, shown)):
        return f"{listed}: if that is garbled, give encoding= (--encoding), like cp932"
    return listed or "none"


def _makes_sense(name: str) -> bool:
    """Text in the wrong encoding comes out as runs of Latin letters with accents, or of signs."""
    return not re.search(r"[\x80-\u02ff\u2010-\u2122\uff61-\uff9f]{2}|\ufffd", name)
