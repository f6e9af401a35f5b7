"""From `--data` and `--symbol` to each symbol's prices."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..errors import InputError
from ..prices.bundled import bundled_prices
from ..prices.frames import as_prices
from ..prices.pair_names import pair_in
from ..report.saved.run_file import SOURCES
from ..study.market import require_distinct
from ..symbols import MAJORS, plain_name

# The flags that each kind of source reads.
OPTIONS = {
    "bundled": ("timeframe",),
    "yahoo": ("interval", "refresh", "repair", "timeframe"),
    "file": ("dayfirst", "repair", "column", "timeframe", "encoding"),
}


class Source(NamedTuple):
    """`data` is bundled, yahoo, or the files of one symbol, which may name it themselves."""

    data: tuple[str, ...]
    symbol: str | None
    options: Mapping[str, Any] = {}

    @property
    def kind(self) -> str:
        return self.data[0] if self.data[0] in SOURCES else "file"

    @property
    def is_intraday_yahoo(self) -> bool:
        return self.kind == "yahoo" and self.options.get("interval", "1d").endswith(("m", "h"))


def listed_symbols(text: str) -> list[str]:
    if text.strip().lower() == "all":
        return [base + quote for base, quote in combinations(MAJORS, 2)]
    symbols = [symbol.strip() for symbol in text.split(",")]
    if not all(symbols):
        raise InputError("--symbol takes one symbol, or a list like GBPJPY,EURUSD")
    require_distinct(symbols)
    return symbols


def matched_sources(data: Sequence[str], symbols: Sequence[str]) -> list[Source]:
    """Files go to the symbols that they name, others to the next symbol that has none, and any
    symbols left over to bundled or yahoo. Files of one symbol are joined.
    """
    files = [item for item in data if item not in SOURCES]
    services = [item for item in data if item in SOURCES] or ([] if files else ["bundled"])
    if len({Path(file).resolve() for file in files}) < len(files):
        raise InputError("a file is given twice; give each symbol's prices once")
    if len(set(services)) > 1:
        raise InputError("--data takes bundled or yahoo, with any files, but not both")
    groups: dict[str, list[str]] = {}
    for file in files:
        groups.setdefault(pair_in(Path(file).name) or file, []).append(file)
    if not symbols:
        own = [Source(tuple(group), None) for group in groups.values()]
        return [*own, Source((services[0],), "GBPJPY")] if services else own
    if len(symbols) == 1 and files and not services:
        return [Source(tuple(files), symbols[0])]

    named = {symbol: groups.pop(plain_name(symbol), None) for symbol in symbols}
    spare, sources = list(groups.values()), []
    for symbol, group in named.items():
        if not (found := group or (spare.pop(0) if spare else services[:1])):
            raise InputError(f"no --data is left for {symbol}; add its file, or --data bundled")
        sources.append(Source(tuple(found), symbol))
    if spare:
        raise InputError(f"no --symbol is left for {spare[0][0]}; add its symbol to the list")
    return sources


def load(
    source: Source, dates: Sequence[str | None], warm_up: int
) -> tuple[str | None, pd.DataFrame]:
    """The symbol, if it is known, and its prices. Yahoo is asked for `dates` and a `warm_up`."""
    options = {
        name: source.options[name] for name in OPTIONS[source.kind] if name in source.options
    }
    if source.kind == "file":
        from ..prices.reader import read_prices

        prices = read_prices(source.data, symbol=source.symbol, **options)
        return source.symbol or prices.attrs.get("symbol"), prices
    timeframe = options.pop("timeframe", None)
    if source.kind == "bundled":
        prices = bundled_prices(str(source.symbol))
    else:
        from ..prices.yahoo import download_prices

        # All earlier days too, for the table of years; Yahoo keeps few shorter bars.
        start, end = source.options.get("dates") or (
            dates[0] if source.is_intraday_yahoo else None,
            dates[1],
        )
        prices = download_prices(str(source.symbol), start, end, warm_up=warm_up, **options)
    return prices.attrs["symbol"], as_prices(prices, timeframe=timeframe) if timeframe else prices
