import backtrader as bt
import numpy as np
import pytest

import gp_backtrader as gp
from tests.markets import own_cerebro, random_walk

PRICES = random_walk(4, 150)
MODES = [{}, {"runonce": False}, {"preload": False}, {"exactbars": 1}]


class Watch(bt.Strategy):
    """Keeps the source's last value and the indicator's lines, as they stand when each bar ends."""

    params = (("source", lambda data: data), ("indicator", gp.GPForecast), ("settings", {}))

    def __init__(self):
        self.source = self.p.source(self.data)
        self.indicator = self.p.indicator(self.source, past=6, **self.p.settings)
        self.values, self.seen = {}, {}

    def prenext(self):
        self.values[len(self.data)] = self.source[0]

    def next(self):
        self.prenext()
        self.seen[len(self.data)] = [line[0] for line in self.indicator.lines]


def watched(cerebro, **params):
    cerebro.addstrategy(Watch, **params)
    watch = cerebro.run()[0]
    values = np.array(list(watch.values.values()))
    return values[~np.isnan(values)], np.array(list(watch.seen.values()))


def assert_is_the_forecast(values, lines, vote="changes", **settings):
    made = gp.forecast(values, past=6, **settings)
    votes = made.votes(vote)
    expected = [votes, votes.clip(0), (-votes).clip(0), made.mean[:, 0], made.std[:, 0]]
    np.testing.assert_allclose(lines, np.transpose(expected)[6:], rtol=0, atol=1e-12)


@pytest.mark.parametrize("modes", MODES)
@pytest.mark.parametrize("settings", [{}, {"vote": "probability", "learn": True}])
def test_the_lines_are_the_forecast_in_every_mode(modes, settings):
    values, lines = watched(own_cerebro(PRICES, **modes), settings=settings)
    assert values.tolist() == PRICES["close"].tolist()
    assert_is_the_forecast(values, lines, **settings)


@pytest.mark.parametrize("modes", MODES)
@pytest.mark.parametrize(
    "source",
    [
        lambda data: bt.ind.SMA(data, period=5),
        lambda data: bt.ind.BollingerBands(data).top,
        lambda data: data.high - data.low,
        lambda data: gp.GPForecast(data).std,
    ],
)
def test_on_another_indicators_line(modes, source):
    assert_is_the_forecast(*watched(own_cerebro(PRICES, **modes), source=source))


@pytest.mark.parametrize("how", ["resampledata", "replaydata"])
def test_under_resampling_and_replay(how):
    cerebro = own_cerebro()
    getattr(cerebro, how)(gp.PriceFeed(dataname=PRICES), timeframe=bt.TimeFrame.Weeks)
    values, lines = watched(cerebro)
    assert values.tolist() == PRICES["close"].resample("W").last().tolist()
    assert_is_the_forecast(values, lines)


@pytest.mark.parametrize("modes", MODES)
def test_the_bands_lie_around_the_next_close(modes):
    values, lines = watched(own_cerebro(PRICES, **modes), indicator=gp.GPBands)
    made = gp.forecast(values, past=6)
    expected = (values + made.mean[:, 0])[:, None] + made.std[:, :1] * [0, 1.959964, -1.959964]
    np.testing.assert_allclose(lines, expected[6:], atol=1e-6)


@pytest.mark.parametrize("bars", [1, 6, 7, 8])
def test_short_data_gives_what_it_can(bars):
    cerebro = bt.Cerebro()
    cerebro.adddata(gp.PriceFeed(dataname=PRICES[:bars]))
    assert len(watched(cerebro)[1]) == max(bars - 6, 0)


def test_an_unknown_param_is_refused():
    with pytest.raises(ValueError, match="did you mean 'horizon'"):
        watched(own_cerebro(PRICES), settings={"horizn": 3})
