"""The loop, compiled. Importing this file imports Numba."""

import hashlib
import inspect
from collections.abc import Callable
from typing import Any

import numba
from numba.extending import register_jitable

from ..rules import account, orders, score, sizing
from . import loop

_MODULES = (account, orders, score, sizing, loop)
# The rules guard their own divisions, and allocate nothing that needs its references counted.
_OPTIONS = {"error_model": "numpy", "_nrt": False}


def _compile() -> Callable[..., None]:
    for module in _MODULES:
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__:
                # Sums may be reordered, and so vectorised, only where no decision reads them.
                fastmath = {"reassoc"} if function is score.sharpe_ratio else False
                register_jitable(forceinline=True, fastmath=fastmath, **_OPTIONS)(function)

    sources = "".join(inspect.getsource(module) for module in _MODULES)
    digest = hashlib.sha256(sources.encode()).hexdigest()

    def score_plans(*arguments: Any) -> None:
        # Numba's cache misses edits to other files, but it is keyed on a closure's variables.
        digest  # noqa: B018
        loop.score_plans(*arguments)

    compiled = numba.njit(nogil=True, **_OPTIONS)(score_plans)
    try:
        compiled.enable_caching()  # Beside the source or, if that is read-only, in the user's cache.
    except RuntimeError:
        pass  # Nowhere is writable, so each process compiles for itself.
    return compiled  # type: ignore[no-any-return]


score_plans = _compile()
