"""One call for each job."""

import warnings
from collections.abc import Mapping
from concurrent.futures import Executor
from typing import Any

import pandas as pd

from .prices.span import When
from .report.progress import progress_bar
from .research.grid import default_grid
from .research.study import Study
from .results import Result, Sweep, WalkForward
from .settings.research import SearchSettings, WalkSettings


def backtest(
    prices: pd.DataFrame,
    symbol: str | None = None,
    start: When = None,
    end: When = None,
    *,
    conversion: "pd.Series[float] | None" = None,
    strategy: type | None = None,
    progress: bool = True,
    **settings: Any,
) -> Result:
    """Run the expert in backtrader from `start` to `end`, both included.

    `settings` are any of the strategy's and the account's. `symbol` may be left out if the
    prices carry it. `conversion` prices the quote currency in a third `account_currency`.
    `strategy` is a subclass of GPVoteStrategy to run in its place. A long run shows its `progress`
    in a terminal or a notebook.
    """
    study = Study.of(prices, {}, settings, symbol, start, end, conversion, strategy)
    return Result(study, progress=progress)


def optimize(
    prices: pd.DataFrame,
    grid: Mapping[str, Any] | None = None,
    symbol: str | None = None,
    start: When = None,
    end: When = None,
    *,
    conversion: "pd.Series[float] | None" = None,
    strategy: type | None = None,
    executor: Executor | None = None,
    progress: bool = True,
    **settings: Any,
) -> Sweep:
    """Backtest every combination in `grid`, which maps settings to lists or ranges.

    Beside those of `backtest`, the settings are `objective`, `min_trades`, `samples`, `seed`,
    `engine` and `jobs`. An `executor` runs the combinations elsewhere. Ask the result for its
    `verdict()` before you believe its winner.
    """
    search, fixed = SearchSettings.split_from(settings)
    axes = default_grid(fixed) if grid is None else grid
    study = Study.of(prices, axes, fixed, symbol, start, end, conversion, strategy)
    with progress_bar("Combinations", progress) as advance:
        sweep = Sweep(study, search, executor, advance)
    if sweep.partial:
        warnings.warn(sweep.partial, RuntimeWarning, stacklevel=2)
    return sweep


def walk_forward(
    prices: pd.DataFrame,
    grid: Mapping[str, Any] | None = None,
    symbol: str | None = None,
    start: When = None,
    end: When = None,
    *,
    conversion: "pd.Series[float] | None" = None,
    strategy: type | None = None,
    executor: Executor | None = None,
    progress: bool = True,
    **settings: Any,
) -> WalkForward:
    """Optimise on `train` bars, trade the winner on the next `test` bars, and move on by `test`.

    With `anchored=True` every fold trains from the first bar. The rest is as for `optimize`.
    """
    walk, others = WalkSettings.split_from(settings)
    search, fixed = SearchSettings.split_from(others)
    axes = default_grid(fixed) if grid is None else grid
    study = Study.of(prices, axes, fixed, symbol, start, end, conversion, strategy)
    with progress_bar("Training runs", progress) as advance:
        return WalkForward(study, search, walk, executor, advance)
