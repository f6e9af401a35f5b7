import pandas as pd
import pytest

from tests.prices.made_up import as_text, assert_same_bars, random_bars, weekdays

DAILY = random_bars(weekdays(70, start="1999-11-22"))
HOURLY = random_bars(pd.date_range("2023-01-11 00:10", periods=60, freq="h"))


def spelled(bars, spelling):
    return as_text(bars, "Date;Open;High;Low;Close", spelling + ";{o};{h};{l};{c}")


def with_dates(*dates):
    return "Date;Close\n" + "".join(f"{date};1.5\n" for date in dates)


@pytest.mark.parametrize(
    "spelling",
    [
        "{t:%Y/%m/%d}",
        "{t:%Y%m%d}",
        "{t:%d.%m.%Y}",
        "{t.month}/{t.day}/{t.year}",
        "{t:%m/%d/%y}",
        "{t:%d/%m/%y}",
        "{t:%y.%m.%d}",
        "{t:%d-%b-%y}",
        "{t:%d%b%Y}",
        "{t:%A, %B %d, %Y}",
        "{t:%a %d %b %Y}",
        "{t:%Y-%b-%d}",
        "{t.year}年{t.month}月{t.day}日",
        "{t:%Y/%m/%d}(月)",
        "{serial:.0f}",
        "{unix}",
    ],
)
def test_spellings_of_a_date(read, spelling):
    assert_same_bars(read(spelled(DAILY, spelling)), DAILY)


@pytest.mark.parametrize(
    "spelling",
    [
        "{t:%Y-%m-%dT%H:%M:%S}.000000000Z",
        "{t:%Y%m%d %H%M%S}",
        "{t:%Y%m%d%H%M}",
        "{t:%d.%m.%Y %H:%M:%S}.000 GMT+0000",
        "{t:%m/%d/%Y %I:%M:%S %p}",
        "{t.day}/{t.month}/{t:%y} {t.hour}:{t:%M}",
        "{t:%b %d, %Y, %H:%M} UTC",
        "{serial:.5f}",
        "{unix}",
        "{unix}000",
        "{unix}000000000",
    ],
)
def test_spellings_of_a_time(read, spelling):
    assert_same_bars(read(spelled(HOURLY, spelling)), HOURLY)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_month_names_in_other_languages(read, encoding):
    text = with_dates(
        "3. Jän 2023", "3 févr. 2023", "3. März 2023", "3 de agosto de 2023", "03-dez-23"
    )
    prices = read(text, saved_in=encoding)
    assert list(prices.index.strftime("%F")) == [f"2023-{m:02}-03" for m in (1, 2, 3, 8, 12)]


def test_short_bars_with_offsets_are_in_utc(read):
    prices = read(
        with_dates("2023-10-29 02:30+02:00", "2023-10-29 02:30+01:00", "2023-10-28 23:00-0330")
    )
    assert list(prices.index.strftime("%d %H:%M")) == ["29 00:30", "29 01:30", "29 02:30"]


def test_daily_bars_before_short_ones_do_not_erase_the_times(read):
    bars = pd.concat([DAILY, HOURLY[:10]])
    assert_same_bars(read(spelled(bars, "{t:%F %H:%M}")), bars)


@pytest.mark.parametrize("spelling", ["{t:%d/%m/%Y}", "{t:%m/%d/%Y}", "{t:%d/%m/%y}"])
def test_even_spacing_settles_the_order(read, spelling):
    monthly = random_bars(pd.date_range("2020-01-01", periods=30, freq="MS"))
    assert_same_bars(read(spelled(monthly, spelling)), monthly)


def test_asks_when_nothing_settles_the_order(read):
    text = with_dates("01/02/2024", "02/02/2024", "03/02/2024")
    with pytest.raises(ValueError, match=r"line 2: '01/02/2024' may be .*dayfirst"):
        read(text)
    assert read(text, dayfirst=True).index[0] == pd.Timestamp("2024-02-01")
    assert read(text, dayfirst=False).index[0] == pd.Timestamp("2024-01-02")


def test_refuses_dates_in_both_orders(read):
    with pytest.raises(ValueError, match="line 4: '01/15/2024' cannot have the day first"):
        read(with_dates("13/01/2024", "14/01/2024", "01/15/2024"))


def test_refuses_an_option_that_the_dates_contradict(read):
    with pytest.raises(ValueError, match="line 3: '13/01/2024' cannot have the month first"):
        read(with_dates("12/01/2024", "13/01/2024"), dayfirst=False)


@pytest.mark.parametrize(
    "date", ["2023-02-29", "2023-13-01", "2023-01-03 25:00", "2023-01-03 10:00 EST", "soon", ""]
)
def test_refuses_what_is_not_a_date(read, date):
    with pytest.raises(ValueError, match=f"line 3: '{date}' is not a date"):
        read(with_dates("2023-01-02", date, "2023-03-01", "2023-03-02"))


@pytest.mark.parametrize(
    ("spelling", "good", "bad"),
    [("{t:%d/%m/%y}", "04/01/23", "0/01/23"), ("{t:%y.%m.%d}", "23.01.04", "23.01.44")],
)
def test_one_bad_date_does_not_turn_days_into_years(read, spelling, good, bad):
    with pytest.raises(ValueError, match=f"line 4: '{bad}'"):
        read(spelled(random_bars(weekdays()), spelling).replace(good, bad))
