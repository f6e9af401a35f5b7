"""What an editor, a type checker and `print` make of the public names."""

import inspect
import re

import mypy.api
import pytest

import gp_backtrader as gp
from tests.markets import ROOT, random_walk

TYPED = """
import gp_backtrader as gp
prices = gp.bundled_prices()
gp.backtest(prices, kernel="linear", past=10, stop=50, spread={"GBPJPY": 1.0}).verdict().p_value
gp.optimize(prices, {"past": [5, 10]}, objective="sortino", method="evolve").best.stats
gp.backtest(prices, signal=lambda prices, votes, trend=5: votes, trend=10)
gp.backtest(prices, kernal="linear")  # Wrong.
gp.backtest(prices, past="x")  # Wrong.
gp.backtest(prices, train=100)  # Wrong.
gp.optimize(prices, pick="best of all")  # Wrong.
gp.walk_forward(prices, anchord=True)  # Wrong.
gp.forecast(prices["close"], kernal="linear")  # Wrong.
gp.bakctest(prices)  # Wrong.
"""


def test_a_type_checker_flags_a_wrong_setting(monkeypatch, tmp_path):
    monkeypatch.chdir(ROOT)
    (tmp_path / "typed.py").write_text(TYPED)
    report, _, _ = mypy.api.run(["--follow-imports=silent", str(tmp_path / "typed.py")])
    flagged = {int(line) for line in re.findall(r"typed.py:(\d+): error", report)}
    lines = enumerate(TYPED.splitlines(), 1)
    assert flagged == {number for number, line in lines if line.endswith("Wrong.")}


@pytest.mark.parametrize("name", gp.__all__)
def test_public_names_document_their_arguments(name):
    public = getattr(gp, name)
    assert public.__doc__
    if inspect.isfunction(public):
        for argument in inspect.signature(public).parameters:
            assert re.search(rf"\b{argument}\b", public.__doc__), argument


def test_every_result_prints_readably():
    prices, grid = random_walk(1, 200), {"past": [5, 20]}
    result = gp.backtest(prices)
    for printed in map(
        repr,
        (
            result,
            result.buy_and_hold,
            result.verdict(3),
            gp.forecast(prices["close"]),
            gp.optimize(prices, grid),
            gp.walk_forward(prices, grid, train=100),
        ),
    ):
        assert not re.search(r"object at|array\(|\bnan\b", printed)
        assert 0 < len(printed.splitlines()) < 40
    assert f"{result.buy_and_hold.stats['final_equity']:,.2f}" in repr(result.buy_and_hold)
