import copy
import os
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import gp_backtrader as gp
from gp_backtrader.report.contents import RunsReport, SweepReport, WalkReport
from gp_backtrader.report.page import notebook_frame, run_page, sweep_page, walk_page
from tests.markets import random_walk

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SUBPLOTS = ["xy", "xy2", "x2y3", "x2y4", "x2y5"]
DESKTOP = {"viewport": {"width": 1280, "height": 1300}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}


@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        give_up = pytest.fail if "GP_REQUIRE_CHROMIUM" in os.environ else pytest.skip
        give_up("Chromium is not on PATH; install it to test the report in a browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        expect.set_options(timeout=30_000)
        yield browser
        browser.close()


@pytest.fixture
def opened(chromium, tmp_path):
    """Opens a page, and fails the test on any console error, dialog or request."""
    file, faults, tabs = tmp_path / "report.html", [], []

    def open_page(page, device=DESKTOP):
        file.write_text(page, encoding="utf-8")
        tab = chromium.new_page(offline=True, timezone_id="America/New_York", **device)
        tab.on("console", lambda line: line.type == "error" and faults.append(line.text))
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.on("request", lambda sent: sent.url == file.as_uri() or faults.append(sent.url))
        tab.goto(file.as_uri())
        tabs.append(tab)
        return tab

    yield open_page
    for tab in tabs:
        tab.close()
    assert faults == []


def plotted(tab, expression):
    return tab.locator("#timeline").evaluate(f"plot => {expression}")


def view(tab, axis="xaxis"):
    return [pd.Timestamp(time) for time in plotted(tab, f"plot.layout.{axis}.range")]


def column(tab, listing, number):
    return tab.locator(f"{listing} td:nth-child({number})").all_inner_texts()


def test_dragging_over_one_panel_zooms_them_all(opened, experts):
    tab = opened(run_page(RunsReport(experts)))
    whole = view(tab)
    assert whole == list(experts[0].study.times[[0, -1]])
    price_range = np.ptp(plotted(tab, "plot.layout.yaxis3.range"))
    lines = [tab.locator(f"#timeline .subplot.{name} .js-line").first for name in SUBPLOTS]
    before = [line.get_attribute("d") for line in lines]

    prices = tab.locator('#timeline .nsewdrag[data-subplot="x2y3"]')
    prices.scroll_into_view_if_needed()
    prices.drag_to(
        prices, source_position={"x": 300, "y": 90}, target_position={"x": 500, "y": 90}, force=True
    )
    for line, path in zip(lines, before, strict=True):
        expect(line).not_to_have_attribute("d", path)
    start, end = view(tab)
    assert whole[0] < start < end < whole[1]
    assert view(tab, "xaxis2") == [start, end]
    assert np.ptp(plotted(tab, "plot.layout.yaxis3.range")) < price_range

    tab.get_by_role("button", name="All", exact=True).click()
    assert view(tab) == whole


def test_trades_sort_by_value_and_follow_the_chosen_run(opened, experts):
    tab = opened(run_page(RunsReport(experts)))
    tab.get_by_label("Details of").select_option("1")
    expect(tab.locator("#trades-0")).to_be_hidden()
    assert set(plotted(tab, "plot.data.map(trace => trace.run ?? 1)")) == {1}

    profits = [f"{profit:+,.2f}" for profit in sorted(experts[1].trades["profit"])]
    heading = tab.locator("#trades-1").get_by_role("button", name="Profit")
    heading.click()
    assert column(tab, "#trades-1", 5) == profits[:15]
    heading.click()
    tab.locator("#trades-1").get_by_role("button", name="Next").click()
    assert column(tab, "#trades-1", 5) == profits[::-1][15:30]


def test_a_chosen_trade_comes_into_view_at_its_own_time_with_its_reason(opened):
    run = gp.backtest(random_walk(0, 2500, freq="h"), lots=0.01)
    trade = run.trades.iloc[5]
    tab = opened(run_page(RunsReport([run])))
    expect(tab.locator("#crowded")).to_be_visible()
    tab.locator("#trades-0 tbody tr").nth(5).click()
    expect(tab.locator("#crowded")).to_be_hidden()

    start, end = view(tab)
    assert start < trade["entry_time"] <= trade["exit_time"] < end < start + pd.Timedelta(days=5)
    assert "candlestick" in plotted(tab, "plot.data.map(trace => trace.type)")
    marks = plotted(tab, "plot.data.flatMap(t => t.text?.map((why, at) => [why, t.x[at]]) ?? [])")
    why = f"#6 {trade['side']}, 0.01 lots: the vote was {trade['vote']:+g}"
    assert pd.Timestamp(dict(marks)[why]) == trade["entry_time"]


@pytest.mark.parametrize("kind", ["run", "sweep", "walk"])
def test_pages_fit_a_phone(opened, experts, small_sweep, small_walk, kind):
    pages = {
        "run": lambda: run_page(RunsReport(experts)),
        "sweep": lambda: sweep_page(
            SweepReport(small_sweep, copy.copy(small_sweep).verdict(3, progress=False))
        ),
        "walk": lambda: walk_page(WalkReport(small_walk, small_walk.verdict(3))),
    }
    tab = opened(pages[kind](), PHONE)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    assert tab.locator(".chart:visible").count() == tab.locator(".chart:has(svg)").count() > 0
    start, end = view(tab)
    tab.get_by_role("button", name="Zoom in").tap()
    assert start < view(tab)[0] < view(tab)[1] < end


def test_markup_in_a_users_text_stays_text(opened, hostile_sweep):
    tab, markup = (
        opened(sweep_page(SweepReport(hostile_sweep, None))),
        hostile_sweep.study.symbols[0],
    )
    assert markup in tab.title()
    for place in ("h1", ".notes", ".card >> nth=0", "#top-rows", "#heat-maps .ytick"):
        expect(tab.locator(place)).to_contain_text(markup)
    tab.locator('#timeline .nsewdrag[data-subplot="xy"]').hover(force=True)
    expect(tab.locator("#timeline .hoverlayer")).to_contain_text(markup[:30])
    tab.locator("#heat-maps .nsewdrag").hover(force=True)
    expect(tab.locator("#heat-maps .hoverlayer")).to_contain_text(markup)
    assert tab.locator("a, img").count() == 0
    tab.set_viewport_size(PHONE["viewport"])
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_odd_runs_render(opened, odd_run):
    tab = opened(run_page(RunsReport([odd_run])))
    assert tab.locator(".return").first.inner_text().startswith("Ruined") == odd_run.stats["ruined"]
    tab.get_by_label("Log equity").check()
    assert plotted(tab, "plot.layout.yaxis.type") == "log"
    assert view(tab) == list(odd_run.study.times[[0, -1]])


def test_the_page_works_inside_a_notebooks_frame(opened, experts):
    tab = opened('<meta charset="utf-8">' + notebook_frame(run_page(RunsReport(experts[:1]))))
    expect(tab.frame_locator("iframe").locator("#timeline .js-line").first).to_be_attached()
