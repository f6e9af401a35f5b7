"""Which engine runs what."""

import pytest

import gp_backtrader as gp
from gp_backtrader.engines.cerebro import BacktraderEngine
from tests.markets import YEAR_2023, random_walk


class Mine(gp.GPVoteStrategy):
    pass


def test_auto_takes_the_quicker_but_the_articles_year_runs_in_backtrader(gbpjpy):
    assert gp.backtest(gbpjpy, **YEAR_2023).engine == "backtrader"
    assert gp.backtest(gbpjpy).engine == "compiled"
    assert gp.backtest(gbpjpy, engine="compiled", **YEAR_2023).engine == "compiled"
    assert gp.optimize(random_walk(1, 300), {"past": range(2, 35)}).engine == "compiled"


def test_only_backtrader_runs_a_subclass():
    prices = random_walk(1, 600)
    assert gp.backtest(prices, strategy=Mine).engine == "backtrader"
    with pytest.raises(gp.InputError, match="write it as a signal"):
        gp.backtest(prices, strategy=Mine, engine="compiled")


def test_a_winner_is_checked_in_backtrader_on_a_bounded_stretch(gbpjpy, monkeypatch):
    replayed, ledger = [], BacktraderEngine.ledger

    def watched(engine, study, progress=None):
        replayed.append(study.bars)
        return ledger(engine, study, progress)

    monkeypatch.setattr(BacktraderEngine, "ledger", watched)
    best = gp.optimize(gbpjpy, {"past": [5, 20]}).best
    assert replayed == [1_000] and len(best.equity) > 6_000
