import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import gp_backtrader as gp
from gp_backtrader.research.bar_age import bar_age
from gp_backtrader.research.resizing import resized
from gp_backtrader.research.todays_order import todays_order
from gp_backtrader.study.checks import checked_study
from tests.markets import ROOT, any_settings, markets, portfolios, random_walk
from tests.prices.yahoo_stand_in import yahoo  # noqa: F401

NOW = np.datetime64("2030-01-01", "us")


@pytest.fixture(scope="module")
def reversal(gbpjpy):
    """A trade of the default backtest that turned a position round, and whose lot was cut."""
    trades = gp.backtest(gbpjpy).trades
    turned = trades["entry_time"] == trades["exit_time"].shift()
    return trades[turned & trades["lot_cut"] & (trades["losses"] == 1)].iloc[0]


def test_it_prints_the_backtests_next_trade(cli, reversal):
    command = f"order --end {reversal.entry_time:%Y-%m-%d}"
    summary, text = cli(f"{command} --json").json, cli(command).out
    close, entry = summary["orders"]
    assert (close["action"], entry["action"]) == ("close", "open")
    assert (entry["side"], entry["lots"], entry["price"]) == (reversal.side, reversal.lots, None)
    assert summary["symbols"][0]["vote"] == reversal.vote
    assert f"This assumes a {close['side']} of {close['lots']:.2f} lots" in text
    deal = "Buy" if reversal.side == "long" else "Sell"
    assert f"{deal} {reversal.lots:.2f} lots at market." in text
    assert f"The base lot is {reversal.base_lot:.2f}," in text
    assert "cut by 33% for 1 loss, as ATR is forecast to rise" in text
    assert "simulated account" in text and "STALE" in text and "lost money in" in text


def test_a_balance_sizes_the_lot_as_on_paper(cli, reversal):
    # A tenth of 60,000 pounds margins 1.8 lots at 1:30, and one loss takes a third of that.
    command = f"order --end {reversal.entry_time:%Y-%m-%d} --balance"
    assert cli(f"{command} 60000 --json").json["orders"][-1]["lots"] == 1.2
    assert "lot_max lowers it to 1.00." in cli(f"{command} 60000 --lot-max 1").out
    assert "lot_min raises it to 0.01" in cli(f"{command} 300").out
    poor = cli(f"{command} 20").out
    assert "Skip the entry" in poor and "Buy" not in poor and "Sell" not in poor


@pytest.mark.parametrize("balance", ["0", "-5", "nan", "inf", "much"])
def test_a_bad_balance(cli, balance):
    assert "--balance" in cli(f"order --balance {balance}").err


@settings(max_examples=120)
@given(st.one_of(markets, portfolios()), any_settings)
def test_resizing_for_the_simulated_equity_changes_nothing(prices, chosen):
    # A backtest's final equity has paid to close its positions, so there must be no costs.
    free = {"spread": 0, "bar_spread": False, "slippage": 0, "commission": 0}
    study = checked_study(prices, {}, {"open_threshold": 1, "target": 5} | chosen | free)
    today = todays_order(study, None, NOW)
    last_closes, readings, _ = zip(*today.symbols, strict=True)
    assume(len({reading.time for reading in readings}) == 1 and today.equity > 0)
    again = resized(last_closes, readings, study.settings, today.equity, today.equity)
    assert repr(again) == repr(list(last_closes))


def test_a_spent_account_does_not_suppress_the_order(cli, gbpjpy):
    spent = gp.backtest(gbpjpy, lots=1, decrease_factor=0)
    assert spent.ledger.last_closes[0].is_skipped
    for balance in ("", "--balance 10000"):
        summary = cli(f"order --lots 1 --decrease-factor 0 --json {balance}").json
        [symbol] = summary["symbols"]
        assert (
            not symbol["is_skipped"] and (symbol["position"] or summary["orders"][0])["lots"] == 1
        )
        assert summary["replayed_from"] > "2000" and summary["replayed_from"] in str(
            summary["notes"]
        )


def test_waiting_entries_and_stop_moves_are_put_in_words(gbpjpy, cli):
    flags, said = "--start 2023 --entry-offset 60 --expiry 2 --trail 40 --stop 300", ""
    for day in gbpjpy.loc["2023-02-01":"2023-03-01"].index:
        said += cli(f"order {flags} --end {day:%Y-%m-%d}").out
    for words in ("limit order at", "good for 2 bars", "a waiting", "Cancel the", "Move the stop"):
        assert words in said


def test_stored_findings_are_told_only_of_the_same_settings_and_prices(cli):
    prices = random_walk(0, 700)
    prices[:600].to_csv("GBPJPY.csv")
    verdict = cli("optimize --data GBPJPY.csv --past 5,30 --shuffles 19 --out o --json").json
    prices.to_csv("GBPJPY.csv")
    summary = cli("order --settings o/run.json --balance 500 --json").json
    assert verdict["verdict"]["conclusion"] in summary["findings"][1]
    assert summary["symbols"][0]["time"] == f"{prices.index[-1]:%Y-%m-%d}"
    assert summary["settings"] == verdict["best"]["settings"]

    changes = ["--stop 50", "--spread 9", "--data bundled", "--data bundled --symbol EURUSD"]
    for change in changes:
        findings = cli(f"order --settings o/run.json --json {change}").json["findings"]
        assert "lost money in" in findings[0] and "No verdict" in findings[-1]


def test_a_winner_that_was_run_again_is_still_marked(cli):
    cli("optimize --past 5,30 --shuffles 0 --out o")
    cli("run --settings o/run.json --out r")
    opening, years, mark = cli("order --settings r/run.json --json").json["findings"]
    assert "stored run" in opening and "lost money in" in years and "hindsight" in mark


def test_a_walks_next_settings_are_traded_and_forecast(cli):
    walk = cli("walk-forward --past 5,30 --end 2001 --shuffles 9 --out w --json").json
    summary = cli("order --settings w/run.json --json").json
    assert summary["settings"]["past"] == walk["next_settings"]["past"]
    assert walk["verdict"]["conclusion"] in summary["findings"][1]
    forecast = cli("forecast --settings w/run.json --json").json
    assert forecast == cli(f"forecast --past {walk['next_settings']['past']} --json").json
    assert forecast["vote"] == summary["symbols"][0]["vote"]


def test_one_of_several_stored_settings_must_be_chosen(cli):
    cli("run --no-years --out r")
    assert "choose it with --kernel" in cli("order --settings r/run.json").err
    assert cli("order --settings r/run.json --kernel linear").status == 0


def test_several_symbols(cli):
    prices = {symbol: gp.bundled_prices(symbol) for symbol in ("GBPJPY", "EURUSD")}
    expected = gp.backtest(prices, target=1, stop=1, start="2023").next_orders
    found = cli("order --symbol GBPJPY,EURUSD --target 1 --stop 1 --start 2023 --json").json[
        "orders"
    ]
    assert len(found) and pd.DataFrame(found).astype(expected.dtypes).equals(expected)


@pytest.mark.parametrize(
    ("freq", "now", "hours", "is_stale"),
    [
        ("B", "2021-03-29 23:00", 71, False),  # Friday's bar serves all Monday.
        ("B", "2021-03-30 01:00", 73, True),
        ("D", "2021-03-28 01:00", 25, True),  # Unless weekends trade.
        ("D", "2021-03-26 18:00", -6, False),
    ],
)
def test_a_bars_age(freq, now, hours, is_stale):
    [market] = checked_study(random_walk(0, 90, freq=freq), {}, {}).markets
    age = bar_age(market, np.datetime64("2021-03-26", "us"), np.datetime64(now, "us"))
    assert age == (hours, is_stale, False)


@pytest.mark.parametrize(("hours", "is_told"), [(2, True), (30, False)])
def test_a_file_saved_during_its_last_bar_is_told_of(cli, hours, is_told):
    prices = random_walk(0, 90, freq="4h")
    prices.to_csv("GBPJPY.csv")
    os.utime(Path("GBPJPY.csv"), (0, prices.index[-1].timestamp() + 3600 * hours))
    assert ("UNFINISHED" in cli("order --data GBPJPY.csv").out) == is_told


def test_yahoo_is_asked_again_unless_told_not_to(cli, yahoo):  # noqa: F811
    counts = []
    for flag in ("", "", "--no-refresh"):
        assert cli(f"order --data yahoo {flag}").status == 0
        counts.append(len(yahoo.requests))
    assert 0 < counts[0] < counts[1] == counts[2]


@pytest.mark.parametrize("command", ["order", "export"])
def test_help_is_grouped_and_loads_no_heavy_library(command):
    code = (
        f"import sys; from gp_backtrader.cli.main import main; main(['{command}', '--help']); "
        "assert not {'numpy', 'pandas'} & set(sys.modules)"
    )
    text = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, encoding="utf-8")
    assert "Settings file:" in text and "Sizing:" in text
