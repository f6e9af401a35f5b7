"""One symbol's prices, and the terms on which it trades."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Times
from ..errors import InputError
from ..prices.conversion import needed_rate
from ..prices.frame import day_numbers
from ..prices.frames import price_arrays
from ..prices.price_arrays import PriceArrays
from ..prices.spacing import typical_step
from ..prices.span import Period, Span
from ..prices.timeframes import timeframe_name
from ..rules.fills import RANGELESS_BARS, is_close_only
from ..settings.account import AccountSettings, each_symbols, is_by_symbol
from ..symbols import plain_name
from ..terms import Terms, terms_for


@dataclass(frozen=True, eq=False)
class Market:
    arrays: PriceArrays
    terms: Terms
    conversion: "pd.Series[float] | None"  # As the user gave it.

    @property
    def symbol(self) -> str:
        return self.terms.symbol

    @property
    def account(self) -> AccountSettings:
        return self.terms.account

    @property
    def prices(self) -> pd.DataFrame:
        return self.arrays.frame

    @property
    def times(self) -> Times:
        return self.arrays.times

    @cached_property
    def step(self) -> np.timedelta64:
        """The usual time between its bars."""
        return typical_step(self.times)

    @property
    def timeframe(self) -> str:
        return timeframe_name(self.step)

    @property
    def ohlc(self) -> Floats:
        """Rows of the opens, highs, lows and closes."""
        return self.arrays.numbers[:4]

    @cached_property
    def spreads(self) -> Floats:
        """Each bar's own spread, where that is known and charged, or else 0."""
        if self.account.bar_spread and "spread" in self.arrays.names:
            return np.asarray(self.arrays.numbers[self.arrays.names.index("spread")])
        return np.zeros(len(self.times))

    def span(self, period: Period) -> Span:
        """The bars within a period."""
        first, stop = self.times.searchsorted(period.first), self.bars_until(period.last)
        return Span(int(first), stop)

    def bars_until(self, time: np.datetime64) -> int:
        """How many bars there are at or before a time."""
        return int(self.times.searchsorted(time, "right"))

    def cut(self, first: int, stop: int) -> "Market":
        if first == 0 and stop == len(self.times):
            return self
        return replace(self, arrays=self.arrays.cut(first, stop))

    def listed_rates(self, span: Span) -> Floats:
        """Each bar's rate to a third currency, or else 1. A missing rate is an error."""
        if self.terms.conversion is None:
            return np.ones(span.bars)
        return self.terms.conversion.rates(self.days(span))

    def close_only(self, span: Span) -> Bools:
        """For each bar, whether the orders decided at it fill at its close."""
        known = slice(max(span.first - RANGELESS_BARS, 0), span.stop)
        bars, (_, high, low, _) = np.arange(known.start, known.stop), self.ohlc
        with_range = np.where(high[known] != low[known], bars, -RANGELESS_BARS)
        return np.asarray(is_close_only(bars, np.maximum.accumulate(with_range))[-span.bars :])

    def days(self, span: Span) -> Any:
        return day_numbers(pd.DatetimeIndex(self.times[span.first : span.stop]))

    def typical_price(self, period: Period) -> float:
        return float(self.ohlc[3][slice(*self.span(period))].mean())

    def covered(self, period: Period, warm_up: int) -> Period:
        """The widest period around this one that the warm-up, the rates and the swaps allow."""
        span, first, stop = self.span(period), warm_up, len(self.times)
        if self.terms.conversion is not None:
            rates = self.terms.conversion.known_rates(self.days(Span(0, stop)))
            gaps = np.flatnonzero(np.isnan(rates))
            first = gaps[gaps < span.first].max(initial=first - 1) + 1
            stop = gaps[gaps >= span.stop].min(initial=stop)
        for swaps in self.terms.swaps:
            first = max(first, int(self.times.searchsorted(swaps.times[0])))
        return Period(min(self.times[first], period.first), max(self.times[stop - 1], period.last))


def markets_for(
    prices: Any, symbol: str | None, account: Mapping[str, Any], conversion: Any
) -> tuple[Market, ...]:
    """The markets of one frame, or of a dict of frames by symbol, in one account."""
    by_symbol = _prices_by_symbol(prices, symbol)
    symbols = list(by_symbol)
    accounts = AccountSettings.for_symbols(symbols, account)
    rates = _conversions(conversion, symbols, accounts[0].account_currency)
    return tuple(
        Market(by_symbol[name], terms_for(name, settings, series), series)
        for name, settings, series in zip(symbols, accounts, rates, strict=True)
    )


def _prices_by_symbol(prices: Any, symbol: str | None) -> dict[str, PriceArrays]:
    if not isinstance(prices, Mapping):
        arrays = price_arrays(prices, symbol)
        symbol = symbol or arrays.attrs.get("symbol")
        if not isinstance(symbol, str):
            raise InputError('give symbol=, such as "GBPJPY": the pip and the account depend on it')
        return {symbol: arrays}
    if symbol is not None or not prices or not all(isinstance(name, str) for name in prices):
        raise InputError('give several prices as {"GBPJPY": ..., "EURUSD": ...}, with no symbol=')
    require_distinct(list(prices))
    by_symbol = {}
    for name, frame in prices.items():
        try:
            by_symbol[name] = price_arrays(frame, name)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    return by_symbol


def require_distinct(symbols: list[str]) -> None:
    names = [plain_name(symbol) for symbol in symbols]
    for place, name in enumerate(names):
        if name in names[:place]:
            raise InputError(f"{name} is given twice; give each symbol once")


def _conversions(conversion: Any, symbols: list[str], currency: str | None) -> list[Any]:
    """Each symbol's rates. A lone Series goes to those that need one, if they need the same."""
    needs = [needed_rate(symbol, currency) for symbol in symbols]
    if conversion is None or is_by_symbol(conversion) or not any(needs):
        return each_symbols("conversion", conversion, symbols)
    if len(set(filter(None, needs))) > 1:
        raise InputError("these symbols need different rates; give conversion as a dict by symbol")
    return [conversion if need else None for need in needs]
