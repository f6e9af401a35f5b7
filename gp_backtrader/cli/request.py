"""What a command line asks for: its flags, over the `run.json` that it may repeat."""

from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from ..prices.bundled import bundled_prices
from ..settings.account import AccountSettings
from ..settings.strategy import StrategySettings, warm_up_bars
from .flags import flag_name, parse_values
from .stored import SOURCES, StoredRun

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
        self._stored = StoredRun.read(Path(given["settings"])) if "settings" in given else None
        if self._stored is not None:
            given = self._stored.flags(command, given) | given
        self.options = {name: value for name, value in given.items() if name not in _SETTINGS}
        settings = {name: value for name, value in given.items() if name in _SETTINGS}
        self.grid = {name: value for name, value in settings.items() if isinstance(value, list)}
        self.fixed = {name: value for name, value in settings.items() if name not in self.grid}

    def market(self) -> dict[str, Any]:
        """The `prices`, `symbol`, `start`, `end` and `conversion` to study."""
        options = self.options
        data = options.get("data", "bundled")
        kind = data if data in SOURCES else "file"
        for name, sources in _SOURCES_OF.items():
            if name in options and kind not in sources:
                self.notes.append(f"{flag_name(name)} has no effect on {kind} prices.")
        dates = {name: options.get(name) for name in _ARTICLES_YEAR}
        intraday = kind == "yahoo" and options.get("interval", "1d").endswith(("m", "h"))
        takes_2023 = self.command in ("run", "optimize") and kind != "file" and not intraday
        if takes_2023 and not any(dates.values()):
            dates |= _ARTICLES_YEAR

        symbol = options.get("symbol", "" if kind == "file" else "GBPJPY")
        if kind == "bundled":
            prices = bundled_prices(symbol)
        elif kind == "yahoo":
            # All earlier days too, for the table of years; Yahoo keeps few shorter bars.
            wanted = dates["start"] if intraday else None, dates["end"]
            prices = self._download(symbol, *options.get("dates", wanted))
        else:
            prices = _read(data, **self._among("dayfirst", "repair"))
        named, stored = prices.attrs.get("symbol"), self._stored and self._stored.symbol
        symbol = (symbol or named or stored) if kind == "file" else named
        if not symbol:
            raise InputError(
                f"which market is {Path(data).name}? Its name holds no currency pair, and the pip "
                "and the account depend on it: give --symbol"
            )
        conversion = _read(options["conversion"])["close"] if "conversion" in options else None
        market = {"prices": prices, "symbol": symbol, "conversion": conversion, **dates}
        if self._stored is not None:
            self._compare_with_stored(self._stored, market)
        return market

    def _among(self, *names: str) -> dict[str, Any]:
        return {name: self.options[name] for name in names if name in self.options}

    def _download(self, symbol: str, start: str | None, end: str | None) -> pd.DataFrame:
        from ..prices.yahoo import download_prices

        longest = {
            name: max(
                StrategySettings.checked_value(name, value)
                for value in self.grid.get(name, [self.fixed.get(name, _SETTINGS[name])])
            )
            for name in ("past", "atr_period")
        }
        options = self._among("interval", "refresh", "repair")
        return download_prices(symbol, start, end, warm_up=warm_up_bars(**longest), **options)

    def _compare_with_stored(self, stored: StoredRun, market: dict[str, Any]) -> None:
        prices = market["prices"]
        pairs = {
            "data": (stored.data, prices),
            "conversion": (stored.conversion, market["conversion"]),
        }
        changed = [name for name, (then, now) in pairs.items() if then and then.differs_from(now)]
        self.notes += [
            f"The {name} differs from what the stored run used, so the results may too."
            for name in changed
        ]
        if self.command == "run" and stored.grid and stored.overlaps(**market):
            won = "settings won a sweep of this market on these dates"
            if "verdict" in self.options or "shuffles" in self.options:
                raise InputError(
                    f"these {won}, so only optimize --settings can test them for luck there; "
                    "or give other dates"
                )
            self.notes.append(f"These {won}, so hindsight flatters the result.")


def _read(path: str, **options: Any) -> pd.DataFrame:
    from ..prices.reader import read_prices

    return read_prices(path, **options)
