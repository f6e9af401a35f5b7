"""The page on a small screen, under a finger. The touches are the browser's own input events."""

import copy

import pytest
from playwright.sync_api import expect

import gp_backtrader as gp
from gp_backtrader.report.contents import RunsReport, SweepReport, WalkReport
from gp_backtrader.report.page import run_page, sweep_page, walk_page
from tests.markets import YEAR_2023
from tests.report.browser import PHONE, panel, spot_of, view


def touch(tab, *spots):
    """Put a finger down on the first spot, draw it through the others, and lift it."""
    session = tab.context.new_cdp_session(tab)
    for at, (x, y) in enumerate(spots):
        event = {"type": "touchMove" if at else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        session.send("Input.dispatchTouchEvent", event)
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize("kind", ["run", "symbols", "sweep", "walk"])
def test_pages_fit_with_their_source_on_the_first_screen(
    opened, experts, portfolio, small_sweep, small_walk, kind
):
    pages = {
        "run": lambda: run_page(RunsReport(experts)),
        "symbols": lambda: run_page(RunsReport([portfolio])),
        "sweep": lambda: sweep_page(
            SweepReport(small_sweep, copy.copy(small_sweep).verdict(3, progress=False))
        ),
        "walk": lambda: walk_page(WalkReport(small_walk, small_walk.verdict(3))),
    }
    tab = opened(pages[kind](), PHONE)
    expect(tab.get_by_text("European Central Bank")).to_be_in_viewport(ratio=1)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    assert tab.locator(".chart:visible").count() == tab.locator(".chart:has(svg)").count() > 0


def test_a_tap_gives_a_marks_reason_and_keeps_the_zoom(opened, experts):
    tab, trade = opened(run_page(RunsReport(experts[1:])), PHONE), experts[1].trades.iloc[5]
    whole = view(tab)
    tab.locator("#trades-0 tbody tr").nth(5).tap()
    zoomed = view(tab)
    touch(tab, spot_of(tab, trade["entry_time"], trade["entry_price"]))
    expect(tab.locator("#timeline .hoverlayer")).to_contain_text(f"#6 {trade['side']}")
    assert view(tab) == zoomed != whole


def test_a_swipe_over_the_chart_scrolls_the_page(opened, experts):
    tab = opened(run_page(RunsReport(experts)), PHONE)
    panel(tab, "x2y3").scroll_into_view_if_needed()
    whole, scrolled = view(tab), tab.evaluate("scrollY")
    touch(tab, *((200, y) for y in range(450, 250, -20)))
    tab.wait_for_function("before => scrollY > before + 100", arg=scrolled)
    assert view(tab) == whole


def test_a_heat_maps_figures_keep_their_size(opened, gbpjpy):
    grid = {"past": range(5, 65, 5), "horizon": [2, 5]}
    sweep = gp.optimize(gbpjpy, grid, objective="net_profit", progress=False, **YEAR_2023)
    tab = opened(sweep_page(SweepReport(sweep, None)), PHONE)
    boxes = [text.bounding_box() for text in tab.locator(".heatmap-label text").all()]
    assert len(boxes) == 24
    assert min(box["height"] for box in boxes) >= 11
    assert all(boxes[at]["x"] + boxes[at]["width"] < boxes[at + 1]["x"] for at in range(11))
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_wide_tables_show_the_outcome_and_keep_their_first_column(opened, small_walk):
    tab = opened(walk_page(WalkReport(small_walk, None)), PHONE)
    for name, outcome in (("#trades-0", "Profit"), ("#folds", "Return"), (".months", "Year")):
        headings = tab.locator(f"{name} thead th")
        box = headings.filter(has_text=outcome).bounding_box()
        assert box["x"] + box["width"] < 360
        before = headings.first.bounding_box()["x"]
        headings.first.evaluate("th => (th.closest('.scroll').scrollLeft = 999)")
        assert headings.last.bounding_box()["x"] < 360
        assert headings.first.bounding_box()["x"] == pytest.approx(before, abs=1)
