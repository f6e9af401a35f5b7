"""The settings of the account, whose defaults depend on the symbol."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Self

from pydantic import Field, TypeAdapter, ValidationError, ValidationInfo, field_validator

from ..errors import InputError
from ..symbols import CURRENCIES, MAJORS, as_pair, plain_name, quote_currency, usual_pip
from .base import Group
from .suggest import unknown

Swap = float | dict[datetime, float]  # Pips a night: always, or from each time on.

MAJORS_SPREAD = 2  # In pips.
SPREAD_SHARE = 0.0005  # Of the price, where no spread is set: no number of pips suits every market.
# For a share, a metal or a coin, whose lots are single units.
NO_PAIR_DEFAULTS = {
    "leverage": 1,
    "contract_size": 1,
    "pip": 0.01,
    "lot_min": 0.0001,
    "lot_step": 0.0001,
    "lot_max": None,
}
SHARED_BY_SYMBOLS = ("cash", "account_currency")


class AccountSettings(Group):
    """Account"""

    cash: float = Field(
        default=10_000, gt=0, description="starting balance", examples=[300, 2_000_000]
    )
    account_currency: str | None = Field(
        default=None,
        description="if unset, USD where the pair has it, else the base currency",
        examples=["JPY", "USD", "CHF"],
    )
    leverage: float = Field(
        default=30, gt=0, description="a position's value over its margin", examples=[5, 500]
    )
    spread: float | None = Field(
        default=None,
        ge=0,
        description=f"in pips, half at each fill; if unset, {MAJORS_SPREAD} among the eight "
        f"bundled currencies, else {SPREAD_SHARE:.2%} of the price",
        examples=[0, 25],
    )
    bar_spread: bool = Field(
        default=True, description="pay the prices' own spread where that is wider"
    )
    slippage: float = Field(
        default=0, ge=0, description="pips lost at each fill but a limit order's", examples=[0.5, 7]
    )
    commission: float = Field(
        default=0, ge=0, description="a lot a side, in the account currency", examples=[3.5, 9_000]
    )
    swap_long: Swap = Field(
        default=0,
        description="pips a night on a long; positive is earned",
        examples=[2.2, -9, {"2020-01-01": 3, "2021-03-01": -4}],
    )
    swap_short: Swap = Field(
        default=0,
        description="pips a night on a short; positive is earned",
        examples=[-3.1, 4, {"2020-01-01": -5, "2021-01-12 08:00": 0, "2021-03-10": 2}],
    )
    contract_size: float = Field(
        default=100_000, gt=0, description="units in a lot", examples=[1_000]
    )
    pip: float = Field(
        default=0.0001,
        gt=0,
        description="a pip in price; the market's usual one, such as 0.01 for USDJPY",
        examples=[0.02],
    )
    lot_min: float = Field(default=0.01, gt=0, description="smallest lot", examples=[0.1])
    lot_step: float = Field(
        default=0.01, ge=1e-8, description="lots are multiples of this", examples=[0.00005]
    )
    lot_max: float | None = Field(default=100, gt=0, description="largest lot", examples=[0.2])

    @field_validator("account_currency")
    @classmethod
    def _is_a_currency(cls, code: str | None) -> str | None:
        if code is not None and code.upper() not in CURRENCIES:
            raise unknown("account_currency", code, MAJORS)
        return code and code.upper()

    @field_validator("swap_long", "swap_short", mode="before")
    @classmethod
    def _in_time_order(cls, swap: Any, field: ValidationInfo) -> Any:
        if not hasattr(swap, "items"):  # A Series has them too.
            return swap
        try:
            dated = TypeAdapter(dict[datetime, float]).validate_python(
                {str(time): pips for time, pips in swap.items()}
            )
        except ValidationError:
            dated = {}
        known = {t.replace(tzinfo=None): pips for t, pips in dated.items() if not math.isnan(pips)}
        if not known or not all(str(time)[4:5] == "-" for time, _ in swap.items()):
            raise InputError(
                f"{field.field_name} must be a number, or a Series of pips by date, year first"
            )
        return dict(sorted(known.items()))

    @classmethod
    def for_symbol(cls, symbol: str, given: Mapping[str, Any]) -> Self:
        """`given` over the defaults for this symbol. A value of None means the default."""
        chosen = {name: value for name, value in given.items() if value is not None}
        account = cls.checked(_defaults_of(symbol) | chosen)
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

    @classmethod
    def for_symbols(cls, symbols: Sequence[str], given: Mapping[str, Any]) -> list[Self]:
        """One for each symbol of an account. Costs and contracts may be dicts by symbol."""
        if len(symbols) > 1 and given.get("account_currency") is None:
            given = {**given, "account_currency": "USD"}
        columns = {name: each_symbols(name, value, symbols) for name, value in given.items()}
        return [
            cls.for_symbol(symbol, {name: values[place] for name, values in columns.items()})
            for place, symbol in enumerate(symbols)
        ]


def is_by_symbol(value: Any) -> bool:
    """Whether this is a dict of symbols. A dated swap's keys are dates, which begin `2023-`."""
    return isinstance(value, Mapping) and not any(
        str(key)[:4].isdigit() and str(key)[4:5] == "-" for key in value
    )


def each_symbols(name: str, value: Any, symbols: Sequence[str]) -> list[Any]:
    """The setting's value for each symbol; None where a dict by symbol leaves one out."""
    if not is_by_symbol(value):
        return [value] * len(symbols)
    if name in SHARED_BY_SYMBOLS:
        raise InputError(f"{name} is the whole account's; give one value")
    by_name, names = {plain_name(str(k)): v for k, v in value.items()}, map(plain_name, symbols)
    values = [by_name.pop(symbol, None) for symbol in names]
    for stray in by_name:
        raise InputError(f"{name} is given for {stray}, which is not among {', '.join(symbols)}")
    return values


def _defaults_of(symbol: str) -> dict[str, Any]:
    pair = as_pair(symbol)
    if pair is None:
        return NO_PAIR_DEFAULTS | {"account_currency": quote_currency(symbol)}
    return {
        "account_currency": "USD" if "USD" in pair else pair.base,
        "pip": usual_pip(pair),
        "spread": MAJORS_SPREAD if set(pair) <= set(MAJORS) else None,
    }
