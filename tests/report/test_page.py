import copy
import dataclasses
import html
import itertools
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gp_backtrader as gp
from gp_backtrader.ledger import Ledger
from gp_backtrader.report.contents import Background, RunsReport, SweepReport, WalkReport
from gp_backtrader.report.curves import period_returns, worst_fall
from gp_backtrader.report.formats import STATISTICS
from gp_backtrader.report.page import notebook_frame, run_page, sweep_page, walk_page
from gp_backtrader.report.page.forecasts import legs_of, traded_forecasts
from gp_backtrader.study.checks import checked_study
from gp_backtrader.symbols import MAJORS
from tests.markets import YEAR_2023, random_walk
from tests.report.pages import RECKLESS, chart_in, data_of, lines_named, listed, numbers, prose

pytestmark = pytest.mark.filterwarnings("error")


def equity_on(values):
    return pd.Series(list(values.values()), pd.to_datetime(list(values)), dtype=float)


def test_returns_run_from_one_periods_last_bar_to_the_nexts():
    equity = equity_on(
        {
            "2022-12-15": 100,
            "2022-12-30": 110,
            "2023-01-02": 500,
            "2023-01-31": 99,
            "2023-03-01": 198,
        }
    )
    months = period_returns(equity, "M")
    assert months.index.strftime("%Y-%m").tolist() == ["2022-12", "2023-01", "2023-03"]
    assert months.tolist() == pytest.approx([10, -10, 100])
    assert period_returns(equity, "Y").tolist() == pytest.approx([10, 80])


def test_ruin_is_a_total_loss_and_there_are_no_returns_after_it():
    equity = equity_on({"2023-01-02": 100, "2023-01-16": -20, "2023-01-31": 130, "2023-02-28": 5})
    np.testing.assert_allclose(period_returns(equity, "M"), [-100, np.nan])


def test_the_band_at_a_bar_was_forecast_at_the_one_before(gbpjpy, experts):
    known = gp.forecast(gbpjpy["close"][:"2023-06-14"])
    middle, reach = known.levels[-1, 0], 1.959964 * known.std[-1, 0]
    band = traded_forecasts(experts[1:], experts[1].study.markets[0]).loc["2023-06-15"]
    assert band[["low", "high"]].tolist() == pytest.approx([middle - reach, middle + reach])


def test_a_run_page_leads_with_what_matters_and_omits_nothing(experts):
    page = run_page(RunsReport(experts))
    text = prose(page)
    lead = text[: text.index("Bar by bar")]
    for phrase in ("+68.3%", "lost money in 18 of the 26", "Not tested for luck", "Central Bank"):
        assert phrase in lead
    assert all(label in text for label, _ in STATISTICS.values())
    assert all(f" {name} " in text for name in experts[0].settings)
    assert "kernel linear | matern" in text
    assert "Thinned" not in text
    assert str(Path(gp.__file__).parent) not in page


def test_what_was_assumed_and_the_notes_reach_the_page(experts, small_sweep, small_walk):
    told = Background(notes=["The data differs."])
    reports = {
        run_page: RunsReport(experts, background=told),
        sweep_page: SweepReport(small_sweep, None, background=told),
        walk_page: WalkReport(small_walk, None, told),
    }
    for page_of, report in reports.items():
        text = prose(page_of(report))
        assert report.assumed in text
        assert "The data differs." in text
    assert "hindsight flatters" in prose(run_page(RunsReport([small_sweep.best])))


def test_settings_have_their_units(gbpjpy):
    text = prose(run_page(RunsReport([gp.backtest(gbpjpy, stop=150, **YEAR_2023)])))
    for setting in ("stop 150 pips", "past 20 bars", "loss_cut 10% of balance", "cash 10000 GBP"):
        assert setting in text
    run = gp.backtest(gbpjpy, stop=1.5, distances="atr", **YEAR_2023)
    assert "stop 1.5 ATRs" in prose(run_page(RunsReport([run])))


def test_every_trade_is_listed_with_its_symbol_and_its_levels(portfolio):
    shown, trades = listed(run_page(RunsReport([portfolio])), "trades-0"), portfolio.trades
    assert shown["Symbol"] == trades["symbol"].tolist()
    assert shown["Profit"] == [f"{profit:+,.2f}" for profit in trades["profit"]]
    for heading, name in (("Stop at entry", "stop"), ("Target at entry", "target")):
        assert list(map(float, shown[heading])) == pytest.approx(trades[name].tolist())


def test_the_account_comes_before_what_each_symbol_made(portfolio, experts):
    page = run_page(RunsReport([portfolio]))
    text, shown = prose(page), listed(page, "symbols-0")
    assert text.index(f"{portfolio.stats['final_equity']:,.2f}") < text.index("each symbol made")
    assert shown["Symbol"] == ["GBPJPY", "EURUSD", "AUDUSD"]
    assert shown["Net profit"] == [f"{each:+,.2f}" for each in portfolio.by_symbol["net_profit"]]
    assert "each symbol made" not in prose(run_page(RunsReport(experts)))


def test_a_ruined_year_is_drawn_as_a_total_loss(gbpjpy):
    run = gp.backtest(gbpjpy, lots=2, **RECKLESS, **YEAR_2023)
    page, ruined = run_page(RunsReport([run])), run.years["ruined"]
    assert (run.years["return_pct"][ruined] > 0).any()
    heights = numbers(chart_in(page, "years")["data"][0]["y"])
    assert heights.tolist() == run.years["return_pct"].where(~ruined, -100).tolist()
    assert f"at -100%: {ruined.idxmax()}" in prose(page)


def test_both_returns_of_a_year_say_why_they_differ(experts):
    assert prose(run_page(RunsReport(experts[:1]))).count("can differ, even in sign") == 2


def test_the_worst_drawdown_runs_from_its_own_peak_to_its_recovery():
    equity = pd.Series([100.0, 90, 120, 120, 60, 119, 120, 100], pd.date_range("2023", periods=8))
    assert worst_fall(equity) == (50, *equity.index[[3, 4, 6]])
    assert worst_fall(equity.iloc[:6]).recovery is None
    assert worst_fall(equity.cummax()) is None


def test_the_worst_drawdown_is_marked_and_dated(experts):
    page = run_page(RunsReport(experts[1:]))
    words = "20.8% from 2023-05-16 to 2023-07-20"
    assert f"{words}, made up by 2023-10-31" in prose(page)
    traces = data_of(page, "timeline")["data"]
    rings = [trace["panel"] for trace in traces if words in str(trace.get("hovertext"))]
    assert rings == ["equity", "drawdown"]


def test_resampled_drawdowns_are_drawn_with_what_they_cannot_say(experts):
    page, depths = run_page(RunsReport(experts[1:])), experts[1].drawdowns()["max_drawdown_pct"]
    chart = chart_in(page, "drawdowns")
    rules = [shape["x0"] for shape in chart["layout"]["shapes"]]
    assert rules == [experts[1].stats["max_drawdown_pct"], depths.median(), depths.quantile(0.95)]
    assert numbers(chart["data"][0]["y"]).sum() == len(depths)
    assert f"95th percentile {depths.quantile(0.95):.1f}%" in prose(page)
    assert "no limit on a loss" in prose(page)


@pytest.mark.parametrize(("objective", "side"), [("sharpe", "right"), ("max_drawdown", "left")])
def test_the_shuffles_show_lucks_side_and_why_they_stopped(objective, side):
    grid = {"past": [5, 10]}
    sweep = gp.optimize(random_walk(3, 150), grid, objective=objective, progress=False)
    verdict = sweep.verdict(progress=False)
    page = sweep_page(SweepReport(sweep, verdict))
    bars = chart_in(page, "luck")["data"][0]
    on_lucks_side = (numbers(bars["x"]) > verdict.winner) == (side == "right")
    assert numbers(bars["y"])[on_lucks_side].sum() == verdict.rivals == 10
    assert f"{side} of the line, is luck's: 10 did as well" in prose(page)
    assert "A bar counts the markets" in prose(page)
    assert f"stopped early, at {len(verdict.shuffled_winners)} of 199" in prose(page)


def test_the_other_dates_and_the_deflated_sharpe_ratio_are_details(small_sweep):
    verdict = copy.copy(small_sweep).verdict(shuffles=2, progress=False)
    text = prose(sweep_page(SweepReport(small_sweep, verdict)))
    spans = verdict.after, small_sweep.best.stats, verdict.before
    assert " ".join(f"{stats['return_pct']:+.1f}%" for stats in spans) in text
    assert f"Deflated Sharpe ratio: {verdict.deflated_sharpe:.2f}" in text
    assert "stopped early" not in text


def test_a_search_of_ones_own_shows_its_own_columns_and_votes(gbpjpy):
    def halved(prices, votes, share=0.5):
        return votes * share

    sweep = gp.optimize(
        gbpjpy,
        {"share": [0.25, 0.5], "past": [10, 20, 30]},
        signal=halved,
        objective=lambda table: table["final_equity"],
        where="past < 30",
        pick="plateau",
        start="2022",
        forward="2023",
        end="2023",
        progress=False,
    )
    page = sweep_page(SweepReport(sweep, None))
    shown, top = listed(page, "top-rows"), sweep.table.iloc[0]
    assert shown["Objective"][0] == f"{top['objective']:,.0f}"
    assert shown["Plateau"][0] == f"{top['plateau']:,.0f}"
    assert shown["Forward return"][0] == f"{top['forward_return_pct']:+.1f}%"
    assert shown["May win"] == ["no" if past == "30" else "yes" for past in shown["past"]]
    assert lines_named(page, "Vote")[0].max() == 100 * top["share"]
    for words in ("Rows that made money come first", "fails where", "Forward is 2023-01-02"):
        assert words in prose(page)


def test_each_verdict_goes_with_its_run(experts):
    verdicts = [copy.copy(run).verdict(shuffles=3, progress=False) for run in experts]
    text = prose(run_page(RunsReport(experts, years=False, verdicts=verdicts)))
    assert f"linear: {verdicts[0]}" in text
    assert f"matern: {verdicts[1]}" in text
    assert "Not tested" not in text
    assert "Year by year" not in text


def test_a_sweep_page_gives_the_verdict_or_says_there_is_none(small_sweep):
    assert "Not tested for luck" in prose(sweep_page(SweepReport(small_sweep, None)))
    verdict = copy.copy(small_sweep).verdict(shuffles=2, progress=False)
    verdict = dataclasses.replace(verdict, shuffled_winners=(1.0, np.nan, np.inf))
    text = prose(sweep_page(SweepReport(small_sweep, verdict)))
    assert str(verdict) in text
    assert "Not drawn: 2 " in text


def test_a_walk_page_gives_the_verdict_and_the_folds(small_walk):
    page = walk_page(WalkReport(small_walk, small_walk.verdict(3)))
    assert " ".join(small_walk.verdict(3).sentences) in prose(page)
    assert listed(page, "folds")["From"] == small_walk.folds["start"].astype(str).tolist()
    assert numbers(chart_in(page, "luck")["data"][0]["y"]).sum() == 3
    assert f"to trade next: {small_walk.next_settings['kernel']}." in prose(page)


def test_a_walk_shows_the_votes_of_each_folds_own_settings(gbpjpy, ruined_walk):
    votes = traded_forecasts(legs_of(ruined_walk), ruined_walk.study.markets[0])["vote"]
    assert votes.index.equals(ruined_walk.equity.index)
    for fold in ruined_walk.folds.drop_duplicates("past").itertuples():
        alone = gp.backtest(gbpjpy, past=fold.past, start=fold.start, end=fold.end)
        assert votes[fold.start : fold.end].tolist() == alone.forecasts["vote"].tolist()


def test_a_fold_may_hold_no_bar_of_a_symbol():
    prices = {
        "GBPJPY": random_walk(0, 420, freq="D"),
        "EURUSD": random_walk(1, 60, freq="7D", symbol="EURUSD"),
    }
    walk = gp.walk_forward(prices, {"past": [5, 6]}, train=250, test=4, progress=False)
    daily, weekly = lines_named(walk_page(WalkReport(walk, None)), "Vote")
    assert len(daily) == len(walk.equity)
    assert len(weekly) == prices["EURUSD"].index.isin(walk.equity.index).sum()


def test_a_notebook_frame_holds_the_page_as_an_attribute():
    page = '<p title="a">&amp;</p></iframe>'
    assert (
        html.unescape(re.search(r'srcdoc="([^"<]*)"></iframe>$', notebook_frame(page))[1]) == page
    )


@pytest.fixture(scope="module")
def long_run(experts):
    """A made-up ledger, past every limit of the page, since a real one takes long to make."""
    study = checked_study(random_walk(0, 40_000, volatility=1e-4, freq="min"), {}, {})
    random, times = np.random.default_rng(1), study.times
    trades = np.resize(experts[1].ledger.trade_rows, len(times) // 2)
    trades["entry_time"], trades["exit_time"] = times[0::2], times[1::2]
    trades["profit"], trades["lot_cut"] = random.normal(0, 1000, len(trades)), True
    trades["stop"], trades["target"], trades["reason"] = 140, 160, "stop_out"
    equity = 10_000 + random.normal(size=len(times)).cumsum()
    ledger = Ledger(10_000, study.symbols, times, equity, trades, 0, len(times))
    return gp.Result(study, ledger, "long", "compiled")


@pytest.mark.parametrize("count", [1, 3, 12])
def test_a_long_page_is_small_and_keeps_its_extremes(long_run, count):
    page = run_page(RunsReport([long_run] * count, years=False))
    assert len(page.encode()) < 15_000_000
    assert "Thinned" in prose(page)
    assert "trades.csv has them all" in prose(page)

    equity, drawdown = lines_named(page, "long")[:2]
    assert (equity.min(), equity.max()) == (long_run.equity.min(), long_run.equity.max())
    assert -drawdown.min() == pytest.approx(long_run.stats["max_drawdown_pct"])
    traded = long_run.study.prices["GBPJPY"].loc[long_run.study.times]
    assert lines_named(page, "Bar high")[0].max() == traded["high"].max()
    assert lines_named(page, "Bar low")[0].min() == traded["low"].min()
    for name in ("largest_win", "largest_loss"):
        assert f"{long_run.stats[name]:+,.2f}" in listed(page, "trades-0")["Profit"]


def test_a_page_of_all_the_pairs_in_all_the_years_is_small():
    pairs = map("".join, itertools.combinations(MAJORS, 2))
    run = gp.backtest({pair: gp.bundled_prices(pair) for pair in pairs}, cash=1e6, stop=200)
    page = run_page(RunsReport([run] * 2, years=False))
    assert len(page.encode()) < 15_000_000
    assert len(lines_named(page, "Vote")) == 2 * 28
