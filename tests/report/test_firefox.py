import os
import shutil

import pytest

from gp_backtrader.report.contents import RunsReport, SweepReport, WalkReport
from gp_backtrader.report.page import run_page, sweep_page, walk_page
from tests.report.firefox import firefox_tab

PLOT = "document.querySelector('#timeline')"


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr")
    if program is None:
        give_up = pytest.fail if "GP_REQUIRE_FIREFOX" in os.environ else pytest.skip
        give_up("firefox-esr is not on PATH; install it to test the report in Firefox")
    with firefox_tab(program, tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture
def in_firefox(firefox, tmp_path):
    """Opens a page, and fails the test on any error that it logs."""

    def open_page(page):
        (tmp_path / "report.html").write_text(page, encoding="utf-8")
        firefox.open((tmp_path / "report.html").as_uri())
        return firefox

    firefox.faults.clear()
    yield open_page
    assert firefox.faults == []


def test_every_chart_is_drawn(in_firefox, small_sweep, small_walk):
    pages = sweep_page(SweepReport(small_sweep, None)), walk_page(WalkReport(small_walk, None))
    charts = "[...document.querySelectorAll('.chart, #timeline')].filter(c => c.offsetParent)"
    for page in pages:
        drawn = in_firefox(page).evaluate(f"{charts}.map(c => !!c.querySelector('.main-svg'))")
        assert len(drawn) >= 3
        assert all(drawn)


def test_a_chosen_trade_is_shown_on_its_own_symbol(in_firefox, portfolio):
    tab, trade = in_firefox(run_page(RunsReport([portfolio]))), portfolio.trades.iloc[1]
    tab.click("#trades-0 tbody tr:nth-child(2)")
    assert trade["symbol"] == "EURUSD"
    assert "EURUSD prices" in tab.evaluate(f"{PLOT}.layout.annotations[2].text")
    assert tab.evaluate(f"{PLOT}.data.find(trace => trace.name == 'stop').y[0]") == trade["stop"]


def test_after_back_the_tick_boxes_agree_with_the_chart(in_firefox, experts):
    tab, box = in_firefox(run_page(RunsReport(experts))), "document.querySelector('#log-scale')"
    state = f"[{box}.checked, {PLOT}.layout.yaxis.type]"
    tab.click("#log-scale")
    assert tab.evaluate(state) == [True, "log"]
    tab.open("about:blank")
    tab.back()
    assert tab.evaluate(state) in ([True, "log"], [False, "linear"])
