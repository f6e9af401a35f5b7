"""Prices from a DataFrame or a Series, as people have them."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from .frame_bars import frame_bars
from .pair_names import pair_in
from .pipeline import prices_from
from .price_arrays import Attrs, PriceArrays
from .refusals import refuse_past_limit
from .row_error import RowError
from .timeframes import Timeframe


def as_prices(frame: Any, symbol: str | None = None, timeframe: str | None = None) -> pd.DataFrame:
    """Clean prices from a frame, by the same steps and with the same notes as from a file.

    Args:
        frame: A pandas or polars DataFrame, or a Series of closes. The times are its index or a
            column, and its columns may have any headings that a file may. It is not changed.
        symbol: The market. It picks its own columns from those of several markets, and prices
            that name another currency pair are refused.
        timeframe: Builds longer bars, such as "M5", "H4", "D1" or "W1".

    Returns:
        A frame with ascending naive times and the columns `open`, `high`, `low` and `close`; then
        `volume` and `spread` (in units of price) if the source has them; then any further ones.
        `.attrs["notes"]` counts the repairs. Prices that are already clean come back unchanged.

    Raises:
        InputError: If the frame is ambiguous or broken.
    """
    return price_arrays(frame, symbol, timeframe).frame


def price_arrays(frame: Any, symbol: str | None, timeframe: str | None = None) -> PriceArrays:
    """What `as_prices` gives, before it is a frame."""
    longer = None if timeframe is None else Timeframe.named(timeframe)
    table = _as_pandas(frame)
    refuse_past_limit(len(table))
    try:
        raw = frame_bars(table, symbol or table.attrs.get("symbol"))
    except RowError as error:
        raise InputError(f"row {error.row} of the prices: {error}") from None
    attrs = with_symbol(table.attrs, raw.pair, symbol)
    if longer and "origin" in attrs:
        attrs["origin"] = attrs["origin"] | {"timeframe": longer.name}
    prices = prices_from(raw, attrs, longer)
    index = table.index
    is_naive = isinstance(index, pd.DatetimeIndex) and index.tz is None
    is_same = is_naive and np.array_equal(index.values, prices.times)
    return replace(prices, index=index) if is_same else prices


def with_symbol(attrs: Attrs, pair: str | None, symbol: str | None) -> Attrs:
    """`attrs` with the market's name, from the pair that the source names or the user's symbol."""
    name = attrs.get("symbol")
    if pair and pair != pair_in(str(name)):
        name = pair
    named_pair = pair_in(str(name))
    if symbol and named_pair not in (None, pair_in(str(symbol))):
        raise InputError(
            f"these are prices of {named_pair}, not of {symbol}; "
            f"leave out the symbol, or give prices of {symbol}"
        )
    return attrs | ({"symbol": name or symbol} if name or symbol else {})


def _as_pandas(frame: Any) -> pd.DataFrame:
    if hasattr(type(frame), "to_pandas"):
        frame = frame.to_pandas()  # polars and Arrow
    if isinstance(frame, np.ndarray) and frame.dtype.names:
        frame = pd.DataFrame(frame)  # what MetaTrader's copy_rates functions return
    if isinstance(frame, pd.Series):
        name = str(frame.name)
        table = frame.to_frame(f"{pair_in(name) or ''} close".strip())
        table.attrs = frame.attrs
        return table
    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            f"prices must be a DataFrame or a Series, not {type(frame).__name__}; "
            "for a file, see read_prices"
        )
    return frame
