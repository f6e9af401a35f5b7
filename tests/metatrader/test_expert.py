"""The exported source, compiled as C++, against our own votes, lots and trades."""

import io
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import gp_backtrader as gp
from gp_backtrader.metatrader.expert import expert_source
from gp_backtrader.rules import lots
from tests.markets import ROOT, frame

HERE = Path(__file__).parent
pytestmark = pytest.mark.skipif(
    not shutil.which("g++") and os.environ.get("GP_REQUIRE_CXX") != "1", reason="g++ is absent"
)


@pytest.fixture
def compiled(tmp_path):
    """Builds a program of this folder around some exported source, and feeds it rows."""

    def run(program, source, rows):
        (tmp_path / "exported.h").write_text(source)
        flags = ["-std=c++17", "-Wall", "-Werror", "-I", tmp_path, "-o", tmp_path / "program"]
        subprocess.run(["g++", *flags, HERE / program], check=True)
        text = "\n".join(" ".join(map(repr, row)) for row in rows)
        return subprocess.run([tmp_path / "program"], input=text, capture_output=True, text=True)

    return run


def arithmetic_of(result):
    return re.split("//---.*", expert_source(result.study).decode())[1]


def as_cpp(result):
    """MQL5 reaches through a pointer with a dot, and C++ with an arrow."""
    source = re.sub("#include.*", "", expert_source(result.study).decode())
    return re.sub(r"\b(signal|trailing|money|position)\.", r"\1->", source)


def table(answer):
    return np.loadtxt(io.StringIO(answer.stdout), ndmin=2)


def assert_our_votes_and_lots(compiled, prices, **settings):
    result, random = gp.backtest(prices, **settings), np.random.default_rng(0)
    [market], bars = result.study.markets, len(prices)
    equity, loss = 10 ** random.uniform(2, 7, bars), random.uniform(50, 900, bars)
    margin, losses = random.uniform(500, 5000, bars), random.integers(0, 5, bars)
    columns = [*market.ohlc[1:], equity, margin, loss, losses]
    rows = list(zip(*(column.tolist() for column in columns), strict=True))

    contract, expected = market.terms.contract, []
    votes, rises = result.forecasts["vote"], result.atr_forecasts_of(market)["rises"]
    for vote, atr_rises, row in zip(votes, rises, rows[-len(votes) :], strict=True):
        equity, margin, loss, losses = row[3:]
        by_margin = lots.steps_like_wizard(contract, 10, margin / 100, equity)
        by_risk = lots.steps_by_risk(contract, 2, loss / 100_000, equity)
        kept = lots.share_kept(losses, 3, atr_rises)
        sizes = (lots.units_for(contract, steps * kept) / 100_000 for steps in (by_margin, by_risk))
        expected.append([vote, *sizes])
    found = table(compiled("every_bar.cpp", arithmetic_of(result), rows))
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("vote", ["changes", "levels", "probability"])
@pytest.mark.parametrize("kernel", ["linear", "matern", "rbf", "ou", "linear+matern*rbf"])
def test_our_vote_and_lot_at_every_bar(compiled, gbpjpy, kernel, vote):
    assert_our_votes_and_lots(compiled, gbpjpy, kernel=kernel, vote=vote)


@pytest.mark.parametrize(
    "settings",
    [
        {"past": 2, "horizon": 2, "atr_period": 1, "atr_rule": "changes"},
        {"past": 90, "horizon": 30, "noise": 0.01, "nu": 0.8, "vote": "probability"},
        {"atr_rule": "always", "vote": "levels", "length_scale": 1.5, "noise": 0.1},
    ],
)
def test_on_bars_with_a_range(compiled, settings):
    prices = gp.read_prices(ROOT / "data" / "sample_GBPJPY_H4.csv")
    assert_our_votes_and_lots(compiled, prices, **settings)


@pytest.mark.parametrize("vote", ["changes", "probability"])
def test_flat_and_straight_prices(compiled, vote):
    prices = frame([150.0] * 50 + [150 + bar / 10 for bar in range(50)] + [155.0] * 50)
    assert_our_votes_and_lots(compiled, prices, vote=vote, noise=0.001)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"loss_window": 4, "loss_cut": 1, "atr_rule": "always"},
        {"vote": "probability", "noise": 1, "open_threshold": 30, "close_threshold": 20},
        {"risk": 0.5, "stop": 150, "target": 220, "kernel": "linear"},
        {"lots": 2.5, "decrease_factor": 0, "loss_cut": 0},  # Which it soon cannot margin.
    ],
)
def test_the_whole_expert_makes_our_entries(compiled, gbpjpy, settings):
    result = gp.backtest(gbpjpy, like_wizard=True, spread=0, stop_out=0, **settings)
    answer = compiled("tester.cpp", as_cpp(result), [[close] for close in gbpjpy["close"]])
    found, trades = table(answer), result.trades
    sizes = trades["lots"].where(trades["side"] == "long", -trades["lots"])
    expected = np.column_stack([gbpjpy.index.get_indexer(trades["entry_time"]), sizes])
    assert len(expected) > 1
    np.testing.assert_allclose(found[found[:, 0] < len(gbpjpy) - 1], expected, rtol=0, atol=1e-9)


def test_the_library_gets_the_inputs_that_the_stand_ins_do_not_act_on(compiled, gbpjpy):
    result = gp.backtest(gbpjpy[:99], entry_offset=-12.5, expiry=7, trail=40)
    assert compiled("tester.cpp", as_cpp(result), []).stderr == "-12.5 7 40 0\n"


def test_it_will_not_start_with_other_weights_or_another_pip(compiled, gbpjpy):
    source = as_cpp(gp.backtest(gbpjpy[:99])).replace('GP_Past = "20"', 'GP_Past = "30"')
    answer = compiled("tester.cpp", source, [])
    assert answer.returncode == 1 and "built in" in answer.stderr
    answer = compiled("tester.cpp", as_cpp(gp.backtest(gbpjpy[:99], pip=0.1, stop=5)), [])
    assert answer.returncode == 1 and "pip is not 0.1" in answer.stderr
