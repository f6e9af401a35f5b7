"""Reading a `run.json` back, as the flags that would repeat its run."""

import json
from collections.abc import Container, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import pandas as pd
from pydantic import BaseModel, ValidationError

from ..errors import InputError
from ..prices.span import When, asked_span, period_of
from ..report.manifest import FORMAT, fingerprint
from ..settings.account import AccountSettings
from ..settings.research import SearchSettings, VerdictSettings, WalkSettings
from ..settings.strategy import StrategySettings
from ..settings.suggest import unknown
from ..symbols import as_pair

SOURCES = ("bundled", "yahoo")  # Any other --data is a file.


class Origin(BaseModel):
    """The flags that load some prices."""

    data: str
    interval: str | None = None
    dayfirst: bool | None = None
    repair: bool | None = None
    dates: tuple[str | None, str | None] | None = None  # Those of a download, to find it cached.


class StoredData(BaseModel):
    origin: Origin | None
    first: datetime
    last: datetime
    fingerprint: str

    def differs_from(self, data: "pd.DataFrame | pd.Series[float]") -> bool:
        """Within the times that the run used, so a file that has only grown does not differ."""
        return (
            fingerprint(data[(data.index >= self.first) & (data.index <= self.last)])
            != self.fingerprint
        )


class StoredRun(BaseModel):
    symbol: str
    start: str
    end: str
    data: StoredData
    conversion: StoredData | None
    strategy: str | None
    settings: dict[str, Any]
    grid: dict[str, list[Any]] = {}
    search: dict[str, Any] = {}

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            content = json.loads(path.read_bytes())
            if content["format"] <= FORMAT:
                return cls.model_validate(content)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}, is not JSON: {error.msg}") from None
        except (ValidationError, KeyError, TypeError, UnicodeError):
            raise InputError(f"{path} is no run.json; give the one in a run's folder") from None
        raise InputError(f"{path} is from a newer gp-backtrader; upgrade to repeat it")

    def flags(self, command: str, given: Mapping[str, Any]) -> dict[str, Any]:
        """`run` takes a sweep's winner, and the other commands its search."""
        flags = {"symbol": self.symbol, "start": self.start, "end": self.end}
        flags |= self._settings(self.settings | ({} if command == "run" else self.grid), given)
        if command != "run":
            for group in (SearchSettings, VerdictSettings, WalkSettings):
                flags |= group.among(self.search)
        if "data" not in given:
            flags |= dict(_origin_of(self.data, "data"))
        if given.get("data", "bundled") not in SOURCES:
            del flags["symbol"]  # Another file's name speaks first.
        other_market = not self._is_of(given.get("symbol", self.symbol))
        if other_market and "data" not in given and flags["data"] not in SOURCES:
            raise InputError(f"that run's file holds {self.symbol}; give --data with --symbol")
        if "start" in given or "end" in given:
            flags.pop("dates", None)
        if self.conversion is not None and "conversion" not in given:
            flags["conversion"] = _origin_of(self.conversion, "conversion").data
        return {name: value for name, value in flags.items() if value is not None}

    def overlaps(self, prices: pd.DataFrame, symbol: str, start: When, end: When, **_: Any) -> bool:
        """Whether a run of these would trade the same market on any of the same dates."""
        times = pd.DatetimeIndex(prices.index)
        traded = times[slice(*asked_span(times, start, end))]
        first, last = period_of(self.start, "start")[0], period_of(self.end, "end")[1]
        return self._is_of(symbol) and traded[0] <= last and first <= traded[-1]

    def _is_of(self, symbol: str) -> bool:
        return (as_pair(symbol) or symbol) == (as_pair(self.symbol) or self.symbol)

    def _settings(self, settings: dict[str, Any], given: Container[str]) -> dict[str, Any]:
        kernels = settings.get("kernel")
        kernels = kernels if isinstance(kernels, list) else [kernels]
        custom_kernel = "kernel" not in given and any(isinstance(k, dict) for k in kernels)
        if self.strategy is not None or custom_kernel:
            raise InputError(
                "that run used a strategy or kernel written in Python; repeat it there"
            )
        defaults = StrategySettings.defaults() | dict(AccountSettings.for_symbol(self.symbol, {}))
        for name in settings.keys() - defaults.keys():
            raise unknown("setting", name, defaults)
        # Defaults stay unsaid, so that another --symbol gets its own, and none is called idle.
        return {k: v for k, v in settings.items() if v != defaults[k] or k == "kernel"}


def _origin_of(data: StoredData, flag: str) -> Origin:
    if data.origin is None:
        raise InputError(f"that run's {flag} was made in Python; give it with --{flag}")
    return data.origin
