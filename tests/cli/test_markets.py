"""Flags for several symbols, costs, signals and longer bars do what the Python calls do."""

from pathlib import Path

import pandas as pd
import pytest

import gp_backtrader as gp
from tests.cli.conftest import figures
from tests.markets import YEAR_2023, random_walk


def equities(answer):
    return [stats["final_equity"] for stats in figures(answer.json)]


def equity(prices, **settings):
    return pytest.approx(gp.backtest(prices, **settings).stats["final_equity"], rel=1e-12)


def test_a_portfolio_of_bundled_pairs_with_costs_by_symbol(cli):
    prices = {symbol: gp.bundled_prices(symbol) for symbol in ("GBPJPY", "EURUSD")}
    expected = [equity(prices, spread={"GBPJPY": 2.5, "EURUSD": 0.8}, **YEAR_2023)]
    words = "--kernel matern --symbol GBPJPY,EURUSD --spread GBPJPY=2.5,EURUSD=0.8"
    assert equities(cli(f"run {words} --out a --json")) == expected
    assert equities(cli("run --settings a/run.json --json")) == expected
    assert "\nEURUSD " in cli(f"run {words}").out.replace("\n ", "\n")


def test_all_is_the_28_pairs(cli):
    [run] = cli("run --symbol all --kernel ou --no-years --json").json["runs"]
    assert len({row["symbol"] for row in run["by_symbol"]}) == 28
    assert sum(row["net_profit"] for row in run["by_symbol"]) == pytest.approx(
        run["stats"]["net_profit"]
    )


def test_each_data_adds_a_symbol_or_more_of_one(cli):
    prices = {"GBPJPY": random_walk(1, 150), "USDJPY": random_walk(2, 150, symbol="USDJPY")}
    prices["GBPJPY"][:70].to_csv("GBPJPY_1.csv")
    prices["GBPJPY"][70:].to_csv("GBPJPY_2.csv")
    prices["USDJPY"].to_csv("USDJPY.csv")
    words = "--kernel matern --data GBPJPY_1.csv --data USDJPY.csv --data GBPJPY_2.csv"
    assert equities(cli(f"run {words} --out a --json")) == [equity(prices)]
    assert equities(cli("run --settings a/run.json --json")) == [equity(prices)]


def test_costs_side_by_side_and_leverage_as_brokers_write_it(cli, gbpjpy):
    answer = cli("run --kernel matern --spread 1,2,4 --leverage 1:100 --json")
    assert equities(answer) == [
        equity(gbpjpy, spread=spread, leverage=100, **YEAR_2023) for spread in (1, 2, 4)
    ]


def test_dated_swaps(cli, gbpjpy):
    Path("swaps.csv").write_text("date,long,short\n2022-01-01,1.5,-2\n2023-07-01,2.5,-3\n")
    dates = pd.to_datetime(["2022-01-01", "2023-07-01"])
    swaps = {"swap_long": pd.Series([1.5, 2.5], dates), "swap_short": pd.Series([-2, -3], dates)}
    expected = [equity(gbpjpy, **swaps, **YEAR_2023)]
    assert equities(cli("run --kernel matern --swaps swaps.csv --out a --json")) == expected
    assert equities(cli("run --settings a/run.json --json")) == expected


def test_a_column_and_longer_bars(cli):
    hours = random_walk(3, 600, "closes", freq="h")["close"]
    pd.DataFrame({"mine": hours, "other": hours[::-1].to_numpy()}).to_csv("two.csv")
    words = "run --kernel matern --data two.csv --symbol GBPJPY --timeframe H4"
    assert "--column" in cli(words).err
    expected = [equity(gp.as_prices(hours, "GBPJPY", timeframe="H4"))]
    assert equities(cli(f"{words} --column mine --out a --json")) == expected
    assert equities(cli("run --settings a/run.json --json")) == expected


IDEAS = """
def with_the_trend(prices, votes, trend=100):
    above = prices["close"] > prices["close"].rolling(trend).mean()
    return votes.where((votes > 0) == above, 0)

def peeking(prices, votes):
    return votes.shift(-1)
"""


def test_a_signal_and_its_own_settings(cli, gbpjpy):
    Path("ideas.py").write_text(IDEAS)
    names = {}
    exec(IDEAS, names)
    signal = "--signal ideas.py:with_the_trend"
    answer = cli(f"optimize {signal} --trend 20,50 --shuffles 3 --out o --json")
    sweep = gp.optimize(gbpjpy, {"trend": [20, 50]}, signal=names["with_the_trend"], **YEAR_2023)
    assert answer.json["verdict"]["sentences"] == list(sweep.verdict(3).sentences)
    assert "give it with --signal" in cli("run --settings o/run.json").err
    winner = cli(f"run --settings o/run.json {signal} --json")
    assert equities(winner) == [sweep.table["final_equity"][0]]
    assert "looks ahead" in cli("run --signal ideas.py:peeking").err
    assert "did you mean 'peeking'" in cli("run --signal ideas.py:peking").err


def test_lists_compare_kernels_as_forecasters(cli, gbpjpy):
    rows = cli("forecast --kernel linear,matern --start 2020 --json").json["skill"]
    table = gp.skill(gbpjpy, {"kernel": ["linear", "matern"]}, start="2020")
    assert [row["crps"] for row in rows] == table["crps"].tolist()
    assert "no change" in cli("forecast --kernel linear,matern").out


def test_one_symbols_files_must_be_of_one_time_frame(cli):
    random_walk(1, 100).to_csv("GBPJPY_old.csv")
    random_walk(2, 100, freq="4h").shift(freq="200D").to_csv("GBPJPY_new.csv")
    error = cli("run --data GBPJPY_old.csv --data GBPJPY_new.csv").err
    assert "GBPJPY_new.csv has H4 bars, and GBPJPY_old.csv has D1" in error
