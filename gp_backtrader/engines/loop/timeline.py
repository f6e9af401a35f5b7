"""The bars of all the symbols, laid out for the loop."""

from typing import Any, NamedTuple, TypeVar

import numpy as np

from ...prices.span import Span
from ...rules.money import Contract, nights_before
from ...study.market import Market
from ...study.study import Study

Row = TypeVar("Row")


class Bar(NamedTuple):
    symbol: float  # Its place among the symbols.
    time: float  # Its place among the times.
    open: float
    high: float
    low: float
    close: float
    listed_rate: float
    spread: float
    swap_long: float  # In pips, for all the nights since the bar before.
    swap_short: float
    is_close_only: float  # 1 if the orders decided at this bar fill at its close.


class Timeline(NamedTuple):
    """The bars are numbered symbol by symbol, so `row - 1` is a symbol's bar before `row`.

    Those at a time are `by_time[starts[time] : starts[time + 1]]`, in the symbols' order.
    """

    bars: Any
    contracts: Any
    by_time: Any
    starts: Any


def read(kind: type[Row], table: Any, row: int) -> Row:
    """A Bar or a Contract. The compiled loop has its own version, for a table of numbers."""
    item: Row = table[row]
    return item


def timeline_for_numba(study: Study) -> Timeline:
    """Its tables have a row a field, and a column for each bar or symbol."""
    bars, first = np.zeros((len(Bar._fields), study.bars)), 0
    for place, market in enumerate(study.markets):
        span = market.span(study.period)
        columns = Bar._make(bars[:, first : first + span.bars])
        if span.bars:
            _lay_out(columns, place, market, span, study)
        first += span.bars
    times = Bar._make(bars).time.astype(np.int64)  # type: ignore[attr-defined]
    starts = np.append(0, np.bincount(times).cumsum())
    contracts = np.array([market.terms.contract for market in study.markets]).T.copy()
    return Timeline(bars, contracts, times.argsort(kind="stable"), starts)


def timeline_for_python(study: Study) -> Timeline:
    bars, contracts, by_time, starts = timeline_for_numba(study)
    return Timeline(
        list(map(Bar._make, bars.T.tolist())),
        list(map(Contract._make, contracts.T.tolist())),
        by_time.tolist(),
        starts.tolist(),
    )


def _lay_out(columns: Any, place: int, market: Market, span: Span, study: Study) -> None:
    traded = slice(*span)
    columns.symbol[:] = place
    has_every_time = span.bars == len(study.times)
    times = market.times[traded]
    columns.time[:] = np.arange(span.bars) if has_every_time else study.times.searchsorted(times)
    for column, prices in zip(columns[2:6], market.ohlc, strict=True):
        column[:] = prices[traded]
    columns.listed_rate[:], columns.spread[:] = market.listed_rates(span), market.spreads[traded]
    columns.is_close_only[:] = market.close_only(span)
    if market.terms.swaps:
        nights = np.diff(nights_before(market.days(span)))
        long, short = (nights * table.at(times[:-1]) for table in market.terms.swaps)
        columns.swap_long[1:], columns.swap_short[1:] = long, short
