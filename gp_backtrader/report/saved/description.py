"""From a report to its `run.json`."""

from typing import Any

import pandas as pd

from ... import __version__
from ...prices.frame import stamp
from ...prices.span import Period
from ...research.sweep import Sweep
from ...study.study import Study
from .. import captions
from ..contents import Pick, Report, RunsReport, SweepReport, WalkReport
from .run_file import RunFile, described


def run_file_of(report: Report) -> RunFile:
    if isinstance(report, RunsReport):
        study, fields = report.study, _of_runs(report)
    elif isinstance(report, SweepReport):
        study, fields = _whole(report.sweep), _of_sweep(report)
    else:
        study, fields = report.walk.whole_study, _of_walk(report)
    fields["picks"] = [*report.background.picks, *fields["picks"]]
    markets, (start, end) = study.trimmed().markets, _dates(study)
    return RunFile(
        version=__version__,
        symbol=list(study.symbols),
        start=start,
        end=end,
        data=[described(market.prices) for market in markets],
        conversion=[None if m.conversion is None else described(m.conversion) for m in markets],
        strategy=study.strategy.__name__ if study.has_own_strategy else None,
        signal=study.signal.name if study.signal else None,
        signal_fingerprint=study.signal.fingerprint if study.signal else None,
        chosen=list(study.chosen),
        **fields,
    )


def _of_runs(report: RunsReport) -> dict[str, Any]:
    """Settings that are compared side by side appear as lists."""
    results, sweep = report.results, report.results[0].picked_from
    findings = [
        f"{result.label}: " * (len(results) > 1) + str(verdict)
        for result, verdict in zip(results, report.verdicts, strict=False)
    ]
    return {
        "command": "run",
        "settings": report.study.fixed | report.compared,
        "picks": _picks(sweep.study) if sweep else [],
        "findings": findings + [captions.other_years(run) for run in results if report.years],
    }


def _of_sweep(report: SweepReport) -> dict[str, Any]:
    """The winner's settings, for `run`, and the search that found them, for `optimize`."""
    sweep = report.sweep
    forward = {"forward": _dates(sweep.forward)[0]} if sweep.forward else {}
    return {
        "command": "optimize",
        "settings": sweep.row_study(0).fixed,
        "grid": sweep.study.grid.axes,
        "search": dict(sweep.settings) | forward | _shuffles(report),
        "picks": _picks(sweep.study),
        "partial": sweep.partial is not None,
        "findings": [str(report.verdict or captions.NOT_TESTED)],
    }


def _of_walk(report: WalkReport) -> dict[str, Any]:
    """The settings to trade next, or else all that were walked."""
    walk, study = report.walk, report.walk.whole_study
    picks = _picks(study.on(walk.next_training)) if walk.next_settings else []
    return {
        "command": "walk-forward",
        "settings": study.fixed | (walk.next_settings or study.grid.axes),
        "grid": study.grid.axes,
        "search": dict(walk.search) | dict(walk.settings) | _shuffles(report),
        "picks": picks,
        "partial": walk.partial is not None,
        "findings": [str(report.verdict or captions.NOT_TESTED)],
    }


def _shuffles(report: SweepReport | WalkReport) -> dict[str, int]:
    shuffles = report.verdict.shuffles if report.verdict else report.background.shuffles
    return {} if shuffles is None else {"shuffles": shuffles}


def _picks(study: Study) -> list[Pick]:
    swept = {name: values for name, values in study.grid.axes.items() if len(values) > 1}
    return [Pick(swept, list(study.symbols), *_dates(study))] if swept else []


def _whole(sweep: Sweep) -> Study:
    study = sweep.study
    return study.on(Period(study.period.first, (sweep.forward or study).period.last))


def _dates(study: Study) -> tuple[str, str]:
    """A bare date would take in all of its day, so shorter bars keep their time, even midnight."""
    first, last = (
        stamp(time) if study.has_bare_dates else str(pd.Timestamp(time))
        for time in study.times[[0, -1]]
    )
    return first, last
