"""One set of settings, run in backtrader."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..ledger import Ledger, Stats, explanations
from ..model.forecast import forecaster_for
from ..model.signals import price_signals
from ..settings.idle import idle_settings
from . import context
from .cerebro import replay, warmed_up
from .study import Study
from .workers import Progress


class Record:
    """What a run and a walk-forward test share: a ledger, and the study that it answers."""

    def __init__(self, study: Study, ledger: Ledger) -> None:
        self.study, self.ledger = study, ledger

    @property
    def stats(self) -> Stats:
        return self.ledger.stats

    @property
    def equity(self) -> "pd.Series[float]":
        """The balance plus the floating profit, at each bar's close."""
        return self.ledger.equity

    @property
    def trades(self) -> pd.DataFrame:
        return self.ledger.trades

    @cached_property
    def buy_and_hold(self) -> Ledger:
        return context.buy_and_hold(self.study)


class Run(Record):
    """Making one runs the study. `label` tells it from others that it is shown beside."""

    picked_from: Any = None  # The search, if this is its winner.

    def __init__(
        self, study: Study, label: str | None = None, progress: Progress | None = None
    ) -> None:
        study = warmed_up(study)
        super().__init__(study, replay(study, progress))
        self.label = label or label_of({"kernel": study.settings.kernel})

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting of the strategy and the account, as used."""
        return self.study.fixed

    @cached_property
    def years(self) -> pd.DataFrame:
        """The same settings on each calendar year in the prices."""
        return context.by_year(self.study)

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        """At each traded bar: the `vote`, and the `mean` and `std` of the next change."""
        study, settings = self.study, self.study.settings
        close = study.prices["close"].to_numpy()[study.span.first - settings.past : study.span.stop]
        signals = price_signals(forecaster_for(settings), close, settings.vote)[:, settings.past :]
        return pd.DataFrame(signals.T, study.times, ["vote", "mean", "std"])

    @cached_property
    def notes(self) -> list[str]:
        """Lines on a late start, idle settings, skipped entries, no trades and ruin."""
        study = self.study
        graded = study.has_own_strategy or not np.isin(self.forecasts["vote"], (-100, 0, 100)).all()
        idle = idle_settings(study.given, study.values, graded)
        return [*study.notes, *idle.values(), *explanations(self.stats)]


def label_of(combination: dict[str, Any]) -> str:
    """A short name for some settings, such as `matern, past 30`."""
    return ", ".join(
        value_text(value) if name == "kernel" else f"{name} {value_text(value)}"
        for name, value in combination.items()
    )


def value_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    return str(getattr(value, "__name__", value))
