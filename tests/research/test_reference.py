"""The ten reference ledgers, which were worked out apart from this code."""

import json

import pandas as pd
import pytest

import gp_backtrader as gp
from tests.markets import SHARED, YEAR_2023, assert_same_stats, needs_shared

NAMES = ["bundled_matern", "bundled_linear", "bundled_exits", "broker_matern", "broker_linear"]
NAMES += [
    "broker_listing_sizer",
    "broker_exits",
    "broker_gp_trail",
    "broker_loss_cut",
    "broker_ruin",
]


@needs_shared
@pytest.mark.parametrize("name", NAMES)
def test_both_engines_reproduce_the_ledger(gbpjpy, name):
    case = json.loads((SHARED / "reference" / "ledgers.json").read_text())[name]
    prices = gbpjpy if case["data"] == "bundled" else gp.read_prices(SHARED / case["data"])
    market = {key: case[key] for key in ("symbol", "start", "end")} | case["settings"]
    result = gp.backtest(prices, **market)

    times = ["entry_time", "exit_time"]
    expected = pd.read_csv(SHARED / "reference" / f"{name}.csv", parse_dates=times)
    found = result.trades[expected.columns]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=0, atol=1e-6)
    for stat in ("trades", "skipped_entries", "final_equity", "max_drawdown_pct", "sharpe"):
        value = float("nan") if case[stat] is None else case[stat]
        assert result.stats[stat] == pytest.approx(value, abs=1e-6, nan_ok=True)
    assert_same_stats(
        gp.optimize(prices, {}, engine="compiled", **market).table.iloc[0], result.stats
    )


def test_the_headline_figures(gbpjpy):
    result = gp.backtest(gbpjpy, **YEAR_2023)
    years = result.years.loc[2000:2025]
    assert round(result.stats["return_pct"]) == 68
    assert years["whole"].all() and not result.years.loc[1999, "whole"]
    assert (years["net_profit"] < 0).sum() == 18
    assert years["return_pct"].idxmax() == 2023
    assert_same_stats(years.loc[2008], gp.backtest(gbpjpy, start="2008", end="2008").stats)
    assert "lost money in 18 of the 26" in repr(result)
