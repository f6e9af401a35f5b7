import copy

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import gp_backtrader as gp
from gp_backtrader.report.contents import RunsReport, SweepReport, WalkReport
from gp_backtrader.report.page import run_page, sweep_page, walk_page
from tests.markets import random_walk
from tests.report.browser import PHONE, column, panel, plotted, spot_of, view

SUBPLOTS = ["xy", "xy2", "x2y3", "x3y4", "x3y5", "x3y6", "x3y7"]


def titles(tab):
    return tab.locator("#timeline .annotation-text").all_text_contents()


def drawn(tab, name):
    return plotted(tab, f"[...plot.data.find(trace => trace.name === '{name}').y]")


def test_dragging_over_one_panel_zooms_them_all(opened, experts):
    tab = opened(run_page(RunsReport(experts)))
    whole = view(tab)
    assert whole == list(experts[0].study.times[[0, -1]])
    price_range = np.ptp(plotted(tab, "plot.layout.yaxis3.range"))
    lines = [tab.locator(f"#timeline .subplot.{name} .js-line").first for name in SUBPLOTS]
    before = [line.get_attribute("d") for line in lines]

    prices = panel(tab, "x2y3")
    prices.scroll_into_view_if_needed()
    prices.drag_to(
        prices, source_position={"x": 300, "y": 90}, target_position={"x": 500, "y": 90}, force=True
    )
    for line, path in zip(lines, before, strict=True):
        expect(line).not_to_have_attribute("d", path)
    start, end = view(tab)
    assert whole[0] < start < end < whole[1]
    assert view(tab, "xaxis2") == view(tab, "xaxis3") == [start, end]
    assert np.ptp(plotted(tab, "plot.layout.yaxis3.range")) < price_range

    tab.get_by_role("button", name="All", exact=True).click()
    assert view(tab) == whole


def test_a_double_click_shows_all_again(opened, experts):
    tab = opened(run_page(RunsReport(experts)))
    whole = view(tab)
    tab.get_by_role("button", name="Zoom in").click()
    assert view(tab) != whole
    panel(tab, "xy").dblclick(force=True)
    assert view(tab) == whole


def test_the_panels_and_the_trades_follow_the_chosen_run(opened, experts):
    tab = opened(run_page(RunsReport(experts)))
    assert all(title.endswith(": linear") for title in titles(tab)[2:])
    tab.get_by_label("Details of").select_option("1")
    expect(tab.locator("#trades-0")).to_be_hidden()
    assert set(plotted(tab, "plot.data.map(trace => trace.run ?? 1)")) == {1}
    assert all(title.endswith(": matern") for title in titles(tab)[2:])


def test_a_first_click_sorts_the_best_first(opened, small_sweep):
    tab = opened(sweep_page(SweepReport(small_sweep, None)))
    profits = [f"{profit:+,.2f}" for profit in sorted(small_sweep.best.trades["profit"])]
    heading = tab.locator("#trades-0").get_by_role("button", name="Profit")
    heading.click()
    assert column(tab, "#trades-0", "Profit") == profits[::-1][:15]
    heading.click()
    tab.locator("#trades-0").get_by_role("button", name="Next").click()
    assert column(tab, "#trades-0", "Profit") == profits[15:30]

    tab.locator("#top-rows").get_by_role("button", name="Max drawdown").click()
    least = small_sweep.table["max_drawdown_pct"].min()
    assert column(tab, "#top-rows", "Max drawdown")[0] == f"{least:.1f}%"


def test_a_ruined_fold_sorts_as_the_worst(opened, ruined_walk):
    tab = opened(walk_page(WalkReport(ruined_walk, None)))
    heading = tab.locator("#folds").get_by_role("button", name="Return")
    heading.click()
    assert column(tab, "#folds", "Return")[0] == f"{ruined_walk.folds['return_pct'].max():+.1f}%"
    heading.click()
    assert column(tab, "#folds", "Return")[0].startswith("ruined")


def test_a_chosen_trade_stands_out_with_its_levels_and_its_reasons(opened):
    run = gp.backtest(random_walk(0, 2500, freq="h"), lots=0.01, stop=80, target=120)
    trade = run.trades.iloc[5]
    tab = opened(run_page(RunsReport([run])))
    expect(tab.locator("#crowded")).to_be_visible()
    tab.locator("#trades-0 tbody tr").nth(5).click()
    expect(tab.locator("#crowded")).to_be_hidden()

    start, end = view(tab)
    assert start < trade["entry_time"] <= trade["exit_time"] < end < start + pd.Timedelta(days=5)
    assert "candlestick" in plotted(tab, "plot.data.map(trace => trace.type)")
    assert drawn(tab, "chosen")[:2] == [trade["entry_price"], trade["exit_price"]]
    assert (drawn(tab, "stop")[0], drawn(tab, "target")[0]) == (trade["stop"], trade["target"])
    why = f"#6 {trade['side']}, 0.01 lots: the vote was {trade['vote']:+g}"
    expect(tab.locator("#chosen")).to_contain_text(why)
    expect(tab.locator("#chosen")).to_be_in_viewport()
    expect(panel(tab, "x2y3")).to_be_in_viewport(ratio=1)
    expect(tab.locator("#trades-0 [aria-current] td").first).to_have_text("6")

    tab.get_by_label("Clear the choice").click()
    assert not plotted(tab, "plot.data.some(trace => trace.name === 'chosen')")
    assert tab.locator("[aria-current]").count() == 0


def test_a_close_view_joins_no_thinned_points(opened):
    run = gp.backtest(random_walk(0, 30_000, volatility=1e-4, freq="min"), lots=0.01)
    tab = opened(run_page(RunsReport([run], years=False)))
    mode = "plot.data.find(trace => trace.name === 'Vote').mode"
    assert plotted(tab, mode) == "lines"
    expect(tab.locator("#dotted")).to_be_hidden()
    tab.locator("#trades-0 tbody tr").nth(5).click()
    assert plotted(tab, mode) == "markers"
    expect(tab.locator("#dotted")).to_be_in_viewport()


def test_two_trades_that_close_on_one_bar_are_both_told_of(opened):
    run = gp.backtest(random_walk(0, 120), stop=30)
    first = int(np.flatnonzero(run.trades["exit_time"].duplicated(keep="last"))[0])
    tab = opened(run_page(RunsReport([run])))
    for _, trade in run.trades.iloc[first : first + 2].iterrows():
        tab.mouse.move(*spot_of(tab, trade["exit_time"], trade["exit_price"]))
        for number in (first + 1, first + 2):
            expect(tab.locator("#timeline .hoverlayer")).to_contain_text(f"#{number} closed")


def test_rows_are_reached_and_chosen_by_keyboard(opened, experts):
    tab = opened(run_page(RunsReport(experts[:1])))
    tab.locator("#trades-0 th button").last.focus()
    for key in ("Tab", "ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        tab.keyboard.press(key)
    expect(tab.locator("#chosen")).to_contain_text("#2 closed")


def test_each_symbol_has_its_own_prices_forecasts_and_trades(opened, portfolio):
    tab, market = opened(run_page(RunsReport([portfolio]))), portfolio.study.markets[1]
    tab.get_by_label("Symbol").select_option(label="EURUSD")
    assert titles(tab)[2].startswith("EURUSD prices")
    assert drawn(tab, "Close") == market.prices.loc["2023", "close"].tolist()
    assert drawn(tab, "Vote") == portfolio.forecasts_of(market)["vote"].tolist()
    atr = portfolio.atr_forecasts_of(market)
    assert drawn(tab, "ATR") == pytest.approx(atr["atr"].tolist())
    assert drawn(tab, "Forecast rise of ATR") == pytest.approx(atr["rise"].tolist())
    own = portfolio.trades[portfolio.trades["symbol"] == "EURUSD"]
    assert drawn(tab, "Lots")[::2] == pytest.approx(own["lots"].tolist())
    exits = plotted(tab, "plot.data.find(trace => trace.marker?.symbol === 'x-thin').y")
    assert exits == own["exit_price"].tolist()


def test_choosing_a_trade_or_a_symbols_row_turns_to_that_symbol(opened, portfolio):
    tab = opened(run_page(RunsReport([portfolio])))
    tab.locator("#trades-0 tbody tr", has_text="AUDUSD").first.click()
    assert titles(tab)[2].startswith("AUDUSD")
    tab.locator("#symbols-0 tbody tr", has_text="EURUSD").click()
    assert titles(tab)[2].startswith("EURUSD")
    expect(tab.get_by_label("Symbol")).to_have_value("1")
    expect(tab.locator("#chosen")).to_be_hidden()


def test_a_fold_is_marked_on_the_equity_and_can_be_chosen(opened, small_walk):
    tab, folds = opened(walk_page(WalkReport(small_walk, None))), small_walk.folds
    starts = plotted(tab, "plot.data.find(trace => trace.detail === 'folds').x")
    assert pd.to_datetime(starts).tolist() == folds["start"].tolist()
    tab.locator("#folds tbody tr").nth(1).click()
    start, end = folds.loc[1, ["start", "end"]]
    expect(tab.locator("#chosen p")).to_have_text(f"Fold 2: {start.date()} to {end.date()}")
    shade = pd.to_datetime(plotted(tab, "[plot.layout.shapes[0].x0, plot.layout.shapes[0].x1]"))
    assert shade[0] < start < end < shade[1] < end + pd.Timedelta(days=1)
    assert small_walk.equity.index[0] < view(tab)[0] < start


def test_any_pair_of_settings_is_mapped_in_any_mode(opened, small_sweep):
    tab = opened(sweep_page(SweepReport(small_sweep, None)))
    expect(tab.locator("#heat-maps .note:visible")).to_contain_text("held at the winner's")
    tab.get_by_label("Settings").select_option(label="kernel and decrease_factor")
    tab.get_by_label("The others").select_option(label="the median row")
    medians = small_sweep.table.groupby(["kernel", "decrease_factor"])["sharpe"].median()
    figures = tab.locator("#heat-maps .chart:visible .heatmap-label text").all_text_contents()
    assert sorted(figures) == sorted(f"{median:.2f}" for median in medians)


@pytest.mark.parametrize("last", [15_000, 1.2e5, 9e5, 4e7, 1e15])
def test_a_log_axis_never_overprints(opened, small_walk, last):
    walk = copy.copy(small_walk)
    walk.promise = small_walk.promise * np.geomspace(1, last / 1e4, len(small_walk.promise))
    tab = opened(walk_page(WalkReport(walk, None)))
    tab.get_by_label("Log equity").check()
    boxes = [tick.bounding_box() for tick in tab.locator("#timeline .ytick text").all()]
    assert len(boxes) >= 2
    assert (np.diff(sorted(box["y"] for box in boxes)) >= boxes[0]["height"]).all()


def test_after_back_the_tick_boxes_agree_with_the_chart(opened, experts):
    tab = opened(run_page(RunsReport(experts)))
    log, curve = tab.get_by_label("Log equity"), tab.locator('[data-curve="0"]')
    log.check()
    curve.uncheck()
    tab.goto("about:blank")
    tab.go_back()
    assert (plotted(tab, "plot.layout.yaxis.type") == "log") == log.is_checked()
    assert plotted(tab, "plot.data.some(trace => trace.curve === 0)") == curve.is_checked()


def test_markup_in_a_users_text_stays_text(opened, hostile_sweep):
    tab, markup = (
        opened(sweep_page(SweepReport(hostile_sweep, None))),
        hostile_sweep.study.symbols[0],
    )
    assert markup in tab.title()
    for place in ("h1", ".notes", ".card >> nth=0", "#top-rows", "#heat-maps .ytick", "#timeline"):
        expect(tab.locator(place)).to_contain_text(markup)
    panel(tab, "xy").hover(force=True)
    expect(tab.locator("#timeline .hoverlayer")).to_contain_text(markup[:30])
    tab.locator("#heat-maps .nsewdrag").hover(force=True)
    expect(tab.locator("#heat-maps .hoverlayer")).to_contain_text(markup)
    assert tab.locator("a, img").count() == 0
    tab.set_viewport_size(PHONE["viewport"])
    tab.wait_for_function("() => document.documentElement.scrollWidth <= 360")


def test_odd_runs_render(opened, odd_run):
    tab = opened(run_page(RunsReport([odd_run])))
    assert tab.locator(".return").first.inner_text().startswith("Ruined") == odd_run.stats["ruined"]
    tab.get_by_label("Log equity").check()
    assert plotted(tab, "plot.layout.yaxis.type") == "log"
    assert view(tab) == list(odd_run.study.times[[0, -1]])


@pytest.mark.parametrize("fixture", ["portfolio", "small_sweep", "small_walk"])
def test_a_notebook_shows_a_small_page_offline(opened, request, fixture):
    output = request.getfixturevalue(fixture)._repr_html_()
    assert len(output) < 600_000
    frame = opened('<meta charset="utf-8">' + output).frame_locator("iframe")
    expect(frame.locator("img")).to_have_js_property("naturalWidth", 1300)
    frame.locator("#trades-0").get_by_role("button", name="Next").click()
    expect(frame.locator("#trades-0 td").first).to_have_text("16")
