"""Other histories from the same returns: a circular block bootstrap of an equity curve."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from ...arrays import Floats
from ...settings.research import DrawdownSettings

_VALUES_AT_ONCE = 2_000_000


def resampled_drawdowns(equity: Floats, runs: int, seed: int) -> pd.DataFrame:
    """A row for each of `runs` histories as long as this one, made of blocks of its returns.

    A block has the cube root of their number, which keeps runs of losses together. Ruin is a
    return of -100%, and no later return is drawn.
    """
    settings = DrawdownSettings.checked({"runs": runs, "seed": seed})
    ruin = np.flatnonzero(equity <= 0)
    lasted = equity[: ruin[0] + 1] if len(ruin) else equity
    growth = np.maximum(lasted[1:] / lasted[:-1], 0)
    length = max(round(len(growth) ** (1 / 3)), 1)
    whole, rest = divmod(len(growth), length)

    # Each block is summed up once, so that a history costs a step a block, and not a step a bar.
    stride = -(-len(growth) * length // _VALUES_AT_ONCE)
    blocks = sliding_window_view(np.append(growth, growth[: length - 1]), length)[::stride]
    full, part = _summaries(blocks), _summaries(blocks[:, :rest])
    random, at_once, rows = (
        np.random.default_rng(settings.seed),
        _VALUES_AT_ONCE // (4 * whole + 4),
        [],
    )
    for done in range(0, settings.runs, at_once):
        drawn = random.integers(len(blocks), size=(min(at_once, settings.runs - done), whole + 1))
        rows.append(
            _chained(np.concatenate([full[:, drawn[:, :-1]], part[:, drawn[:, -1:]]], axis=2))
        )
    return pd.DataFrame(np.concatenate(rows), columns=["return_pct", "max_drawdown_pct"])


def _summaries(blocks: Floats) -> Floats:
    """Rows of each block's last, highest and lowest level, from 1, and its own drawdown."""
    levels = np.column_stack([np.ones(len(blocks)), blocks]).cumprod(axis=1)
    falls = 1 - levels / np.maximum.accumulate(levels, axis=1)
    return np.array([levels[:, -1], levels.max(axis=1), levels.min(axis=1), falls.max(axis=1)])


def _chained(summaries: Floats) -> Floats:
    """The return and drawdown, in percent, of each row of blocks laid end to end."""
    last, highest, lowest, own_fall = summaries
    ends = last.cumprod(axis=1)
    starts = np.column_stack([np.ones(len(ends)), ends[:, :-1]])
    peaks = np.maximum.accumulate(starts * highest, axis=1)
    from_earlier_peak = 1 - (starts * lowest)[:, 1:] / peaks[:, :-1]
    fall = np.maximum(own_fall.max(axis=1), from_earlier_peak.max(axis=1))
    return np.column_stack([100 * (ends[:, -1] - 1), 100 * fall])
