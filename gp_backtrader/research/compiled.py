"""The loop, compiled. Importing this file imports Numba."""

import hashlib
import inspect
from contextlib import suppress
from types import FunctionType
from typing import Any

import numba
from numba.extending import register_jitable

from ..rules import account, orders, score, sizing
from . import journal, lanes, loop, steps

_MODULES = (account, orders, score, sizing, lanes, journal, steps, loop)
# The rules guard their own divisions, and allocate nothing that needs its references counted.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_INNER = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def _compile() -> Any:
    for module in _MODULES:
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__:
                register_jitable(**_OPTIONS, **_INNER)(function)

    sources = "".join(inspect.getsource(module) for module in _MODULES)
    # Numba's cache misses edits to other files, but it is filed under the function's name.
    entry = FunctionType(loop.score_plans.__code__, vars(loop))
    entry.__qualname__ += hashlib.sha256(sources.encode()).hexdigest()[:16]
    compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(entry)
    # Beside the source, or else in the user's cache. With neither, each process compiles anew.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return compiled


score_plans = _compile()
