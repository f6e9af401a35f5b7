"""One call for each job.

Each has several signatures, so that a type checker knows the settings. With a `strategy` or a
`signal`, whose own parameters are settings too, any keyword is allowed.
"""

import warnings
from collections.abc import Mapping
from concurrent.futures import Executor
from typing import Any, TypeAlias, Unpack, overload

import pandas as pd

from .engines.choice import choose_engine
from .prices.span import When
from .report.progress import progress_bar
from .research.backtest import run_backtest
from .research.sweep import run_sweep
from .research.walk_forward import run_walk_forward
from .results import Result, Sweep, WalkForward
from .settings.keywords import BacktestKeywords, OptimizeKeywords, WalkForwardKeywords
from .settings.research import EngineSettings, SearchSettings, WalkSettings
from .study.checks import checked_study
from .study.grid import default_grid
from .study.signal import SignalFunction

Prices: TypeAlias = Any  # Whatever `as_prices` takes, or a dict of such by symbol.
Axes: TypeAlias = Mapping[str, Any] | None
Conversion: TypeAlias = "pd.Series[float] | Mapping[str, pd.Series[float]] | None"


# fmt: off
@overload
def backtest(
    prices: Prices, symbol: str | None = ..., start: When = ..., end: When = ..., *,
    conversion: Conversion = ..., strategy: None = ..., signal: None = ..., progress: bool = ...,
    **settings: Unpack[BacktestKeywords],
) -> Result: ...
@overload
def backtest(
    prices: Prices, symbol: str | None = ..., start: When = ..., end: When = ..., *,
    strategy: type, **settings: Any,
) -> Result: ...
@overload
def backtest(
    prices: Prices, symbol: str | None = ..., start: When = ..., end: When = ..., *,
    signal: SignalFunction, **settings: Any,
) -> Result: ...
# fmt: on
def backtest(
    prices: Prices,
    symbol: str | None = None,
    start: When = None,
    end: When = None,
    *,
    conversion: Conversion = None,
    strategy: type | None = None,
    signal: SignalFunction | None = None,
    progress: bool = True,
    **settings: Any,
) -> Result:
    """Trade the expert with one set of settings.

    Args:
        prices: A frame of bars, or a dict of them by symbol, which then share one account.
        symbol: The market, such as "GBPJPY", unless the prices carry it.
        start: The first date to trade, year first. Earlier bars warm up the forecast.
        end: The last date to trade, included.
        conversion: What one unit of the quote currency is worth in a third `account_currency`,
            in place of the bundled rates; or a dict of such Series by symbol.
        strategy: A subclass of GPVoteStrategy to run in its place.
        signal: A function of one symbol's prices and the forecast's votes, which returns the
            votes to trade.
        progress: Whether a long run shows how far it has come.
        **settings: Any of the strategy's and the account's, and `engine`. See docs/settings.md.

    Returns:
        A `Result`, with `stats`, `equity`, `trades` and `verdict()`.
    """
    chosen, fixed = EngineSettings.split_from(settings)
    study = checked_study(prices, {}, fixed, symbol, start, end, conversion, strategy, signal)
    engine = choose_engine(study, study.bars, chosen.engine)
    with progress_bar("Bars", progress) as advance:
        return Result(**vars(run_backtest(study, engine, progress=advance)))


# fmt: off
@overload
def optimize(
    prices: Prices, grid: Axes = ..., symbol: str | None = ..., start: When = ..., end: When = ...,
    *, forward: When = ..., conversion: Conversion = ..., strategy: None = ..., signal: None = ...,
    executor: Executor | None = ..., progress: bool = ..., **settings: Unpack[OptimizeKeywords],
) -> Sweep: ...
@overload
def optimize(
    prices: Prices, grid: Axes = ..., symbol: str | None = ..., start: When = ..., end: When = ...,
    *, strategy: type, **settings: Any,
) -> Sweep: ...
@overload
def optimize(
    prices: Prices, grid: Axes = ..., symbol: str | None = ..., start: When = ..., end: When = ...,
    *, signal: SignalFunction, **settings: Any,
) -> Sweep: ...
# fmt: on
def optimize(
    prices: Prices,
    grid: Axes = None,
    symbol: str | None = None,
    start: When = None,
    end: When = None,
    *,
    forward: When = None,
    conversion: Conversion = None,
    strategy: type | None = None,
    signal: SignalFunction | None = None,
    executor: Executor | None = None,
    progress: bool = True,
    **settings: Any,
) -> Sweep:
    """Backtest the combinations of a grid, and rank them.

    Args:
        prices, symbol, start, end, conversion, strategy, signal, progress: As for `backtest`.
        grid: Lists or ranges of values, by setting. By default, 360 combinations of the settings
            that matter most.
        forward: A date. Rows are ranked on the bars before it, and also run on those from it on.
        executor: Runs the combinations elsewhere, such as on a Dask cluster.
        **settings: Those of `backtest` that all rows share, and the search's: `objective`,
            `where`, `min_trades`, `pick`, `method`, `samples`, `seed` and `jobs`.

    Returns:
        A `Sweep`, with `table` and `best`. Ask for its `verdict()` before you believe its winner.
    """
    search, fixed = SearchSettings.split_from(settings)
    axes = default_grid(fixed) if grid is None else grid
    study = checked_study(prices, axes, fixed, symbol, start, end, conversion, strategy, signal)
    with progress_bar("Combinations", progress) as advance:
        sweep = Sweep(**vars(run_sweep(study, search, forward, executor, advance)))
    if sweep.partial:
        warnings.warn(sweep.partial, RuntimeWarning, stacklevel=2)
    return sweep


# fmt: off
@overload
def walk_forward(
    prices: Prices, grid: Axes = ..., symbol: str | None = ..., start: When = ..., end: When = ...,
    *, conversion: Conversion = ..., strategy: None = ..., signal: None = ...,
    executor: Executor | None = ..., progress: bool = ..., **settings: Unpack[WalkForwardKeywords],
) -> WalkForward: ...
@overload
def walk_forward(
    prices: Prices, grid: Axes = ..., symbol: str | None = ..., start: When = ..., end: When = ...,
    *, strategy: type, **settings: Any,
) -> WalkForward: ...
@overload
def walk_forward(
    prices: Prices, grid: Axes = ..., symbol: str | None = ..., start: When = ..., end: When = ...,
    *, signal: SignalFunction, **settings: Any,
) -> WalkForward: ...
# fmt: on
def walk_forward(
    prices: Prices,
    grid: Axes = None,
    symbol: str | None = None,
    start: When = None,
    end: When = None,
    *,
    conversion: Conversion = None,
    strategy: type | None = None,
    signal: SignalFunction | None = None,
    executor: Executor | None = None,
    progress: bool = True,
    **settings: Any,
) -> WalkForward:
    """Optimise on `train` bars, trade the winner on the next `test` bars, and move on by `test`.

    Args:
        prices, symbol, start, end, conversion, strategy, signal, progress: As for `backtest`.
        grid, executor: As for `optimize`.
        **settings: Those of `optimize`, and `train`, `test` and `anchored`.

    Returns:
        A `WalkForward`, with the `stats`, `equity` and `trades` of the test spans, `folds`,
        `next_settings` and `verdict()`.
    """
    folds, others = WalkSettings.split_from(settings)
    search, fixed = SearchSettings.split_from(others)
    axes = default_grid(fixed) if grid is None else grid
    study = checked_study(prices, axes, fixed, symbol, start, end, conversion, strategy, signal)
    with progress_bar("Training runs", progress) as advance:
        walk = WalkForward(**vars(run_walk_forward(study, search, folds, executor, advance)))
    if walk.partial:
        warnings.warn(walk.partial, RuntimeWarning, stacklevel=2)
    return walk
