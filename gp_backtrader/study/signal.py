"""A user's own signal: a function of one symbol's prices and the forecast's votes."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..errors import InputError
from ..prices.frame import stamp

SignalFunction = Callable[..., Any]

_CUTS = 12  # At which the prices are cut short, to catch a signal that looks ahead.
_FORM = "a function like `def mine(prices, votes, trend=100)`"


@dataclass(frozen=True, eq=False)
class Signal:
    function: SignalFunction

    @property
    def name(self) -> str:
        return str(getattr(self.function, "__name__", type(self.function).__name__))

    @property
    def fingerprint(self) -> str | None:
        """Of the file that it was loaded from, if it knows."""
        return getattr(self.function, "fingerprint", None)

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """Its further parameters, which are settings. One with no default has `Parameter.empty`."""
        parameters = list(inspect.signature(self.function).parameters.values())[2:]
        named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
        return {each.name: each.default for each in parameters if each.kind in named}

    def votes(self, prices: pd.DataFrame, forecast: Floats, given: Mapping[str, Any]) -> Floats:
        """Its vote at each bar, from -100 to 100. It gets copies, which it is free to change."""
        settings = {name: value for name, value in given.items() if name in self.defaults}
        forecast_votes = pd.Series(forecast, prices.index, name="vote", copy=True)
        answer = self.function(prices.copy(), forecast_votes, **settings)
        if isinstance(answer, pd.Series) and not answer.index.equals(prices.index):
            dated = isinstance(answer.index, pd.DatetimeIndex) and answer.index.is_unique
            answer = answer.reindex(prices.index) if dated else answer.to_numpy()
        try:
            if isinstance(answer, pd.Series) and answer.dtype != bool:
                answer = answer.to_numpy(float, na_value=np.nan)
            votes = np.asarray(answer)
            usable = votes.shape == (len(prices),) and votes.dtype != bool
            votes = votes.astype(float)
        except (TypeError, ValueError):
            usable = False
        if not usable:
            raise InputError(
                f"the signal {self.name} must return a number from -100 to 100 for each of the "
                f"{len(prices):,} bars, such as votes.where(condition, 0)"
            )
        return np.where(np.isnan(votes), 0, votes.clip(-100, 100))

    def refuse_look_ahead(
        self, prices: pd.DataFrame, forecast: Floats, given: Mapping[str, Any], first: int
    ) -> None:
        """A vote must stay the same when the bars after it are taken away."""
        whole = self.votes(prices, forecast, given)
        for last in _telling_bars(whole, prices["close"].to_numpy(), first).tolist():
            short = self.votes(prices.iloc[: last + 1], forecast[: last + 1], given)
            if (changed := np.abs(short - whole[: last + 1]) > 1e-6).any():
                bar = len(changed) - 1 - int(changed[::-1].argmax())
                raise InputError(
                    f"the signal {self.name} looks ahead: its vote at {stamp(prices.index[bar])} "
                    f"is {whole[bar]:g}, but {short[bar]:g} when the prices end at "
                    f"{stamp(prices.index[last])}. A vote may use no later bar, as shift(-1) or "
                    "the mean of all the bars would, and may not be random"
                )


def checked_signal(function: Any) -> Signal:
    try:
        inspect.signature(function).bind_partial("prices", "votes")
    except (TypeError, ValueError):
        raise InputError(f"signal must be {_FORM}, not {function!r:.60}") from None
    return Signal(function)


def _telling_bars(votes: Floats, close: Floats, first: int) -> Ints:
    """Bars to cut after. A peek may show only before a rise, or only in a long, so each pairing
    of a vote's side and the next move has its share. All lie in the later half of the prices,
    which leaves a signal enough bars to work on.
    """
    bars = np.arange(min(max(first, len(votes) // 2), len(votes) - 2), len(votes) - 1)
    kinds = 2 * np.sign(votes[bars]) + (close[bars + 1] > close[bars])
    groups = [bars[kinds == kind] for kind in np.unique(kinds)]
    each = _CUTS // len(groups)
    spread = [group[np.linspace(0, len(group) - 1, each).astype(int)] for group in groups]
    return np.unique(np.concatenate(spread))
