"""A session that answers the real yfinance as Yahoo would, with made-up bars.

Import the `yahoo` fixture, which also keeps libcurl offline and the caches in a temporary folder.
"""

import json
from urllib.parse import urlsplit

import curl_cffi
import pandas as pd
import platformdirs
import pytest
import requests
import yfinance
from yfinance.data import YfData

from tests.prices.made_up import random_bars

KEPT_DAYS = {"1m": 30, "5m": 60, "15m": 60, "1h": 730}


class StandInYahoo(requests.Session):
    """Serves `bars[ticker, interval]`, whose index has the exchange's time zone.

    Set `trouble` to an exception, or to a (status, text) answer, to get that for every request.
    """

    def __init__(self):
        super().__init__()
        self.bars = {}
        self.trouble = None
        self.requests = []

    def request(self, method, url, params=None, **_):
        self.requests.append(url)
        if isinstance(self.trouble, Exception):
            raise self.trouble
        status, content = self.trouble or self._answer(urlsplit(url).path, params)
        response = requests.Response()
        response.status_code, response.url = status, url
        response._content = (content if isinstance(content, str) else json.dumps(content)).encode()
        return response

    def _answer(self, path, params):
        if path.startswith("/v8/finance/chart/"):
            return self._chart(path.rpartition("/")[2], params)
        if path.startswith("/v7/finance/quote"):
            return 200, {"quoteResponse": {"result": [], "error": None}}
        return 200, "crumb"

    def _chart(self, ticker, params):
        interval = params["interval"]
        known = {size: bars for (name, size), bars in self.bars.items() if name == ticker}
        if not known:
            return 404, _refusal("No data found, symbol may be delisted")
        any_bars = next(iter(known.values()))
        bars = known.get(interval, any_bars[:0])
        if "period1" in params:
            start, end = (pd.Timestamp(params[f"period{n}"], unit="s", tz="UTC") for n in (1, 2))
            if (pd.Timestamp.now("UTC") - start).days >= KEPT_DAYS.get(interval, 10**6):
                return 422, _refusal("The requested range is too old")
            if interval == "1m" and end - start > pd.Timedelta(days=8):
                return 422, _refusal("Only 8 days of 1m data can be fetched in a request")
            bars = bars[(bars.index >= start) & (bars.index < end)]
        meta = {
            "currency": "JPY",
            "instrumentType": "CURRENCY" if ticker.endswith("=X") else "EQUITY",
            "exchangeTimezoneName": str(any_bars.index.tz),
            "validRanges": ["1d", "max"],
        }
        result = {"meta": meta, "indicators": {"quote": [{}]}}
        if len(bars):
            quote = {"volume": [0] * len(bars), **bars.to_dict("list")}
            adjusted = {"adjclose": quote.pop("adjclose", quote["close"])}
            result["timestamp"] = [int(time.timestamp()) for time in bars.index]
            result["indicators"] = {"quote": [quote], "adjclose": [adjusted]}
        return 200, {"chart": {"result": [result], "error": None}}


def _refusal(reason):
    return {"chart": {"result": None, "error": {"code": "Error", "description": reason}}}


def as_yahoo_has_it(bars):
    """Daily forex bars stamped at London's midnight, each with its open for a close."""
    return bars.assign(close=bars["open"]).tz_localize("Europe/London")


# What GBPJPY really did, in the stand-in's world.
GBPJPY = random_bars(pd.bdate_range("2022-01-03", "2024-03-29"))


@pytest.fixture
def yahoo(tmp_path, monkeypatch):
    """A stand-in that knows daily GBPJPY, and that yfinance uses even when given no session."""

    def refuse(*_, **__):
        pytest.fail("a test tried to use the network")

    monkeypatch.setattr(curl_cffi.Curl, "perform", refuse)
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    yfinance.set_tz_cache_location(str(tmp_path / "yfinance"))
    YfData.cache_get.cache_clear()
    session = StandInYahoo()
    session.bars["GBPJPY=X", "1d"] = as_yahoo_has_it(GBPJPY)
    monkeypatch.setattr(YfData(), "_session", session)
    return session
