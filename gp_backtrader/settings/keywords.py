"""The settings as types, for editors and type checkers. Written by docs/write_settings.py."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import TYPE_CHECKING, Any, Literal, TypedDict

if TYPE_CHECKING:
    import pandas as pd

    Swap = float | pd.Series[float] | Mapping[Any, float]


class ForecastKeywords(TypedDict, total=False):
    kernel: str | Callable[..., Any]
    past: int
    horizon: int
    noise: float
    length_scale: float | None
    nu: float
    constant: float
    learn: bool


class VoteKeywords(TypedDict, total=False):
    vote: Literal["changes", "levels", "probability"]


class SignalKeywords(VoteKeywords, total=False):
    open_threshold: int
    close_threshold: int


class StopKeywords(TypedDict, total=False):
    distances: Literal["pips", "atr"]
    stop: float


class OrderKeywords(StopKeywords, total=False):
    target: float
    trail: float
    trail_sigmas: float
    entry_offset: float
    expiry: int
    loss_cut: float
    stop_out: float


class LotKeywords(TypedDict, total=False):
    percent: float
    lots: float
    risk: float
    decrease_factor: float
    loss_window: int
    like_wizard: bool


class AtrKeywords(TypedDict, total=False):
    atr_period: int
    atr_rule: Literal["levels", "changes", "always"]


class SizingKeywords(AtrKeywords, LotKeywords):
    pass


class StrategyKeywords(SizingKeywords, OrderKeywords, SignalKeywords, ForecastKeywords):
    pass


class SizerKeywords(StopKeywords, SizingKeywords, ForecastKeywords):
    pass


class IndicatorKeywords(VoteKeywords, ForecastKeywords):
    pass


class EngineKeywords(TypedDict, total=False):
    engine: Literal["auto", "compiled", "backtrader", "optstrategy"]


class SearchKeywords(EngineKeywords, total=False):
    objective: str | Callable[..., Any]
    where: str | Callable[..., Any] | None
    min_trades: int
    pick: Literal["best", "plateau"]
    method: Literal["grid", "evolve"]
    samples: int | None
    seed: int
    jobs: int | None


class WalkKeywords(TypedDict, total=False):
    train: int
    test: int
    anchored: bool


class CommInfoKeywords(TypedDict, total=False):
    account_currency: str | None
    leverage: float
    spread: float | None
    bar_spread: bool
    slippage: float
    commission: float
    swap_long: "Swap"
    swap_short: "Swap"
    contract_size: float
    pip: float
    lot_min: float
    lot_step: float
    lot_max: float | None
    symbol: str
    conversion: "pd.Series[float] | None"


class AccountKeywords(TypedDict, total=False):
    cash: float
    account_currency: str | None
    leverage: Mapping[str, float] | float
    spread: Mapping[str, float | None] | float | None
    bar_spread: Mapping[str, bool] | bool
    slippage: Mapping[str, float] | float
    commission: Mapping[str, float] | float
    swap_long: "Mapping[str, Swap] | Swap"
    swap_short: "Mapping[str, Swap] | Swap"
    contract_size: Mapping[str, float] | float
    pip: Mapping[str, float] | float
    lot_min: Mapping[str, float] | float
    lot_step: Mapping[str, float] | float
    lot_max: Mapping[str, float | None] | float | None


class VoteStrategyKeywords(StrategyKeywords, total=False):
    start: str | date | None
    feeds: Literal["first", "all"]


class BacktestKeywords(StrategyKeywords, AccountKeywords, EngineKeywords):
    pass


class OptimizeKeywords(StrategyKeywords, AccountKeywords, SearchKeywords):
    pass


class WalkForwardKeywords(OptimizeKeywords, WalkKeywords):
    pass
