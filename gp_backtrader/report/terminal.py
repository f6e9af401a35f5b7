"""Results as text. A view is a list of lines and tables."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..prices.frame import stamp
from ..research.outlook import Outlook
from ..research.run import Run
from ..research.search import Search
from ..research.sentences import years_sentence
from ..research.study import Study
from ..research.verdict import Verdict
from ..research.walk import Walk
from ..wording import counted
from .formats import (
    HEADLINE,
    STATISTICS,
    headline,
    price_decimals,
    provenance,
    setting_text,
    stat_label,
    stat_text,
)

TOP_ROWS = 10
_GAP = 2  # Between columns.


class Columns(NamedTuple):
    """A table of text."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]


View = list[Text | Columns]


def show(view: View, console: Console | None = None) -> None:
    console = console or Console()
    if not console.is_terminal:
        console.width = 10_000  # Files and pipes get whole lines.
    for part in view:
        if isinstance(part, Text):
            console.print(part)
        else:
            for table in _fitted(part, console.width):
                console.print(table)
                console.print()


def _fitted(columns: Columns, width: int) -> Iterator[Table]:
    """A table that is too wide is continued below, so that no number is cut or wrapped."""
    headers = [Text("\n").join(map(line, header.rsplit(" ", 1))) for header in columns.headers]
    widths = [
        _GAP + max(map(cell_len, [*header.plain.split("\n"), *(row[at] for row in columns.rows)]))
        for at, header in enumerate(headers)
    ]
    parts = [[0]]
    for at in range(1, len(headers)):
        if len(parts[-1]) > 1 and sum(widths[place] for place in [*parts[-1], at]) - _GAP > width:
            parts.append([0])
        parts[-1].append(at)
    for part in parts:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 0, 0, 1))
        for at in part:
            table.add_column(headers[at], justify="right" if at else "left", overflow="fold")
        for row in columns.rows:
            table.add_row(*(line(row[at]) for at in part))
        yield table


def as_text(view: View) -> str:
    text = io.StringIO()
    show(view, Console(file=text, force_terminal=False, force_jupyter=False))
    return text.getvalue().rstrip()


def line(text: str, style: str = "") -> Text:
    """Text as it is: neither markup nor a terminal's control codes take effect."""
    return Text("".join(c if c.isprintable() else "?" for c in text), style)


def runs_view(
    runs: Sequence[Run], years: bool, verdicts: Sequence[Verdict], all_stats: bool = False
) -> View:
    outcomes = {run.label: run.stats for run in runs} | {"buy and hold": runs[0].buy_and_hold.stats}
    view = [*_opening(runs[0].study), _outcomes_table(outcomes, all_stats)]
    view += [line(note, "yellow") for note in notes_of(runs)]
    if years and len(runs[0].years) > 1:
        view.append(line("The same settings, afresh in each calendar year", "bold"))
        view.append(_years_table(runs))
    if years:
        view += [line(years_sentence(run.label, run.years), "bold") for run in runs]
    for run, verdict in zip(runs, verdicts, strict=False):
        view += [line(""), line(f"Verdict on {run.label}. {verdict}", "bold")]
    return view


def notes_of(runs: Sequence[Run]) -> list[str]:
    """Each note once, with the labels of the runs that it is about, unless that is all of them."""
    about: dict[str, list[str]] = {}
    for run in runs:
        for note in run.notes:
            about.setdefault(note, []).append(run.label)
    return [
        note if len(labels) == len(runs) else f"{' / '.join(labels)}: {note}"
        for note, labels in about.items()
    ]


def sweep_view(search: Search) -> View:
    ranks, objective = search.distinct_ranks[:TOP_ROWS].tolist(), search.settings.objective
    stats = list(dict.fromkeys([objective, "return_pct", "max_drawdown_pct", "sharpe", "trades"]))
    rows = [
        [*map(setting_text, search.combination(rank).values()), *_texts(row, stats)]
        for rank, row in zip(ranks, search.table.iloc[ranks].to_dict("records"), strict=True)
    ]
    title = (
        f"The best distinct results of {counted(len(search.table), 'combination')}, by {objective}"
    )
    return [
        *_opening(search.study),
        line(title, "bold"),
        Columns([*search.study.grid.axes, *map(stat_label, stats)], rows),
        *(line(note, "yellow") for note in search.notes),
    ]


def verdict_view(verdict: Verdict | None) -> Text:
    untested = "Not tested for luck, and the best of many backtests always looks good."
    return line(untested if verdict is None else f"Verdict. {verdict}", "bold")


def walk_view(walk: Walk, all_stats: bool = False) -> View:
    swept, objective = list(walk.study.grid.axes), walk.search.objective
    rows = [
        [
            stamp(fold["start"]),
            *(setting_text(fold[name]) for name in swept),
            *(stat_text(objective, fold[name]) for name in ("in_sample", "out_of_sample")),
            stat_text("return_pct", fold["return_pct"]),
        ]
        for fold in walk.folds.to_dict("records")
    ]
    outcomes = {"out of sample": walk.stats, "buy and hold": walk.buy_and_hold.stats}
    return [
        *_opening(walk.study),
        line(f"Each fold's winner, and its {objective} in and out of sample", "bold"),
        Columns(["From", *swept, "In", "Out", "Return"], rows),
        _outcomes_table(outcomes, all_stats),
        *(line(note, "yellow") for note in walk.notes),
        line(f"Verdict. {' '.join(walk.sentences)}", "bold"),
    ]


def outlook_view(outlook: Outlook, symbol: str, attrs: dict[Any, Any], notes: list[str]) -> View:
    decimals = price_decimals(outlook.close)
    rows = [
        [
            str(step["step"]),
            *(f"{step[name]:.{decimals}f}" for name in ("close", "low", "high")),
            stat_text("win_rate_pct", step["hit_rate_pct"]),
            stat_text("sharpe", step["error_ratio"]),
            stat_text("win_rate_pct", step["band_held_pct"]),
            f"{step['forecasts']:,}",
        ]
        for step in outlook.steps.to_dict("records")
    ]
    headers = ["Bars ahead", "Close", "95% low", "95% high", "Direction right"]
    headers += ["Error vs no-change", "Band held", "Past forecasts"]
    side = "long" if outlook.vote > 0 else "short" if outlook.vote < 0 else "neither side"
    return [
        line(f"{symbol} closed at {outlook.close:.{decimals}f} on {stamp(outlook.time)}", "bold"),
        *_source_lines(attrs),
        Columns(headers, rows),
        line(f"Vote: {outlook.vote:+d} ({side})."),
        *(line(note, "yellow") for note in notes),
        line(outlook.sentence, "bold"),
    ]


def _opening(study: Study) -> View:
    return [line(headline(study), "bold"), *_source_lines(study.prices.attrs), line("")]


def _source_lines(attrs: dict[Any, Any]) -> View:
    return [line(text) for text in provenance(attrs)]


def _outcomes_table(outcomes: Mapping[str, Mapping[str, Any]], all_stats: bool) -> Columns:
    if all_stats:
        rows = [
            [stat_label(name), *(stat_text(name, stats[name]) for stats in outcomes.values())]
            for name in STATISTICS
        ]
        return Columns(["", *outcomes], rows)
    names = ["final_equity", *HEADLINE]
    rows = [[label, *_texts(stats, names)] for label, stats in outcomes.items()]
    return Columns(["", *map(stat_label, names)], rows)


def _years_table(runs: Sequence[Run]) -> Columns:
    names = ["return_pct", "max_drawdown_pct", "sharpe"][: 3 if len(runs) <= 3 else 1]
    by_run = [run.years.to_dict("index") for run in runs]
    rows = [
        [
            f"{year}{'' if stats['whole'] else ' (part)'}",
            *(text for years in by_run for text in _texts(years[year], names)),
        ]
        for year, stats in by_run[0].items()
    ]
    titles = ("return", "drawdown", "Sharpe")[: len(names)]
    return Columns(["Year", *(f"{run.label} {title}" for run in runs for title in titles)], rows)


def _texts(stats: Mapping[Any, Any], names: Iterable[str]) -> list[str]:
    """A ruined account's return is marked, since it could not have traded on to earn it."""
    marks = {"return_pct": "ruined, " if stats["ruined"] else ""}
    return [marks.get(name, "") + stat_text(name, stats[name]) for name in names]
