"""The settings of a search, of its verdict and of a walk-forward test."""

from typing import Any, Literal

from pydantic import Field, field_validator

from ..errors import InputError
from .base import Group
from .conditions import parse_condition
from .limits import MAX_COMBINATIONS
from .suggest import unknown

# The statistics that can rank rows: 1 where more is better, and -1 where less is.
OBJECTIVES = {
    **dict.fromkeys(("sharpe", "sortino", "net_profit", "return_pct", "final_equity"), 1),
    **dict.fromkeys(("profit_factor", "recovery_factor", "expected_payoff"), 1),
    **dict.fromkeys(("win_rate_pct", "long_win_rate_pct", "short_win_rate_pct"), 1),
    **dict.fromkeys(("gross_profit", "average_win", "largest_win", "longest_win_streak"), 1),
    **dict.fromkeys(("gross_loss", "average_loss", "largest_loss", "swap_earned"), 1),
    **dict.fromkeys(("max_drawdown_pct", "max_drawdown", "longest_loss_streak", "costs_paid"), -1),
}
EVOLVE_SAMPLES = 5_000


class EngineSettings(Group):
    """Engine"""

    engine: Literal["auto", "compiled", "backtrader", "optstrategy"] = Field(
        default="auto", description="what runs the backtests; the results are the same"
    )


class SearchSettings(EngineSettings):
    """Search"""

    objective: Any = Field(
        default="sharpe",
        description="the statistic that ranks the rows, such as sortino or net_profit",
    )
    where: Any = Field(
        default=None, description='which rows may win, such as "max_drawdown_pct < 25"'
    )
    min_trades: int = Field(default=10, ge=0, description="rows with fewer trades come last")
    pick: Literal["best", "plateau"] = Field(
        default="best", description="rank a row by its own objective, or with its neighbours'"
    )
    method: Literal["grid", "evolve"] = Field(
        default="grid", description="run the grid, or search it by differential evolution"
    )
    samples: int | None = Field(
        default=None,
        ge=1,
        le=MAX_COMBINATIONS,
        description="the most combinations to run: drawn at random, or else evolved "
        f"({EVOLVE_SAMPLES:,} if unset)",
    )
    seed: int = Field(default=0, ge=0, description="seeds the samples and the shuffles")
    jobs: int | None = Field(default=None, ge=1, le=1024, description="cores to use; all if unset")

    @field_validator("objective")
    @classmethod
    def _can_rank(cls, objective: Any) -> Any:
        if not (callable(objective) or (isinstance(objective, str) and objective in OBJECTIVES)):
            raise unknown("objective", objective, OBJECTIVES)
        return objective

    @field_validator("where")
    @classmethod
    def _is_a_condition(cls, where: Any) -> Any:
        if isinstance(where, str):
            parse_condition(where)
        elif not (where is None or callable(where)):
            raise InputError(f"where must be text or a function of the table, not {where!r:.60}")
        return where

    @property
    def objective_name(self) -> str:
        """The table's column that holds the objective."""
        return "objective" if callable(self.objective) else str(self.objective)


def objective_sign(name: str) -> int:
    """1 if more is better, as it is for a function of the table, and else -1."""
    return OBJECTIVES.get(name, 1)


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


class DrawdownSettings(Group):
    """Drawdowns"""

    runs: int = Field(default=1000, ge=1, le=1_000_000, description="histories to make")
    seed: int = Field(default=0, ge=0, description="seeds the draw")
