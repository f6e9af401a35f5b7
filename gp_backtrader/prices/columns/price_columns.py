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
from .headings import Column, unaccented
from .numbers import is_number, sizes

_SIDES = ("bid", "", "mid", "ask")  # in order of preference: MetaTrader's bars are of bids
_NAME_THEM = "head the columns Date, Open, High, Low and Close, or keep a date and one price"
# Text in the wrong encoding comes out as runs of Latin letters with accents, or of signs.
_GARBLED = re.compile(r"[\x80-\u02ff\u2010-\u2122\uff61-\uff9f]{2}|\ufffd")


class _SetName(NamedTuple):
    """What the headings of an open, a high, a low and a close have in common."""

    qualifier: str
    pair: str | None
    side: str

    @property
    def plainness(self) -> tuple[bool, bool]:
        """Sorts `Close` before `EURUSD Close`, and that before `Adj Close`."""
        return bool(self.qualifier), bool(self.pair)


def by_name(columns: list[Column], asked: str | None, symbol: str | None) -> list[Column]:
    """The four prices: those of the heading that was `asked` for, or else the symbol's own."""
    numeric = [column for column in columns if column.mostly(is_number)]
    if asked is None:
        offered = list(filter(_may_be_price, numeric))
        if symbol and not any(map(_is_plain_close, offered)):
            offered = _called(symbol, offered) or offered
    elif not (offered := _called(asked, numeric)):
        raise InputError(f"no column of numbers is {asked!r}; choose from {_listed(numeric)}")
    elif len(offered) == 1:
        return offered * 4
    # A lone `Open interest` does not make these whole bars.
    ranges = [column for column in offered if column.role in ("open", "high", "low")]
    has_ranges = len({c.role for c in ranges}) > 1 or not all(c.qualifier for c in ranges)
    if not has_ranges:
        if sum(not any(column.names) for column in offered) > 2:
            raise InputError(f"several columns of numbers have no heading; {_NAME_THEM}")
        offered = [column for column in offered if column.role or not _is_filler(column)] or offered
    if not (sets := _whole_sets(offered, has_ranges)):
        roles = {"close" if column.role == "last" else column.role for column in offered}
        missing = ", ".join(name for name in COLUMNS if name not in roles) or "a price"
        raise InputError(f"no column for {missing} among {_listed(numeric)}; {_NAME_THEM}")
    best = min(sets, key=lambda name: (name.plainness, _SIDES.index(name.side)))
    rivals = {(name.qualifier, name.pair) for name in sets if name.plainness == best.plainness}
    if len(rivals) > 1 or any(len(claims) > 1 for claims in sets[best]):
        raise InputError(
            f"several columns could be the price ({_listed(offered)}); name one with column= "
            "(--column) if this is a file, drop the rest, or head them Open, High, Low, Close"
        )
    return [claims[0] for claims in sets[best]]


def by_order(columns: list[Column]) -> ValueColumns:
    """With no header: MetaTrader's order for bars, and a bid and an ask for ticks."""
    numeric = [column for column in columns if column.mostly(is_number)]
    if len(numeric) > 1 and (quotes := _bid_and_ask(numeric)):
        return ValueColumns(quotes[:1] * 4, numeric[2:3], quotes)
    if len(numeric) == 1 or (len(numeric) == 2 and set(numeric[1].sample) == {"0"}):
        return ValueColumns(numeric[:1] * 4, numeric[1:], [])
    if len(numeric) < 4 or numeric[3].place != numeric[0].place + 3:
        raise InputError(f"no header, and no four prices side by side; {_NAME_THEM}")
    return ValueColumns(numeric[:4], numeric[4:5], [])


def _bid_and_ask(numeric: list[Column]) -> list[Column]:
    """The first two columns, the lower first, if they are close and the next is no price too."""
    mark = "," if "," in numeric[0].sample[0].rpartition(".")[2] else "."
    typical = {column: float(np.median(sizes(column.sample, mark))) for column in numeric[:4]}
    bid, ask = sorted(numeric[:2], key=typical.__getitem__)
    gaps = [abs(typical[column] - typical[bid]) for column in numeric[2:4]]
    are_prices = gaps and (gaps[0] < typical[bid] / 1000 or max(gaps) < typical[bid] / 10)
    return [bid, ask] if typical[ask] < 1.01 * typical[bid] and not are_prices else []


def _called(name: str, columns: list[Column]) -> list[Column]:
    """The columns with this very heading; failing that, with it as a pair or a word of theirs."""
    wanted, pair = unaccented(str(name).strip()), pair_in(str(name))
    word = re.compile(rf"(?<![a-z0-9]){re.escape(wanted)}(?![a-z0-9])")
    return [column for column in columns if wanted in map(unaccented, column.names)] or [
        c
        for c in columns
        if (pair and c.pair == pair) or word.search(unaccented("\n".join(c.names)))
    ]


def _may_be_price(column: Column) -> bool:
    """A column of changes, in whatever language, gives itself away by its small falls."""
    if column.role:
        return column.role in (*COLUMNS, "last", "time")
    return not any(cell.startswith("-0") for cell in column.sample)


def _is_plain_close(column: Column) -> bool:
    is_of_one_market = column.qualifier or column.pair or column.names[1:]
    return column.role in ("close", "last") and not is_of_one_market


def _is_filler(column: Column) -> bool:
    """Beside a lone price may stand a column with no heading, row numbers, or a constant."""
    if not any(column.names):
        return True
    if all(cell.isdecimal() for cell in column.sample):
        return len({int(later) - int(earlier) for earlier, later in pairwise(column.sample)}) == 1
    return len(column.sample) > 2 and len(set(column.sample)) == 1


def _whole_sets(columns: list[Column], has_ranges: bool) -> dict[_SetName, list[list[Column]]]:
    """For each set with all four prices, the columns that claim each price."""
    claims: dict[_SetName, dict[str, list[Column]]] = defaultdict(lambda: defaultdict(list))
    for column in columns:
        qualifier = column.qualifier if column.role else f"column {column.place}"
        name = _SetName(qualifier, column.pair, column.side)
        claims[name][column.role or "last"].append(column)
    bids = claims[_SetName("", None, "bid")]["last"]  # Reuters' name for the close
    sets = {}
    for key, found in claims.items():
        close = found["close"] or found["last"] or (bids if has_ranges else [])
        sets[key] = [found[role] if has_ranges else close for role in COLUMNS[:3]] + [close]
    return {key: found for key, found in sets.items() if all(found)}


def _listed(columns: list[Column]) -> str:
    names = [" ".join(" ".join(c.names).split())[:30] for c in columns if any(c.names)]
    listed = ", ".join(names[:45]) + (", ..." if len(names) > 45 else "") or "none"
    if any(map(_GARBLED.search, names)):
        return f"{listed}: if that is garbled, give encoding= (--encoding), like cp932"
    return listed
