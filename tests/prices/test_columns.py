"""Choosing among columns: the price, the volume, the spread, the symbol and the time."""

import pandas as pd
import pytest

from gp_backtrader import InputError
from tests.prices.made_up import as_text, assert_same_bars, random_bars, random_ticks, weekdays

DAILY = random_bars(weekdays())
HOURLY = random_bars(pd.date_range("2023-03-24", periods=120, freq="h"))
BAR = "{o},{h},{l},{c}"
WIDE = as_text(DAILY[::-1], "Date,USD,JPY,CYP,GBP,", "{t:%F},{o},{c},N/A,{l},")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("CloseDate,ClosePrice,Ret,VarL1", "{t:%F},{c},0.{n},0.0{n}"),
        ("Date,Settle,Open Interest", "{t:%F},{c},1{n}"),
        ("Date,Bid,Ask,High,Low,Open", "{t:%F},{c},{h},{h},{l},{o}"),
        ("Data,Kurs średni,Zmiana", "{t:%d/%m/%Y},{c},0.{n}"),
        ("Pvm,Kurssi,Muutos", "{t:%F},{c},-0.{n}"),
        ("Dates,GBPJPYV1M,GBPJPYPX_LAST,GBPJPYPX_BID,GBPJPYPX_ASK", "{t:%F},7.{n},{c},{l},{h}"),
        ("Dates,GBPJPY Curncy,Rate gap", "{t:%F},{c},0.{n}"),
        ("Date,EURUSD Close,GBPJPY Close", "{t:%F},{o},{c}"),
        ("Date,Oil price,GBP/JPY", "{t:%F},{o},{c}"),
        ("Date,Close,GBPJPY average", "{t:%F},{c},{o}"),
        ("DATE,TIME PERIOD,Yen/Pound (EXR.D.JPY.GBP.SP00.A)", "{t:%F},{t:%d %b %Y},{c}"),
    ],
)
def test_the_price_among_other_numbers(read, header, row):
    prices = read(as_text(DAILY, header, row), "GBPJPY.csv")
    assert prices["close"].tolist() == DAILY["close"].tolist()
    assert (prices.attrs["symbol"], prices.attrs["notes"]) == ("GBPJPY", [])


def test_several_prices_are_listed_until_one_is_named(read):
    with pytest.raises(InputError, match=r"\(USD, JPY, GBP\); name one with column="):
        read(WIDE)
    with pytest.raises(InputError, match="no column of numbers is 'CHF'; choose from USD, JPY"):
        read(WIDE, column="CHF")
    assert read(WIDE, column="jpy")["close"].tolist() == DAILY["close"].tolist()


@pytest.mark.parametrize("column", ["GBP", "英ポンド"])
def test_a_column_goes_by_any_of_its_names(read, column):
    text = as_text(DAILY, ",,参考\n,米ドル,英ポンド\n,USD,GBP", "{t:%Y/%m/%d},{o},{c}")
    assert read(text, saved_in="cp932", column=column)["close"].tolist() == DAILY["close"].tolist()


def test_bids_are_taken_with_their_spread_unless_asks_are_named(read):
    asks = (DAILY + 0.02).round(3)
    names = [f"{price}値({side})" for side in ("BID", "ASK") for price in "始高安終"]
    text = pd.concat([DAILY, asks], axis=1).set_axis(names, axis=1).rename_axis("日時").to_csv()
    prices = read(text, saved_in="cp932")
    assert_same_bars(prices, DAILY)
    assert set(prices["spread"]) == {0.02}
    assert_same_bars(read(text, column="ask"), asks)


def test_metatraders_spread_is_in_the_last_digit_of_the_quote(read):
    header = "<DATE>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<TICKVOL>,<VOL>,<SPREAD>"
    text = as_text(random_bars(weekdays(), 1.1, 5), header, "{t:%Y.%m.%d}," + BAR + ",12,0,{n}")
    prices = read(text)
    assert prices["spread"].tolist() == [points / 100_000 for points in range(40)]
    assert set(prices["volume"]) == {12}


def test_the_symbol_in_a_column_counts_for_more_than_the_name(read):
    text = as_text(DAILY, "Date,Pair,Open,High,Low,Close", "{t:%F},GBP/JPY," + BAR)
    prices = read(text, "EURUSD.csv")
    assert prices.attrs["symbol"] == "GBPJPY"
    assert "name says EURUSD" in prices.attrs["notes"][0]
    with pytest.raises(InputError, match="prices of GBPJPY, not of EURUSD"):
        read(text, symbol="EURUSD")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Year,Month,Day,Hour", "{t.year},{t.month},{t.day},{t.hour}"),
        ("年,月,日,時,分", "{t.year},{t.month},{t.day},{t.hour},0"),
        ("Day,Month,Year,Time", "{t.day},{t.month},{t.year},{t:%H:%M}"),
        ("Date,Hour", "{t:%F},{t.hour}"),
        ("Date", "{t:%F %I-%p}"),
        ("Date,Timestamp", "{t:%F},{unix}"),
        ("unix,date", "{unix}000,{t}"),
    ],
)
def test_times_in_several_columns(read, header, row):
    assert_same_bars(read(as_text(HOURLY, header + ",Open,High,Low,Close", f"{row},{BAR}")), HOURLY)


def test_blank_rows_and_repeated_headers_beside_a_column_of_hours(read):
    text = as_text(HOURLY, "Date,Hour,Open,High,Low,Close", "{t:%F},{t.hour}," + BAR)
    assert_same_bars(read(text + "\n" + text), HOURLY)


def test_bare_times_of_day_are_not_taken_for_serial_dates(read):
    minutes = random_bars(pd.date_range("2023-01-02 01:00", periods=99, freq="min"))
    text = as_text(minutes, "Date,Time,Open,High,Low,Close", "{t:%Y%m%d},{t:%H%M%S}," + BAR)
    assert_same_bars(read(text), minutes)


def test_unix_times_in_two_units(read):
    text = as_text(DAILY[:9], row="{unix}.0," + BAR) + as_text(DAILY[9:], "", "{unix}000," + BAR)
    prices = read(text)
    assert_same_bars(prices, DAILY)
    assert "more than one unit" in prices.attrs["notes"][0]


@pytest.mark.parametrize(
    ("bars", "good", "bad"),
    [(DAILY, "2023-01-04", "2023-01-05"), (HOURLY, "2023-03-24 02", "2023-03-24 03")],
)
def test_two_columns_of_dates_must_agree(read, bars, good, bad):
    text = as_text(bars, "unix,date,open,high,low,close", "{unix},{t}," + BAR)
    with pytest.raises(InputError, match=f"line 4: the times .* and '{bad}.* disagree"):
        read(text.replace(good, bad))


def test_a_third_column_of_dates_must_agree_too(read):
    header = "Date,EURUSD,Date,USDJPY,Date,GBPJPY"
    text = as_text(DAILY, header, "{t:%F},1.{n},{t:%F},{o},{t:%Y/%m/%d},{c}")
    with pytest.raises(InputError, match=r"line 4: the times .* disagree"):
        read(text.replace("2023/01/04", "2023/01/05"), column="GBPJPY")


def test_bare_ticks_may_have_the_ask_first(read):
    ticks = random_ticks().assign(ask_volume=750_000, bid_volume=1_500_000)
    bid_first, ask_first = (
        read(ticks[[*quotes, "ask_volume", "bid_volume"]].to_csv(header=False), timeframe="M5")
        for quotes in (["bid", "ask"], ["ask", "bid"])
    )
    pd.testing.assert_frame_equal(ask_first, bid_first)
    assert ask_first["open"].iloc[0] == ticks["bid"].iloc[0]


def test_the_asks_of_bare_ticks_can_be_named(read):
    ticks = random_ticks()
    prices = read(ticks.to_csv(header=False), timeframe="M5", column="ask")
    assert prices["open"].iloc[0] == ticks["ask"].iloc[0]


def test_three_bare_prices_are_not_taken_for_quotes_and_a_volume(read):
    ticks = random_ticks()[["bid", "bid", "ask"]].groupby("time").last().assign(volume=1)
    with pytest.raises(InputError, match="head them"):
        read(ticks.to_csv(header=False), timeframe="M5")


@pytest.mark.parametrize("spelling", ["{t:%m/%d/%Y}", "{t:%d/%m/%y}"])
def test_the_other_column_of_dates_is_checked_with_no_dayfirst(read, spelling):
    text = as_text(DAILY[:5], "unix,date,open,high,low,close", "{unix}," + spelling + "," + BAR)
    assert_same_bars(read(text), DAILY[:5])
    with pytest.raises(InputError, match=r"line 4: the times .* disagree"):
        read(text.replace("04/", "09/"))


def test_the_other_column_of_dates_is_checked_in_both_its_forms(read):
    row = "{unix},{t:%m/%d/%Y},{c}"
    text = as_text(DAILY[:3], "unix,date,close", row) + as_text(DAILY[3:], "", "{unix},{t:%F},{c}")
    with pytest.raises(InputError, match=r"line 4: the times .* disagree"):
        read(text.replace("01/04/", "01/09/"))


def test_a_second_column_of_times_that_cannot_be_read_is_passed_over(read):
    text = as_text(HOURLY, "Datetime,Timestamp,Open,High,Low,Close", "{t},{t:%Y%m%d%H}," + BAR)
    assert_same_bars(read(text), HOURLY)


def test_a_bare_midnight_among_clocks(read):
    text = as_text(HOURLY, "Date,Time,Open,High,Low,Close", "{t:%F},{t:%R}," + BAR)
    assert_same_bars(read(text.replace(",00:00,", ",0,")), HOURLY)


def test_the_pair_above_the_header_is_known_beside_a_date(read):
    with pytest.raises(InputError, match="prices of EURUSD, not of GBPJPY"):
        read(as_text(DAILY, "2024-01-31,EURUSD\nDate,Close", "{t:%F},{c}"), symbol="GBPJPY")


def test_bare_ticks_may_have_any_further_numbers(read):
    ticks = random_ticks().assign(volume=750_000, more=1_500_000, flags=6, number=3)
    prices = read(ticks.to_csv(header=False), timeframe="M5")
    assert prices["open"].iloc[0] == ticks["bid"].iloc[0]


def test_a_column_of_local_times_is_no_disagreement(read):
    local = HOURLY.index.tz_localize("UTC").tz_convert("Europe/London").tz_localize(None)
    assert_same_bars(read(HOURLY.assign(**{"Local time": local}).to_csv()), HOURLY)


def test_dates_that_a_spreadsheet_half_rewrote_are_refused(read):
    dates = [t.strftime("%Y-%d-%m" if t.day <= 12 else "%d/%m/%Y") for t in DAILY.index]
    with pytest.raises(InputError, match="dates of two forms"):
        read(DAILY.set_axis(dates).to_csv())


@pytest.mark.parametrize("count", [1, 30])
def test_dates_of_two_forms_are_read_if_they_are_in_order(read, count):
    text = as_text(DAILY[:count], row="{t:%d/%m/%Y}," + BAR) + as_text(DAILY[count:], "")
    assert_same_bars(read(text), DAILY)


def test_garbled_headings_point_to_the_encoding(read):
    text = as_text(DAILY, "Дата,Откр.,Макс.,Мин.,Закр.").encode("cp1251")
    with pytest.raises(InputError, match="give encoding="):
        read(text)
    assert_same_bars(read(text, encoding="cp1251"), DAILY)
    with pytest.raises(InputError, match="unknown encoding 'russian'"):
        read(text, encoding="russian")
