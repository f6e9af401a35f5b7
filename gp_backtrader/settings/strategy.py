"""The settings of the expert: forecast, signal, orders, exits and sizing. All can be swept."""

from typing import Any, Literal

from pydantic import Field, field_validator

from ..errors import InputError
from .base import Group
from .kernel_text import parse_kernel

VoteRule = Literal["changes", "levels", "probability"]
AtrRule = Literal["levels", "changes", "always"]


class ForecastSettings(Group):
    """Forecast"""

    kernel: Any = Field(
        default="matern",
        description="linear, matern, rbf, ou, or sums and products such as linear+matern",
        examples=["linear", "rbf", "ou", "linear+matern", "linear*rbf"],
    )
    past: int = Field(
        default=20,
        ge=2,
        le=1000,
        description="price changes that a forecast sees",
        examples=[2, 7, 30],
    )
    horizon: int = Field(
        default=5, ge=2, le=250, description="bars forecast ahead", examples=[2, 9]
    )
    noise: float = Field(
        default=10,
        ge=1e-6,
        description="variance of the noise, relative to the kernel's",
        examples=[0.1, 1],
    )
    length_scale: float | None = Field(
        default=None,
        ge=1e-6,
        description="bars over which changes are alike; the horizon if unset",
        examples=[1.5, 12],
    )
    nu: float = Field(
        default=1.5, gt=0, le=50, description="order of the Matérn kernel", examples=[0.5, 2.5, 0.8]
    )
    constant: float = Field(
        default=1.0, ge=0, description="offset of the linear kernel", examples=[0, 20]
    )
    learn: bool = Field(
        default=False, description="choose length_scale and noise at each bar, by likelihood"
    )

    @field_validator("kernel")
    @classmethod
    def _is_a_kernel(cls, kernel: Any) -> Any:
        if isinstance(kernel, str):
            parse_kernel(kernel)
        elif not callable(kernel):
            raise InputError(f"kernel must be text or a callable k(X, Y), not {kernel!r:.60}")
        return kernel


class VoteSettings(Group):
    """Vote"""

    vote: VoteRule = Field(default="changes", description="how a forecast becomes a vote")


class SignalSettings(VoteSettings):
    """Signal"""

    open_threshold: int = Field(
        default=10, ge=1, le=100, description="vote that opens a position", examples=[1, 25, 70]
    )
    close_threshold: int = Field(
        default=10,
        ge=1,
        le=100,
        description="opposite vote that closes a position",
        examples=[1, 25, 100],
    )


class StopSettings(Group):
    """What the distance to an entry's stop depends on."""

    distances: Literal["pips", "atr"] = Field(
        default="pips", description="the unit of stop, target, trail and entry_offset"
    )
    stop: float = Field(
        default=0,
        ge=0,
        description="stop loss, this far from the entry's price",
        examples=[1.5, 5, 60, 20_000],
    )


class OrderSettings(StopSettings):
    """Orders (0 is off)"""

    target: float = Field(
        default=0,
        ge=0,
        description="take profit, this far from the entry's price",
        examples=[1.5, 5, 90, 20_000],
    )
    trail: float = Field(
        default=0,
        ge=0,
        description="trailing stop, this far behind the close",
        examples=[1, 10, 70.55],
    )
    trail_sigmas: float = Field(
        default=0,
        ge=0,
        description="trailing stop, in deviations behind the next close's forecast",
        examples=[0.3, 1.5],
    )
    entry_offset: float = Field(
        default=0,
        description="enter by a limit order this far from the close; by a stop order if negative",
        examples=[-40, -0.5, 0.5, 30],
    )
    expiry: int = Field(
        default=4, ge=0, description="bars that such an order waits", examples=[0, 1]
    )
    loss_cut: float = Field(
        default=10,
        ge=0,
        le=100,
        description="floating loss that closes a position, % of balance",
        examples=[0, 1],
    )
    stop_out: float = Field(
        default=50,
        ge=0,
        description="margin level at which the broker closes all positions, %",
        examples=[0, 95, 900],
    )


class AtrSettings(Group):
    """What the forecast of ATR depends on, beside the forecast settings."""

    atr_period: int = Field(
        default=14, ge=1, le=1000, description="true ranges in the ATR", examples=[1, 5]
    )
    atr_rule: AtrRule = Field(
        default="levels", description="the ATR forecast's path that must rise for a cut"
    )


class LotSettings(Group):
    """The base lot, and its cut after losses."""

    percent: float = Field(
        default=10,
        gt=0,
        le=100,
        description="margin of the base lot, % of equity",
        examples=[0.1, 60, 100],
    )
    lots: float = Field(
        default=0, ge=0, description="a fixed base lot, in place of percent", examples=[0.333, 4]
    )
    risk: float = Field(
        default=0,
        ge=0,
        le=100,
        description="% of equity that the base lot loses at its stop, in place of percent",
        examples=[0.5, 20],
    )
    decrease_factor: float = Field(
        default=3,
        ge=0,
        description="losses that cut a lot to the minimum; 0 never cuts",
        examples=[0, 1.5, 6],
    )
    loss_window: int = Field(
        default=0,
        ge=0,
        le=1000,
        description="count the losers among this many last trades; 0 counts the latest run",
        examples=[1, 4],
    )
    like_wizard: bool = Field(
        default=False, description="size and re-enter as MetaTrader's standard expert does"
    )


class SizingSettings(AtrSettings, LotSettings):
    """Sizing"""


class IndicatorSettings(VoteSettings, ForecastSettings):
    """What a series of votes depends on."""


class BatchSettings(AtrSettings, IndicatorSettings):
    """What a batch of price and ATR forecasts depends on. The other settings only trade on it."""


class SizerSettings(StopSettings, SizingSettings, ForecastSettings):
    """What a lot depends on."""


class StrategySettings(SizingSettings, OrderSettings, SignalSettings, ForecastSettings):
    """All the settings of the expert."""


def warm_up_bars(past: int, atr_period: int) -> int:
    """The bars that must precede the first decision."""
    return atr_period + past


def risk_without_stop() -> InputError:
    return InputError("risk sizes a lot by the loss at its stop; give a stop above 0, or drop risk")
