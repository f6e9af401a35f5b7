"""`run.json`: all that it takes to repeat a run. It is written and read through this one schema."""

import hashlib
import json
import os
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, ValidationError, field_serializer, field_validator

from ...errors import InputError
from ...prices.frame import COLUMNS
from ...prices.spacing import typical_step
from ...prices.timeframes import timeframe_name
from ..contents import Pick
from ..json_output import as_json

FORMAT = 2
SOURCES = ("bundled", "yahoo")  # Any other `data` is a file, or a list of them.


class StoredData(BaseModel):
    """Some prices or rates: where to load them from, and how to tell that they are the same."""

    source: Any
    origin: dict[str, Any] | None  # `data`, and the arguments of its reader; None if from Python.
    first: datetime
    last: datetime
    bars: int
    timeframe: str | None = None
    fingerprint: str
    spread_fingerprint: str | None = None

    @field_validator("origin")
    @classmethod
    def _names_its_data(cls, origin: dict[str, Any] | None) -> dict[str, Any] | None:
        if origin is not None and not (paths := _listed(origin.get("data"))):
            raise ValueError("no data")
        if origin is not None and not all(isinstance(path, str) for path in paths):
            raise ValueError("data is no text")
        return origin

    @property
    def files(self) -> list[str]:
        data = _listed(self.origin["data"]) if self.origin else []
        return [path for path in data if path not in SOURCES]

    def with_files(self, paths: list[str]) -> "StoredData":
        if not (paths and self.origin):
            return self
        data = paths[0] if len(paths) == 1 else paths
        return self.model_copy(update={"origin": self.origin | {"data": data}})

    def differs_from(self, data: "pd.DataFrame | pd.Series[float]") -> bool:
        """Within the times that the run used, so a file that has only grown does not differ."""
        used = data[(data.index >= self.first) & (data.index <= self.last)]
        prices, spreads = _fingerprints(used)
        return prices != self.fingerprint or self.spread_fingerprint not in (None, spreads)


class RunFile(BaseModel):
    """`symbol`, `data` and `conversion` have an item a symbol; a lone one is written bare."""

    format: int = FORMAT
    version: str
    command: Literal["run", "optimize", "walk-forward"]
    symbol: list[str]
    start: str
    end: str
    data: list[StoredData]
    conversion: list[StoredData | None]
    strategy: str | None
    signal: str | None = None
    signal_fingerprint: str | None = None  # Of its file, if `--signal` gave it.
    settings: dict[str, Any]
    chosen: list[str] = []  # The account's settings that are no symbol's defaults, but the user's.
    grid: dict[str, list[Any]] = {}
    search: dict[str, Any] = {}
    picks: list[Pick] = []
    partial: bool = False
    findings: list[str] = []  # What the verdict and the other years said.
    files: dict[str, str | None] = {}  # The others that the run wrote, with their digests.

    @field_validator("symbol", "data", "conversion", mode="before")
    @classmethod
    def _as_list(cls, value: Any) -> Any:
        return _listed(value)

    @field_serializer("symbol", "data", "conversion", mode="wrap")
    def _bare_if_lone(self, items: list[Any], serialise: Any) -> Any:
        return serialise(items)[0] if len(items) == 1 else serialise(items)

    @field_serializer("picks")
    def _by_name(self, picks: list[Pick]) -> Any:
        return [pick._asdict() for pick in picks]

    def text(self, folder: Path) -> str:
        """Paths are written from `folder`, so they tell less, and move with a project."""
        return as_json(self._with_paths(lambda path: _relative(path, folder)).model_dump())

    def _with_paths(self, change: Any) -> "RunFile":
        def changed(data: StoredData | None) -> StoredData | None:
            return data and data.with_files([change(path) for path in data.files])

        lists = {name: list(map(changed, getattr(self, name))) for name in ("data", "conversion")}
        return self.model_copy(update=lists)


def read_run_file(path: Path) -> RunFile:
    """Of any format so far, with its paths made whole."""
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise InputError(f"{path} is from a newer gp-backtrader; upgrade to repeat it")
        stored = RunFile.model_validate(
            _from_format_1(content) if content["format"] == 1 else content
        )
        if len(stored.symbol) == len(stored.data) == len(stored.conversion):
            return stored._with_paths(lambda file: _found(file, path.resolve().parent))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}, is not JSON: {error.msg}") from None
    except (ValidationError, KeyError, TypeError, UnicodeError):
        pass
    raise InputError(f"{path} is no run.json; give the one in a run's folder")


def _from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    """Those runs paid no bar's own spread, and listed neither their picks nor their files."""
    settings, grid = old["settings"] | {"bar_spread": False}, old.get("grid", {})
    picks = [Pick(grid, [old["symbol"]], old["start"], old["end"])] if grid else []
    own = {"optimize": ["table.csv", "heatmap.png"], "walk-forward": ["folds.csv"]}
    names = ["report.html", "equity.png", "equity.csv", "trades.csv", *own.get(old["command"], [])]
    if old["command"] == "walk-forward":
        grid = {name: values for name, values in settings.items() if isinstance(values, list)}
    return old | {"settings": settings, "grid": grid, "picks": picks, "files": dict.fromkeys(names)}


def described(data: "pd.DataFrame | pd.Series[float]") -> StoredData:
    prices, spreads = _fingerprints(data)
    return StoredData(
        source=data.attrs.get("source"),
        origin=data.attrs.get("origin"),
        first=data.index[0].floor("us"),
        last=data.index[-1].ceil("us"),
        bars=len(data),
        timeframe=timeframe_of(data),
        fingerprint=prices,
        spread_fingerprint=spreads,
    )


def timeframe_of(data: "pd.DataFrame | pd.Series[float]") -> str:
    return timeframe_name(typical_step(data.index.to_numpy("datetime64[us]")))


def _fingerprints(data: "pd.DataFrame | pd.Series[float]") -> tuple[str, str | None]:
    """Of the times and the prices, and of the spreads if there are any."""
    if isinstance(data, pd.Series):
        return _fingerprint(data), None
    return _fingerprint(data[COLUMNS]), _fingerprint(data["spread"]) if "spread" in data else None


def _fingerprint(data: "pd.DataFrame | pd.Series[float]") -> str:
    digest = hashlib.sha256(data.index.to_numpy("datetime64[us]").astype("<i8").tobytes())
    digest.update(data.to_numpy().astype("<f8").tobytes())
    return f"sha256:{digest.hexdigest()}"


def _relative(path: str, folder: Path) -> str:
    try:
        relative = Path(os.path.relpath(path, folder.resolve()))
        shares_a_folder = Path(os.path.commonpath([path, folder.resolve()])) != Path(
            Path(path).anchor
        )
    except ValueError:  # On another drive.
        relative, shares_a_folder = Path(path), False
    # With no folder in common, the way there would spell out the whole path.
    written = relative.as_posix() if shares_a_folder else Path(path).name
    return f"./{written}" if written in SOURCES else written


def _found(path: str, folder: Path) -> str:
    """From the run's folder or, if it is not there, by its name in the current one."""
    stored, here = folder / path, Path(Path(path).name).absolute()
    return os.path.normpath(here if here.exists() and not stored.exists() else stored)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
