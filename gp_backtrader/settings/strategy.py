"""The settings of the expert: forecast, signal, exits and sizing. All of them can be swept."""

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
    )
    past: int = Field(default=20, ge=2, le=1000, description="price changes that a forecast sees")
    horizon: int = Field(default=5, ge=2, le=250, description="bars forecast ahead")
    noise: float = Field(
        default=10, ge=1e-6, description="variance of the noise, relative to the kernel's"
    )
    length_scale: float | None = Field(
        default=None, ge=1e-6, description="bars over which changes are alike; the horizon if unset"
    )
    nu: float = Field(default=1.5, gt=0, le=50, description="order of the Matérn kernel")
    constant: float = Field(default=1.0, ge=0, description="offset of the linear kernel")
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

    open_threshold: int = Field(default=10, ge=1, le=100, description="vote that opens a position")
    close_threshold: int = Field(
        default=10, ge=1, le=100, description="opposite vote that closes a position"
    )


class ExitSettings(Group):
    """Exits (0 is off)"""

    stop: float = Field(default=0, ge=0, description="stop loss, in pips from the decision's close")
    target: float = Field(
        default=0, ge=0, description="take profit, in pips from the decision's close"
    )
    trail: float = Field(default=0, ge=0, description="trailing stop, in pips behind the close")
    trail_sigmas: float = Field(
        default=0, ge=0, description="trailing stop, in deviations behind the next close's forecast"
    )
    loss_cut: float = Field(
        default=10, ge=0, le=100, description="floating loss that closes a position, % of balance"
    )
    stop_out: float = Field(default=50, ge=0, description="margin level that closes a position, %")


class SizingSettings(Group):
    """Sizing"""

    percent: float = Field(
        default=10, gt=0, le=100, description="margin of the base lot, % of equity"
    )
    lots: float = Field(default=0, ge=0, description="a fixed base lot; 0 sizes by percent")
    decrease_factor: float = Field(
        default=3, ge=0, description="losses that cut a lot to the minimum; 0 never cuts"
    )
    loss_window: int = Field(
        default=0,
        ge=0,
        le=1000,
        description="count the losers among this many last trades; 0 counts the latest run",
    )
    atr_period: int = Field(default=14, ge=1, le=1000, description="true ranges in the ATR")
    atr_rule: AtrRule = Field(
        default="levels", description="the ATR forecast's path that must rise for a cut"
    )


class IndicatorSettings(VoteSettings, ForecastSettings):
    """What a series of votes depends on."""


class SizerSettings(SizingSettings, ForecastSettings):
    """What a lot depends on."""


class StrategySettings(SizingSettings, ExitSettings, SignalSettings, ForecastSettings):
    """All the settings of the expert."""


def warm_up_bars(past: int, atr_period: int) -> int:
    """The bars that must precede the first decision."""
    return atr_period + past
