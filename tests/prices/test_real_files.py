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
