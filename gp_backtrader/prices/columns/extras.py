"""What stands beside the prices: volume, spread and the symbol."""

import re
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Floats
from ..bars import Bars, RawBars
from ..frame import COLUMNS
from ..pair_names import pair_in
from ..row_error import RowError, quoted
from .headings import Column

_MOST_DIGITS = 8
_WIDEST_USUAL_SPREAD = 0.005  # as a share of the price


class ValueColumns(NamedTuple):
    """The columns of numbers that make a bar."""

    prices: list[Column]  # open, high, low and close: one column four times if close-only
    volumes: list[Column]  # the first that is not all zeros is taken
    spread: list[Column]  # none, the spread's own, or the bid's close and the ask's


def with_extras(prices: list[Column], columns: list[Column]) -> ValueColumns:
    """The price columns, with those of the same market's volume and spread."""
    own = of_same_market(columns, prices[3])
    # With a digit, as in spread_20, it is a figure that the user worked out.
    others = [c for c in own if c not in prices and not re.search(r"\d", c.names[0])]
    volumes = [column for column in others if column.role == "volume"]
    volumes.sort(key=lambda c: (c.names[0].lower() != "volume", c.qualifier not in ("", "tick")))
    spread = [column for column in others if column.role == "spread" and not column.qualifier]
    closes = [column for column in own if column.role in ("close", "last")]
    quotes = {c.side: c for c in closes if c.qualifier in (prices[3].qualifier, "px")}
    both = [quotes["bid"], quotes["ask"]] if {"bid", "ask"} <= quotes.keys() else []
    return ValueColumns(prices, volumes, spread[:1] or both)


def of_same_market(columns: list[Column], close: Column) -> list[Column]:
    """The columns that belong with the close, in a table that may have several tickers."""
    if sum(column.names[0] == close.names[0] for column in columns) > 1:
        columns = [column for column in columns if column.names[1:] in ([], close.names[1:])]
    return [column for column in columns if column.pair in (None, close.pair)]


def named_bars(raw: RawBars, columns: ValueColumns, *, in_points: bool | None) -> RawBars:
    """Bars whose numbers are keyed by their Column, under our names for them.

    `in_points` says whether a column of spreads is in MetaTrader's points, if that is known.
    """
    numbers, notes = raw.bars.columns, raw.notes
    found: dict[Hashable, Any] = dict(zip(COLUMNS, map(numbers.get, columns.prices), strict=True))
    if volumes := [_known(numbers[column]) for column in columns.volumes]:
        found["volume"] = next((volume for volume in volumes if volume.any()), volumes[0])
    if len(columns.spread) == 2:
        bid, ask = (numbers[column] for column in columns.spread)
        if np.array_equal(found["high"], found["low"], equal_nan=True):
            ask = np.asarray(pd.Series(ask).ffill(), float)  # ticks leave out an unchanged ask
        found["spread"] = _known(np.round(ask - bid, 12))
    elif columns.spread:
        [own] = columns.spread
        spread = found["spread"] = _known(numbers[own])
        # MetaTrader's spread follows a tick volume.
        follows = any("tick" in c.names[0].lower() and c.place < own.place for c in columns.volumes)
        if in_points is not False:
            found["spread"], doubt = _in_price_units(spread, found["close"], in_points or follows)
            notes += doubt
    return raw._replace(bars=Bars(raw.bars.times, found), notes=notes)


def pair_of_rows(symbols: "pd.Series[Any]") -> str | None:
    """The pair that a column of symbols names. Its index has the rows' numbers."""
    firsts = symbols.dropna().drop_duplicates().astype(str).str.strip(' \t"')
    names = firsts[firsts != ""].drop_duplicates()
    if len(names) > 1:
        one, other = map(quoted, names.iloc[:2])
        raise RowError(f"{other} follows {one}; keep the rows of one symbol", names.index[1])
    return pair_in("".join(names))


def _known(values: Floats) -> Floats:
    """0 where a value is missing or makes no sense."""
    is_known = (values >= 0) & (values < np.inf)
    return values if is_known.all() else np.where(is_known, values, 0.0)


def _in_price_units(spread: Floats, close: Floats, points: bool) -> tuple[Floats, tuple[str, ...]]:
    every = slice(None, None, len(close) // 2_000 + 1)
    prices, spreads = (some[some > 0] for some in (_known(close[every]), spread[every]))
    if not len(prices):
        return spread, ()
    share = float(np.median(spreads) / np.median(prices)) if len(spreads) else 0
    if (points or share > _WIDEST_USUAL_SPREAD) and (spread == np.rint(spread)).all():
        return spread / 10 ** _digits(prices), ()
    doubt = f"check the spread: taken in units of price, it is {share:.1%} of the price"
    return spread, (doubt,) if share > _WIDEST_USUAL_SPREAD else ()


def _digits(prices: Floats) -> int:
    """The decimals to which nearly all prices are quoted, also if they were once float32."""
    for digits in range(_MOST_DIGITS):
        if np.mean(np.abs(prices - prices.round(digits)) <= 7e-8 * prices) >= 0.99:
            return digits
    return _MOST_DIGITS
