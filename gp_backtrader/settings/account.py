"""The settings of the account, whose defaults depend on the symbol."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, field_validator

from ..errors import InputError
from ..symbols import CURRENCIES, as_pair
from .base import Group
from .suggest import unknown

# For a share, a metal or a coin, whose lots are single units.
NO_PAIR_DEFAULTS = {
    "leverage": 1,
    "spread": 0,
    "contract_size": 1,
    "pip": 0.01,
    "lot_min": 0.0001,
    "lot_step": 0.0001,
    "lot_max": None,
}


class AccountSettings(Group):
    """Account"""

    cash: float = Field(default=10_000, gt=0, description="starting balance")
    account_currency: str | None = Field(
        default=None, description="if unset, USD where the pair has it, else the base currency"
    )
    leverage: float = Field(default=30, gt=0, description="a position's value over its margin")
    spread: float = Field(default=2, ge=0, description="in pips; each fill pays half")
    commission: float = Field(default=0, ge=0, description="a lot a side, in the account currency")
    swap_long: float = Field(default=0, description="pips a night on a long; positive is earned")
    swap_short: float = Field(default=0, description="pips a night on a short; positive is earned")
    contract_size: float = Field(default=100_000, gt=0, description="units in a lot")
    pip: float = Field(default=0.0001, gt=0, description="a pip in price; 0.01 for JPY quotes")
    lot_min: float = Field(default=0.01, gt=0, description="smallest lot")
    lot_step: float = Field(default=0.01, ge=1e-8, description="lots are multiples of this")
    lot_max: float | None = Field(default=100, gt=0, description="largest lot")

    @field_validator("account_currency")
    @classmethod
    def _is_a_currency(cls, code: str | None) -> str | None:
        if code is not None and code.upper() not in CURRENCIES:
            raise unknown("account_currency", code, ("USD", "EUR", "GBP", "JPY", "CHF", "AUD"))
        return code and code.upper()

    @classmethod
    def for_symbol(cls, symbol: str, given: Mapping[str, Any]) -> Self:
        """`given` over the defaults for this symbol. A value of None means the default."""
        pair = as_pair(symbol)
        defaults: dict[str, Any] = dict(NO_PAIR_DEFAULTS)
        if pair is not None:
            defaults = {"account_currency": "USD" if "USD" in pair else pair.base}
            if pair.quote == "JPY":
                defaults["pip"] = 0.01
        account = cls.checked(defaults | {k: v for k, v in given.items() if v is not None})
        if account.lot_max is not None and account.lot_max < account.lot_min:
            raise InputError(
                f"lot_max ({account.lot_max:g}) is below lot_min ({account.lot_min:g}); raise it"
            )
        for name in ("lot_min", "lot_max"):
            steps = (getattr(account, name) or 0) / account.lot_step
            if abs(steps - round(steps)) > 1e-9 * steps:
                raise InputError(
                    f"{name} ({getattr(account, name):g}) is not a multiple of lot_step "
                    f"({account.lot_step:g}); set the two to match"
                )
        return account
