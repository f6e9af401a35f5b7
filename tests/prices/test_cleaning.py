import pandas as pd
import pytest

from tests.prices.made_up import as_text, assert_same_bars, random_bars, weekdays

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
    assert prices.to_numpy().tolist() == [[10, 12, 9, 12], [10, 11, 9, 9.5], [10, 10, 10, 10]]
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


def test_a_slipped_decimal_mark_is_pointed_out(read):
    bars = BARS.copy()
    bars.loc["2023-01-10", "high"] *= 10
    [note] = read(as_text(bars)).attrs["notes"]
    assert note.startswith("check 1 bar in which the price halves or doubles, first at 2023-01-10")
