"""Which columns hold the open, high, low and close. A lone price is all four."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ..frame import COLUMNS
from ..pair_names import pair_in
from .extras import ValueColumns
from .headings import Heading, unaccented
from .numbers import is_number, sizes
from .time_columns import Samples, mostly

Headings = dict[int, Heading]

_SIDES = ("bid", "", "mid", "ask")  # in order of preference: MetaTrader's bars are of bids
_NO_PRICE = ("change", "volume", "spread", "symbol", "year", "month", "day", "hour", "minute")
_NAME_THEM = "head the columns Date, Open, High, Low and Close, or keep a date and one price"


class _SetName(NamedTuple):
    """What the headings of an open, a high, a low and a close have in common."""

    qualifier: str
    pair: str | None
    side: str

    @property
    def plainness(self) -> tuple[bool, bool]:
        """Sorts `Close` before `EURUSD Close`, and that before `Adj Close`."""
        return bool(self.qualifier), bool(self.pair)


def by_name(
    headings: Headings, samples: Samples, column: str | None, symbol: str | None
) -> list[int]:
    """The four price columns, among those that hold numbers.

    Args:
        headings: The columns to choose from.
        samples: Each column's first cells.
        column: The heading, or the part of several headings, that the user asked for.
        symbol: Picks its own columns, if the table has those of several markets.
    """
    numeric = {n: heading for n, heading in headings.items() if mostly(is_number, samples[n])}
    if column is not None:
        offered = _called(column, numeric)
        if not offered:
            raise InputError(f"no column of numbers is {column!r}; choose from {_listed(numeric)}")
        if len(offered) == 1:
            return list(offered) * 4
    else:
        offered = {n: h for n, h in numeric.items() if _may_be_price(h, samples[n])}
        if symbol and not any(map(_is_plain_close, offered.values())):
            offered = _called(symbol, offered) or offered
    if not _has_ranges(offered):
        offered = _without_extras(offered, samples)
    if not (sets := _whole_sets(offered)):
        roles = {"close" if h.role == "last" else h.role for h in offered.values()}
        missing = ", ".join(name for name in COLUMNS if name not in roles) or "a price"
        raise InputError(f"no column for {missing} among {_listed(numeric)}; {_NAME_THEM}")
    best = min(sets, key=lambda key: (key.plainness, _SIDES.index(key.side)))
    rivals = {key[:2] for key in sets if key.plainness == best.plainness}
    if len(rivals) > 1 or any(len(claims) > 1 for claims in sets[best]):
        raise InputError(
            f"several columns could be the price ({_listed(offered)}); "
            "name one with column= (--column) if this is a file, drop the rest, "
            "or head them Open, High, Low, Close"
        )
    return [claims[0] for claims in sets[best]]


def by_order(columns: list[int], samples: Samples) -> ValueColumns:
    """With no header: MetaTrader's order for bars, and a bid and an ask for ticks."""
    numeric = [n for n in columns if mostly(is_number, samples[n])]
    if len(numeric) > 1 and (quotes := _bid_and_ask(numeric, samples)):
        return ValueColumns(quotes[:1] * 4, numeric[2:3], quotes)
    if len(numeric) == 1 or (len(numeric) == 2 and set(samples[numeric[1]]) == {"0"}):
        return ValueColumns(numeric[:1] * 4, numeric[1:], [])
    if len(numeric) < 4 or numeric[3] != numeric[0] + 3:
        raise InputError(f"no header, and no four prices side by side; {_NAME_THEM}")
    return ValueColumns(numeric[:4], numeric[4:5], [])


def _bid_and_ask(numeric: list[int], samples: Samples) -> list[int]:
    """The first two columns, the lower first, if they are close and the next is no price too."""
    mark = "," if "," in samples[numeric[0]][0].rpartition(".")[2] else "."
    typical = {n: float(np.median(sizes(samples[n], mark))) for n in numeric[:4]}
    quotes = sorted(numeric[:2], key=typical.__getitem__)
    bid, ask = (typical[n] for n in quotes)
    gaps = [abs(typical[n] - bid) for n in numeric[2:4]]
    are_prices = bool(gaps) and (gaps[0] < bid / 1000 or max(gaps) < bid / 10)
    return quotes if ask < 1.01 * bid and not are_prices else []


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
    """A column of changes, in whatever language, gives itself away by its small falls."""
    return heading.role not in _NO_PRICE and (
        bool(heading.role) or not any(cell.startswith("-0") for cell in cells)
    )


def _is_plain_close(heading: Heading) -> bool:
    is_of_one_market = heading.qualifier or heading.pair or heading.names[1:]
    return heading.role in ("close", "last") and not is_of_one_market


def _has_ranges(headings: Headings) -> bool:
    """Whether these are meant as whole bars. A lone `Open interest` does not make them so."""
    found = [heading for heading in headings.values() if heading.role in ("open", "high", "low")]
    return len({heading.role for heading in found}) > 1 or not all(h.qualifier for h in found)


def _without_extras(headings: Headings, samples: Samples) -> Headings:
    """Beside a lone price may stand row numbers, a constant, or a column with no heading."""
    if sum(not any(heading.names) for heading in headings.values()) > 2:
        raise InputError(f"several columns of numbers have no heading; {_NAME_THEM}")
    return {
        n: heading
        for n, heading in headings.items()
        if heading.role or (any(heading.names) and not _is_counter_or_constant(samples[n]))
    } or headings


def _is_counter_or_constant(cells: list[str]) -> bool:
    if all(cell.isdecimal() for cell in cells):
        return len({int(later) - int(earlier) for earlier, later in pairwise(cells)}) == 1
    return len(cells) > 2 and len(set(cells)) == 1


def _whole_sets(headings: Headings) -> dict[_SetName, list[list[int]]]:
    """For each set with all four prices, the columns that claim each price."""
    has_ranges = _has_ranges(headings)
    claims: dict[_SetName, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for n, heading in headings.items():
        qualifier = heading.qualifier if heading.role else f"column {n}"
        claims[_SetName(qualifier, heading.pair, heading.side)][heading.role or "last"].append(n)
    bids = claims.get(_SetName("", None, "bid"), {}).get("last", [])  # Reuters' name for the close
    sets = {}
    for key, found in claims.items():
        close = found["close"] or found["last"] or (bids if has_ranges else [])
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
