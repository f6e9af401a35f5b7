from itertools import islice

import pandas as pd
import pytest

import gp_backtrader as gp
from benchmarks.markets import market
from gp_backtrader.research.luck.shuffles import shuffled_markets
from tests.markets import random_walk

PRICES = random_walk(41, 400)
GRID = {"kernel": ["linear", "matern"], "past": [5, 20]}
FOLDS = {"train": 120, "test": 70, "swap_long": 3}


@pytest.mark.parametrize("engine", ["compiled", "optstrategy"])
@pytest.mark.parametrize("anchored", [False, True])
def test_each_fold_is_a_sweep_and_then_a_backtest(anchored, engine):
    walk = gp.walk_forward(PRICES, GRID, anchored=anchored, engine=engine, **FOLDS)
    assert walk.folds["start"].tolist() == PRICES.index[[154, 224, 294, 364]].tolist()
    assert walk.equity.index.tolist() == PRICES.index[154:].tolist()
    cash, trades = 10_000, []
    for number, fold in enumerate(walk.folds.itertuples()):
        first, last = PRICES.index[[34 if anchored else 34 + 70 * number, 153 + 70 * number]]
        best = gp.optimize(PRICES, GRID, start=first, end=last, swap_long=3).table.iloc[0]
        chosen = {"kernel": fold.kernel, "past": fold.past}
        assert chosen == best[list(GRID)].to_dict()
        assert fold.in_sample == pytest.approx(best["sharpe"])

        result = gp.backtest(
            PRICES, start=fold.start, end=fold.end, cash=cash, swap_long=3, **chosen
        )
        assert walk.equity[fold.start : fold.end].equals(result.equity)
        assert fold.out_of_sample == result.stats["sharpe"]
        cash = result.stats["final_equity"]
        trades.append(result.trades)
    pd.testing.assert_frame_equal(walk.trades, pd.concat(trades, ignore_index=True))
    assert walk.stats["final_equity"] == pytest.approx(10_000 + walk.trades["profit"].sum())


@pytest.mark.parametrize(("cut", "folds"), [(224, 1), (294, 2)])
def test_it_cannot_see_ahead(cut, folds):
    changed = PRICES.copy()
    changed.iloc[cut:] = random_walk(42, 400 - cut).to_numpy()
    before, after = (gp.walk_forward(prices, GRID, **FOLDS) for prices in (PRICES, changed))
    assert before.folds[:folds].equals(after.folds[:folds]) and not before.folds.equals(after.folds)
    assert before.equity[: cut - 154].equals(after.equity[: cut - 154])


def test_the_promise_keeps_up_the_pace_of_training():
    walk = gp.walk_forward(PRICES, {"past": [20]}, train=183, test=183)
    trained = gp.backtest(PRICES[:217]).stats["final_equity"]
    assert walk.promise.iloc[[0, -1]].tolist() == pytest.approx([10_000, trained])


def test_ruin_ends_the_walk():
    wild = random_walk(1, 400, volatility=0.05)
    walk = gp.walk_forward(wild, GRID, percent=100, leverage=500, stop_out=0, **FOLDS)
    assert len(walk.folds) == 1 and walk.stats["ruined"]
    assert "ruined in fold 1" in repr(walk) and "no row qualified" in walk.notes[-1]


def test_too_few_bars_says_how_many():
    with pytest.raises(ValueError, match="536 are needed"):
        gp.walk_forward(PRICES, GRID, train=500)


def test_a_symbol_that_is_no_pair_is_told():
    notes = gp.walk_forward(random_walk(41, 400, symbol="GBPJYP"), GRID, **FOLDS).notes
    assert notes[0].startswith("GBPJYP is no currency pair")
    assert not any("Results begin" in note for note in notes)


def test_the_next_settings_win_the_latest_training_span():
    walk = gp.walk_forward(PRICES, GRID, **FOLDS)
    best = gp.optimize(PRICES, GRID, start=PRICES.index[-120], swap_long=3).table.iloc[0]
    assert walk.next_settings == best[list(GRID)].to_dict()


def test_its_verdict_reruns_the_whole_walk_on_each_shuffle():
    walk = gp.walk_forward(PRICES, GRID, **FOLDS)
    expected = [
        gp.walk_forward(shuffled.prices, GRID, **FOLDS).stats["sharpe"]
        for shuffled in islice(shuffled_markets(walk.whole_study, 2), 4)
    ]
    verdict = walk.verdict(4, seed=2)
    assert verdict.shuffled_winners == pytest.approx(expected)
    assert verdict.winner == walk.stats["sharpe"] and str(verdict) in " ".join(repr(walk).split())


def test_drift_is_no_edge_but_a_planted_one_is():
    def always_long(prices, votes):
        return votes * 0 + 100

    rising = PRICES.mul(1.003 ** pd.Series(range(400), PRICES.index), axis=0)
    rising.attrs = PRICES.attrs
    drift = gp.walk_forward(rising, GRID, signal=always_long, **FOLDS)
    assert drift.stats["sharpe"] > 3 and not drift.verdict(19).significant
    edge = gp.walk_forward(market("reverting", 2_500, seed=0), {"past": [2], "noise": [0.1, 1]})
    assert edge.verdict(19).significant


class Interrupted(gp.GPVoteStrategy):
    def next(self):
        if self.data.datetime.datetime() == PRICES.index[300]:
            raise KeyboardInterrupt
        super().next()


def test_ctrl_c_keeps_the_finished_folds(monkeypatch):
    monkeypatch.setattr("gp_backtrader.research.walk_forward._SECONDS_AT_ONCE", 0)
    with pytest.warns(RuntimeWarning, match="2 of 4 folds had finished when it was interrupted"):
        walk = gp.walk_forward(PRICES, GRID, strategy=Interrupted, jobs=1, **FOLDS)
    pd.testing.assert_frame_equal(walk.folds, gp.walk_forward(PRICES, GRID, **FOLDS).folds[:2])
    assert walk.next_settings is None and walk.verdict().conclusion == "Nothing to test"
