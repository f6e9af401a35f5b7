"""A question put to the market: these prices and dates, this account, these settings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Times
from ..errors import InputError
from ..ledger import years_between
from ..model.forecast import forecaster_for
from ..model.signals import price_signals
from ..plugin.strategy import GPVoteStrategy
from ..prices.frame import stamp
from ..prices.spacing import are_bare_dates
from ..prices.span import Period, too_few_bars
from ..rules.fills import RANGELESS_BARS
from ..settings.account import AccountSettings
from ..settings.strategy import StrategySettings
from .grid import Grid
from .market import Market
from .signal import Signal


@dataclass(frozen=True, eq=False)
class Study:
    """`given` holds the fixed settings that the user gave, and `grid` the swept ones.

    Make one with `checks.checked_study`. One symbol is just the simplest case of several.
    """

    markets: tuple[Market, ...]
    period: Period  # That is traded.
    asked: Period  # Which the warm-up, or a symbol with fewer dates, may have narrowed.
    cash: float
    strategy: Any
    signal: Signal | None
    given: dict[str, Any]
    grid: Grid
    chosen: tuple[str, ...] = ()  # The account's settings that are not left to a symbol's default.
    warm_up: int = 0
    picked_on: tuple[Period, ...] = ()  # Dates on which an earlier search picked its settings.

    @property
    def symbols(self) -> tuple[str, ...]:
        return tuple(market.symbol for market in self.markets)

    @property
    def prices(self) -> dict[str, pd.DataFrame]:
        return {market.symbol: market.prices for market in self.markets}

    @property
    def currency(self) -> str | None:
        return self.markets[0].account.account_currency

    @property
    def has_own_strategy(self) -> bool:
        return self.strategy is not GPVoteStrategy

    @cached_property
    def settings(self) -> StrategySettings:
        """The fixed settings, over the strategy's defaults."""
        names = StrategySettings.defaults()
        defaults = {name: getattr(self.strategy.params, name) for name in names}
        return StrategySettings.checked(defaults | StrategySettings.among(self.given))

    @property
    def account(self) -> dict[str, Any]:
        """The account's settings. One in which the symbols differ is a dict by symbol."""
        settings: dict[str, Any] = {}
        for name in AccountSettings.model_fields:
            values = [getattr(market.account, name) for market in self.markets]
            alike = all(value == values[0] for value in values)
            settings[name] = values[0] if alike else dict(zip(self.symbols, values, strict=True))
        return settings | {"cash": self.cash}

    @property
    def fixed(self) -> dict[str, Any]:
        """Every setting that is not swept: the strategy's, a signal's and the account's."""
        signals = self.signal.defaults if self.signal else {}
        own = {name: value for name, value in signals.items() if name not in self.grid.axes}
        return own | dict(self.settings) | self.given | self.account

    @cached_property
    def values(self) -> dict[str, list[Any]]:
        """Every value that each of the strategy's settings, and each swept one, takes."""
        return {name: [value] for name, value in vars(self.settings).items()} | self.grid.axes

    @cached_property
    def times(self) -> Times:
        """The traded times: those at which any symbol has a bar."""
        each = [market.times[slice(*market.span(self.period))] for market in self.markets]
        return each[0] if len(each) == 1 else np.unique(np.concatenate(each))

    @cached_property
    def bars(self) -> int:
        """The traded bars of all the symbols, by which work is measured."""
        return sum(market.span(self.period).bars for market in self.markets)

    @property
    def years(self) -> float:
        return years_between(self.times[0], self.times[-1])

    @cached_property
    def has_bare_dates(self) -> bool:
        """Whether no traded time has a time of day."""
        return are_bare_dates(self.times)

    @property
    def dates(self) -> tuple[str, str]:
        """The first and last traded time, as people write them."""
        return stamp(self.times[0]), stamp(self.times[-1])

    @cached_property
    def widest(self) -> "Study":
        """The same question of all the bars that every symbol could trade."""
        firsts, lasts = zip(
            *(m.covered(self.period, self.warm_up) for m in self.markets), strict=True
        )
        return self.on(Period(max(firsts), min(lasts)))

    def after_warm_up(self, bars: int) -> "Study":
        """Beginning no sooner than each symbol has had that many bars. A trade takes two more."""
        warm_up = max(self.warm_up, bars)
        for market in self.markets:
            if (known := market.bars_until(self.period.last)) < warm_up + 2:
                whose = f"{market.symbol} has " * (len(self.markets) > 1)
                raise InputError(f"{whose}{too_few_bars(known, warm_up)}")
        first = max(self.period.first, *(market.times[warm_up] for market in self.markets))
        study = replace(self, period=Period(first, self.period.last), warm_up=warm_up)
        if len(study.times) < 2:
            raise InputError("too few bars: the dates hold 1, and 2 are needed; widen them")
        return study

    def on(self, period: Period, cash: float | None = None) -> "Study":
        """The same question of other dates, perhaps with another starting balance."""
        return replace(self, period=period, asked=period, cash=self.cash if cash is None else cash)

    def part(self, first: int, stop: int) -> Period:
        """The period of `times[first:stop]`."""
        return Period(self.times[first], self.times[stop - 1])

    def row(self, index: int) -> "Study":
        """One combination of the grid, beginning at the same bar as all the others."""
        return replace(self, given=self.given | self.grid.combination(index), grid=Grid({}))

    def trimmed(self) -> "Study":
        """Without the bars that cannot matter. A subclass or a signal may need them all."""
        markets = []
        for market in self.markets:
            first = market.bars_until(self.times[0]) - 1 - max(self.warm_up, RANGELESS_BARS)
            if self.has_own_strategy or self.signal:
                first = 0
            markets.append(market.cut(max(first, 0), market.bars_until(self.period.last)))
        return replace(self, markets=tuple(markets))

    def forecasts(self, market: Market, first: int = 0) -> Floats:
        """Rows of the vote, and the next change's mean and deviation, from the bar `first` on."""
        settings = self.settings
        known = max(first - settings.past, 0)
        close = market.ohlc[3][known : market.bars_until(self.period.last)]
        return price_signals(forecaster_for(settings), close, settings.vote)[:, first - known :]

    def signal_votes(self, market: Market, given: Mapping[str, Any], forecast: Floats) -> Floats:
        """The signal's vote at each bar up to the last that is traded, from the forecast's."""
        assert self.signal is not None
        return self.signal.votes(market.cut(0, len(forecast)).prices, forecast, given)

    def votes(self, market: Market) -> Floats:
        """The vote of the fixed settings at each traded bar, a subclass's own aside."""
        first = market.span(self.period).first
        if self.signal is None:
            return np.asarray(self.forecasts(market, first)[0])
        return self.signal_votes(market, self.given, self.forecasts(market)[0])[first:]

    def refuse_look_ahead_in(self, index: int) -> None:
        """Check the signal under a combination's settings, on each symbol."""
        if self.signal is None:
            return
        row = self.row(index)
        for market in self.markets:
            first, stop = market.span(self.period)
            prices, forecast = market.cut(0, stop).prices, row.forecasts(market)[0]
            self.signal.refuse_look_ahead(prices, forecast, row.given, first)
