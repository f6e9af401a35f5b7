"""A download: fetched or read from the cache, cleaned, and cut to the dates asked for."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from ...errors import InputError
from ...settings.strategy import StrategySettings, warm_up_bars
from ...settings.suggest import unknown
from ...symbols import as_pair
from ..bars import Bars
from ..cleaning import clean_bars
from ..frame import COLUMNS, stamp
from ..pipeline import noted_prices
from ..price_arrays import Attrs
from ..repairs import Repairs
from ..span import When, bounds_of
from . import cache
from .client import INTERVALS, Download, fetch

_DEFAULTS = StrategySettings()
_DEFAULT_WARM_UP = warm_up_bars(_DEFAULTS.past, _DEFAULTS.atr_period)


def download_prices(
    symbol: str,
    start: When = None,
    end: When = None,
    interval: str = "1d",
    *,
    warm_up: int = _DEFAULT_WARM_UP,
    refresh: bool = False,
    repair: bool = True,
    session: Any = None,
) -> pd.DataFrame:
    """Yahoo's finished bars from `start` to `end` inclusive, after `warm_up` earlier ones.

    Args:
        symbol: `GBPJPY` means Yahoo's `GBPJPY=X`; other tickers pass as they are.
        start: The first date; by default, the first that Yahoo has.
        end: The last date; by default, the latest.
        interval: Yahoo's name for a bar's length. Bars shorter than a day are in UTC.
        warm_up: The bars to return before `start`, as far as Yahoo has them.
        refresh: Fetch again. Otherwise the same call again reads a cache, offline.
        repair: False keeps Yahoo's daily forex closes, which are a day late.
        session: A session for yfinance to use.

    Returns:
        Prices as `as_prices` gives them.
    """
    ticker = _ticker(symbol)
    if interval not in INTERVALS:
        raise unknown("interval", interval, INTERVALS)
    if warm_up < 0:
        raise InputError(f"warm_up must be 0 or more, not {warm_up}")
    first = None if start is None else bounds_of(start, "start")[0]
    last = None if end is None else bounds_of(end, "end")[1].floor("s")
    if first and last and first > last:
        raise InputError(f"start {start} is after end {end}; swap them")

    path = cache.cache_path(ticker, interval, first, last)
    cached = None if refresh else cache.load(path)
    download = cached or fetch(ticker, interval, first or last, session)
    # The whole history is cleaned: it shows Yahoo's fault, and a bar after `end` closes the last.
    repairs = Repairs()
    history = _cleaned(download, repairs, dated=INTERVALS[interval].is_dated, repair=repair)
    times = pd.DatetimeIndex(history.times)
    finished = times[times < download.unfinished_from]
    begin, stop = finished.slice_locs(first, last)
    if begin >= stop:
        raise _no_bars(ticker, interval, finished)
    bars = history.take(slice(max(0, begin - warm_up), stop))

    latest = download.unfinished_from - pd.Timedelta(seconds=1)
    notes = repairs.notes(pd.Timestamp(bars.times[0]), min(latest, last or latest))
    if cached is None:
        if path.is_file() and not refresh:
            notes.append("fetched again, as the cached download was damaged")
        notes += _keep(path, download)
    elif last is None or latest < last or times[-1] < download.bars.index.max() <= last:
        notes.append(
            f"from a download of {download.fetched:%Y-%m-%d %H:%M} UTC, before the range's last "
            "close was known; refresh=True (--refresh) fetches again"
        )
    source = f"Yahoo Finance, {ticker}, {interval}"
    dates = [None if time is None else str(time) for time in (first, last)]
    origin = {"data": "yahoo", "interval": interval, "repair": repair, "dates": dates}
    named = str(as_pair(ticker) or ticker)
    attrs: Attrs = {"symbol": named, "source": source, "notes": notes, "origin": origin}
    return noted_prices(bars, attrs, repairs).frame


def _cleaned(download: Download, repairs: Repairs, *, dated: bool, repair: bool) -> Bars:
    columns = {name: cells.to_numpy() for name, cells in download.bars.items()}
    raw = Bars(download.bars.index.to_numpy("M8[us]"), columns)
    bars = clean_bars(raw, repairs, dated=dated, repair=repair)
    if download.has_true_volume:
        return bars
    return Bars(bars.times, {name: bars[name] for name in COLUMNS})


def _ticker(symbol: str) -> str:
    pair, ticker = as_pair(symbol), symbol.strip().upper()
    if pair and not re.fullmatch(r"[A-Z]+=X", ticker):
        ticker = f"{pair}=X"
    if not re.fullmatch(r"[A-Z0-9^][A-Z0-9.=&_-]*", ticker):
        raise InputError(f"{symbol!r} is not a ticker; write one like GBPJPY, AAPL or ^GSPC")
    return ticker


def _no_bars(ticker: str, interval: str, finished: pd.DatetimeIndex) -> InputError:
    remedy = "try another interval"
    if len(finished):
        remedy = f"choose from {stamp(finished[0])} to {stamp(finished[-1])}"
    return InputError(f"Yahoo has no finished {interval} bars of {ticker} in that range; {remedy}")


def _keep(path: Path, download: Download) -> list[str]:
    """Cache the download. A failure is only noted, as the prices are good all the same."""
    try:
        cache.save(path, download)
    except OSError as error:
        return [f"not cached, so a rerun will fetch again: {path.parent}: {error.strerror}"]
    return []
