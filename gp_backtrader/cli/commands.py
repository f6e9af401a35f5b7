"""The commands that test settings. Each returns its exit status."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from .. import api
from ..engines.choice import choose_engine
from ..errors import InputError
from ..model.skill import skill
from ..model.track_record import latest_forecast
from ..prices.span import asked_span
from ..report import json_output, terminal
from ..report.captions import top_row_name
from ..report.console import line
from ..report.contents import RunsReport, SweepReport, WalkReport
from ..report.heat_map import chosen_axes
from ..report.progress import progress_bar
from ..report.saved.files import FILE_NAMES, save
from ..research.backtest import run_backtest
from ..research.luck.verdict import Verdict
from ..results import Result, Sweep, WalkForward
from ..settings.account import SHARED_BY_SYMBOLS, AccountSettings
from ..settings.idle import idle_settings
from ..settings.research import EngineSettings, SearchSettings, VerdictSettings, WalkSettings
from ..settings.strategy import IndicatorSettings, StrategySettings
from ..study.checks import checked_study
from ..study.grid import Grid, default_grid
from ..study.study import Study
from ..wording import label_of
from . import output
from .cluster import cluster
from .request import Request, read_request

MOST_SIDE_BY_SIDE = 12

SearchReport = TypeVar("SearchReport", SweepReport, WalkReport)


def run(flags: dict[str, Any]) -> int:
    request = read_request("run", flags)
    options = request.options
    output.check_folder(request, FILE_NAMES[request.command])
    shuffles, seed = (
        _shuffles(request),
        SearchSettings.checked_value("seed", options.get("seed", 0)),
    )
    judged = shuffles and (options.get("verdict") or "shuffles" in options)
    studies, compared = _side_by_side(request)
    first = next(iter(studies.values()))
    if judged and request.has_hindsight(first):
        raise InputError(
            "these settings won a search of this market on these dates, so only optimize "
            "--settings, with that search's run.json, can test them there; or give other dates"
        )
    name = EngineSettings.checked(EngineSettings.among(options)).engine
    engine, results = choose_engine(first, first.bars, name), []
    for label, study in studies.items():
        with progress_bar("Bars", True) as advance:
            results.append(Result(**vars(run_backtest(study, engine, label, advance))))
    verdicts = [result.verdict(shuffles, seed) for result in results] if judged else []

    years = not options.get("no_years")
    report = RunsReport(results, verdicts, years, compared, request.background(first))
    output.show(request, terminal.runs_view(report, bool(options.get("all_stats"))))
    folder = save(output.folder_for(request), report)
    output.finish(request, folder, json_output.runs_summary(report))
    return 0


def optimize(flags: dict[str, Any]) -> int:
    request = read_request("optimize", flags)
    options, grid = request.options, request.grid or default_grid(request.fixed)
    output.check_folder(request, FILE_NAMES[request.command])
    shuffles, (x, y) = _shuffles(request), _heat_map_axes(options.get("heatmap"), grid)
    settings: dict[str, Any] = (
        request.fixed | SearchSettings.among(options) | {"forward": options.get("forward")}
    )
    with _searching(request) as executor:
        sweep = api.optimize(grid=grid, executor=executor, **request.market, **settings)
        sweep = replace(sweep, study=request.marked(sweep.study))
        report = SweepReport(sweep, None, x, y, request.background(sweep.study, shuffles))
        output.show(request, terminal.sweep_view(report))
        return _conclude(request, report, sweep, executor, json_output.sweep_summary)


def walk_forward(flags: dict[str, Any]) -> int:
    request = read_request("walk-forward", flags)
    options, grid = request.options, request.grid or default_grid(request.fixed)
    output.check_folder(request, FILE_NAMES[request.command])
    shuffles = _shuffles(request)
    settings = request.fixed | SearchSettings.among(options) | WalkSettings.among(options)
    with _searching(request) as executor:
        walk = api.walk_forward(grid=grid, executor=executor, **request.market, **settings)
        report = WalkReport(walk, None, request.background(walk.study, shuffles))
        output.show(request, terminal.walk_view(report, bool(options.get("all_stats"))))
        return _conclude(request, report, walk, executor, json_output.walk_summary)


def forecast(flags: dict[str, Any]) -> int:
    request = read_request("forecast", flags)
    if len(request.market["prices"]) > 1:
        raise InputError("forecast takes one market at a time; name it with --symbol")
    [(symbol, prices)] = request.market["prices"].items()
    fixed, grid = IndicatorSettings.among(request.fixed), IndicatorSettings.among(request.grid)
    start, end, notes = request.market["start"], request.market["end"], request.notes
    if grid:
        table = skill(prices, grid, start=start, end=end, **fixed)
        found, view = {"skill": table}, terminal.skill_view(symbol, prices, table, notes)
    else:
        values = {name: [value] for name, value in StrategySettings.checked(fixed)}
        notes = [*notes, *idle_settings(fixed, values, graded_votes=True).values()]
        span = asked_span(prices.index.to_numpy(), start, end)
        latest = latest_forecast(prices, span, IndicatorSettings.checked(fixed))
        found, view = vars(latest), terminal.forecast_view(symbol, prices, latest, notes)
    output.show(request, view)
    output.show_json(request, json_output.forecast_summary(symbol, prices, found, notes))
    return 0


def _side_by_side(request: Request) -> tuple[dict[str, Study], dict[str, list[Any]]]:
    """A study for each combination, by its label, and the settings in which they differ."""
    grid = request.grid
    if "kernel" not in grid and "kernel" not in request.fixed:
        grid = {"kernel": ["linear", "matern"]} | grid
    if (size := Grid(grid).size) > MOST_SIDE_BY_SIDE:
        raise InputError(
            f"run compares up to {MOST_SIDE_BY_SIDE} combinations, not {size:,}; "
            "use optimize, or give fewer values (and one --kernel)"
        )
    # Costs belong to a study's markets, so each of them needs a study of its own.
    names = [name for name in AccountSettings.among(grid) if name not in SHARED_BY_SYMBOLS]
    costs = Grid({n: [AccountSettings.checked_value(n, value) for value in grid[n]] for n in names})
    axes = {name: values for name, values in grid.items() if name not in names}
    each = [
        (checked_study(axes=axes, settings=request.fixed | cost, **request.market), cost)
        for cost in map(costs.combination, range(costs.size))
    ]
    swept = each[0][0].grid
    studies = {
        label_of(swept.combination(row) | cost): request.marked(study.row(row))
        for row in range(swept.size)
        for study, cost in each
    }
    return studies, swept.axes | costs.axes


def _conclude(
    request: Request,
    report: SearchReport,
    found: Sweep | WalkForward,
    executor: Executor | None,
    summarise: Callable[[SearchReport], json_output.Summary],
) -> int:
    """Test a search or a walk for luck, and save it. Ctrl-C only leaves the verdict out."""
    shuffles, seed = _shuffles(request), int(request.options.get("seed", 0))
    cut_short = found.partial is not None

    def judge() -> Verdict | None:
        nonlocal report, cut_short
        try:
            # Settings that an earlier search picked would pass that luck off as this one's skill.
            if shuffles and not cut_short and not request.has_hindsight(report.study):
                report = replace(report, verdict=found.verdict(shuffles, seed, executor=executor))
        except KeyboardInterrupt:
            cut_short = True
        output.show(request, [terminal.verdict_view(report)])
        return report.verdict

    folder = save(output.folder_for(request), report, judge)
    what = top_row_name(found).lower() if isinstance(found, Sweep) else "the next settings"
    if isinstance(found, Sweep) or found.next_settings:
        output.show(request, [line(""), line(f"To look into {what}: {_rerun(request, folder)}")])
    output.finish(request, folder, summarise(report))
    return int(cut_short)


def _rerun(request: Request, folder: Path) -> str:
    words = ["gp-backtrader", "run", "--settings", (folder / "run.json").as_posix()]
    if signal := request.market["signal"]:
        words += ["--signal", f"{signal.path.as_posix()}:{signal.__name__}"]
    return " ".join(map(output.quoted, words))


@contextmanager
def _searching(request: Request) -> Iterator[Executor | None]:
    with cluster(request.options.get("scheduler")) as executor, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The (table|walk) is partial")  # The notes say so.
        yield executor


def _shuffles(request: Request) -> int:
    return VerdictSettings.checked(VerdictSettings.among(request.options)).shuffles


def _heat_map_axes(text: str | None, grid: dict[str, Any]) -> tuple[str | None, str | None]:
    if text is None:
        return None, None
    names = [name.strip().replace("-", "_") for name in text.split(",")]
    if len(names) != 2:
        raise InputError("--heatmap takes two swept settings, like past,horizon")
    return chosen_axes(Grid(grid), *names)
