"""A `run.json` or a `.set` file, as the flags that would repeat its run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..metatrader.set_file import read_set_file
from ..prices.span import bounds_of
from ..report.saved.run_file import SOURCES, RunFile, StoredData, timeframe_of
from ..settings.account import AccountSettings, each_symbols, is_by_symbol
from ..settings.research import SearchSettings, VerdictSettings, WalkSettings
from ..settings.strategy import StrategySettings
from ..settings.suggest import unknown
from ..symbols import plain_name
from .sources import Source, listed_symbols, matched_sources

_SEARCHES = ("optimize", "walk-forward")
_TRADE_THE_STORED_DATES = ("run", "export", *_SEARCHES)  # The others are about the latest bar.


def stored_flags(stored: RunFile, command: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """A search takes the stored search. Other commands take its winner, or a walk's next pick."""
    grid, search = (stored.grid, stored.search) if command in _SEARCHES else ({}, {})
    # The grid keeps its order, on which a seeded draw depends.
    settings = grid | stored.settings | grid
    _refuse_python(stored, settings | search, given)
    flags = _without_defaults(stored, settings, given.get("signal"))
    for group in (SearchSettings, VerdictSettings, WalkSettings):
        flags |= group.among(search)
    if command == "optimize":
        flags["forward"] = search.get("forward")
    if command in _TRADE_THE_STORED_DATES:
        flags |= _dates(stored, given)
    if "conversion" not in given:
        pairs = zip(stored.symbol, stored.conversion, strict=True)
        flags["conversion"] = {s: _origin(data, "conversion") for s, data in pairs if data} or None
    return {name: value for name, value in flags.items() if value is not None}


def set_file_flags(
    path: Path, command: str, given: Mapping[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """With notes on the file. A search sweeps the optimised inputs; others take their values."""
    settings, notes = read_set_file(path, command in _SEARCHES, given.keys())
    return {name: v for name, v in settings.items() if not _goes_unsaid(name, v)}, notes


def stored_sources(stored: RunFile, command: str, given: Mapping[str, Any]) -> list[Source]:
    """Where the prices come from, with `--data` and `--symbol` overriding the file."""
    symbols = listed_symbols(given["symbol"]) if "symbol" in given else []
    if data := given.get("data"):  # Another file's name speaks first.
        sources = matched_sources(
            data, symbols or (stored.symbol if set(data) & {*SOURCES} else [])
        )
        # Other reading options belong to a file, but the settings were meant for these bars.
        built = ((each.origin or {}).get("timeframe") for each in stored.data)
        timeframe = next(filter(None, built), None)
        return [s._replace(options={"timeframe": timeframe}) if timeframe else s for s in sources]
    own = {}
    for symbol, described in zip(stored.symbol, stored.data, strict=True):
        origin = _origin(described, "data")
        if command not in _TRADE_THE_STORED_DATES or given.keys() & {"start", "end"}:
            origin.pop("dates", None)  # Those of a download, by which it is found in the cache.
        own[plain_name(symbol)] = Source(tuple(described.files or [origin["data"]]), symbol, origin)
    sources, service = [], next((s for s in own.values() if s.kind != "file"), None)
    for symbol in symbols or stored.symbol:
        if not (source := own.get(plain_name(symbol), service)):
            held = ", ".join(stored.symbol)
            raise InputError(f"that run's file holds {held}; give --data with --symbol")
        for file in source.data if source.kind == "file" else ():
            if not Path(file).exists():
                raise InputError(f"cannot find that run's {Path(file).name}; give it with --data")
        sources.append(source._replace(symbol=symbol))
    return sources


def for_symbols(value: Any, symbols: Sequence[str]) -> Any:
    """A stored dict by symbol, less the symbols that are no longer traded."""
    if not is_by_symbol(value):
        return value
    names = set(map(plain_name, symbols))
    return {symbol: item for symbol, item in value.items() if plain_name(symbol) in names} or None


def differences(stored: RunFile, market: Mapping[str, Any]) -> list[str]:
    """A note for the prices, and one for the rates, if they are not those of the stored run."""
    prices = {plain_name(symbol): frame for symbol, frame in market["prices"].items()}
    rates, changed, lines = market["conversion"], {}, []
    for symbol, data, conversion in zip(stored.symbol, stored.data, stored.conversion, strict=True):
        frame = prices.get(plain_name(symbol))
        own_rates = rates.get(symbol) if isinstance(rates, dict) else rates
        if frame is None or data.differs_from(frame):
            changed["data"] = True
        now = timeframe_of(next(iter(prices.values())) if frame is None else frame)
        if changed and data.timeframe not in (None, now):
            lines.append(f"The stored run was on {data.timeframe} bars, and these are {now}.")
        if conversion and (own_rates is None or conversion.differs_from(own_rates)):
            changed["conversion"] = True
    lines += [
        f"The {name} differs from what the stored run used, so the results may too."
        for name in changed
    ]
    return list(dict.fromkeys(lines))


def _goes_unsaid(name: str, value: Any) -> bool:
    """Whether it is a strategy's default. The kernel is always said, or `run` would try two."""
    return name != "kernel" and (name, value) in StrategySettings.defaults().items()


def _dates(stored: RunFile, given: Mapping[str, Any]) -> dict[str, str]:
    """A stored date is dropped if one that is given leaves it on the wrong side."""
    dates = {"start": stored.start, "end": stored.end} | {
        n: given[n] for n in ("start", "end") if n in given
    }
    if bounds_of(dates["start"], "start")[0] < bounds_of(dates["end"], "end")[1]:
        return dates
    return {name: date for name, date in dates.items() if name in given}


def _refuse_python(stored: RunFile, settings: Mapping[str, Any], given: Mapping[str, Any]) -> None:
    for name, value in settings.items():
        values = value if isinstance(value, list) else [value]
        if name not in given and any(isinstance(v, dict) and "python" in v for v in values):
            raise InputError(f"that run's {name} was written in Python; repeat it there")
    if stored.strategy is not None:
        raise InputError("that run's strategy was written in Python; repeat it there")
    if stored.signal is not None and "signal" not in given:  # A run.json never runs code by itself.
        raise InputError(f"that run used a signal; give it with --signal FILE.py:{stored.signal}")


def _without_defaults(stored: RunFile, settings: Mapping[str, Any], signal: Any) -> dict[str, Any]:
    """Defaults stay unsaid, so that another --symbol gets its own, and none is called idle."""
    signals = signal.parameters if signal else {}
    known = [*StrategySettings.model_fields, *AccountSettings.model_fields, *signals]
    for name in settings.keys() - set(known):
        raise unknown("setting", name, known)
    accounts = AccountSettings.for_symbols(stored.symbol, {})
    said = {}
    for name, value in settings.items():
        if name in stored.chosen:
            is_default = False
        elif name in AccountSettings.model_fields:
            usual = [getattr(account, name) for account in accounts]
            is_default = each_symbols(name, value, stored.symbol) == usual
        else:
            is_default = name not in signals and _goes_unsaid(name, value)
        if not is_default:
            said[name] = value
    return said


def _origin(data: StoredData, flag: str) -> dict[str, Any]:
    if data.origin is None:
        raise InputError(f"that run's {flag} was made in Python; give it with --{flag}")
    return {name: value for name, value in data.origin.items() if value is not None}
