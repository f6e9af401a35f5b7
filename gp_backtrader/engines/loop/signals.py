"""What the forecasts, and a user's signal, say at each bar of the Timeline."""

from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...model.batch import Batch, make_batch
from ...model.signals import average_true_range
from ...settings.strategy import BatchSettings
from ...study.market import Market
from ...study.study import Study

# `past` varies fastest, since forecasts that differ only in it share their factors.
BATCH_SETTINGS = sorted(BatchSettings.model_fields, key=lambda name: name == "past")


class Signals(NamedTuple):
    """A row for each set of forecast and signal settings, and a column for each bar.

    Votes lose any fraction, which no whole threshold can tell. What no plan reads has no rows.
    """

    vote: Any
    atr_rises: Any
    mean: Any
    std: Any
    atr: Any


def signal_settings(study: Study) -> list[str]:
    """The settings in which two combinations must agree to share their signals."""
    own = study.signal.defaults if study.signal else ()
    return list(dict.fromkeys([*BATCH_SETTINGS, *own]))


def batch_for(study: Study, indices: Ints) -> Batch:
    """The factorised forecasts of these combinations, which serve any market."""
    return make_batch({name: _values(study, name, indices) for name in BATCH_SETTINGS})


def signals_for(study: Study, indices: Ints, batch: Batch) -> Signals:
    """Those of the combinations `indices`, of which `batch` holds the forecasts."""
    return _joined([_of_market(study, market, indices, batch) for market in _traded(study)])


def one_long_vote(study: Study) -> Signals:
    """A vote of 100 at each symbol's first bar, and then none."""
    each, nothing = [], np.empty((0, 0))
    for market in _traded(study):
        vote = np.zeros((1, market.span(study.period).bars), np.int8)
        vote[0, 0] = 100
        each.append(Signals(vote, vote < 0, nothing, nothing, _atr(study, market, np.arange(1))))
    return _joined(each)


def _traded(study: Study) -> list[Market]:
    return [market for market in study.markets if market.span(study.period).bars]


def _joined(each: list[Signals]) -> Signals:
    if len(each) == 1:
        return each[0]
    return Signals(*(np.concatenate(parts, axis=1) for parts in zip(*each, strict=True)))


def _high_low_close(study: Study, market: Market) -> list[Floats]:
    """Of the warm-up and the traded bars."""
    first, stop = market.span(study.period)
    return [prices[first - study.warm_up : stop] for prices in market.ohlc[1:]]


def _of_market(study: Study, market: Market, indices: Ints, batch: Batch) -> Signals:
    high, low, close = _high_low_close(study, market)
    band, cuts = any(study.values["trail_sigmas"]), any(study.values["decrease_factor"])
    vote, atr_rises, mean, std = batch.signals(high, low, close, study.warm_up, band, cuts)
    if study.signal is not None:
        vote = _signal_votes(study, market, indices)[:, -vote.shape[1] :].astype(np.int8)
    return Signals(vote, atr_rises, mean, std, _atr(study, market, indices))


def _atr(study: Study, market: Market, indices: Ints) -> Floats:
    if "atr" not in study.values["distances"]:
        return np.empty((0, 0))
    high, low, close = _high_low_close(study, market)
    periods = _values(study, "atr_period", indices)
    by_period = {period: average_true_range(high, low, close, period) for period in set(periods)}
    return np.array([by_period[period][study.warm_up - period :] for period in periods])


def _signal_votes(study: Study, market: Market, indices: Ints) -> Floats:
    grid, votes, forecast_key = study.grid, [], None
    for index, key in zip(indices.tolist(), grid.keys(BATCH_SETTINGS, indices), strict=True):
        if key != forecast_key:  # Neighbours often differ only in the signal's own settings.
            forecast_key, forecast = key, study.row(index).forecasts(market)[0]
        votes.append(study.signal_votes(market, study.given | grid.combination(index), forecast))
    return np.array(votes)


def _values(study: Study, name: str, indices: Ints) -> list[Any]:
    if name not in study.grid.axes:
        return study.values[name] * len(indices)
    values = study.grid.axes[name]
    return [values[place] for place in study.grid.positions(name, indices).tolist()]
