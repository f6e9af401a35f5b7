"""What a command line asks for: its flags, over the `run.json` that it may repeat."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from ..prices.bundled import bundled_prices
from ..report import manifest
from ..settings.account import AccountSettings
from ..settings.strategy import StrategySettings, warm_up_bars
from ..settings.suggest import unknown
from .flags import flag_name, parse_values

_SETTINGS = StrategySettings.defaults() | AccountSettings.defaults()
_ARTICLES_YEAR = {"start": "2023-01-01", "end": "2023-12-31"}
_SOURCES_OF = {"interval": "yahoo", "refresh": "yahoo", "dayfirst": "file", "repair": "yahoo file"}


class Request:
    """`fixed` and `grid` hold the settings, and `options` the other flags that were given."""

    def __init__(self, command: str, flags: dict[str, Any]) -> None:
        self.command = command
        self.notes: list[str] = []
        given = {name: value for name, value in flags.items() if value is not None}
        given |= {name: parse_values(name, given[name]) for name in given if name in _SETTINGS}
        self._stored: manifest.Manifest = {}
        if "settings" in given:
            given = self._stored_flags(Path(given["settings"]), given, flags) | given
        self.options = {name: value for name, value in given.items() if name not in _SETTINGS}
        settings = {name: value for name, value in given.items() if name in _SETTINGS}
        self.grid = {name: value for name, value in settings.items() if isinstance(value, list)}
        self.fixed = {name: value for name, value in settings.items() if name not in self.grid}

    def market(self) -> dict[str, Any]:
        """The `prices`, `symbol`, `start`, `end` and `conversion` to study."""
        options = self.options
        data = options.get("data", "bundled")
        kind = data if data in ("bundled", "yahoo") else "file"
        for name, sources in _SOURCES_OF.items():
            if name in options and kind not in sources:
                self.notes.append(f"{flag_name(name)} has no effect on {kind} prices.")
        dates = {name: options.get(name) for name in _ARTICLES_YEAR}
        intraday = kind == "yahoo" and options.get("interval", "1d").endswith(("m", "h"))
        takes_2023 = self.command in ("run", "optimize") and kind != "file" and not intraday
        if takes_2023 and not any(dates.values()):
            dates |= _ARTICLES_YEAR

        symbol = options.get("symbol", None if kind == "file" else "GBPJPY")
        if kind == "bundled":
            prices = bundled_prices(symbol)
        elif kind == "yahoo":
            # All earlier days too, for the table of years; Yahoo keeps few shorter bars.
            prices = self._download(symbol, dates["start"] if intraday else None, dates["end"])
        else:
            prices = _read(data, **self._among("dayfirst", "repair"))
        symbol = (symbol if kind == "file" else None) or prices.attrs.get("symbol", symbol)
        if symbol is None:
            raise ValueError(
                f"which market is {Path(data).name}? Its name holds no currency pair, and the pip "
                "and the account depend on it: give --symbol"
            )
        conversion = _read(options["conversion"])["close"] if "conversion" in options else None
        self._compare_with_stored(prices, conversion)
        return {"prices": prices, "symbol": symbol, "conversion": conversion, **dates}

    def _among(self, *names: str) -> dict[str, Any]:
        return {name: self.options[name] for name in names if name in self.options}

    def _download(self, symbol: str, start: str | None, end: str | None) -> pd.DataFrame:
        from ..prices.yahoo import download_prices

        longest = {
            name: max(
                getattr(StrategySettings.checked({name: value}), name)
                for value in self.grid.get(name, [self.fixed.get(name, _SETTINGS[name])])
            )
            for name in ("past", "atr_period")
        }
        options = self._among("interval", "refresh", "repair")
        return download_prices(symbol, start, end, warm_up=warm_up_bars(**longest), **options)

    def _stored_flags(self, path: Path, given: dict[str, Any], flags: dict[str, Any]) -> Any:
        """The flags of this command that would repeat the run at `path`."""
        try:
            self._stored = stored = json.loads(path.read_bytes())
            if stored["format"] > manifest.FORMAT:
                raise RuntimeError(f"{path} is from a newer gp-backtrader; upgrade to repeat it")
            repeat = _flags_from(stored, self.command, given)
        except OSError as error:
            raise ValueError(f"cannot read {path}: {error.strerror}") from None
        except json.JSONDecodeError as error:
            raise ValueError(f"{path}, line {error.lineno}, is not JSON: {error.msg}") from None
        except (KeyError, TypeError, AttributeError, UnicodeError):
            raise ValueError(f"{path} is no run.json; give the one in a run's folder") from None
        return {
            name: value for name, value in repeat.items() if name in flags and value is not None
        }

    def _compare_with_stored(self, prices: pd.DataFrame, conversion: Any) -> None:
        for name, data in (("data", prices), ("conversion", conversion)):
            if self._stored.get(name) and manifest.differs(self._stored[name], data):
                self.notes.append(
                    f"The {name} differs from what the stored run used, so the results may too."
                )


def _flags_from(stored: manifest.Manifest, command: str, given: dict[str, Any]) -> dict[str, Any]:
    settings, search = stored["settings"], stored.get("search", {})
    if command != "run":
        settings = settings | search.get("grid", {})
    for name, value in settings.items():
        in_python = any(
            isinstance(item, dict) for item in (value if isinstance(value, list) else [value])
        )
        if stored["strategy"] or (in_python and name not in given):
            raise ValueError(
                "that run used a strategy or kernel written in Python; repeat it there"
            )
        if name not in _SETTINGS:
            raise unknown("setting", name, _SETTINGS)

    symbol = given.get("symbol", stored["symbol"])
    defaults = _SETTINGS | dict(AccountSettings.for_symbol(stored["symbol"], {}))
    # Defaults stay unsaid, so that another --symbol gets its own, and none is reported as idle.
    flags = {name: value for name, value in settings.items() if value != defaults[name]}
    flags |= {"kernel": settings["kernel"], "start": stored["start"], "end": stored["end"]}
    flags |= {"symbol": symbol} | (search if command != "run" else {})
    for name in ("data", "conversion"):
        if stored[name] is not None and name not in given:
            if stored[name]["origin"] is None:
                raise ValueError(f"that run's {name} was made in Python; give it with --{name}")
            origin = stored[name]["origin"]
            flags |= origin if name == "data" else {name: origin["data"]}
    return flags


def _read(path: str, **options: Any) -> pd.DataFrame:
    from ..prices.reader import read_prices

    return read_prices(path, **options)
