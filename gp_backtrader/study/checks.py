"""From what a user gives to a Study. Whatever is wrong is refused here, before any work starts."""

import inspect
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ..errors import InputError
from ..model.filter import refuse_ill_conditioned
from ..model.forecast import forecaster_for
from ..plugin.strategy import GPVoteStrategy
from ..prices.frame import stamp
from ..prices.span import Period, When, asked_span
from ..settings.account import AccountSettings
from ..settings.research import SearchSettings, WalkSettings
from ..settings.strategy import StrategySettings, risk_without_stop, warm_up_bars
from ..settings.suggest import unknown
from .grid import checked_grid
from .market import Market, markets_for
from .signal import Signal, checked_signal
from .study import Study

_NOT_THE_STRATEGYS = [
    name for group in (AccountSettings, SearchSettings, WalkSettings) for name in group.model_fields
]
_SET_BY_THE_ENGINE = ("start", "feeds", "_votes")
_OURS = {*_SET_BY_THE_ENGINE, *StrategySettings.model_fields}


def checked_study(
    prices: Any,
    axes: Mapping[str, Any],
    settings: Mapping[str, Any],
    symbol: str | None = None,
    start: When = None,
    end: When = None,
    conversion: Any = None,
    strategy: Any = None,
    signal: Any = None,
) -> Study:
    """`axes` are the swept settings. The other arguments are those of `backtest`."""
    strategy = strategy or GPVoteStrategy
    if not (isinstance(strategy, type) and issubclass(strategy, GPVoteStrategy)):
        raise InputError("strategy must be a subclass of GPVoteStrategy")
    signal = None if signal is None else checked_signal(signal)
    check = partial(_checked_value, own_settings(strategy, signal))
    account = AccountSettings.among(settings)
    given = {name: check(name, value) for name, value in settings.items() if name not in account}
    grid = checked_grid(axes, check)
    if both := [name for name in grid.axes if name in given]:
        raise InputError(f"{both[0]} is both swept and fixed; give it once")

    markets = markets_for(prices, symbol, account, conversion)
    asked, period = _periods(markets, start, end)
    chosen = [name for name, value in account.items() if value is not None]
    chosen += ["account_currency"] * (len(markets) > 1 and "account_currency" not in chosen)
    cash = markets[0].account.cash
    draft = Study(markets, period, asked, cash, strategy, signal, given, grid, tuple(chosen))
    _refuse_missing_settings(draft)
    _refuse_unusable_forecasts(draft)
    longest = (max(draft.values[name]) for name in ("past", "atr_period"))
    study = draft.after_warm_up(warm_up_bars(*longest))
    for market in markets:
        _refuse_missing_terms(study, market)
        _refuse_coarse_levels(study, market)
    study.refuse_look_ahead_in(0)  # A search checks its winner too.
    return study


def own_settings(strategy: Any, signal: Signal | None) -> list[str]:
    """The settings that a subclass and a signal add."""
    taken = [*_NOT_THE_STRATEGYS, *_SET_BY_THE_ENGINE, "end", "symbol"]
    for name in signal.defaults.keys() & taken if signal else ():
        raise InputError(f"the signal's parameter {name} has the name of a setting; rename it")
    names = [*strategy.params._getkeys(), *(signal.defaults if signal else ())]
    return [name for name in names if name not in _OURS]


def _checked_value(own: Sequence[str], name: str, value: Any) -> Any:
    if name in StrategySettings.defaults():
        return StrategySettings.checked_value(name, value)
    if name in own:
        return value
    if name in _NOT_THE_STRATEGYS:
        raise InputError(f"{name} has no place here: it is for optimize or walk_forward, unswept")
    raise unknown("setting", name, [*own, *StrategySettings.model_fields, *_NOT_THE_STRATEGYS])


def _periods(markets: Sequence[Market], start: When, end: When) -> tuple[Period, Period]:
    """The dates asked for that any symbol has, and those that all of them cover."""
    asked = []
    for market in markets:
        try:
            span = asked_span(market.times, start, end)
        except InputError as error:
            raise InputError(f"{market.symbol}: " * (len(markets) > 1) + str(error)) from None
        asked.append(market.times[[span.first, span.stop - 1]])
    latest = max(markets, key=lambda market: market.times[0])
    earliest = min(markets, key=lambda market: market.times[-1])
    if latest is not earliest and latest.times[0] >= earliest.times[-1]:
        raise InputError(
            f"the prices do not overlap: {earliest.symbol} ends at "
            f"{stamp(earliest.times[-1])}, and {latest.symbol} begins at "
            f"{stamp(latest.times[0])}; give prices of the same dates"
        )
    first, last = min(times[0] for times in asked), max(times[1] for times in asked)
    return Period(first, last), Period(first, min(last, earliest.times[-1]))


def _refuse_missing_settings(study: Study) -> None:
    for name, default in study.signal.defaults.items() if study.signal else ():
        if default is inspect.Parameter.empty and name not in {*study.given, *study.grid.axes}:
            raise InputError(f"the signal's {name} has no default; give it a value, or sweep it")
    values = study.values
    sized_by_risk = any(values["risk"]) and not all(values["lots"])
    if sized_by_risk and not all(values["stop"]) and not study.has_own_strategy:
        raise risk_without_stop()


def _refuse_unusable_forecasts(study: Study) -> None:
    worst = {name: max(study.values[name]) for name in ("past", "constant")}
    worst["noise"] = min(study.values["noise"])
    for kernel in study.values["kernel"]:
        for learn in set(study.values["learn"]):
            if learn or callable(kernel):  # Only factorising these can tell.
                update = worst | {"kernel": kernel, "learn": learn}
                forecaster_for(study.settings.model_copy(update=update))
            else:
                refuse_ill_conditioned(kernel, **worst)


def _refuse_missing_terms(study: Study, market: Market) -> None:
    span = market.span(study.period)
    if not span.bars:
        raise InputError(f"{market.symbol} has no bars from {' to '.join(study.dates)}; drop it")
    if market.terms.conversion is not None:
        market.listed_rates(span)
    for swaps in market.terms.swaps:
        swaps.at(market.times[span.first : span.first + 1])


def _refuse_coarse_levels(study: Study, market: Market) -> None:
    levels = ("stop", "target", "trail", "trail_sigmas", "entry_offset")
    if any(any(study.values[name]) for name in levels):
        pip, price = market.account.pip, market.typical_price(study.period)
        if pip > price / 10:
            raise InputError(
                f"pip={pip:g} is too coarse for stops on prices near {price:.2g}; "
                f"set pip to about {price / 1e4:.0e}"
            )
