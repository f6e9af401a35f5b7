"""Results as lines and tables of text."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd
from rich.text import Text

from ..model.track_record import LatestForecast
from ..prices.frame import stamp
from ..research.backtest import Result, Traded
from ..wording import counted
from . import captions
from .console import Columns, View, line
from .contents import Report, RunsReport, SweepReport, WalkReport
from .formats import (
    HEADLINE,
    STATISTICS,
    TOP_ROWS,
    headline,
    price_decimals,
    provenance,
    setting_text,
    stat_label,
    stat_text,
)


def runs_view(report: RunsReport, all_stats: bool = False) -> View:
    runs = {result.label: result for result in report.results}
    view = [*_opening(report), *_outcomes(runs, all_stats), *_notes(report.notes)]
    if report.years and len(report.results[0].years) > 1:
        view.append(line("The same settings, afresh in each calendar year", "bold"))
        view.append(_years_table(report.results))
    if report.years:
        view += [line(captions.other_years(result), "bold") for result in report.results]
    for result, verdict in zip(report.results, report.verdicts, strict=False):
        view += [line(""), line(f"Verdict on {result.label}. {verdict}", "bold")]
    return view


def sweep_view(report: SweepReport) -> View:
    sweep = report.sweep
    ranks, objective = sweep.distinct_ranks[:TOP_ROWS].tolist(), sweep.settings.objective_name
    wanted = ["plateau", objective, "return_pct", "max_drawdown_pct", "sharpe", "trades"]
    stats = [name for name in dict.fromkeys([*wanted, "forward_return_pct"]) if name in sweep.table]
    rows = [
        [*map(setting_text, sweep.combination(rank).values()), *_texts(row, stats)]
        for rank, row in zip(ranks, sweep.table.iloc[ranks].to_dict("records"), strict=True)
    ]
    by = f"the plateau of {objective}" if "plateau" in stats else objective
    title = f"The best distinct results of {counted(len(sweep.table), 'combination')}, by {by}"
    if sweep.forward is not None:
        title += f"; forward is {' to '.join(sweep.forward.dates)}"
    return [
        *_opening(report),
        line(title, "bold"),
        Columns([*sweep.study.grid.axes, *map(stat_label, stats)], rows),
        *_by_symbol({captions.top_row_name(sweep): sweep.best}),
        *_notes(report.notes),
    ]


def walk_view(report: WalkReport, all_stats: bool = False) -> View:
    walk = report.walk
    swept, objective = list(walk.study.grid.axes), walk.search.objective_name
    rows = [
        [
            stamp(fold["start"]),
            *(setting_text(fold[name]) for name in swept),
            *(stat_text(objective, fold[name]) for name in ("in_sample", "out_of_sample")),
            *_texts(fold, ["return_pct"]),
        ]
        for fold in walk.folds.to_dict("records")
    ]
    return [
        *_opening(report),
        line(f"Each fold's winner, and its {objective} in and out of sample", "bold"),
        Columns(["From", *swept, "In", "Out", "Return"], rows),
        *_outcomes({"out of sample": walk}, all_stats),
        *_notes(report.notes),
        *(line(text) for text in [captions.next_settings(walk)] if text),
    ]


def verdict_view(report: SweepReport | WalkReport) -> Text:
    untested = "Not tested for luck, and the best of many backtests always looks good."
    if isinstance(report, WalkReport):
        untested = captions.NOT_TESTED
    return line(untested if report.verdict is None else f"Verdict. {report.verdict}", "bold")


def forecast_view(
    symbol: str, prices: pd.DataFrame, latest: LatestForecast, notes: list[str]
) -> View:
    decimals = price_decimals(latest.close)
    rows = [
        [
            str(step["step"]),
            *(f"{step[name]:.{decimals}f}" for name in ("close", "low", "high")),
            *(_percent(step[name]) for name in ("hit_rate_pct", "vote_hit_rate_pct")),
            stat_text("sharpe", step["error_ratio"]),
            _percent(step["band_held_pct"]),
        ]
        for step in latest.steps.to_dict("records")
    ]
    headers = ["Bars ahead", "Close", "95% low", "95% high", "Mean right", "Vote right"]
    side = "long" if latest.vote > 0 else "short" if latest.vote < 0 else "neither side"
    record = counted(latest.steps["forecasts"].iloc[0], "past forecast")
    return [
        line(f"{symbol} closed at {latest.close:.{decimals}f} on {stamp(latest.time)}", "bold"),
        *map(line, provenance({symbol: prices})),
        Columns([*headers, "Error vs no-change", "Band held"], rows),
        line(f"Vote: {latest.vote:+d} ({side}). The record is of {record}."),
        *_notes(notes),
        line(latest.sentence, "bold"),
    ]


def skill_view(symbol: str, prices: pd.DataFrame, table: pd.DataFrame, notes: list[str]) -> View:
    swept = list(table.columns[: list(table.columns).index("crps")])
    rows = [
        [
            *(setting_text(row[name]) for name in swept),
            *(f"{row[name]:#.4g}" for name in ("crps", "crps_no_change")),
            f"{row['p_adjusted']:.2g}",
            *(
                _percent(row[name])
                for name in ("band_held_pct", "hit_rate_pct", "vote_hit_rate_pct")
            ),
        ]
        for row in table.head(2 * TOP_ROWS).to_dict("records")
    ]
    better = int((table["p_adjusted"] <= 0.05).sum())
    headers = ["CRPS", "CRPS, no-change", "Adjusted p", "Band held", "Mean right", "Vote right"]
    judged = counted(table["forecasts"].iloc[0], "forecast")
    return [
        line(f"{symbol}: {judged} of the next close, the least error (CRPS) first", "bold"),
        *map(line, provenance({symbol: prices})),
        Columns([*swept, *headers], rows),
        *_notes(notes),
        line(
            f'{better} of the {counted(len(table), "combination")} beat "no change" beyond chance.',
            "bold",
        ),
    ]


def _opening(report: Report) -> View:
    facts = [*provenance(report.study.prices), report.assumed]
    return [line(headline(report.study), "bold"), *map(line, facts)]


def _notes(notes: Iterable[str]) -> View:
    return [line(note, "yellow") for note in notes]


def _percent(value: float) -> str:
    return stat_text("win_rate_pct", value)


def _outcomes(runs: Mapping[str, Traded], all_stats: bool) -> View:
    """The account's, beside buy-and-hold's, and then each symbol's."""
    outcomes = {label: run.stats for label, run in runs.items()}
    outcomes["buy and hold"] = next(iter(runs.values())).buy_and_hold.stats
    if not all_stats:
        names = ["final_equity", *HEADLINE]
        rows = [[label, *_texts(stats, names)] for label, stats in outcomes.items()]
        return [Columns(["", *map(stat_label, names)], rows), *_by_symbol(runs)]
    rows = [
        [stat_label(name), *(stat_text(name, stats[name]) for stats in outcomes.values())]
        for name in STATISTICS
    ]
    ranges = [line(f"{label}: {captions.drawdown_range(run)}") for label, run in runs.items()]
    return [Columns(["", *outcomes], rows), *_by_symbol(runs), *ranges]


def _by_symbol(runs: Mapping[str, Traded]) -> View:
    tables = {label: run.by_symbol for label, run in runs.items() if len(run.study.markets) > 1}
    if not tables:
        return []
    titles = {"net_profit": "profit", "trades": "trades", "win_rate_pct": "won"}
    names = list(titles)[: 3 if len(runs) <= 3 else 1]
    rows = [
        [symbol, *(stat_text(n, table.at[symbol, n]) for table in tables.values() for n in names)]
        for symbol in next(iter(tables.values())).index
    ]
    return [Columns(["Symbol", *(f"{label} {titles[n]}" for label in tables for n in names)], rows)]


def _years_table(results: Sequence[Result]) -> Columns:
    names = ["return_pct", "max_drawdown_pct", "sharpe"][: 3 if len(results) <= 3 else 1]
    by_run = [result.years.to_dict("index") for result in results]
    rows = [
        [
            f"{year}{'' if stats['whole'] else ' (part)'}",
            *(text for years in by_run for text in _texts(years[year], names)),
        ]
        for year, stats in by_run[0].items()
    ]
    titles = ("return", "drawdown", "Sharpe")[: len(names)]
    return Columns(["Year", *(f"{run.label} {title}" for run in results for title in titles)], rows)


def _texts(stats: Mapping[Any, Any], names: Iterable[str]) -> list[str]:
    """A ruined account's return is marked, since it could not have traded on to earn it."""
    ruined = {"return_pct": stats["ruined"], "forward_return_pct": stats.get("forward_ruined")}
    return ["ruined, " * bool(ruined.get(name)) + stat_text(name, stats[name]) for name in names]
