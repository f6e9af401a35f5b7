"""Why each trade was opened, sized and closed, as the page tells it."""

import numpy as np
import pytest

import gp_backtrader as gp
from gp_backtrader.report.contents import RunsReport, WalkReport
from gp_backtrader.report.page import run_page, walk_page
from gp_backtrader.report.page.forecasts import at_decisions, traded_forecasts
from gp_backtrader.wording import significant
from tests.markets import random_walk
from tests.report.pages import data_of, listed

pytestmark = pytest.mark.filterwarnings("error")


def told(run):
    """The trades, with the page's words on each."""
    page = run_page(RunsReport([run], years=False))
    marks = data_of(page, "timeline")["trades"][0]
    words = {name: marks[name] for name in ("opened", "sized", "closed")}
    return run.trades.assign(**words, kind=listed(page, "trades-0")["Exit reason"])


def same(texts, words, truth):
    """The words are said of exactly the right trades, and there are some."""
    return truth.any() and texts.str.contains(words, regex=False).tolist() == truth.tolist()


@pytest.mark.parametrize("shape", ["bars", "closes", "mixed"])
def test_a_trade_is_traced_to_the_close_that_decided_it(shape):
    run = gp.backtest(random_walk(0, 600, shape), vote="probability", open_threshold=1)
    [market], trades = run.study.markets, run.trades
    votes = at_decisions(traded_forecasts([run], market), market, trades["entry_time"])["vote"]
    assert votes.notna().mean() > 0.9
    assert votes.dropna().tolist() == trades["vote"][votes.notna()].tolist()


@pytest.mark.parametrize("atr_rule", ["levels", "changes"])
def test_the_atr_forecast_is_the_reason_for_a_cut_and_for_none(atr_rule):
    run = gp.backtest(random_walk(0, 400), atr_rule=atr_rule)
    trades = told(run)
    decided = run.atr_forecasts_of(run.study.markets[0]).shift().loc[trades["entry_time"]]
    rises, after_losses = decided["rises"].to_numpy(bool), trades["losses"] > 0
    assert same(trades["sized"], "was forecast to rise", after_losses & rises)
    assert same(trades["sized"], "was not forecast to rise", after_losses & ~rises)
    assert same(trades["sized"], "cut from", trades["lot_cut"])
    for words, rise in zip(trades["sized"], decided["rise"], strict=True):
        assert words == "" or significant(rise, 3) in words


def test_atr_is_not_blamed_for_what_it_did_not_decide():
    smallest = told(gp.backtest(random_walk(0, 200), lots=0.01))
    assert same(smallest["sized"], "leaves no room", smallest["losses"] > 0)
    always = told(gp.backtest(random_walk(0, 200), atr_rule="always"))
    assert same(always["sized"], "cut from", always["losses"] > 0)
    assert not always["sized"].str.contains("ATR").any()
    assert set(told(gp.backtest(random_walk(0, 200), decrease_factor=0))["sized"]) == {""}


def test_a_gap_and_a_bar_that_reached_both_levels_say_so():
    trades = told(gp.backtest(random_walk(0, 600), stop=40, target=40))
    stops, targets = (trades["reason"] == reason for reason in ("stop", "target"))
    gaps = stops & (trades["exit_price"] != trades["stop"])
    target_gaps = targets & (trades["exit_price"] != trades["target"])
    assert same(trades["closed"], "gapped through the stop", gaps)
    assert same(trades["closed"], "gapped through the target", target_gaps)
    assert same(trades["closed"], "reached both", trades["ambiguous"])
    assert same(trades["closed"], "price reached the stop", stops & ~gaps & ~trades["ambiguous"])
    assert same(trades["kind"], "gap", gaps | target_gaps)


def test_a_trailed_stop_says_so():
    prices = random_walk(0, 600)
    trades = told(gp.backtest(prices, stop=100, trail=30))
    at_open = trades["exit_price"] == prices["open"][trades["exit_time"]].to_numpy()
    assert same(trades["closed"], "the trailed stop", trades["trailed"])
    assert same(trades["closed"], "gapped to or through", trades["trailed"] & at_open)
    assert same(trades["kind"], "trailed", trades["trailed"])


def test_each_other_exit_has_its_words():
    trades = told(gp.backtest(random_walk(1, 300), percent=60, stop_out=130, loss_cut=8))
    reasons = {"vote": "close_threshold", "loss_cut": "passed loss_cut", "stop_out": "the broker"}
    for reason, words in reasons.items():
        assert same(trades["closed"], words, trades["reason"] == reason)


@pytest.mark.parametrize(("offset", "order"), [(20, "limit"), (-20, "stop")])
def test_a_waiting_entry_gives_the_vote_that_placed_it(offset, order):
    trades = told(gp.backtest(random_walk(0, 300), entry_offset=offset))
    endings = [f"{vote:+g} when its {order} order was placed" for vote in trades["vote"]]
    assert all(map(str.endswith, trades["opened"], endings))
    assert same(trades["sized"], "was forecast to rise", trades["lot_cut"])
    assert not trades["sized"].str.contains("with ATR at").any()


def test_a_subclasss_own_orders_are_given_no_reason_of_the_experts():
    class Flipper(gp.GPVoteStrategy):
        def next(self):
            if len(self) % 10 == 0:
                self.close() if self.position else self.buy(size=1000)

    trades = told(gp.backtest(random_walk(0, 120), strategy=Flipper))
    assert len(trades) > 2
    assert not trades[["opened", "sized", "closed"]].sum(axis=1).str.contains("vote|ATR").any()


def test_a_walks_trade_is_told_by_its_own_folds_settings():
    grid = {"entry_offset": [0, 20]}
    walk = gp.walk_forward(random_walk(0, 600), grid, train=80, test=40, progress=False)
    opened = data_of(walk_page(WalkReport(walk, None)), "timeline")["trades"][0]["opened"]
    folds = np.searchsorted(walk.folds["end"], walk.trades["entry_time"])
    waited = (walk.folds["entry_offset"] > 0).to_numpy()[folds]
    assert 0 < waited.mean() < 1
    assert ["limit order" in words for words in opened] == waited.tolist()
