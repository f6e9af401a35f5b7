"""What each command does."""

import itertools
import os
import shlex
import warnings
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import click
import pandas as pd

from .. import api
from ..errors import InputError
from ..prices.span import asked_span
from ..report import folder as files
from ..report import summary, terminal
from ..report.manifest import as_json
from ..research.grid import default_grid
from ..research.outlook import outlook
from ..research.run import label_of
from ..research.study import Study
from ..results import Result
from ..settings.idle import idle_settings
from ..settings.research import SearchSettings, VerdictSettings, WalkSettings
from ..settings.strategy import IndicatorSettings, StrategySettings
from ..settings.suggest import unknown
from .request import Request

MOST_SIDE_BY_SIDE = 12


def run(flags: dict[str, Any]) -> int:
    request = Request("run", flags)
    grid, options = request.grid, request.options
    if "kernel" not in grid and "kernel" not in request.fixed:
        grid = {"kernel": ["linear", "matern"]} | grid
    _require_writable(request)
    shuffles = VerdictSettings.checked(VerdictSettings.among(options)).shuffles
    seed = SearchSettings.checked(SearchSettings.among(options)).seed
    study = Study.of(axes=grid, settings=request.fixed, **request.market())
    if study.grid.size > MOST_SIDE_BY_SIDE:
        raise InputError(
            f"run compares up to {MOST_SIDE_BY_SIDE} combinations, not {study.grid.size:,}; "
            "use optimize, or give fewer values (and one --kernel)"
        )
    rows = {label_of(study.grid.combination(row)): row for row in range(study.grid.size)}
    runs = [Result(study.row(row), label) for label, row in rows.items()]
    judged = shuffles and (options.get("verdict") or "shuffles" in options)
    verdicts = [run.verdict(shuffles, seed) for run in runs] if judged else []
    years = not options.get("no_years")

    _show(request, terminal.runs_view(runs, years, verdicts, bool(options.get("all_stats"))))
    folder = files.save_runs(_folder(request), study, runs, years, verdicts)
    _finish(request, folder, summary.runs_summary(runs, years, verdicts))
    return 0


def optimize(flags: dict[str, Any]) -> int:
    request = Request("optimize", flags)
    options, grid = request.options, request.grid or default_grid(request.fixed)
    _require_writable(request)
    shuffles = VerdictSettings.checked(VerdictSettings.among(options)).shuffles
    axes = _heat_map_axes(options.get("heatmap"), grid)
    settings = request.fixed | SearchSettings.among(options)
    market, verdict, cut_short = request.market(), None, False
    with _cluster(options.get("scheduler")) as executor:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The table is partial")  # The notes say so.
            sweep = api.optimize(grid=grid, executor=executor, **market, **settings)
        folder = _folder(request)
        files.save_table(folder, sweep)
        _show(request, terminal.sweep_view(sweep))
        if shuffles and not sweep.partial:
            try:
                verdict = sweep.verdict(shuffles, sweep.settings.seed, executor=executor)
            except KeyboardInterrupt:
                cut_short = True

    _show(request, [terminal.verdict_view(verdict)])
    files.save_sweep(folder, sweep, verdict, *axes)
    rerun = f"gp-backtrader run --settings {shlex.quote(str(folder / 'run.json'))}"
    _show(request, [terminal.line(""), terminal.line(f"To look into the winner: {rerun}")])
    _finish(request, folder, summary.sweep_summary(sweep, verdict))
    return int(cut_short or sweep.partial is not None)


def walk_forward(flags: dict[str, Any]) -> int:
    request = Request("walk-forward", flags)
    options, grid = request.options, request.grid or default_grid(request.fixed)
    _require_writable(request)
    settings = request.fixed | SearchSettings.among(options) | WalkSettings.among(options)
    market = request.market()
    with _cluster(options.get("scheduler")) as executor:
        walk = api.walk_forward(grid=grid, executor=executor, **market, **settings)
    _show(request, terminal.walk_view(walk, bool(options.get("all_stats"))))
    _finish(request, walk.save(_folder(request)), summary.walk_summary(walk))
    return 0


def forecast(flags: dict[str, Any]) -> int:
    request = Request("forecast", flags)
    if request.grid:
        raise InputError(f"forecast takes one value of {next(iter(request.grid))}, not a list")
    settings, market = IndicatorSettings.checked(request.fixed), request.market()
    prices = market["prices"]
    span = asked_span(pd.DatetimeIndex(prices.index), market["start"], market["end"])
    values = {name: [value] for name, value in StrategySettings.checked(request.fixed)}
    notes = [*request.notes, *idle_settings(request.fixed, values, graded_votes=True).values()]
    findings = outlook(prices, span, settings), market["symbol"], prices.attrs, notes
    if request.options.get("json"):
        click.echo(as_json(summary.outlook_summary(*findings)), nl=False)
    else:
        terminal.show(terminal.outlook_view(*findings))
    return 0


def _show(request: Request, view: terminal.View) -> None:
    if not request.options.get("json"):
        terminal.show(view)


def _finish(request: Request, folder: Path, findings: summary.Summary) -> None:
    if request.options.get("json"):
        notes = [*request.notes, *findings.get("notes", ())]
        click.echo(as_json(findings | {"notes": notes, "folder": str(folder)}), nl=False)
    else:
        notes_view = [terminal.line(note, "yellow") for note in request.notes]
        saved = terminal.line(f"Saved in {folder}; open report.html there.")
        terminal.show([terminal.line(""), *notes_view, saved])


def _heat_map_axes(text: str | None, grid: dict[str, Any]) -> list[str]:
    names = [] if text is None else [name.strip().replace("-", "_") for name in text.split(",")]
    if text is not None and (len(names) != 2 or names[0] == names[1]):
        raise InputError("--heatmap takes two swept settings, like past,horizon")
    for name in names:
        if name not in grid:
            raise unknown("swept setting", name, grid)
    return names


def _require_writable(request: Request) -> None:
    """Before the work, so that none is lost."""
    if request.options.get("out") == "":
        raise InputError("--out needs a folder's name; write . for this one")
    folder = Path(request.options.get("out", "gp-results")).absolute()
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"cannot write in {existing}; choose another folder with --out")


def _folder(request: Request) -> Path:
    """The one that `--out` names, or else one that no other run has had."""
    if "out" in request.options:
        return Path(request.options["out"])
    name = f"{request.command}-{datetime.now():%Y%m%d-%H%M%S}"
    for attempt in itertools.count(1):
        folder = Path("gp-results", name if attempt == 1 else f"{name}-{attempt}")
        try:
            folder.mkdir(parents=True)
            break
        except FileExistsError:
            continue
    return folder


@contextmanager
def _cluster(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask: in the project, pip install ".[dask]"') from None
    try:
        client = Client(address, timeout=10)
    except OSError:
        raise InputError(f"no Dask scheduler answers at {address}; check the address") from None
    with client:
        yield client.get_executor(pure=False)
