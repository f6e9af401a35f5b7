"""Gaussian process forecasts for backtrader."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import backtest, optimize, walk_forward
    from .errors import InputError
    from .model.forecast import Forecast, forecast
    from .model.skill import skill
    from .plugin.broker.forex import ForexBroker
    from .plugin.comminfo import ForexCommInfo
    from .plugin.feed import PriceFeed
    from .plugin.indicators import GPBands, GPForecast
    from .plugin.sizer import GPSizer
    from .plugin.stats import GPStats
    from .plugin.strategy import GPVoteStrategy
    from .prices.bundled import bundled_prices
    from .prices.frames import as_prices
    from .prices.reader import read_prices
    from .prices.yahoo import download_prices
    from .research.luck.verdict import Verdict
    from .results import Result, Sweep, WalkForward

__version__ = "0.2.0"

__all__ = [
    "Forecast",
    "ForexBroker",
    "ForexCommInfo",
    "GPBands",
    "GPForecast",
    "GPSizer",
    "GPStats",
    "GPVoteStrategy",
    "InputError",
    "PriceFeed",
    "Result",
    "Sweep",
    "Verdict",
    "WalkForward",
    "as_prices",
    "backtest",
    "bundled_prices",
    "download_prices",
    "forecast",
    "optimize",
    "read_prices",
    "skill",
    "walk_forward",
]

# Names load on first use, so that `--help` needs no pandas and `forecast` no backtrader.
_HOMES = {
    ".api": ("backtest", "optimize", "walk_forward"),
    ".errors": ("InputError",),
    ".model.forecast": ("Forecast", "forecast"),
    ".model.skill": ("skill",),
    ".plugin.broker.forex": ("ForexBroker",),
    ".plugin.comminfo": ("ForexCommInfo",),
    ".plugin.feed": ("PriceFeed",),
    ".plugin.indicators": ("GPBands", "GPForecast"),
    ".plugin.sizer": ("GPSizer",),
    ".plugin.stats": ("GPStats",),
    ".plugin.strategy": ("GPVoteStrategy",),
    ".prices.bundled": ("bundled_prices",),
    ".prices.frames": ("as_prices",),
    ".prices.reader": ("read_prices",),
    ".prices.yahoo": ("download_prices",),
    ".research.luck.verdict": ("Verdict",),
    ".results": ("Result", "Sweep", "WalkForward"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(module, __name__), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
