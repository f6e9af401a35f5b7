"""Lets `optstrategy` use several processes on Python 3.14, where `itertools` no longer pickle.

A Cerebro holds two counters and its spent grid, and is pickled for each task. These reducers
serve `multiprocessing` alone, and rebuild an object exactly or refuse it.
"""

import ast
import itertools
import sys
from multiprocessing.reduction import ForkingPickler
from typing import Any


def make_cerebro_picklable() -> None:
    if sys.version_info >= (3, 14):
        ForkingPickler.register(itertools.count, _reduce_count)
        ForkingPickler.register(itertools.product, _reduce_spent_product)


def _reduce_count(counter: "itertools.count[int]") -> tuple[Any, ...]:
    arguments = repr(counter).removeprefix("count(").removesuffix(")")
    return itertools.count, ast.literal_eval(f"({arguments},)")


def _reduce_spent_product(product: "itertools.product[Any]") -> tuple[Any, ...]:
    if next(product, None) is not None:
        raise TypeError("cannot pickle 'itertools.product' object")
    return iter, ((),)
