"""Longer bars, against pandas' own resampling."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gp_backtrader import InputError, as_prices
from tests.prices.made_up import assert_same_bars, random_bars, random_ticks, weekdays

MERGES = {"open": "first", "high": "max", "low": "min", "close": "last"}
RULES = {"M15": "15min", "M30": "30min", "H1": "h", "H4": "4h", "D1": "D", "W1": "W-MON"}
TICKS = random_ticks()


def resampled(bars, rule, **merges):
    return bars.resample(rule, closed="left", label="left").agg(MERGES | merges).dropna()


def forex_hours(shift, end="2024-03-22 21:00"):
    """Open from Sunday 22:00 to Friday 22:00 in UTC, seen from a clock `shift` hours ahead."""
    times = pd.date_range("2024-03-03 22:00", end, freq="h")
    return random_bars(times[(times + pd.Timedelta(hours=2)).day_of_week < 5]).shift(shift, "h")


@settings(max_examples=40)
@given(st.sampled_from(list(RULES)), st.integers(4_100, 6_000), st.integers(0, 99))
def test_agrees_with_pandas_and_holds_no_later_price(timeframe, count, seed):
    random = np.random.default_rng(seed)
    bars = random_bars(pd.date_range("2024-01-03 07:35", periods=count, freq="5min"), seed=seed)
    bars = bars.assign(volume=random.integers(1, 9, count) * 1.0, spread=random.random(count) / 50)
    bars = bars.assign(mark=np.arange(count) * 1.0)[random.random(count) > 0.1]
    length = pd.Timedelta({"D1": "24h", "W1": "168h", "H1": "1h"}.get(timeframe, RULES[timeframe]))
    expected = resampled(bars, RULES[timeframe], volume="sum", spread="first", mark="last")
    expected = expected[expected.index + length <= bars.index[-1] + pd.Timedelta("5min")]
    longer = as_prices(bars, timeframe=timeframe)
    pd.testing.assert_frame_equal(longer, expected, check_freq=False)
    # Cut short at a bar's end, the prices give that bar just as it was.
    cut = as_prices(bars[bars.index < longer.index[-1] + length], timeframe=timeframe)
    pd.testing.assert_frame_equal(cut, longer[: len(cut)], check_freq=False)


@pytest.mark.parametrize("shift", [-5, 0, 2, 9])
def test_weekend_hours_join_monday_and_friday(shift):
    hours = forex_hours(shift, end="2024-03-26 12:00")
    days = hours.index.normalize()
    days += pd.to_timedelta(days.day_of_week.map({5: -1, 6: 1}).fillna(0), unit="D")
    expected = hours.groupby(days.as_unit("us")).agg(MERGES)[:-1]
    prices = as_prices(hours, timeframe="d1")
    assert_same_bars(prices, expected)
    assert prices.attrs["notes"] == ["dropped 1 bar at the end, which was unfinished"]


def test_a_week_is_finished_on_friday():
    days = random_bars(weekdays(15))
    assert_same_bars(as_prices(days, timeframe="W1"), resampled(days, "W-MON"))
    assert len(as_prices(days[:-1], timeframe="W1")) == 2


def test_friday_is_unfinished_while_its_saturday_hours_are_to_come():
    tokyo = forex_hours(9)
    assert as_prices(tokyo, timeframe="D1").index[-1] == pd.Timestamp("2024-03-22")
    assert as_prices(tokyo[:-7], timeframe="D1").index[-1] == pd.Timestamp("2024-03-21")


@pytest.mark.parametrize(
    ("bars", "timeframe", "message"),
    [
        (random_bars(weekdays()), "H4", "does not fit in one H4 bar"),
        (
            random_bars(pd.date_range("2024-01-01", periods=40, freq="3h")),
            "H4",
            "03:00:00 does not",
        ),
        (random_bars(pd.date_range("2024-01-01 01:00", periods=40, freq="4h")), "D1", "21:00:00"),
        (random_bars(weekdays(3)), "W1", "no W1 bar is finished"),
        (TICKS, None, "these are ticks; give a timeframe"),
        *((TICKS, name, "unknown timeframe") for name in ("M7", "M0", "D2", "1h", "H48", 5)),
    ],
)
def test_refusals(bars, timeframe, message):
    with pytest.raises(InputError, match=message):
        as_prices(bars, timeframe=timeframe)


def tick_lines(form, ticks=TICKS):
    rows = ticks.itertuples()
    return "".join(
        form.format(t=t, ms=f"{t.microsecond // 1000:03}", bid=bid, ask=ask) + "\n"
        for t, bid, ask in rows
    )


def assert_bars_of(prices, ticks):
    minutes = ticks.assign(spread=ticks["ask"] - ticks["bid"]).resample("min")
    expected = minutes["bid"].ohlc().assign(spread=minutes["spread"].first()).dropna()[:-1]
    assert_same_bars(prices, expected)
    assert prices["spread"].tolist() == pytest.approx(expected["spread"].tolist())
    assert prices.attrs["notes"] == ["dropped 1 bar at the end, which was unfinished"]


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("", "{t:%Y%m%d %H%M%S}{ms},{bid},{ask},0"),
        ("", "GBP/JPY,{t:%Y%m%d %T}.{ms},{bid},{ask}"),
        ("", "{t:%Y.%m.%d},{t:%T},{bid},{ask},1.5,2.25"),
        ("Gmt time,Ask,Bid,AskVolume,BidVolume\n", "{t:%d.%m.%Y %T}.{ms},{ask},{bid},1,2"),
    ],
    ids=["HistData", "TrueFX", "two volumes", "Dukascopy"],
)
def test_ticks_become_bars(read, header, form):
    assert_bars_of(read(header + tick_lines(form), timeframe="M1", dayfirst=True), TICKS)


def test_metatraders_ticks_leave_out_what_has_not_changed(read):
    sparse = TICKS.mask(np.random.default_rng(1).integers(0, 4, (len(TICKS), 1)) == [0, 1])
    sparse.iloc[0] = TICKS.iloc[0]
    header = "<DATE>\t<TIME>\t<BID>\t<ASK>\t<LAST>\t<VOLUME>\t<FLAGS>\n"
    lines = tick_lines("{t:%Y.%m.%d}\t{t:%T}.{ms}\t{bid}\t{ask}\t\t\t6", sparse).replace("nan", "")
    prices = read(header + lines, timeframe="M1")
    assert_bars_of(prices, sparse.assign(ask=sparse["ask"].ffill()).dropna())


def test_ticks_in_a_frame():
    assert_bars_of(as_prices(TICKS, timeframe="M1"), TICKS)
