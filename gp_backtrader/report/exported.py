"""An exported expert: its folder, and what its user is told."""

from collections.abc import Sequence
from pathlib import Path

from ..metatrader.expert import WHAT_WAS_TESTED, expert_set, expert_source
from ..wording import counted
from .console import View, line
from .contents import RunsReport
from .formats import headline, provenance
from .json_output import Summary, runs_summary
from .saved.description import run_file_of
from .saved.folder import RUN_FILE, save_run
from .saved.spreadsheet import as_csv

EXPERT, SET, TRADES = "gp_expert.mq5", "gp_expert.set", "expected_trades.csv"
EXPORTED_FILES = (EXPERT, SET, TRADES, RUN_FILE)


def save_export(folder: Path, report: RunsReport, findings: Sequence[str]) -> None:
    """Write the expert of a report's only backtest, and the trades that we expect of it."""
    [result] = report.results
    files = {
        EXPERT: expert_source(result.study),
        SET: expert_set(result.study),
        TRADES: as_csv(result.trades),
    }
    stored = run_file_of(report).model_copy(update={"findings": list(findings)})
    save_run(folder, files, stored, report.background.inputs)


def export_view(folder: Path, report: RunsReport, findings: Sequence[str]) -> View:
    """`findings` tell how these settings have done."""
    [result] = report.results
    trades, equity = counted(len(result.trades), "trade"), result.stats["final_equity"]
    return [
        line(headline(result.study), "bold"),
        *map(line, [*provenance(result.study.prices), report.assumed]),
        line(f"Under like_wizard we expect {trades}, and a final equity of {equity:,.2f}."),
        *(line(note, "yellow") for note in report.notes if note not in findings),
        *(line(finding, "bold") for finding in findings),
        line(""),
        line(f"Saved in {folder}: {EXPERT}, {SET}, and our trades in {TRADES}."),
        line(WHAT_WAS_TESTED, "bold"),
    ]


def export_summary(folder: Path, report: RunsReport, findings: Sequence[str]) -> Summary:
    """The same, for `--json`."""
    told = {"findings": findings, "tested": WHAT_WAS_TESTED}
    return runs_summary(report) | told | {"folder": str(folder), "files": EXPORTED_FILES}
