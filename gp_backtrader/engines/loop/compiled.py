"""The loop, compiled. Importing this file imports Numba."""

import hashlib
import inspect
from contextlib import suppress
from types import FunctionType
from typing import Any

import numba
from numba.extending import overload, register_jitable
from numba.np.unsafe.ndarray import to_fixed_tuple

from ...rules import decisions, fills, levels, losses, lots, money, score
from . import blocks, broker, events, expert, lanes, recorder, signals, timeline

_MODULES = (decisions, fills, levels, losses, lots, money, score)
_MODULES += (lanes, timeline, signals, recorder, broker, expert, events, blocks)  # type: ignore[assignment]
# The rules guard their own divisions, and allocate nothing that needs its references counted.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_INNER = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, **_OPTIONS}


@overload(timeline.read, strict=False, jit_options={"forceinline": True, **_INNER})  # type: ignore[untyped-decorator]
def _read_numbers(kind: Any, table: Any, row: Any) -> Any:
    """By value, so that the compiler knows that no write to a lane can change it."""
    make, length = kind.instance_class, len(kind.instance_class._fields)
    return lambda kind, table, row: make(*to_fixed_tuple(table[:, row], length))


def _compile() -> Any:
    for module in _MODULES:
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and function is not timeline.read:
                has_own_loop = "lanes" in inspect.signature(function).parameters
                register_jitable(forceinline=not has_own_loop, **_INNER)(function)

    sources = (
        "".join(inspect.getsource(module) for module in _MODULES)
        + str(lanes.PLAN)
        + inspect.getsource(_compile)
    )
    # Numba's cache misses edits to other files, but it is filed under the function's name.
    entry = FunctionType(blocks.score_plans.__code__, vars(blocks))
    entry.__qualname__ += hashlib.sha256(sources.encode()).hexdigest()[:16]
    compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(entry)
    # Beside the source, or else in the user's cache. With neither, each process compiles anew.
    with suppress(RuntimeError):
        compiled.enable_caching()
        _rebuild_if_damaged(compiled._cache)
    return compiled


def _rebuild_if_damaged(cache: Any) -> None:
    """A full disk or a killed process can leave a cut file, on which Numba would fail for ever."""
    load = cache.load_overload

    def load_or_forget(*arguments: Any) -> Any:
        try:
            return load(*arguments)
        except Exception:  # Unpickling rubbish can raise anything.
            cache.flush()
            return None

    cache.load_overload = load_or_forget


score_plans = _compile()
