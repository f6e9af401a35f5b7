import base64
import copy
import dataclasses
import html
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gp_backtrader as gp
from gp_backtrader.ledger import Ledger
from gp_backtrader.report.contents import RunsReport, SweepReport, WalkReport
from gp_backtrader.report.curves import period_returns
from gp_backtrader.report.formats import STATISTICS
from gp_backtrader.report.page import notebook_frame, run_page, sweep_page, walk_page
from gp_backtrader.report.page.timeline import forecast_band
from gp_backtrader.study.checks import checked_study
from tests.markets import random_walk

pytestmark = pytest.mark.filterwarnings("error")


def prose(page):
    """What a reader sees without the scripts."""
    markup = re.sub(r"<(script|style)\b.*?</\1>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def data_of(page, element):
    return json.loads(re.search(rf'id="{element}">\s*<script[^>]*>(.*?)</script>', page)[1])


def lines_named(page, name):
    traces = [trace for trace in data_of(page, "timeline")["data"] if trace.get("name") == name]
    return [np.frombuffer(base64.b64decode(trace["y"]["bdata"])) for trace in traces]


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


def test_there_are_no_returns_after_ruin():
    equity = equity_on({"2023-01-02": 100, "2023-01-31": -20, "2023-02-28": 5, "2023-03-31": 10})
    np.testing.assert_allclose(period_returns(equity, "M"), [-120, np.nan, np.nan])


def test_the_band_at_a_bar_was_forecast_at_the_one_before(gbpjpy, experts):
    known = gp.forecast(gbpjpy["close"][:"2023-06-14"])
    middle, reach = known.levels[-1, 0], 1.959964 * known.std[-1, 0]
    band = forecast_band(experts[1]).loc["2023-06-15"]
    assert band.tolist() == pytest.approx([middle - reach, middle + reach])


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


def test_every_trade_is_listed_and_explained(experts):
    run = experts[1]
    page = run_page(RunsReport([run]))
    profits = [float(text.replace(",", "")) for text in data_of(page, "trades-0")[4]]
    assert profits == pytest.approx(run.trades["profit"].tolist(), abs=0.005)
    tips = [tip for trace in data_of(page, "timeline")["data"] for tip in trace.get("text", ())]
    assert sum("the vote was" in tip for tip in tips) == run.stats["trades"]
    for reason, words in [("vote", "reached close_threshold"), ("loss_cut", "passed loss_cut")]:
        assert sum(words in tip for tip in tips) == (run.trades["reason"] == reason).sum() > 0
    assert sum("cut from" in tip for tip in tips) == run.stats["lots_cut"]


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
    assert data_of(page, "folds")[1] == small_walk.folds["start"].dt.strftime("%Y-%m-%d").tolist()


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
    equity = 10_000 + random.normal(size=len(times)).cumsum()
    ledger = Ledger(10_000, study.symbols, times, equity, trades, 0, len(times))
    return gp.Result(study, ledger, "long", "compiled")


@pytest.mark.parametrize("count", [2, 12])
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
        assert f"{long_run.stats[name]:+,.2f}" in data_of(page, "trades-0")[4]
