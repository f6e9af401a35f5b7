"""Real exports, which belong to their vendors and so live outside the repository."""

import json

import pandas as pd
import pytest

from gp_backtrader.prices.reader import read_prices
from tests.markets import SHARED, needs_shared

FOLDER = SHARED / "prices"
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8")) if FOLDER.is_dir() else {}

pytestmark = needs_shared


@pytest.mark.parametrize("name", EXPECTED)
def test_reads_as_expected_with_no_options(name):
    expected = EXPECTED[name]
    prices = read_prices(FOLDER / name).iloc[:, :4]
    assert len(prices) == expected["rows"]
    for row, (time, *bar) in ((0, expected["first"]), (-1, expected["last"])):
        assert prices.index[row] == pd.Timestamp(time)
        assert list(prices.iloc[row]) == pytest.approx(bar, abs=1e-8)
    assert list(prices.sum()) == pytest.approx(expected["sums"], abs=1e-4)
    assert prices.attrs.get("symbol", expected["symbol"]) == expected["symbol"]


def test_repair_brings_yahoo_near_a_brokers_closes():
    broker = read_prices(FOLDER / "mt5_api/GBPJPY_D1.csv")["close"]["2023":"2023"]

    def pips_away(repair):
        yahoo = read_prices(FOLDER / "yahoo_web/GBPJPY=X.csv", repair=repair)["close"]
        return 100 * (yahoo - broker).abs().median()

    assert pips_away(repair=False) > 60
    assert pips_away(repair=True) < 15


GBPJPY, EURUSD = ("GBPJPY", 191.225, 187.849), ("EURUSD", 1.19739, 1.1975)
DAILY_CASES = [
    *((path.name, None, GBPJPY) for path in SHARED.glob("cases/files/[gGprsy]*GBPJPY*")),
    *((path.name, None, EURUSD) for path in SHARED.glob("cases/files/*EURUSD*")),
    ("pair_column.csv", None, GBPJPY),
    ("ecb_wide.csv", "USD", (None, *EURUSD[1:])),
    ("shift_jis_bank_quote.csv", "GBP", (None, *GBPJPY[1:])),
]


@pytest.mark.parametrize(("name", "column", "expected"), sorted(DAILY_CASES))
def test_daily_cases(name, column, expected):
    prices = read_prices(SHARED / "cases/files" / name, column=column)
    assert list(prices.index) == list(pd.bdate_range("2024-03-04", "2024-03-13"))
    assert (prices.attrs.get("symbol"), *prices["close"].iloc[[0, -1]]) == expected


@pytest.mark.parametrize(
    ("name", "first", "freq"),
    [
        ("mixed_unix_COINUSD.csv", "2024-03-01", "D"),
        ("hour_am_pm_COINUSD.csv", "2024-03-01 09:00", "h"),
        ("zipped_GBPJPY_M1.zip", "2024-03-04 10:00", "min"),
    ],
)
def test_cases_of_times(name, first, freq):
    times = read_prices(SHARED / "cases/files" / name).index
    assert list(times) == list(pd.date_range(first, periods=8, freq=freq))


def test_the_pegged_case_is_read_as_written():
    path = SHARED / "cases/runs/pegged_USDTUSD.csv"
    assert read_prices(path)["close"].tolist() == pd.read_csv(path)["close"].tolist()
