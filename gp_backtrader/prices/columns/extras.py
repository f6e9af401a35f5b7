"""What stands beside the prices: volume, spread and the symbol."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats
from ..bars import RawBars
from ..frame import COLUMNS
from ..pair_names import pair_in
from ..row_error import RowError
from .headings import Column

_MOST_DIGITS = 8
_WIDEST_USUAL_SPREAD = 0.005  # as a share of the price


class ValueColumns:
    """The four `prices`, with the columns of the same market's volume and spread."""

    def __init__(self, prices: list[Column], columns: list[Column]) -> None:
        own = of_same_market(columns, prices[3])
        # With a digit, as in spread_20, it is a figure that the user worked out.
        others = [c for c in own if c not in prices and not re.search(r"\d", c.names[0])]
        traded = [column for column in others if column.role == "volume"]
        traded.sort(key=lambda c: (c.names[0].lower() != "volume", c.qualifier not in ("", "tick")))
        closes = [column for column in own if column.role in ("close", "last")]
        quotes = {c.side: c for c in closes if c.qualifier in (prices[3].qualifier, "px")}
        both = [quotes["bid"], quotes["ask"]] if {"bid", "ask"} <= quotes.keys() else []
        self.prices, self.volumes = prices, traded
        self.spread = [c for c in others if c.role == "spread" and not c.qualifier][:1] or both
        self.extras = [column for column in traded + self.spread if column not in prices]

    def put_in(self, raw: RawBars, *, in_points: bool | None) -> RawBars:
        """The times of `raw` with these columns, whose cells must be floats by now.

        `in_points` says whether a column of spreads is in MetaTrader's points, if that is known.
        """
        found = {name: column.cells for name, column in zip(COLUMNS, self.prices, strict=True)}
        doubt: tuple[str, ...] = ()
        if volumes := [_known(column.cells) for column in self.volumes]:
            found["volume"] = next(filter(np.any, volumes), volumes[0])
        if len(self.spread) == 2:
            bid, ask = (column.cells for column in self.spread)
            if np.array_equal(found["high"], found["low"], equal_nan=True):
                ask = np.asarray(pd.Series(ask).ffill(), float)  # ticks leave out an unchanged ask
            found["spread"] = _known(np.round(ask - bid, 12))
        elif self.spread:
            [own] = self.spread
            spread = found["spread"] = _known(own.cells)
            # MetaTrader's spread follows a tick volume.
            follows = any("tick" in c.names[0].lower() for c in self.volumes if c.place < own.place)
            if in_points is not False:
                found["spread"], doubt = _in_price(spread, found["close"], in_points or follows)
        return raw._replace(bars=raw.bars.with_columns(**found), notes=raw.notes + doubt)


def of_same_market(columns: list[Column], close: Column) -> list[Column]:
    """The columns that belong with the close, in a table that may have several tickers."""
    if sum(column.names[0] == close.names[0] for column in columns) > 1:
        columns = [column for column in columns if column.names[1:] in ([], close.names[1:])]
    return [column for column in columns if column.pair in (None, close.pair)]


def pair_of_rows(symbols: "pd.Series[Any]") -> str | None:
    """The pair that a column of symbols names. Its index has the rows' numbers."""
    firsts = symbols.dropna().drop_duplicates().astype(str).str.strip()
    if len(names := firsts[firsts != ""].drop_duplicates()) > 1:
        cause = f"{names.iloc[1]!r:.40} follows {names.iloc[0]!r:.40}"
        raise RowError(f"{cause}; keep the rows of one symbol", int(names.index[1]))
    return pair_in("".join(names))


def _known(values: Floats) -> Floats:
    """0 where a value is missing or makes no sense."""
    is_known = (values >= 0) & (values < np.inf)
    return values if is_known.all() else np.where(is_known, values, 0.0)


def _in_price(spread: Floats, close: Floats, is_points: bool) -> tuple[Floats, tuple[str, ...]]:
    every = slice(None, None, len(close) // 2_000 + 1)
    prices, spreads = (some[some > 0] for some in (_known(close[every]), spread[every]))
    share = np.median(spreads) / np.median(prices) if len(spreads) and len(prices) else 0
    if (is_points or share > _WIDEST_USUAL_SPREAD) and (spread == np.rint(spread)).all():
        return spread / 10 ** _digits(prices), ()
    doubt = f"check the spread: taken in units of price, it is {share:.1%} of the price"
    return spread, (doubt,) if share > _WIDEST_USUAL_SPREAD else ()


def _digits(prices: Floats) -> int:
    """The decimals to which nearly all prices are quoted, also if they were once float32."""
    misses = [np.sum(abs(prices - prices.round(n)) > 7e-8 * prices) for n in range(_MOST_DIGITS)]
    return sum(int(count) > len(prices) / 100 for count in misses)
