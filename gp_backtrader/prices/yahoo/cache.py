"""Downloads kept on disk, as JSON, whose floats come back exactly.

Format 1 has `has_volume`, which says only whether a bar had any. Format 2 has `volume` instead.
Both have the same file names, so that a download once made is found again.
"""

import hashlib
import json
import re
import secrets
from pathlib import Path

import numpy as np
import pandas as pd
import platformdirs

from ..frame import COLUMNS
from .client import Download


def cache_path(ticker: str, *request: object) -> Path:
    """A file for each request, so that refreshing one leaves the results of the others alone."""
    digest = hashlib.sha256(" ".join(map(str, (ticker, *request))).encode()).hexdigest()
    label = re.sub(r"[^A-Z0-9]", "_", ticker)[:20]
    folder = platformdirs.user_cache_path("gp-backtrader", appauthor=False)
    return folder / f"yahoo-v1-{label}-{digest[:16]}.json"


def save(path: Path, download: Download) -> None:
    content = {
        "format": 2,
        "fetched": download.fetched.isoformat(),
        "unfinished_from": download.unfinished_from.isoformat(),
        "time": download.bars.index.to_numpy("M8[s]").astype(str).tolist(),
        **{str(name): column.tolist() for name, column in download.bars.items()},
    }
    _write_atomically(path, json.dumps(content).encode())


def load(path: Path) -> Download | None:
    """None if the file is absent or damaged."""
    try:
        content = json.loads(path.read_bytes())
        has_true_volume = "format" in content
        volume = content["volume" if has_true_volume else "has_volume"]
        bars = pd.DataFrame(
            {name: np.array(content[name], float) for name in COLUMNS},
            index=pd.DatetimeIndex(np.array(content["time"], "M8[us]")),
        )
        return Download(
            bars.assign(volume=np.array(volume, float)),
            pd.Timestamp.fromisoformat(content["fetched"]),
            pd.Timestamp.fromisoformat(content["unfinished_from"]),
            has_true_volume,
        )
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` with `content` in one step, making its folder if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
