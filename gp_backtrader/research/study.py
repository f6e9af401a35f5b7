"""A question put to the market: these prices and dates, this account, these settings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import InputError
from ..ledger import years_between
from ..model.forecast import forecaster_for
from ..plugin.strategy import GPVoteStrategy
from ..prices.conversion import Conversion, conversion_for
from ..prices.frame import checked_prices, day_numbers, stamp
from ..prices.span import Span, When, asked_span, traded_span
from ..rules.orders import RANGELESS_BARS
from ..settings.account import AccountSettings
from ..settings.research import SearchSettings, WalkSettings
from ..settings.strategy import StrategySettings, warm_up_bars
from ..settings.suggest import unknown
from ..symbols import as_pair
from .grid import Grid


@dataclass(frozen=True, eq=False)
class Study:
    """Checked input. `given` holds the strategy's fixed params, and `grid` its swept ones."""

    prices: pd.DataFrame
    symbol: str
    span: Span
    asked_first: int
    account: AccountSettings
    conversion: "pd.Series[float] | None"
    strategy: Any
    given: dict[str, Any]
    grid: Grid
    warm_up: int = 0

    @classmethod
    def of(
        cls,
        prices: pd.DataFrame,
        axes: Mapping[str, Any],
        settings: Mapping[str, Any],
        symbol: str | None = None,
        start: When = None,
        end: When = None,
        conversion: "pd.Series[float] | None" = None,
        strategy: Any = None,
    ) -> "Study":
        """Refuses whatever is wrong before any work starts."""
        strategy = strategy or GPVoteStrategy
        if not (isinstance(strategy, type) and issubclass(strategy, GPVoteStrategy)):
            raise InputError("strategy must be a subclass of GPVoteStrategy")
        check = partial(_checked_param, strategy)
        for_account = AccountSettings.among(settings)
        given = {name: check(name, v) for name, v in settings.items() if name not in for_account}
        grid = Grid(axes, check)
        if both := [name for name in grid.axes if name in given]:
            raise InputError(f"{both[0]} is both swept and fixed; give it once")

        prices = checked_prices(prices)
        symbol = symbol or prices.attrs.get("symbol")
        if not isinstance(symbol, str):
            raise InputError('give symbol=, such as "GBPJPY": the pip and the account depend on it')
        account = AccountSettings.for_symbol(symbol, for_account)
        asked = asked_span(pd.DatetimeIndex(prices.index), start, end)
        draft = cls(prices, symbol, asked, asked.first, account, conversion, strategy, given, grid)
        draft._refuse_ill_conditioned()
        draft._refuse_coarse_levels()
        longest = (max(draft.values[name]) for name in ("past", "atr_period"))
        study = draft.after_warm_up(warm_up_bars(*longest))
        study.listed_rates  # noqa: B018  A missing rate is an error now, not half-way through.
        return study

    @property
    def notes(self) -> list[str]:
        """Lines on what was assumed of the symbol, and on a late start."""
        lines, pair, account = [], as_pair(self.symbol), self.account
        named = as_pair(self.prices.attrs.get("symbol") or "")
        if named not in (None, pair):
            lines.append(f"Check the symbol: these are prices of {named}, traded as {self.symbol}.")
        if pair is None:
            lines.append(
                f"{self.symbol} is no currency pair, so it trades with contract_size="
                f"{account.contract_size:g}, leverage={account.leverage:g}, "
                f"spread={account.spread:g} and pip={account.pip:g}."
            )
        if self.span.first > self.asked_first:
            begins, asked = map(stamp, self.prices.index[[self.span.first, self.asked_first]])
            lines.append(
                f"Results begin at {begins}, not {asked}: the first {self.warm_up} bars warm up."
            )
        return lines

    @property
    def has_own_strategy(self) -> bool:
        return self.strategy is not GPVoteStrategy

    @cached_property
    def settings(self) -> StrategySettings:
        """The fixed settings, over the strategy's defaults."""
        defaults = {
            name: getattr(self.strategy.params, name) for name in StrategySettings.defaults()
        }
        return StrategySettings.checked(StrategySettings.among(defaults | self.given))

    @property
    def fixed(self) -> dict[str, Any]:
        """The strategy's fixed settings, a subclass's given params, and the account's settings."""
        return dict(self.settings) | self.given | dict(self.account)

    @cached_property
    def values(self) -> dict[str, list[Any]]:
        """Every value that each setting takes."""
        return {name: [value] for name, value in self.settings} | self.grid.axes

    @cached_property
    def times(self) -> pd.DatetimeIndex:
        """Those of the traded bars."""
        return pd.DatetimeIndex(self.prices.index[self.span.first : self.span.stop])

    @cached_property
    def typical_price(self) -> float:
        return float(self.prices.to_numpy()[slice(*self.span), -1].mean())

    @property
    def years(self) -> float:
        return years_between(*self.times.to_numpy()[[0, -1]])

    @cached_property
    def listed_rates(self) -> Floats:
        """Each traded bar's rate to a third currency, or else 1."""
        table = self._conversion_table()
        return np.ones(self.span.bars) if table is None else table.rates(day_numbers(self.times))

    @cached_property
    def tradable(self) -> Span:
        """The widest span around this one that the warm-up and the conversion rates allow."""
        first, stop = self.warm_up, len(self.prices)
        if (table := self._conversion_table()) is not None:
            rates = table.known_rates(day_numbers(pd.DatetimeIndex(self.prices.index)))
            gaps = np.flatnonzero(np.isnan(rates))
            first = gaps[gaps < self.span.first].max(initial=first - 1) + 1
            stop = gaps[gaps >= self.span.stop].min(initial=stop)
        return Span(int(first), int(stop))

    def after_warm_up(self, bars: int) -> "Study":
        """Beginning no sooner than that many bars allow."""
        warm_up = max(self.warm_up, bars)
        return replace(self, span=traded_span(self.span, warm_up), warm_up=warm_up)

    def on(self, span: Span, cash: float | None = None) -> "Study":
        """The same question of other bars, perhaps with another starting balance."""
        account = self.account.model_copy(update={} if cash is None else {"cash": cash})
        return replace(self, span=span, asked_first=span.first, account=account)

    def row(self, index: int) -> "Study":
        """One combination of the grid, beginning at the same bar as all the others."""
        given = self.given | self.grid.combination(index)
        return replace(self, given=given, grid=Grid({}))

    def trimmed(self) -> "Study":
        """Without the bars that cannot matter. A subclass may look back any distance."""
        look_back = self.span.first if self.has_own_strategy else max(self.warm_up, RANGELESS_BARS)
        cut = max(self.span.first - look_back, 0)
        span = Span(self.span.first - cut, self.span.stop - cut)
        return replace(
            self, prices=self.prices.iloc[cut : self.span.stop], span=span, asked_first=span.first
        )

    def _conversion_table(self) -> Conversion | None:
        return conversion_for(self.symbol, self.account.account_currency, self.conversion)

    def _refuse_coarse_levels(self) -> None:
        exits = ("stop", "target", "trail", "trail_sigmas")
        if (
            any(any(self.values[name]) for name in exits)
            and self.account.pip > self.typical_price / 10
        ):
            raise InputError(
                f"pip={self.account.pip:g} is too coarse for stops on prices near "
                f"{self.typical_price:.2g}; set pip to about {self.typical_price / 1e4:.0e}"
            )

    def _refuse_ill_conditioned(self) -> None:
        worst = {name: max(self.values[name]) for name in ("past", "constant")}
        worst["noise"] = min(self.values["noise"])
        for kernel in self.values["kernel"]:
            for learn in set(self.values["learn"]):
                update = worst | {"kernel": kernel, "learn": learn}
                forecaster_for(self.settings.model_copy(update=update))


def _checked_param(strategy: Any, name: str, value: Any) -> Any:
    if name in StrategySettings.model_fields:
        return StrategySettings.checked_value(name, value)
    params = [param for param in strategy.params._getkeys() if param != "start"]
    if name not in params:
        others = [
            *AccountSettings.model_fields,
            *SearchSettings.model_fields,
            *WalkSettings.model_fields,
        ]
        if name in others:
            raise InputError(
                f"{name} has no place here: it is for optimize or walk_forward, unswept"
            )
        raise unknown("setting", name, [*params, *others])
    return value
