"""Which columns hold the open, high, low and close. A lone price is all four."""

import re
from operator import attrgetter

import numpy as np

from ...errors import InputError
from ..frame import COLUMNS
from ..pair_names import pair_in
from .headings import Column, unaccented
from .numbers import is_number, sizes

_SIDES = ("bid", "", "mid", "ask")  # in order of preference: MetaTrader's bars are of bids
_NAME_THEM = "head the columns Date, Open, High, Low and Close, or keep a date and one price"
_heading = attrgetter("qualifier", "pair", "side", "role")


def by_name(columns: list[Column], asked: str | None, symbol: str | None) -> list[Column]:
    """The four prices: those of the heading that was `asked` for, or else the symbol's own."""
    numeric = [column for column in columns if column.mostly(is_number)]
    if asked is None:
        # A column of changes, in whatever language, gives itself away by its small falls.
        offered = [c for c in numeric if c.role or not any(x.startswith("-0") for x in c.sample)]
        offered = [column for column in offered if column.role in (*COLUMNS, "last", "")]
        closes = [column for column in offered if column.role in ("close", "last")]
        if symbol and all(c.qualifier or c.pair or c.names[1:] for c in closes):
            offered = _called(symbol, offered) or offered
    elif not (offered := _called(asked, numeric)):
        raise InputError(f"no column of numbers is {asked!r}; choose from {_listed(numeric)}")
    elif len(offered) == 1:
        return offered * 4
    if not (bars := _possible_bars(offered)):
        roles = {"close" if column.role == "last" else column.role for column in offered}
        missing = ", ".join(name for name in COLUMNS if name not in roles) or "a price"
        raise InputError(f"no column for {missing} among {_listed(numeric)}; {_NAME_THEM}")
    best = min(bars, key=_rank)
    # The rank may choose among a market's sides, but not among markets, or columns headed alike.
    markets = {_heading(bar[3])[:2] for bar in bars if _rank(bar)[:2] == _rank(best)[:2]}
    claims = [column for column in offered if _heading(column) in map(_heading, best)]
    if len(markets) > 1 or len(claims) > len(set(best)):
        raise InputError(
            f"several columns could be the price ({_listed(offered)}); name one with column= "
            "(--column) if this is a file, drop the rest, or head them Open, High, Low, Close"
        )
    return best


def head_by_order(columns: list[Column], date: Column) -> list[Column]:
    """With no header: head and return MetaTrader's columns for bars, or a bid and an ask."""
    numeric = [c for c in columns if c.place > date.place and c.mostly(is_number)]
    if len(numeric) == 1 or (len(numeric) == 2 and set(numeric[1].sample) == {"0"}):
        names = ["close"]
    elif numeric and (quotes := _quotes(numeric)):
        names = quotes
    elif len(numeric) > 3 and numeric[3].place == numeric[0].place + 3:
        names = list(COLUMNS)
    else:
        raise InputError(f"no header, and no four prices side by side; {_NAME_THEM}")
    for column, name in zip(numeric, [*names, "volume"], strict=False):
        column.head(name)
    return [column for column in numeric if column.role]


def _quotes(numeric: list[Column]) -> list[str]:
    """Headings for the first two columns, if they are close and the next is no price too."""
    mark = "," if "," in numeric[0].sample[0].rpartition(".")[2] else "."
    first, second, *others = (np.median(sizes(column.sample, mark)) for column in numeric[:4])
    gaps = [abs(other - first) for other in others]
    are_prices = gaps and (gaps[0] < first / 1000 or max(gaps) < first / 10)
    names = ["bid", "ask"] if first <= second else ["ask", "bid"]
    return names if abs(second - first) < first / 100 and not are_prices else []


def _called(name: str, columns: list[Column]) -> list[Column]:
    """The columns with this very heading; failing that, with it as a pair or a word of theirs."""
    wanted, pair = unaccented(str(name).strip()), pair_in(str(name))
    word = re.compile(rf"(?<![a-z0-9]){re.escape(wanted)}(?![a-z0-9])")
    names = {column: list(map(unaccented, column.names)) for column in columns}
    near = [c for c in columns if (pair and c.pair == pair) or any(map(word.search, names[c]))]
    return [column for column in columns if wanted in names[column]] or near


def _possible_bars(columns: list[Column]) -> list[list[Column]]:
    """Each close after the opens, highs and lows that are headed like it; or each lone price."""
    ranges = [column for column in columns if column.role in COLUMNS[:3]]
    closes = [column for column in columns if column.role in ("close", "last")]
    # A lone `Open interest` does not make these whole bars.
    if len({c.role for c in ranges}) < 2 and all(c.qualifier for c in ranges):
        if sum(not any(column.names) for column in columns) > 2:
            raise InputError(f"several columns of numbers have no heading; {_NAME_THEM}")
        unknown = [column for column in columns if not column.role]
        return [[c] * 4 for c in closes + [c for c in unknown if not _is_filler(c)] or unknown]
    # Reuters calls the close Bid, beside a plain Open, High and Low.
    sides = [(c, c.side) for c in closes] + [(c, "") for c in closes if c.side == "bid"]
    wanted = [(c, [(c.qualifier, c.pair, side, role) for role in COLUMNS[:3]]) for c, side in sides]
    named = {_heading(column): column for column in ranges}
    return [[*map(named.__getitem__, keys), c] for c, keys in wanted if named.keys() >= set(keys)]


def _rank(bar: list[Column]) -> tuple[int, ...]:
    """`Close` before `EURUSD Close` before `Adj Close`; then bids first, and `Last` last."""
    close, side = bar[3], bar[0].side
    plainness = bool(close.qualifier) or not close.role, bool(close.pair)
    return *plainness, _SIDES.index(side), close.side != side, close.role != "close"


def _is_filler(column: Column) -> bool:
    """Beside a lone price may stand a column with no heading, row numbers, or a constant."""
    is_whole = all(map(str.isdecimal, column.sample))
    is_counter = is_whole and len(set(np.diff(sizes(column.sample, ".")))) == 1
    is_constant = len(column.sample) > 2 and len(set(column.sample)) == 1
    return not any(column.names) or is_counter or is_constant


def _listed(columns: list[Column]) -> str:
    names = [" ".join(" ".join(c.names).split())[:30] for c in columns if any(c.names)]
    listed = ", ".join(names[:45]) + (", ..." if len(names) > 45 else "") or "none"
    return listed if listed.isascii() else f"{listed}: if garbled, give encoding= (--encoding)"
