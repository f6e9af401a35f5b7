import numpy as np
import pandas as pd
import pytest

from gp_backtrader import as_prices
from gp_backtrader.prices.spacing import holes
from tests.prices.made_up import COLUMNS, as_text, assert_same_bars, random_bars, weekdays

BARS = random_bars(weekdays())


def test_each_kind_of_repair_is_counted_in_one_line(read):
    prices = read(
        "Date,Open,High,Low,Close,Volume\n"
        "2023-01-03,10,11,9,10,5\n"
        "2023-01-02,10,11,9,12,5\n"
        "2023-01-03,10,11,9,9.5,5\n"
        "2023-01-03,10,11,9,null,5\n"
        "2023-01-04,0,11,9,10,5\n"
        "2023-01-05,10,10,10,10,0\n"
        "2023-01-06,10,10,10,10,1.2K\n"
    )
    assert prices.to_numpy().tolist() == [
        [10, 12, 9, 12, 5],
        [10, 11, 9, 9.5, 5],
        [10, 10, 10, 10, 1200],
    ]
    assert prices.attrs["notes"] == [
        "dropped 2 bars with a missing or non-positive price",
        "sorted 1 bar found out of time order",
        "dropped 1 bar whose time is repeated by a later row",
        "dropped 1 bar of a shut market, with no volume and no range",
        "widened the high or low of 1 bar to hold the open and close",
    ]


def test_flat_bars_stay_where_most_rows_have_no_volume(read):
    assert len(read(as_text(BARS, "Date,Close,Volume", "{t:%F},{c},0"))) == len(BARS)


def test_bars_stamped_the_evening_before_take_the_trading_day(read):
    evenings = BARS.set_axis(BARS.index - pd.Timedelta(hours=2))
    prices = read(as_text(evenings, row="{t},{o},{h},{l},{c}"))
    assert_same_bars(prices, BARS)
    assert prices.attrs["notes"] == ["moved 40 bars stamped the evening before to the trading day"]


def test_bars_stamped_at_their_own_evening_keep_their_date(read):
    assert_same_bars(read(as_text(BARS, row="{t:%F} 22:00,{o},{h},{l},{c}")), BARS)


def test_yahoos_closes_are_repaired_from_the_day_that_the_fault_began(read):
    bars = random_bars(weekdays(60, start="2010-07-01"))
    bars.loc[:"2010-08-03", "close"] += 0.001  # unlike the next open, so a repair would show
    saved = bars.assign(close=bars["close"].mask(bars.index >= "2010-08-04", bars["open"]))
    prices = read(as_text(saved))
    assert_same_bars(prices, bars[:-1])
    assert prices.attrs["notes"][0].startswith("took the close of 35 bars from the next open")
    assert_same_bars(read(as_text(saved), repair=False), saved)


@pytest.mark.parametrize(
    "times",
    [weekdays(19), pd.date_range("2023-01-02", periods=40, freq="h")],
    ids=["few", "hourly"],
)
def test_other_bars_with_no_body_are_left_alone(read, times):
    bars = random_bars(times)
    bars["close"] = bars["open"]
    assert_same_bars(read(as_text(bars, row="{t},{o},{h},{l},{c}")), bars)


@pytest.mark.parametrize("factor", [10, 0.1])
@pytest.mark.parametrize("columns", [["open"], ["high"], ["low"], ["close"], COLUMNS])
def test_a_slipped_decimal_mark_is_dropped_and_counted(read, columns, factor):
    bars = BARS.copy()
    bars.loc["2023-01-10", columns] *= factor
    prices = read(as_text(bars))
    assert_same_bars(prices, BARS.drop(pd.Timestamp("2023-01-10")))
    assert prices.attrs["notes"] == [
        "dropped 1 bar whose price halves or doubles and is back on the next, first at 2023-01-10"
    ]


def test_the_sound_bar_between_two_misprints_stays():
    bars = BARS.copy()
    bars.iloc[[5, 7]] *= 10
    assert_same_bars(as_prices(bars), BARS.drop(BARS.index[[5, 7]]))


@pytest.mark.parametrize("rows", [slice(10, None), slice(10, 12), slice(39, None), slice(1)])
def test_a_leap_that_is_not_back_at_once_is_kept_and_pointed_out(rows):
    bars = BARS.copy()
    bars.iloc[rows] /= 4
    prices = as_prices(bars)
    assert_same_bars(prices, bars)
    [note] = prices.attrs["notes"]
    assert "halves or doubles" in note and note.endswith("kept as written")


def test_a_pegged_price_with_true_closes_is_not_repaired():
    path = 1 + np.random.default_rng(0).integers(-1, 2, (2, 200)) / 10_000
    bars = pd.DataFrame({"open": path[0], "high": 1.002, "low": 0.998, "close": path[1]})
    prices = as_prices(bars.set_axis(weekdays(200)))
    assert prices["close"].tolist() == bars["close"].tolist()
    assert prices.attrs["notes"] == []


def test_a_hole_is_told_of_once():
    bars = random_bars(weekdays(400))
    prices = as_prices(bars.drop(bars.index[20:320]))
    assert prices.attrs["notes"] == [
        "check 1 hole of more than 10 trading days: it lacks 300, between 2023-01-27 and 2024-03-25"
    ]
    assert as_prices(prices).attrs == prices.attrs


@pytest.mark.parametrize(
    ("freq", "missing", "days"),
    [
        ("B", 10, []),
        ("B", 11, [11]),
        ("D", 11, [11]),
        ("W-MON", 2, []),
        ("W-MON", 3, [15]),
        ("MS", 0, []),
    ],
)
def test_holes_count_trading_days_beyond_a_bars_own(freq, missing, days):
    times = pd.date_range("2023-01-02", periods=80, freq=freq)
    assert [
        hole.trading_days
        for hole in holes(times.delete(range(30, 30 + missing)).to_numpy("M8[us]"))
    ] == days
