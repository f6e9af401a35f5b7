"""The settings of many forecasts, as an array for each setting."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints
from ..settings.kernel_text import kernel_reads

Formulas = Sequence[str | None]

RULES = ("changes", "levels", "probability", "always")  # Those of `vote` and of `atr_rule`.
CHANGES, LEVELS, PROBABILITY, ALWAYS = range(len(RULES))


class Columns(NamedTuple):
    """A parameter that a kernel does not read is 1, so that equal kernels look equal."""

    row: Ints  # The forecast's place in the batch.
    kernel: Ints  # An index into the formulas.
    length_scale: Floats
    nu: Floats
    constant: Floats
    noise: Floats
    past: Ints
    horizon: Ints
    learn: Bools
    vote: Ints  # An index into RULES, as is `atr_rule`.
    atr_rule: Ints
    atr_period: Ints

    def take(self, which: Ints | Bools | slice) -> "Columns":
        return Columns._make([column[which] for column in self])

    def factor_keys(self) -> tuple[NDArray[Any], ...]:
        """All that a forecast's factors depend on."""
        return self.noise, self.length_scale, self.nu, self.constant, self.kernel

    def times_needed(self) -> int:
        """The longest window and the longest horizon together."""
        return int(self.past.max() + self.horizon.max())


def as_columns(settings: Mapping[str, Sequence[Any]]) -> tuple[Formulas, Columns]:
    """The kernels' distinct formulas, where None stands for any callable, and the columns."""
    texts = settings["kernel"]
    if any(map(callable, texts)):
        texts = [None if callable(kernel) else kernel for kernel in texts]
    formulas = list(dict.fromkeys(texts))
    kernel, horizon = _array(texts, int, formulas), _array(settings["horizon"], int)

    def parameter(name: str) -> Floats:
        is_read = np.array([kernel_reads(formula, name) for formula in formulas])
        return np.where(is_read[kernel], _array(settings[name], float), 1.0)

    length_scale = parameter("length_scale")
    return formulas, Columns(
        row=np.arange(len(texts)),
        kernel=kernel,
        length_scale=np.where(np.isnan(length_scale), horizon, length_scale),  # None became NaN.
        nu=parameter("nu"),
        constant=parameter("constant"),
        noise=_array(settings["noise"], float),
        past=_array(settings["past"], int),
        horizon=horizon,
        learn=_array(settings["learn"], bool),
        vote=_array(settings["vote"], int, RULES),
        atr_rule=_array(settings["atr_rule"], int, RULES),
        atr_period=_array(settings["atr_period"], int),
    )


def run_starts(*keys: NDArray[Any]) -> Bools:
    """Whether each place differs from the one before in any key."""
    starts = np.zeros(len(keys[0]), dtype=bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def runs(*keys: NDArray[Any]) -> list[slice]:
    """The stretches over which no key changes."""
    edges = [*run_starts(*keys).nonzero()[0].tolist(), len(keys[0])]
    return [slice(first, stop) for first, stop in pairwise(edges)]


def _array(values: Sequence[Any], kind: type, words: Sequence[str | None] = ()) -> NDArray[Any]:
    """`values`, or else their places among `words`."""
    count = len(values)
    if values[0] == values[-1] and list(values).count(values[0]) == count:  # Most are not swept.
        return np.array([words.index(values[0]) if words else values[0]], kind).repeat(count)
    places = {word: place for place, word in enumerate(words)}
    return np.fromiter(map(places.__getitem__, values) if words else values, kind, count)
