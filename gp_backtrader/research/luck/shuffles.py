"""The shuffle test: how often does the same procedure do as well where there is nothing to find?"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints
from ...engines.workers import Progress
from ...study.market import Market
from ...study.study import Study

ENOUGH_RIVALS = 10


class ShuffleTest(NamedTuple):
    """`values` has the figure of each shuffled market, and `rivals` counts those as good."""

    values: tuple[float, ...] = ()
    rivals: int = 0

    @property
    def p_value(self) -> float | None:
        """For a test that may stop early (Besag and Clifford, 1991); None with no shuffles."""
        made = len(self.values)
        if self.rivals == ENOUGH_RIVALS:
            return self.rivals / made
        return (self.rivals + 1) / (made + 1) if made else None


def shuffle_test(
    real: float, shuffled: Iterable[float], most: int, sign: int, progress: Progress | None
) -> ShuffleTest:
    """Draw up to `most` figures. `sign` is 1 if more is better, and NaN is never as good."""
    values, rivals = [], 0
    for value in islice(shuffled, most):
        values.append(value)
        rivals += sign * value >= sign * real or math.isclose(value, real, rel_tol=1e-9)
        if progress is not None:
            progress(len(values), most)
        if rivals == ENOUGH_RIVALS:
            break
    return ShuffleTest(tuple(values), rivals)


def shuffled_markets(study: Study, seed: int | tuple[int, ...]) -> Iterator[Study]:
    """The study, endlessly, with its traded bars reordered as log moves from the previous close.

    The drift, the bars' shapes and the warm-up stay; only the order goes. Whole times move, so
    what happened together stays together, and a time swaps only with those at which the same
    symbols have a bar.
    """
    study, random = study.trimmed(), np.random.default_rng(seed)
    spans = [market.span(study.period) for market in study.markets]
    places = [
        study.times.searchsorted(market.times[span.first :])
        for market, span in zip(study.markets, spans, strict=True)
    ]
    moves = [_moves(market, span.first) for market, span in zip(study.markets, spans, strict=True)]
    groups, source = _alike_times(places, len(study.times)), np.arange(len(study.times))
    while True:
        for group in groups:
            source[group] = random.permutation(group)
        markets = tuple(
            _reordered(market, own_moves, own.searchsorted(source[own]))
            for market, own_moves, own in zip(study.markets, moves, places, strict=True)
        )
        yield replace(study, markets=markets)


def _alike_times(places: list[Ints], times: int) -> list[Ints]:
    """The times, in groups at which the same symbols have a bar."""
    has_bar = np.zeros((times, len(places)), bool)
    for symbol, own in enumerate(places):
        has_bar[own, symbol] = True
    kinds = pd.DataFrame(has_bar).groupby(list(range(len(places)))).ngroup().to_numpy()
    order = kinds.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1)


def _moves(market: Market, first: int) -> Floats:
    """Rows of the open, high, low and close, as log moves from the previous close."""
    return np.asarray(np.log(market.ohlc[:, first:] / market.ohlc[3, first - 1 : -1]))


def _reordered(market: Market, moves: Floats, order: Ints) -> Market:
    """Volume goes with its bar. The spread, and any further column, stay at their dates."""
    arrays, first = market.arrays, len(market.times) - len(order)
    numbers, moves = arrays.numbers.copy(), moves[:, order]
    previous_close = np.append(0, moves[3].cumsum())[:-1]
    numbers[:4, first:] = numbers[3, first - 1] * np.exp(previous_close + moves)
    if "volume" in arrays.names:
        volume = numbers[arrays.names.index("volume"), first:]
        volume[:] = volume[order]
    return replace(market, arrays=replace(arrays, numbers=numbers, attrs={"symbol": market.symbol}))
