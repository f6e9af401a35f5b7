"""What is ambiguous or broken gets a message: never a misread, and never a traceback."""

import random
import tracemalloc

import pandas as pd
import pytest

from gp_backtrader.errors import InputError
from gp_backtrader.prices import refusals
from gp_backtrader.prices.files import sources
from gp_backtrader.prices.reader import read_prices
from tests.prices.made_up import as_text, random_bars, weekdays

DAILY = random_bars(weekdays(30))
HOURLY = random_bars(pd.date_range("2023-01-20", periods=30, freq="h"))
BAR = "{o},{h},{l},{c}"
HEADER = "Date,Open,High,Low,Close"


def with_line(number, line, count=30):
    bars = random_bars(weekdays(count))
    lines = as_text(bars, HEADER + ",Volume", "{t:%F},{o:.3f},{h:.3f},{l:.3f},{c:.3f},9").split(
        "\n"
    )
    lines[number - 1] = line
    return "\n".join(lines)


REFUSED = {
    "empty": ("", "is empty"),
    "header alone": (HEADER, "no row has a date and a price"),
    "binary": (bytes(range(256)) * 4, "text"),
    "broken workbook": (b"PK\x03\x04 and no more", "damaged archive"),
    "web page": ("<html><h1>404</h1><p>Error 404</p></html>", "no row has a date"),
    "no dates": (as_text(DAILY, "Open,High,Low,Close", BAR), "no row has a date"),
    "no prices": (as_text(DAILY, HEADER, "{t:%F},0,0,0,0"), "no row has all its prices"),
    "no low": (as_text(DAILY, "Date,Open,High,Close", "{t:%F},{o},{h},{c}"), "no column for low"),
    "unknown headings": (
        as_text(DAILY, "Pvm,Eka,Ylin,Alin,Vika"),
        r"several columns could be the price \(Eka, Ylin",
    ),
    "lost headings": (
        as_text(DAILY, "Date,Close,Vol,,,", "{t:%F},{c},9," + BAR[:-4]),
        "have no heading",
    ),
    "short header": (as_text(DAILY, "Date,Note", "{t:%F},x,{c}"), "line 2: more cells"),
    "other order": (as_text(DAILY, "", "{t:%F},{c},{o},{h},{l}"), "outside the high and low"),
    "close first": (as_text(DAILY, "", "{t:%F},{c},{h},{l},{o}"), "close seems to come before"),
    "two tickers": (as_text(DAILY, "Date,Close,Close", "{t:%F},{o},{c}"), "several columns"),
    "two symbols": (
        "Date,Symbol,Close\n2023-01-02,A,1\n2023-01-03,B,2\n",
        "line 3: 'B' follows 'A'",
    ),
    "times lost": (as_text(HOURLY), "28 rows repeat a time"),
    "ticks": (
        "Time,Bid,Ask\n" + "".join(f"2023-01-02 10:00:{s * s:02}.5,1.1,1.2\n" for s in range(8)),
        "ticks",
    ),
    "bare ticks": (as_text(HOURLY, "", "{t},{l},{h}"), "ticks"),
    "some offsets": ("Time,Close\n2023-01-02 10:00Z,1\n2023-01-02 11:00,1\n", "no UTC offset"),
    "comma": ('Date,Close\n2023-01-02,"1,234"\n2023-01-03,"1,236"\n', "decimals or thousands"),
    "point": ("Date;Close;Var\n2023-01-02;1.234;0,5\n2023-01-03;1.236;0,2\n", "or thousands"),
    "other mark": (with_line(5, '2023-01-05,"150,1",151,149,150,9'), "line 5: '150,1' is not a"),
    "word": (with_line(5, "2023-01-05,about 150,151,149,150,9"), "line 5: 'about 150' is not a"),
    "extra cell": (with_line(5, "2023-01-05,150,1,151,149,150,9"), "line 5: more cells"),
    "late extra cell": (with_line(350, "2030-01-05,150,1,151,149,150,9", 400), "line 350: more"),
    "cut short": (with_line(31, "2023-02-10,150,151,149,15"), "line 31: fewer cells"),
    "other separator": (with_line(2, "2023-01-02;150;151;149;150;9"), "line 2: .* is not a date"),
    "minutes or hours": (
        as_text(HOURLY[:9], "Date,Time,Close", "{t:%F},{t.hour},{c}"),
        "line 2: .* is not a date",
    ),
    "dates that run out": (
        as_text(DAILY[:5]) + as_text(DAILY[5:], "", "," + BAR),
        "line 7: '' is not a date",
    ),
    "dates that begin late": (
        as_text(DAILY[:25], row="########," + BAR) + as_text(DAILY[25:], ""),
        "line 22: '########' is not a date",
    ),
    "a time with no date": (
        as_text(HOURLY, "Date,Time,Close", "{t:%F},{t:%R},{c}") + ",06:00,150\n",
        "line 32: '06:00' is not a date",
    ),
    "shifted": ("Date,Close\n2023-01-02,1\n,2023-01-03,2\n2023-01-04,1\n", "line 3: more cells"),
    "shifted into a blank": (
        "Date,Close,Note\n2023-01-02,1,\n,2023-01-03,2\n2023-01-04,1,\n",
        "line 3: '' is not a date",
    ),
    "other separator before the date": (
        "Pair,Date,Close\nA,2023-01-02,1\nA;2023-01-03;2\nA,2023-01-04,1\n",
        "line 3: fewer cells",
    ),
    "two opens": (as_text(DAILY, HEADER + ",Open", "{t:%F}," + BAR + ",{c}"), "several columns"),
    "open quote": (with_line(5, '2023-01-05,150,151,149,150,"9'), "line 5: a quote"),
    "NUL": (with_line(5, "2023-01-05,150,151,149,15\x000,9"), "line 5: .*not text"),
    "late header": (as_text(DAILY[:9], "") + as_text(DAILY[9:]), "line 10: bars stand above"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_message_names_the_file_the_cause_and_a_remedy(read, case):
    content, cause = REFUSED[case]
    with pytest.raises(ValueError, match=rf"^\S*prices\.csv\b.*{cause}.*; \w.*\Z"):
        read(content)


def test_a_row_that_ends_before_its_close_is_dropped_and_counted(read):
    prices = read(with_line(31, "2023-02-10,150,151"))
    assert len(prices) == 29
    assert prices.attrs["notes"] == ["dropped 1 bar with a missing or non-positive price"]


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(ValueError, match=r"absent\.csv: no such file"):
        read_prices(tmp_path / "absent.csv")
    with pytest.raises(ValueError, match="is a folder"):
        read_prices(tmp_path)


def test_workbook_with_several_sheets_of_prices(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name in ("GBPJPY", "EURUSD"):
            DAILY.to_excel(book, sheet_name=name)
    with pytest.raises(ValueError, match=r"several sheets hold prices \(GBPJPY, EURUSD\)"):
        read_prices(tmp_path / "book.xlsx")


def test_file_past_the_limit_is_refused_before_it_is_loaded(tmp_path, monkeypatch):
    for module in (refusals, sources):
        monkeypatch.setattr(module, "MAX_BARS", 1_000_000)
    path = tmp_path / "long.csv"
    path.write_text("2023-01-02,1.5,1.5,1.5,1.5\n" * 1_100_000)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="over the limit of 1,000,000 bars"):
            read_prices(path)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 2


def damaged(content, chance):
    """One byte is deleted, replaced or added, or the file is cut there."""
    place = chance.randrange(len(content))
    byte = bytes([chance.choice(b'07,;.:-/"\t\n\0 xe\xff')])
    before, after = content[:place], content[place + 1 :]
    return chance.choice(
        [before + after, before + byte + after, before + byte + content[place:], before]
    )


@pytest.mark.parametrize(
    ("bars", "text"),
    [
        (
            DAILY,
            as_text(DAILY, HEADER + ",Volume", "{t:%m/%d/%Y},{o:.3f},{h:.3f},{l:.3f},{c:.3f},9"),
        ),
        (DAILY, as_text(DAILY).replace(",", ";").replace(".", ",")),
        (
            DAILY,
            as_text(DAILY, "Date,Price,Open,High,Low", '"{t:%b %d, %Y}","{c}","{o}","{h}","{l}"'),
        ),
        (HOURLY, as_text(HOURLY, "", "{t:%Y.%m.%d},{t:%H:%M}," + BAR + ",9")),
        (HOURLY, as_text(HOURLY, HEADER, "{unix}," + BAR)),
    ],
    ids=["month first", "decimal commas", "quoted", "no header", "Unix times"],
)
def test_damage_is_refused_or_changes_only_the_bar_that_it_touches(read, bars, text):
    chance = random.Random(0)
    true_bars = set(bars.itertuples())
    for _ in range(100):
        content = damaged(text.encode(), chance)
        try:
            prices = read(content, dayfirst=False)
        except InputError as error:
            assert len(str(error).splitlines()) == 1
        else:
            assert len(set(prices.iloc[:, :4].itertuples()) - true_bars) <= 1, content
            assert len(prices) >= content.count(b"\n") - 3, content
