"""The settings of a search, of its verdict and of a walk-forward test."""

from typing import Literal

from pydantic import Field

from .base import Group
from .limits import MAX_COMBINATIONS

Objective = Literal["sharpe", "net_profit", "profit_factor", "recovery_factor", "max_drawdown_pct"]


class SearchSettings(Group):
    """Search"""

    objective: Objective = Field(default="sharpe", description="the statistic that ranks the rows")
    min_trades: int = Field(default=10, ge=0, description="rows with fewer trades come last")
    samples: int | None = Field(
        default=None,
        ge=1,
        le=MAX_COMBINATIONS,
        description="run only this many combinations, drawn at random",
    )
    seed: int = Field(default=0, ge=0, description="seeds the samples and the shuffles")
    engine: Literal["auto", "compiled", "optstrategy"] = Field(
        default="auto", description="what runs the combinations; the results are the same"
    )
    jobs: int | None = Field(default=None, ge=1, le=1024, description="cores to use; all if unset")


class VerdictSettings(Group):
    """Verdict"""

    shuffles: int = Field(
        default=199, ge=0, le=100_000, description="shuffled markets to rerun the search on"
    )


class WalkSettings(Group):
    """Walk-forward"""

    train: int = Field(default=500, ge=2, description="bars that each fold optimises on")
    test: int = Field(default=125, ge=2, description="bars that each fold then trades")
    anchored: bool = Field(default=False, description="train from the first bar in every fold")
