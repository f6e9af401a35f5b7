"""The backtrader classes: thin adapters between backtrader and the rules."""

import warnings

with warnings.catch_warnings():
    warnings.simplefilter("ignore", SyntaxWarning)  # backtrader's docstrings, on Python 3.12+.
    import backtrader  # noqa: F401

from .pickling import make_cerebro_picklable

make_cerebro_picklable()
