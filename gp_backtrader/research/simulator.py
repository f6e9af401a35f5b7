"""Running a study in the loop: laying out its bars, and sharing forecasts among combinations."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..ledger import Ledger, years_between
from ..model.forecast import forecaster_for
from ..model.signals import atr_rises, average_true_range, price_signals, price_votes
from ..prices.frame import day_numbers
from ..prices.span import Span
from ..rules.account import Account, nights_before
from ..rules.orders import RANGELESS_BARS
from ..rules.score import SCORES
from ..settings.strategy import StrategySettings
from . import journal, loop
from .grid import Grid
from .lanes import PLAN, THRESHOLDS, Bars, Books, Signals
from .study import Study

SIGNAL_SETTINGS = [name for name in StrategySettings.model_fields if name not in PLAN]

# Below this many bars in all, plain Python is done before Numba has loaded.
_WORTH_COMPILING = 100_000


def worth_compiling(bars_in_all: int) -> bool:
    return bars_in_all >= _WORTH_COMPILING


def running_order(grid: Grid, indices: Ints) -> Ints:
    """An order that makes neighbours of combinations which share signals, or even trades."""
    return grid.keys([*SIGNAL_SETTINGS, *PLAN[len(THRESHOLDS) :], *THRESHOLDS], indices).argsort()


def signal_groups(grid: Grid, indices: Ints) -> Ints:
    """Where each run of combinations that share their signals begins, and the last one ends."""
    keys = grid.keys(SIGNAL_SETTINGS, indices)
    return np.concatenate([[0], np.flatnonzero(keys[1:] != keys[:-1]) + 1, [len(keys)]])


class _Fold(NamedTuple):
    part: slice
    bars: Bars
    years: float


class Simulator:
    """One study, ready to score any of its combinations from any thread.

    Given `folds` within the study's span, it scores each of them from one set of forecasts.
    """

    def __init__(self, study: Study, compiled: bool, folds: Sequence[Span] = ()) -> None:
        self._study, self._compiled = study, compiled
        self._account = Account.of(study.symbol, study.account)
        self._prices = np.ascontiguousarray(study.prices.to_numpy()[: study.span.stop].T)
        self._atrs: dict[int, Floats] = {}
        self._plan_values = {name: np.array(study.values[name], float) for name in PLAN}
        self._needs_band = any(study.values["trail_sigmas"])
        self._needs_atr = any(study.values["decrease_factor"])
        bars, times, self._folds = self._lay_out_bars(), study.times.to_numpy(), []
        for span in folds or [study.span]:
            part = slice(span.first - study.span.first, span.stop - study.span.first)
            years = years_between(times[part][0], times[part][-1])
            self._folds.append(_Fold(part, self._cut(bars, part), years))

    def scores(self, indices: Ints) -> Floats:
        """The SCORES, in an array of shape (folds, combinations, scores)."""
        grid, books, plans = self._study.grid, self._new_books(len(indices)), self._plans(indices)
        scores = np.empty((len(self._folds), len(indices), len(SCORES)))
        for first, stop in pairwise(signal_groups(grid, indices).tolist()):
            settings = self._study.settings.model_copy(update=grid.combination(int(indices[first])))
            self._run(self.signals(settings), plans[first:stop], books, scores[:, first:stop])
        return scores

    def ledger(self, signals: Signals) -> Ledger:
        """That of the fixed settings on these signals."""
        study = self._study
        books = self._new_books(1, most_trades=study.span.bars)
        self._run(signals, self._plans(np.arange(1)), books, np.empty((1, 1, len(SCORES))))
        times = study.times.to_numpy("datetime64[us]")
        return journal.as_ledger(books, self._account, study.account.cash, times)

    def signals(self, settings: StrategySettings) -> Signals:
        forecaster, past = forecaster_for(settings), settings.past
        close = self._prices[3, self._study.span.first - past :]
        if self._needs_band:
            vote, mean, std = price_signals(forecaster, close, settings.vote)[:, past:]
        else:  # Nothing will read the mean or the deviation.
            vote = mean = std = price_votes(forecaster, close, settings.vote)[past:]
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

    def _run(self, signals: Signals, plans: Any, books: Books, scores: Floats) -> None:
        if self._compiled:
            from .compiled import score_plans
        else:
            score_plans, plans = loop.score_plans, plans.tolist()
        account, cash = self._account, float(self._study.account.cash)
        for (part, bars, years), results in zip(self._folds, scores, strict=True):
            score_plans(bars, self._cut(signals, part), account, cash, years, plans, books, results)

    def _cut(self, arrays: Any, part: slice) -> Any:
        """Part of the Bars or Signals; for plain Python, as lists, which it reads far faster."""
        return arrays._make([a[part] if self._compiled else a[part].tolist() for a in arrays])

    def _plans(self, indices: Ints) -> Floats:
        grid, plans = self._study.grid, np.empty((len(indices), len(PLAN)))
        for column, (name, values) in enumerate(self._plan_values.items()):
            plans[:, column] = values[grid.positions(name, indices) if name in grid.axes else 0]
        return plans

    def _new_books(self, plans: int, most_trades: int = 0) -> Books:
        size = (
            self._study.span.bars,
            max(self._study.values["loss_window"]),
            (most_trades, journal.COLUMNS),
        )
        return Books.for_numba(*size) if self._compiled else Books.for_python(*size, plans)

    def _lay_out_bars(self) -> Bars:
        study, (_, high, low, _) = self._study, self._prices
        traded = slice(study.span.first, None)
        ranged = np.convolve(high != low, np.ones(RANGELESS_BARS))[: len(high)]
        open_, high, low, close = self._prices[:, traded].copy()
        nights = nights_before(day_numbers(study.times)).astype(float)
        return Bars(
            open_,
            high,
            low,
            close,
            study.listed_rates,
            np.diff(nights, prepend=nights[0]),
            (ranged[traded] == 0).astype(float),
        )
