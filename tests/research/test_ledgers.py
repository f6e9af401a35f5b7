"""The ledgers, which were worked out apart from this code."""

import json

import pandas as pd
import pytest

import gp_backtrader as gp
from tests.markets import ENGINES, SHARED, YEAR_2023, assert_same_stats, needs_shared

LEDGERS = SHARED / "ledgers"
CASES = json.loads((LEDGERS / "ledgers.json").read_text()) if SHARED.is_dir() else {"absent": {}}


@needs_shared
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", CASES)
def test_both_engines_reproduce_the_ledger(name, engine):
    case = CASES[name]
    prices = {
        symbol: gp.bundled_prices(symbol) if data == "bundled" else gp.read_prices(SHARED / data)
        for symbol, data in case["data"].items()
    }
    result = gp.backtest(prices, engine=engine, **case["settings"])

    expected = pd.read_csv(LEDGERS / f"{name}.csv", parse_dates=["entry_time", "exit_time"])
    found = result.trades[expected.columns]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=0, atol=1e-6)
    for stat in ("trades", "skipped_entries", "final_equity", "max_drawdown_pct", "sharpe"):
        value = float("nan") if case[stat] is None else case[stat]
        assert result.stats[stat] == pytest.approx(value, abs=1e-6, nan_ok=True)


def test_the_headline_figures(gbpjpy):
    result = gp.backtest(gbpjpy, **YEAR_2023)
    years = result.years.loc[2000:2025]
    assert round(result.stats["return_pct"]) == 68
    assert years["whole"].all() and not result.years.loc[1999, "whole"]
    assert (years["net_profit"] < 0).sum() == 18
    assert years["return_pct"].idxmax() == 2023
    assert_same_stats(years.loc[2008], gp.backtest(gbpjpy, start="2008", end="2008").stats)
    assert "lost money in 18 of the 26" in repr(result)
