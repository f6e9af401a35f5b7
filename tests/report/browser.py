"""Chromium, and ways to ask what a page in it shows."""

import os
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
DESKTOP = {"viewport": {"width": 1280, "height": 1300}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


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


def column(tab, listing, heading):
    number = tab.locator(f"{listing} th").all_inner_texts().index(heading) + 1
    return tab.locator(f"{listing} td:nth-child({number})").all_inner_texts()


def panel(tab, subplot):
    return tab.locator(f'#timeline .nsewdrag[data-subplot="{subplot}"]')


def spot_of(tab, time, price):
    """Where on the screen a point of the price panel is."""
    panel(tab, "x2y3").scroll_into_view_if_needed()
    box, (start, end) = panel(tab, "x2y3").bounding_box(), view(tab)
    low, high = plotted(tab, "plot.layout.yaxis3.range")
    across, down = (time - start) / (end - start), (high - price) / (high - low)
    return box["x"] + across * box["width"], box["y"] + down * box["height"]
