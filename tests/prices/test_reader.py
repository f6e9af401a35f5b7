"""The same bars, however they were saved."""

import re
from pathlib import Path
from unittest.mock import ANY

import pandas as pd
import pytest

from gp_backtrader.prices.reader import read_prices
from tests.prices.made_up import as_text, assert_same_bars, random_bars, weekdays

DAILY = random_bars(weekdays())
FOUR_HOURLY = random_bars(pd.date_range("2023-01-10", periods=40, freq="4h"))
PLAIN = as_text(DAILY)
BAR = "{o},{h},{l},{c}"

DAILY_LAYOUTS = {
    "no header": ("", "{t:%Y.%m.%d},00:00," + BAR + ",12"),
    "no header or time": ("", "{t:%Y.%m.%d}," + BAR + ",12,0"),
    "no header, symbol first": ("", "GBPJPY,{t:%Y%m%d}," + BAR),
    "spaces": ("Date Open High Low Close", "{t:%Y-%m-%d}  {o}  {h}  {l}  {c}"),
    "aligned": ("      Date Open High Low Close", "  {t:%F} {o:9} {h:9} {l:9} {c:9}"),
    "bars": ("Date|Open|High|Low|Close", "{t:%Y-%m-%d}|{o}|{h}|{l}|{c}"),
    "row numbers": (",time,open,high,low,close", "{n},{t:%Y-%m-%d}," + BAR),
    "unnamed dates": (",1. open,2. high,3. low,4. close", "{t:%Y-%m-%d}," + BAR),
    "close first": (
        '"Date","Price","Open","High","Low","Vol.","Change %"',
        '"{t:%b %d, %Y}","{c}","{o}","{h}","{l}","1.2K","0.1%"',
    ),
    "dollars": ("Date,Close/Last,Volume,Open,High,Low", "{t:%m/%d/%Y},${c},9,${o},${h},${l}"),
    "three header rows": (
        "Price,Close,High,Low,Open\nTicker,7203.T,7203.T,7203.T,7203.T\nDate,,,,",
        "{t:%Y-%m-%d},{c},{h},{l},{o}",
    ),
    "bid and ask": (
        "time,ask_o,ask_h,ask_l,ask_c,bid_o,bid_h,bid_l,bid_c",
        "{t:%Y-%m-%d},2,2,2,2," + BAR,
    ),
    "joined words": ("Date,BidOpen,BidHigh,BidLow,BidClose,AskClose", "{t:%F}," + BAR + ",2"),
    "look-alikes": (
        "Date,Prev Close,Open Price,High Price,Low Price,Close Price,Last,Adj Close,Open Interest",
        "{t:%d-%b-%Y},1," + BAR + ",2,3,4",
    ),
    "ticker in headings": ("Index,X.Open,X.High,X.Low,X.Close,X.Adjusted", "{t:%F}," + BAR + ",1"),
    "date of export": ("Saved,Day,Open,High,Low,Close", "2024-05-05,{t:%F}," + BAR),
    "numbers like dates": ("Id,Price,Open,High,Low,Close", "2{n:04},{t:%F}," + BAR),
    "numbers for headings": (
        "Date,Close,High,Low,Open,5,9,20,50,99,200",
        "{t:%F},{c},{h},{l},{o},1,2,3,4,5,6",
    ),
    "title with a digit first": ("5 minute bars", "{t:%F}," + BAR),
    "bid as the close, beside asks": (
        "Date,Open,High,Low,Bid,Ask,Ask Open,Ask High,Ask Low",
        "{t:%F}," + BAR + ",200,200,200,200",
    ),
    "local midnight": ("Date,Open,High,Low,Close", "{t:%F} 00:00:00+09:00," + BAR),
}
INTRADAY_LAYOUTS = {
    "MetaTrader 5": (
        "<DATE>\t<TIME>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<VOL>",
        "{t:%Y.%m.%d}\t{t:%H:%M:%S}\t{o}\t{h}\t{l}\t{c}\t12\t0",
    ),
    "MetaTrader 4": ("", "{t:%Y.%m.%d},{t:%H:%M}," + BAR + ",12"),
    "bare clock": ("<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>", "{t:%Y%m%d},{t:%H%M%S}," + BAR),
    "bare clock, zeros lost": ("Date,Time,Open,High,Low,Close", "{t:%Y%m%d},{t.hour}0000," + BAR),
    "start and end": ("Close time,Open time,O,H,L,C", "{unix}999,{unix}000," + BAR),
    "reversed": ("Close,Low,High,Open,Time,Date", "{c},{l},{h},{o},{t:%H:%M},{t:%F}"),
}


@pytest.mark.parametrize("layout", DAILY_LAYOUTS)
def test_daily_layouts(read, layout):
    prices = read(as_text(DAILY, *DAILY_LAYOUTS[layout]))
    assert_same_bars(prices, DAILY)
    assert prices.attrs["notes"] == []


@pytest.mark.parametrize("layout", INTRADAY_LAYOUTS)
def test_intraday_layouts(read, layout):
    assert_same_bars(read(as_text(FOUR_HOURLY, *INTRADAY_LAYOUTS[layout])), FOUR_HOURLY)


def decimal_commas(text):
    return text.replace(",", ";").replace(".", ",")


TRIPS = {
    "decimal commas": decimal_commas,
    "separator line": lambda text: "sep=;\n" + decimal_commas(text),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "blank rows": lambda text: text.replace("\n", "\n\n,,,,\n"),
    "quotes": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "padding": lambda text: text.upper().replace(",", " , "),
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "titles": lambda text: "Prices; high, low\nFrom,2023-01-02,Rows,40\n\n" + text,
    "footers": lambda text: text + "Total,1,2,3,4\nHighest: 151.2,Lowest: 140.1\nSaved 2024-01-01",
    "remarks": lambda text: text.replace("\n", ",fine\n").replace("fine", "up; then down", 20),
    "last cells left out": lambda text: text.replace("\n", ",fine\n", 9).replace("\n", ",\n", 30),
    "a figure in the footer": lambda text: text + "Average (30 days),,,,150\n",
    "inches in a remark": lambda text: text.replace("\n", ',5" of snow\n', 3),
    "title between exports": lambda text: text + "The second part\n" + text,
    "joined exports": lambda text: text + text,
    "newest first": lambda text: as_text(DAILY[::-1]),
}


@pytest.mark.parametrize("trip", TRIPS)
def test_trips_through_a_spreadsheet(read, trip):
    assert_same_bars(read(TRIPS[trip](PLAIN)), DAILY)


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("Date,Close,Open,High,Low", "utf-8-sig"),
        ("Date,Close,Open,High,Low", "utf-16"),
        ("Date,Close,Open,High,Low", "utf-16-le"),
        ("Data,Último,Abertura,Máxima,Mínima", "cp1252"),
        ("Fecha,Último,Apertura,Máximo,Mínimo", "cp1252"),
        ("Datum,Zuletzt,Eröffn.,Hoch,Tief", "cp1252"),
        ("Date,Clôture,Ouv.,Plus Haut,Plus Bas", "cp1252"),
        ("Data,Ultimo,Apertura,Massimo,Minimo", "utf-8"),
        ("Data,Zamknięcie,Otwarcie,Najwyższy,Najniższy", "utf-8"),
        ("Tarih,Şimdi,Aç\u0131l\u0131ş,Yüksek,Düşük", "utf-8"),
        ("Дата,Цена,Откр.,Макс.,Мин.", "utf-8"),
        ("日付,終値,始値,高値,安値", "utf-16"),
        ("日付,終値,始値,高値,安値", "cp932"),
        ("日付,GBPJPY終値,GBPJPY始値,GBPJPY高値,GBPJPY安値", "cp932"),
        ("日期,收盘,开盘,高,低", "utf-8"),
        ("날짜,종가,시가,고가,저가", "utf-8"),
    ],
)
def test_languages_and_encodings(read, header, encoding):
    text = as_text(DAILY, header, "{t:%F},{c},{o},{h},{l}")
    assert_same_bars(read(text, saved_in=encoding), DAILY)


@pytest.mark.parametrize(
    ("thousands", "decimal"), [(",", "."), (".", ","), ("'", "."), ("\N{NO-BREAK SPACE}", ",")]
)
def test_thousands_separators(read, thousands, decimal):
    bars = random_bars(weekdays(), price=1000, decimals=2)
    text = as_text(bars, "Date;Open;High;Low;Close", "{t:%F};{o:,};{h:,};{l:,};{c:,}")
    assert_same_bars(read(text.translate({ord(","): thousands, ord("."): decimal})), bars)


def test_another_column_shows_that_commas_mark_thousands(read):
    prices = read('Date,Price,Change %\n2023-01-02,"71,000",0.5%\n2023-01-03,"71,500",0.7%\n')
    assert list(prices["close"]) == [71_000, 71_500]


@pytest.mark.parametrize("header", ["observation_date,DEXJPUS", "Date,Adj Close", "Date,Bid", ""])
def test_one_price_column_makes_close_only_prices(read, header):
    prices = read(as_text(DAILY, header, "{t:%F},{c}"))
    assert_same_bars(prices, DAILY.assign(open=DAILY.close, high=DAILY.close, low=DAILY.close))


def test_workbook_with_a_cover_sheet_and_a_column_of_times(tmp_path):
    times = FOUR_HOURLY.index
    sheet = FOUR_HOURLY.reset_index(drop=True).assign(Date=times.normalize(), Time=times.time)
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["my prices"]}).to_excel(book, sheet_name="Cover")
        sheet.to_excel(book, sheet_name="Bars", startrow=2, index=False)
    assert_same_bars(read_prices(tmp_path / "book.xlsx"), FOUR_HOURLY)


def test_text_lines_are_counted(read):
    assert read(PLAIN + "\nTotal,1,2,3,4\n").attrs["notes"] == ["skipped 1 line with no date"]


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("GBPJPY1440.csv", "GBPJPY"),
        ("GBP_JPY Historical Data.csv", "GBPJPY"),
        ("DAT_ASCII_EURUSD_M1_201703.csv", "EURUSD"),
        ("USDJPYDaily.csv", "USDJPY"),
        ("all_eur_usd.txt", "EURUSD"),
        ("xau_usd_all.csv", None),
        ("btc_usd_copy.csv", None),
        ("EURUSD_and_GBPUSD.csv", None),
        ("orcl.txt", None),
    ],
)
def test_symbol_and_source_come_from_the_name(read, name, symbol):
    known = {"symbol": symbol} if symbol else {}
    assert read(PLAIN, name).attrs == {"source": name, "notes": [], "origin": ANY, **known}


def test_the_sample_file_needs_no_repair():
    prices = read_prices(Path(__file__).parents[2] / "data" / "sample_GBPJPY_H4.csv")
    assert len(prices) == 420
    assert (prices.attrs["symbol"], prices.attrs["notes"]) == ("GBPJPY", [])


def test_a_last_column_that_begins_empty(read):
    bars = random_bars(weekdays())
    average = bars["close"].rolling(2 * len(bars) // 3).mean()
    assert_same_bars(read(bars.assign(SMA=average).to_csv(sep="\t")), bars)


def test_a_counter_or_a_constant_beside_a_lone_price(read):
    closes = random_bars(weekdays())["close"]
    table = closes.to_frame("DEXJPUS").assign(Row=range(len(closes)), Weight=1.5)
    assert read(table.to_csv())["close"].tolist() == closes.tolist()


@pytest.mark.parametrize("gap", " \t")
@pytest.mark.parametrize("header", ["Date Open High Low Close", "High,low", ""])
def test_decimal_commas_between_spaces_are_no_separators(read, header, gap):
    bars = random_bars(weekdays(), price=1500, decimals=1)
    text = as_text(bars, header, "{t:%F} {o} {h} {l} {c}")
    assert_same_bars(read(text.replace(".", ",").replace(" ", gap)), bars)


def test_a_lone_price_is_not_torn_into_a_time_of_day_and_its_decimals(read):
    prices = read("2023-01-02 1500,8\n2023-01-03 1503,25\n2023-01-04 1511,0\n")
    assert prices["close"].tolist() == [1500.8, 1503.25, 1511]


def test_a_header_with_digits_may_recur(read):
    text = as_text(DAILY, "Date,DGS10", "{t:%F},{c}")
    assert read(text + text)["close"].tolist() == DAILY["close"].tolist()


def test_lines_longer_than_a_cell_may_be(read):
    others = range(7_000)
    header = "Date," + "".join(f"Some change of mine {n}," for n in others) + "Close,Volume"
    prices = read(as_text(DAILY[:3], header, "{t:%F}," + "," * len(others) + "{c},9"))
    assert prices[["close", "volume"]].to_numpy().tolist() == [[c, 9] for c in DAILY["close"][:3]]


def test_quotes_after_spaces(read):
    row = '"{t:%Y%m%d}", "{t:%H%M%S}", "{o}", "{h}", "{l}", "{c}"'
    text = as_text(FOUR_HOURLY, '"Date", "Time", "Open", "High", "Low", "Close"', row)
    assert_same_bars(read(text), FOUR_HOURLY)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_lined_up_columns_with_no_header(read, encoding):
    text = as_text(DAILY, "", "  {t:%F} {o:9} {h:9} {l:9} {c:9}")
    assert_same_bars(read(text, saved_in=encoding), DAILY)


def test_blank_rows_at_any_interval(read):
    for blanks in range(1, 6):
        assert_same_bars(read(PLAIN.replace("\n", "\n" * (blanks + 1))), DAILY)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Date;Close;Volume", "{t:%d/%m/%Y %H:%M};{comma};1 234 567 890"),
        ("Date, Close", "{t:%Y%m%d %H%M%S}, {c}"),
        ("Date | Close | Note", "{t} | {c} | rev 1"),
        ("Date Close", '"{t:%Y%m%d %H%M%S}" {comma}'),
    ],
)
def test_the_separator_among_spaces(read, header, row):
    bars = random_bars(FOUR_HOURLY.index, decimals=2)
    lines = [
        row.format(t=t, c=c, comma=f"{c:.2f}".replace(".", ",")) for t, c in bars.close.items()
    ]
    assert read("\n".join([header, *lines]))["close"].tolist() == bars["close"].tolist()


def test_prices_that_begin_long_after_their_dates(read):
    closes = random_bars(weekdays(400))["close"]
    assert read(closes.where(closes.index >= closes.index[200]).to_csv())["close"].equals(
        closes[200:]
    )
