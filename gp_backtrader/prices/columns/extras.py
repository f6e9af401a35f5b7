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
from .headings import Heading

_MOST_DIGITS = 8
_WIDEST_USUAL_SPREAD = 0.005  # as a share of the price


class ValueColumns(NamedTuple):
    """The columns of numbers that make a bar."""

    prices: list[int]  # open, high, low and close: one column four times if close-only
    volumes: list[int]  # the first that is not all zeros is taken
    spread: list[int]  # none, the spread's own, or the bid's close and the ask's
    is_metatraders: bool = False  # its spread follows a tick volume, and is in points


def with_extras(prices: list[int], headings: dict[int, Heading]) -> ValueColumns:
    """The price columns, with those of the same market's volume and spread."""
    close = headings[prices[3]]
    own = of_same_market(headings, close)
    # With a digit, as in spread_20, it is a figure that the user worked out.
    names = {n: own[n].names[0].lower() for n in own if n not in prices}
    names = {n: name for n, name in names.items() if not re.search(r"\d", name)}
    volumes = [n for n in names if own[n].role == "volume"]
    volumes.sort(key=lambda n: (names[n] != "volume", own[n].qualifier not in ("", "tick")))
    spread = [n for n in names if own[n].role == "spread" and not own[n].qualifier][:1]
    quotes = {
        heading.side: n
        for n, heading in own.items()
        if heading.role in ("close", "last") and heading.qualifier in (close.qualifier, "px")
    }
    if not spread and {"bid", "ask"} <= quotes.keys():
        spread = [quotes["bid"], quotes["ask"]]
    is_metatraders = any("tick" in names[n] and [n] < spread for n in volumes)
    return ValueColumns(prices, volumes, spread, is_metatraders)


def of_same_market(headings: dict[int, Heading], close: Heading) -> dict[int, Heading]:
    """The columns that belong with the close, in a table that may have several tickers."""
    has_tickers = sum(heading.names[0] == close.names[0] for heading in headings.values()) > 1
    return {
        n: heading
        for n, heading in headings.items()
        if heading.pair in (None, close.pair)
        and (not has_tickers or heading.names[1:] in ((), close.names[1:]))
    }


def named_bars(raw: RawBars, columns: ValueColumns, *, in_points: bool | None) -> RawBars:
    """The bars with the columns `open`, `high`, `low`, `close`, and any `volume` and `spread`.

    Args:
        raw: Bars whose columns are keyed by their numbers.
        columns: What those hold.
        in_points: Whether a column of spreads is in MetaTrader's points; None if not known.
    """
    numbers, notes = raw.bars.columns, raw.notes
    found: dict[Hashable, Any] = dict(zip(COLUMNS, map(numbers.get, columns.prices), strict=True))
    if volumes := [_known(numbers[n]) for n in columns.volumes]:
        found["volume"] = next((volume for volume in volumes if volume.any()), volumes[0])
    if len(columns.spread) == 2:
        bid, ask = (numbers[n] for n in columns.spread)
        if np.array_equal(found["high"], found["low"], equal_nan=True):
            ask = np.asarray(pd.Series(ask).ffill(), float)  # ticks leave out an unchanged ask
        found["spread"] = _known(np.round(ask - bid, 12))
    elif columns.spread:
        spread = found["spread"] = _known(numbers[columns.spread[0]])
        if in_points is not False:
            in_points = in_points or columns.is_metatraders
            found["spread"], on_spread = _in_price_units(spread, found["close"], in_points)
            notes += on_spread
    return raw._replace(bars=Bars(raw.bars.times, found), notes=notes)


def pair_of_rows(symbols: "pd.Series[Any]") -> str | None:
    """The pair that a column of symbols names. Its index has the rows' numbers."""
    names = [name for name in symbols.dropna().unique() if str(name).strip()]
    for name in names[1:]:
        if str(name).strip() != str(names[0]).strip():
            message = f"{quoted(name)} follows {quoted(names[0])}; keep the rows of one symbol"
            raise RowError(message, symbols.index[int(symbols.isin([name]).argmax())])
    return pair_in(str(names[0])) if names else None


def _known(values: Floats) -> Floats:
    """0 where a value is missing or makes no sense."""
    is_known = (values >= 0) & (values < np.inf)
    return values if is_known.all() else np.where(is_known, values, 0.0)


def _in_price_units(
    spread: Floats, close: Floats, in_points: bool
) -> tuple[Floats, tuple[str, ...]]:
    every = slice(None, None, len(close) // 2_000 + 1)
    prices, spreads = close[every], spread[every]
    prices, spreads = prices[(prices > 0) & (prices < np.inf)], spreads[spreads > 0]
    if not len(prices):
        return spread, ()
    share = float(np.median(spreads) / np.median(prices)) if len(spreads) else 0
    if (in_points or share > _WIDEST_USUAL_SPREAD) and (spread == np.rint(spread)).all():
        return spread / 10 ** _digits(prices), ()
    doubt = f"check the spread: taken in units of price, it is {share:.1%} of the price"
    return spread, (doubt,) if share > _WIDEST_USUAL_SPREAD else ()


def _digits(prices: Floats) -> int:
    """The decimals to which nearly all prices are quoted, also if they were once float32."""
    for digits in range(_MOST_DIGITS):
        if np.mean(np.abs(prices - prices.round(digits)) <= 7e-8 * prices) >= 0.99:
            return digits
    return _MOST_DIGITS
