"""What a command line asks for: its flags, over the `run.json` or `.set` file that it names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import click
import pandas as pd

from ..errors import InputError
from ..prices.span import Period, bounds_of
from ..report.contents import HINDSIGHT, Background, Pick
from ..report.saved.run_file import RunFile, read_run_file
from ..settings.account import AccountSettings
from ..settings.strategy import StrategySettings, warm_up_bars
from ..study.market import require_distinct
from ..study.study import Study
from ..symbols import plain_name
from ..wording import value_text
from .flags import by_symbol, flag_name, parse_values
from .sources import OPTIONS, Source, listed_symbols, load, matched_sources
from .stored import differences, for_symbols, set_file_flags, stored_flags, stored_sources

_SETTINGS = StrategySettings.defaults() | AccountSettings.defaults()
_SOURCE_FLAGS = {name for names in OPTIONS.values() for name in names}
_ARTICLES_YEAR = {"start": "2023-01-01", "end": "2023-12-31"}


@dataclass(frozen=True)
class Request:
    """`fixed` and `grid` hold the settings, and `options` the other flags that were given.

    `market` holds the other arguments of `backtest`, with the `prices` as a dict by symbol.
    """

    command: str
    options: dict[str, Any]
    fixed: dict[str, Any]
    grid: dict[str, list[Any]]
    market: dict[str, Any]
    stored: RunFile | None = None
    notes: list[str] = field(default_factory=list)
    inputs: list[Path] = field(default_factory=list)  # The files that it reads.

    def picks(self, study: Study) -> list[Pick]:
        """The searches behind the stored settings, less those that the study makes over again.

        A narrower grid does not: it was drawn around the earlier winner.
        """
        return [
            pick
            for pick in (self.stored.picks if self.stored else ())
            if not all(
                set(map(value_text, study.grid.axes.get(name, ()))) >= set(map(value_text, values))
                for name, values in pick.settings.items()
            )
        ]

    def marked(self, study: Study) -> Study:
        """The study, knowing on which dates of its markets its settings were picked."""
        symbols = set(map(plain_name, study.symbols))
        periods = (
            Period(bounds_of(p.start, "start")[0].asm8, bounds_of(p.end, "end")[1].asm8)
            for p in self.picks(study)
            if symbols & set(map(plain_name, p.symbols))
        )
        return replace(study, picked_on=tuple(periods))

    def has_hindsight(self, study: Study) -> bool:
        """Whether the study trades a market on any of the dates that picked its settings."""
        first, last = study.times[[0, -1]]
        return any(first <= p.last and p.first <= last for p in self.marked(study).picked_on)

    def background(self, study: Study, shuffles: int | None = None) -> Background:
        notes = self.notes + [HINDSIGHT] * self.has_hindsight(study)
        return Background(notes, self.picks(study), self.inputs, shuffles)


def read_request(command: str, flags: Mapping[str, Any]) -> Request:
    """Parse the flags, and load the files and prices that they name."""
    given = _parsed({name: value for name, value in flags.items() if value not in (None, ())})
    stored, inherited, notes = _settings_file(command, given)
    sources, idle_flags = _sources(command, given, stored)
    notes += idle_flags
    options = inherited | given
    dates = {name: options.get(name) for name in _ARTICLES_YEAR}
    is_daily_service = all(s.kind != "file" and not s.is_intraday_yahoo for s in sources)
    if command in ("run", "optimize", "export") and is_daily_service and not any(dates.values()):
        dates |= _ARTICLES_YEAR

    prices = _prices(sources, list(dates.values()), _warm_up(options), stored)
    options = {name: for_symbols(value, list(prices)) for name, value in inherited.items()} | given
    inputs = [Path(file).expanduser() for s in sources if s.kind == "file" for file in s.data]
    inputs += [Path(given["settings"])] if "settings" in given else []
    inputs += [given["signal"].path] if "signal" in given else []
    options |= _swaps(options, given, inputs)
    market = {
        "prices": prices,
        "conversion": _conversion(options.get("conversion"), inputs),
        **dates,
    }
    if stored is not None:
        notes += differences(stored, market)

    names = {*_SETTINGS, *(given["signal"].parameters if "signal" in given else ())}
    settings = {n: v for n, v in options.items() if n in names and (n in given or v is not None)}
    grid = {name: value for name, value in settings.items() if isinstance(value, list)}
    fixed = {name: value for name, value in settings.items() if name not in grid}
    options = {name: value for name, value in options.items() if name not in names}
    market["signal"] = given.get("signal")
    return Request(command, options, fixed, grid, market, stored, notes, inputs)


def _parsed(given: dict[str, Any]) -> dict[str, Any]:
    if "signal" in given:
        signal = given["signal"] = click.get_current_context().meta["signal"]
        for name in signal.parameters.keys() & given.keys() - _SETTINGS.keys():
            given[name] = signal.typed(name, parse_values(name, given[name]))
    return given | {name: parse_values(name, given[name]) for name in given if name in _SETTINGS}


def _settings_file(
    command: str, given: dict[str, Any]
) -> tuple[RunFile | None, dict[str, Any], list[str]]:
    """The run that `--settings` names, if it is one; the flags that it stands for; and notes."""
    if "settings" not in given:
        return None, {}, []
    path = Path(given["settings"])
    if path.suffix.lower() == ".set":
        return None, *set_file_flags(path, command, given)
    stored = read_run_file(path)
    return stored, stored_flags(stored, command, given), []


def _sources(
    command: str, given: dict[str, Any], stored: RunFile | None
) -> tuple[list[Source], list[str]]:
    """With a note for each flag that none of them reads."""
    if stored is not None:
        sources = stored_sources(stored, command, given)
    else:
        symbols = listed_symbols(given["symbol"]) if "symbol" in given else []
        sources = matched_sources(given.get("data", ()), symbols)
    chosen = {name: value for name, value in given.items() if name in _SOURCE_FLAGS}
    kinds = dict.fromkeys(source.kind for source in sources)
    notes = [
        f"{flag_name(name)} has no effect on {' or '.join(kinds)} prices."
        for name in chosen
        if not any(name in OPTIONS[kind] for kind in kinds)
    ]
    if command == "order" and "end" not in given:  # A cached download would give an old order.
        chosen.setdefault("refresh", True)
    return [source._replace(options={**source.options, **chosen}) for source in sources], notes


def _prices(
    sources: Sequence[Source], dates: list[str | None], warm_up: int, stored: RunFile | None
) -> dict[str, pd.DataFrame]:
    symbols, frames = [], []
    for source in sources:
        symbol, frame = load(source, dates, warm_up)
        if not symbol and stored and len(sources) == len(stored.symbol) == 1:
            symbol = stored.symbol[0]
        if not symbol:
            raise InputError(
                f"which market is {Path(source.data[0]).name}? Its name holds no currency pair, "
                "and the pip and the account depend on it: give --symbol"
            )
        symbols.append(symbol)
        frames.append(frame)
    require_distinct(symbols)
    return dict(zip(symbols, frames, strict=True))


def _warm_up(options: Mapping[str, Any]) -> int:
    longest = {}
    for name in ("past", "atr_period"):
        value = options.get(name, _SETTINGS[name])
        values = value if isinstance(value, list) else [value]
        longest[name] = max(StrategySettings.checked_value(name, each) for each in values)
    return warm_up_bars(**longest)


def _files_by_symbol(name: str, text: str) -> str | dict[str, str]:
    """One file for all the symbols, or `GBPJPY=one.csv,EURCHF=other.csv`."""
    return by_symbol(name, text) if "=" in text and not Path(text).exists() else text


def _swaps(
    options: Mapping[str, Any], given: Mapping[str, Any], inputs: list[Path]
) -> dict[str, Any]:
    if "swaps" not in options:
        return {}
    if given.keys() & {"swap_long", "swap_short"}:
        raise InputError("--swaps sets both swaps; leave out --swap-long and --swap-short")
    from ..prices.swap_file import read_swaps

    files = _files_by_symbol("swaps", options["swaps"])
    if isinstance(files, str):
        inputs.append(Path(files))
        return {
            str(side): pips for side, pips in read_swaps(files, options.get("dayfirst")).items()
        }
    inputs += map(Path, files.values())
    tables = {symbol: read_swaps(file, options.get("dayfirst")) for symbol, file in files.items()}
    return {
        side: {s: table[side] for s, table in tables.items()}
        for side in ("swap_long", "swap_short")
    }


def _conversion(named: Any, inputs: list[Path]) -> Any:
    """`named` is the flag's text, or each symbol's stored origin."""

    def rates(origin: Any) -> "pd.Series[float]":
        origin = origin if isinstance(origin, dict) else {"data": origin}
        data = tuple(origin["data"]) if isinstance(origin["data"], list) else (origin["data"],)
        source = Source(data, origin.get("symbol"), origin)
        if source.kind != "file":
            raise InputError("that run's conversion came from no file; give it with --conversion")
        inputs.extend(map(Path, data))
        return load(source, [None, None], 0)[1]["close"]

    named = _files_by_symbol("conversion", named) if isinstance(named, str) else named
    if isinstance(named, dict):
        return {symbol: rates(origin) for symbol, origin in named.items()}
    return None if named is None else rates(named)
