"""`run.json`: all that it takes to repeat a run."""

import hashlib
import json
import math
from typing import Any

import numpy as np
import pandas as pd

from .. import __version__
from ..prices.frame import stamp
from ..research.search import Search
from ..research.study import Study
from ..research.walk import Walk

FORMAT = 1

Manifest = dict[str, Any]


def run_manifest(study: Study, command: str = "run") -> Manifest:
    """Settings that are compared side by side, or swept, appear as lists."""
    daily = study.times.is_normalized
    start, end = (stamp(time) if daily else str(time) for time in study.times[[0, -1]])
    return {
        "format": FORMAT,
        "version": __version__,
        "command": command,
        "symbol": study.symbol,
        "start": start,
        "end": end,
        "data": _described(study.trimmed().prices),
        "conversion": None if study.conversion is None else _described(study.conversion),
        "strategy": study.strategy.__name__ if study.has_own_strategy else None,
        "settings": study.fixed | study.grid.axes,
    }


def sweep_manifest(search: Search, shuffles: int) -> Manifest:
    """The winner's settings, for `run`, and the search that found them, for `optimize`."""
    found_by = {
        "grid": search.study.grid.axes,
        "search": dict(search.settings) | {"shuffles": shuffles},
    }
    return run_manifest(search.best.study, "optimize") | found_by


def walk_manifest(walk: Walk) -> Manifest:
    found_by = dict(walk.search) | dict(walk.settings)
    return run_manifest(walk.whole_study, "walk-forward") | {"search": found_by}


def as_json(value: Any) -> str:
    """Strict JSON, in which NaN and infinity are null."""
    return json.dumps(_plain(value), indent=2, allow_nan=False) + "\n"


def _described(data: "pd.DataFrame | pd.Series[float]") -> dict[str, Any]:
    return {
        "source": data.attrs.get("source"),
        "origin": data.attrs.get("origin"),
        "first": str(data.index[0]),
        "last": str(data.index[-1]),
        "bars": len(data),
        "fingerprint": fingerprint(data),
    }


def fingerprint(data: "pd.DataFrame | pd.Series[float]") -> str:
    digest = hashlib.sha256(data.index.to_numpy("datetime64[us]").astype("<i8").tobytes())
    digest.update(data.to_numpy().astype("<f8").tobytes())
    return f"sha256:{digest.hexdigest()}"


def _plain(value: Any) -> Any:
    match value:
        case pd.DataFrame():
            return _plain(value.to_dict("records"))
        case dict():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case np.generic():
            return _plain(value.item())
        case float():
            return value if math.isfinite(value) else None
        case pd.Timestamp():
            return stamp(value)
        case None | int() | str():
            return value
    return {"python": str(getattr(value, "__name__", value))}  # Such as a callable kernel.
