"""Running a study in the loop: laying out its bars, and sharing forecasts among combinations."""

from itertools import pairwise
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..model.forecast import forecaster_for
from ..model.signals import atr_rises, average_true_range, price_signals
from ..prices.frame import day_numbers
from ..rules.account import Account, nights_before, rate_at
from ..rules.orders import RANGELESS_BARS
from ..rules.score import SCORES
from ..settings.strategy import StrategySettings
from . import loop
from .grid import Grid
from .loop import Bars, Books, Plan, Signals
from .study import Study

SIGNAL_SETTINGS = [name for name in StrategySettings.model_fields if name not in Plan._fields]

# Below this many bars in all, plain Python is done before Numba has loaded.
_WORTH_COMPILING = 100_000


def worth_compiling(bars_in_all: int) -> bool:
    return bars_in_all >= _WORTH_COMPILING


def running_order(grid: Grid, indices: Ints) -> Ints:
    """An order that makes neighbours of combinations which share signals, or even trades."""
    return grid.keys([*SIGNAL_SETTINGS, *reversed(Plan._fields)], indices).argsort()


def signal_groups(grid: Grid, indices: Ints) -> Ints:
    """Where each run of combinations that share their signals begins, and the last one ends."""
    keys = grid.keys(SIGNAL_SETTINGS, indices)
    return np.concatenate([[0], np.flatnonzero(keys[1:] != keys[:-1]) + 1, [len(keys)]])


class Simulator:
    """One study, ready to score any of its combinations from any thread."""

    def __init__(self, study: Study, compiled: bool) -> None:
        self._study, self._compiled = study, compiled
        self._account, self._years = Account.of(study.symbol, study.account), study.years
        self._prices = np.ascontiguousarray(study.prices.to_numpy()[: study.span.stop].T)
        self._atrs: dict[int, Floats] = {}
        self._plan_values = {name: np.array(study.values[name], float) for name in Plan._fields}
        self._needs_band = any(study.values["trail_sigmas"])
        self._needs_atr = any(study.values["decrease_factor"])
        self.bars = self._lay_out_bars()

    def scores(self, indices: Ints) -> Floats:
        """A row of SCORES for each combination."""
        grid, books = self._study.grid, self._new_books()
        plans, scores = self._plans(indices), np.empty((len(indices), len(SCORES)))
        for first, stop in pairwise(signal_groups(grid, indices).tolist()):
            settings = self._study.settings.model_copy(update=grid.combination(int(indices[first])))
            self._run(self.signals(settings), plans[first:stop], books, scores[first:stop])
        return scores

    def records(self, signals: Signals) -> tuple[Floats, Floats, Floats]:
        """The equity, the trades' profits and the SCORES of the fixed settings on these signals."""
        books, scores = self._new_books(), np.empty((1, len(SCORES)))
        self._run(signals, self._plans(np.arange(1)), books, scores)
        trades = int(scores[0, SCORES.index("trades")])
        return np.asarray(books.equity), np.asarray(books.profits[:trades]), scores[0]

    def signals(self, settings: StrategySettings) -> Signals:
        forecaster, past, first = forecaster_for(settings), settings.past, self._study.span.first
        close = self._prices[3, first - past :]
        vote, mean, std = price_signals(forecaster, close, settings.vote, self._needs_band)[
            :, past:
        ]
        if self._needs_atr and settings.atr_rule != "always":
            atr = self._atr(settings.atr_period)[-len(close) :]
            rises = atr_rises(forecaster, atr, settings.atr_rule)[past:].astype(float)
        else:
            rises = np.ones(len(vote))
        return Signals(vote, mean, std, rises)

    def _atr(self, period: int) -> Floats:
        if (atr := self._atrs.get(period)) is None:
            _, high, low, close = self._prices
            atr = average_true_range(high, low, close, period)
            self._atrs = {period: atr}  # Only the latest, as neighbours tend to share it.
        return atr

    def _run(self, signals: Signals, plans: Floats, books: Books, scores: Floats) -> None:
        terms = self._account, float(self._study.account.cash), self._years
        if self._compiled:
            from .compiled import score_plans

            score_plans(self.bars, signals, *terms, plans, books, scores)
        else:
            bars, signals = _as_lists(self.bars), _as_lists(signals)
            loop.score_plans(bars, signals, *terms, plans.tolist(), books, scores)

    def _plans(self, indices: Ints) -> Floats:
        grid, plans = self._study.grid, np.empty((len(indices), len(Plan._fields)))
        for column, (name, values) in enumerate(self._plan_values.items()):
            plans[:, column] = values[grid.positions(name, indices) if name in grid.axes else 0]
        return plans

    def _new_books(self) -> Books:
        books = Books(*np.zeros((len(Books._fields), self._study.span.bars)))
        return books if self._compiled else _as_lists(books)

    def _lay_out_bars(self) -> Bars:
        study, (_, high, low, _) = self._study, self._prices
        traded = slice(study.span.first, None)
        ranged = np.convolve(high != low, np.ones(RANGELESS_BARS))[: len(high)]
        open_, high, low, close = self._prices[:, traded].copy()
        listed_rate = study.listed_rates
        close_rate = rate_at(self._account, close, listed_rate)  # type: ignore[arg-type]
        nights = nights_before(day_numbers(study.times)).astype(float)
        return Bars(
            open_,
            high,
            low,
            close,
            listed_rate,
            np.asarray(close_rate),
            np.diff(nights, prepend=nights[0]),
            (ranged[traded] == 0).astype(float),
        )


def _as_lists(arrays: Any) -> Any:
    """Plain Python reads lists several times faster than arrays."""
    return arrays._make(values.tolist() for values in arrays)
