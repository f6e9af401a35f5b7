"""Prices from Yahoo Finance."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from ..settings.strategy import StrategySettings, warm_up_bars
from ..settings.suggest import unknown
from ..symbols import as_pair
from . import yahoo_cache
from .cleaning import clean
from .frame import checked_prices, stamp
from .span import When, period_of
from .yahoo_client import INTERVALS, Download, fetch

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

    `GBPJPY` means Yahoo's `GBPJPY=X`; other tickers pass as they are. Bars shorter than a day are
    in UTC. The same call again reads a cache, offline, unless `refresh` is set. `repair=False`
    keeps Yahoo's daily forex closes, which are a day late. `session` is passed to yfinance.
    """
    ticker = _ticker(symbol)
    if interval not in INTERVALS:
        raise unknown("interval", interval, INTERVALS)
    if warm_up < 0:
        raise InputError(f"warm_up must be 0 or more, not {warm_up}")
    first = None if start is None else period_of(start, "start")[0]
    last = None if end is None else period_of(end, "end")[1].floor("s")
    if first and last and first > last:
        raise InputError(f"start {start} is after end {end}; swap them")

    path = yahoo_cache.cache_path(ticker, interval, first, last)
    cached = None if refresh else yahoo_cache.load(path)
    download = cached or fetch(ticker, interval, first or last, session)
    # The whole history is cleaned: it shows Yahoo's fault, and a bar after `end` closes the last.
    history, repairs = clean(download.bars, dated=INTERVALS[interval].is_dated, repair=repair)
    finished = history[history.index < download.unfinished_from]
    asked = finished.loc[first:last]
    if asked.empty:
        raise _no_bars(ticker, interval, finished)
    prices = finished.loc[:last].iloc[-(len(asked) + warm_up) :]

    latest = download.unfinished_from - pd.Timedelta(seconds=1)
    notes = repairs.notes(prices.index[0], min(latest, last or latest))
    if cached is None:
        if path.is_file() and not refresh:
            notes.append("fetched again, as the cached download was damaged")
        notes += _keep(path, download)
    elif last is None or latest < last or history.index[-1] < download.bars.index.max() <= last:
        notes.append(
            f"from a download of {download.fetched:%Y-%m-%d %H:%M} UTC, before the range's last "
            "close was known; refresh=True (--refresh) fetches again"
        )
    source = f"Yahoo Finance, {ticker}, {interval}"
    prices.attrs = {"symbol": str(as_pair(ticker) or ticker), "source": source, "notes": notes}
    dates = [None if time is None else str(time) for time in (first, last)]
    prices.attrs["origin"] = {
        "data": "yahoo",
        "interval": interval,
        "repair": repair,
        "dates": dates,
    }
    return checked_prices(prices)


def _ticker(symbol: str) -> str:
    pair, ticker = as_pair(symbol), symbol.strip().upper()
    if pair and not re.fullmatch(r"[A-Z]+=X", ticker):
        ticker = f"{pair}=X"
    if not re.fullmatch(r"[A-Z0-9^][A-Z0-9.=&_-]*", ticker):
        raise InputError(f"{symbol!r} is not a ticker; write one like GBPJPY, AAPL or ^GSPC")
    return ticker


def _no_bars(ticker: str, interval: str, finished: pd.DataFrame) -> InputError:
    remedy = "try another interval"
    if len(finished):
        remedy = f"choose from {stamp(finished.index[0])} to {stamp(finished.index[-1])}"
    return InputError(f"Yahoo has no finished {interval} bars of {ticker} in that range; {remedy}")


def _keep(path: Path, download: Download) -> list[str]:
    """Cache the download. A failure is only noted, as the prices are good all the same."""
    try:
        yahoo_cache.save(path, download)
    except OSError as error:
        return [f"not cached, so a rerun will fetch again: {path.parent}: {error.strerror}"]
    return []
