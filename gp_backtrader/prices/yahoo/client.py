"""Asking Yahoo for bars, through yfinance. The only code that uses the network."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import pandas as pd

from ...errors import InputError
from ..frame import COLUMNS, stamp


class Interval(NamedTuple):
    """A bar's length, and the days for which Yahoo keeps such bars (None: for good)."""

    length: pd.Timedelta | pd.DateOffset
    kept_days: int | None = None

    @property
    def is_dated(self) -> bool:
        """Whether the bars are daily or longer."""
        return self.kept_days is None


INTERVALS = {
    "1m": Interval(pd.Timedelta(minutes=1), 30),
    **{f"{n}m": Interval(pd.Timedelta(minutes=n), 60) for n in (2, 5, 15, 30, 90)},
    "60m": Interval(pd.Timedelta(hours=1), 730),
    "1h": Interval(pd.Timedelta(hours=1), 730),
    "1d": Interval(pd.DateOffset(days=1)),
    "1wk": Interval(pd.DateOffset(weeks=1)),
    "1mo": Interval(pd.DateOffset(months=1)),
    "3mo": Interval(pd.DateOffset(months=3)),
}
_MINUTE_BARS_A_REQUEST = pd.Timedelta(days=6)  # Yahoo allows 8; this leaves no short last span
_NO_BARS_THEN = re.compile("Data doesn't exist|No data found")
_ABOUT_THE_REQUEST = (400, 404, 422)  # the HTTP errors in which Yahoo gives its reason
_CLOCK_SLACK = pd.Timedelta(minutes=10)  # Yahoo measures its limits by its own clock


class Download(NamedTuple):
    """Raw bars, with volume. Short bars and `fetched` are in UTC; the rest are dated."""

    bars: pd.DataFrame
    fetched: pd.Timestamp
    unfinished_from: pd.Timestamp  # bars from this time on were still open, or yet to come
    has_true_volume: bool = True  # otherwise the volume is 1 for any and 0 for none


def fetch(ticker: str, interval: str, earliest: pd.Timestamp | None, session: Any) -> Download:
    """All that Yahoo has, which must reach back to `earliest` if short bars are asked for."""
    now = pd.Timestamp.now("UTC").floor("s")
    length, kept_days = INTERVALS[interval]
    oldest = None if kept_days is None else now - pd.Timedelta(days=kept_days)
    if oldest is not None and earliest is not None and earliest.tz_localize("UTC") < oldest:
        raise InputError(
            f"{stamp(earliest)} is too old for {interval} bars, which Yahoo keeps for {kept_days} "
            f"days; start after {oldest:%Y-%m-%d}, or take a longer interval"
        )
    with _explained_errors(ticker, interval), _ticker(ticker, session) as source:
        history = _history(source, interval, _spans(interval, oldest, now))
    if history.empty:
        raise InputError(f"Yahoo has no {interval} bars of {ticker}; take a longer interval")

    times = pd.DatetimeIndex(history.index)
    # A daily bar is stamped at its exchange's midnight, which in UTC can be the day before.
    zone = times.tz if INTERVALS[interval].is_dated else "UTC"
    times = times.tz_convert(zone).tz_localize(None).as_unit("us")
    clock = now.tz_convert(zone).tz_localize(None)
    bars = history.rename(columns=str.lower)[[*COLUMNS, "volume"]].astype(float)
    bars = bars.fillna({"volume": 0}).set_axis(times)
    return Download(bars, now.tz_localize(None), min([clock, *times[times + length > clock]]))


def _history(source: Any, interval: str, spans: list[dict[str, Any]]) -> pd.DataFrame:
    """The bars of all the spans. Some may have none: a holiday, or the time before a listing."""
    from yfinance.exceptions import YFPricesMissingError

    found = []
    for span in spans:
        try:
            found.append(source.history(interval=interval, actions=False, keepna=True, **span))
        except YFPricesMissingError as error:
            if error.yahoo_reason and not _NO_BARS_THEN.search(error.yahoo_reason):
                raise
    found = [bars for bars in found if len(bars)]
    return pd.concat(found) if found else pd.DataFrame()


def _spans(interval: str, oldest: pd.Timestamp | None, now: pd.Timestamp) -> list[dict[str, Any]]:
    if oldest is None:
        return [{"period": "max"}]
    step = _MINUTE_BARS_A_REQUEST if interval == "1m" else now - oldest
    # On a whole hour, so that no bar is split between two requests.
    starts = pd.date_range((oldest + _CLOCK_SLACK).ceil("h"), now, freq=step, inclusive="left")
    return [{"start": start, "end": min(start + step, now)} for start in starts]


@contextmanager
def _explained_errors(ticker: str, interval: str) -> Iterator[None]:
    from yfinance import exceptions

    unknown = InputError(f"unknown ticker {ticker!r}; look it up on Yahoo Finance")
    try:
        yield
    except InputError:
        raise
    except exceptions.YFRateLimitError:
        raise InputError("Yahoo's rate limit was reached; wait a few minutes and retry") from None
    except exceptions.YFTzMissingError:
        raise unknown from None
    except exceptions.YFPricesMissingError as error:
        raise InputError(
            f"Yahoo has no {interval} bars of {ticker} ({error.rationale}); "
            "check the ticker, or take a longer interval"
        ) from None
    except Exception as error:  # yfinance passes on whatever an odd answer makes it raise
        if getattr(getattr(error, "response", None), "status_code", 0) >= 400:
            raise unknown from None  # from the quote, which is asked for if there is no chart
        if isinstance(error, OSError) and not isinstance(error, ValueError):  # bad JSON is both
            cause = "no connection to Yahoo; check the network"
        else:
            cause = f"Yahoo's answer could not be read ({error!r:.100}); retry later"
        raise InputError(f"{cause}, or use a price file or the bundled prices") from error


@contextmanager
def _ticker(ticker: str, session: Any) -> Iterator[Any]:
    """A Ticker that raises its errors. All that is changed for it is process-wide, and put back."""
    import yfinance
    from yfinance.data import YfData

    data, debug = YfData(), yfinance.config.debug
    hid_exceptions, previous_session, get = debug.hide_exceptions, data._session, data.get

    def checked_get(url: str, *args: Any, **options: Any) -> Any:
        """yfinance never looks at a chart's status, and takes a server's error for no data."""
        response = get(url, *args, **options)
        status = response.status_code
        if "/chart/" in url and status >= 400 and status not in _ABOUT_THE_REQUEST:
            raise InputError(f"Yahoo's server answered with HTTP error {status}; retry later")
        return response

    data.cache_get.cache_clear()  # yfinance remembers replies, failed ones too
    debug.hide_exceptions, data.get = False, checked_get
    try:
        yield yfinance.Ticker(ticker, session=session)
    finally:
        del data.get
        debug.hide_exceptions = hid_exceptions
        YfData(session=previous_session)
