"""The manual and the examples are run as a reader would run them."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gp_backtrader as gp
from gp_backtrader.cli.sources import listed_symbols
from tests.markets import ROOT, YEAR_2023
from tests.prices.yahoo_stand_in import yahoo  # noqa: F401

PAGES = [ROOT / "README.md", ROOT / "data" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- (.*?) -->\n)?```(\w*)\n((?s:.*?))^```", re.M)


def blocks(page, language, mark=""):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [
        code
        for its_mark, its_language, code in found
        if (its_mark, its_language) == (mark, language)
    ]


def pages_with(language, mark=""):
    pages = [page for page in PAGES if blocks(page, language, mark)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


@pytest.fixture
def run(tmp_path):
    """Runs a command in a folder like a clone, with the environment active."""
    for folder in ("data", "benchmarks", "strategies"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return lambda *command: subprocess.check_output(
        command, cwd=tmp_path, env=os.environ | {"PATH": path}, encoding="utf-8"
    )


@pages_with("python")
def test_python_blocks(page, run, tmp_path):
    (tmp_path / "page.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    assert run(sys.executable, "page.py").strip()


@pytest.mark.skipif(not shutil.which("bash"), reason="the commands are written for bash")
@pages_with("sh")
def test_commands(page, run):
    assert run("bash", "-ec", "\n".join(blocks(page, "sh"))).strip()


@pages_with("python", "needs network")
def test_downloads(page, yahoo):  # noqa: F811
    exec("\n".join(blocks(page, "python", "needs network")), {})
    assert yahoo.requests


def test_no_block_escapes():
    kinds = {
        (mark, language)
        for page in PAGES
        for mark, language, _ in BLOCK.findall(page.read_text("utf-8"))
    }
    assert kinds == {
        ("", "python"),
        ("", "sh"),
        ("needs network", "python"),
        ("run by .ci/run", "sh"),
    }


@pytest.mark.parametrize(
    ("example", "words"),
    [
        ("article_experts", "matern: +68.3% in 2023, and a loss in 18 of"),
        ("crossover_with_sizer", "lot_cut"),
        ("log_prices", "the same walk did as well on"),
        ("portfolio", "AUDUSD"),
        ("trading_hours", "the same search did as well on"),
        ("trend_filter", "after those dates"),
        ("own_strategy", "trades since 1999"),
        ("plain_optstrategy", "matern, decrease_factor=3: 10,000 became 607"),
    ],
)
def test_examples(example, words, run):
    assert words in run(sys.executable, ROOT / "strategies" / f"{example}.py")


def test_what_is_written_from_the_settings_is_current():
    for path, text in runpy.run_path(str(ROOT / "docs" / "write_settings.py"))["files"]().items():
        assert path.read_text(encoding="utf-8") == text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_the_findings_are_current(gbpjpy):
    findings = (ROOT / "docs" / "verdicts.md").read_text(encoding="utf-8")
    for name, kernel in (("Matérn", "matern"), ("linear", "linear")):
        for dates, span in (("2023", YEAR_2023), ("all", {})):
            result = gp.backtest(gbpjpy, kernel=kernel, **span)
            figures = f"{result.stats['final_equity']:,.0f} | {result.verdict().p_value:.2g}"
            assert f"| {name} | {dates} | {figures} |" in findings
    for dates, span in (("2023", YEAR_2023), ("all", {})):
        best = gp.optimize(gbpjpy, **span).table["final_equity"][0]
        assert f"| the default grid's winner | {dates} | {best:,.0f} |" in findings
    pairs = {symbol: gp.bundled_prices(symbol) for symbol in listed_symbols("all")}
    for name, kernel in (("Matérn", "matern"), ("linear", "linear")):
        for dates, span in (("2023", YEAR_2023), ("all", {})):
            final = gp.backtest(pairs, kernel=kernel, cash=1e6, **span).stats["final_equity"]
            assert f"| {name} | {dates} | {final:,.0f} |" in findings
    assert f"| from 2001 | {gp.walk_forward(gbpjpy).stats['final_equity']:,.0f} |" in findings
