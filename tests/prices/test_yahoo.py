"""Downloads, through the real yfinance against a stand-in for Yahoo."""

import json
import subprocess
import sys

import pandas as pd
import pytest
import requests
import yfinance
from yfinance.data import YfData

from gp_backtrader.prices.yahoo import download_prices
from tests.prices.made_up import assert_same_bars, random_bars
from tests.prices.yahoo_stand_in import GBPJPY, StandInYahoo, as_yahoo_has_it

pytestmark = pytest.mark.usefixtures("yahoo")

YEAR = ("GBPJPY", "2023-01-01", "2023-12-29")


def now():
    return pd.Timestamp.now("UTC").tz_localize(None)


def recent_bars(yahoo, interval, freq, days):
    """Short bars up to one that is still open, served in New York's time."""
    bars = random_bars(pd.date_range((now() - pd.Timedelta(days=days)).ceil("h"), now(), freq=freq))
    yahoo.bars["SPY", interval] = bars.tz_localize("UTC").tz_convert("America/New_York")
    return bars


def test_year_comes_with_its_warm_up_its_last_day_and_true_closes():
    prices = download_prices(*YEAR)
    assert_same_bars(prices, GBPJPY[:"2023-12-29"][-(260 + 34) :])
    assert prices.attrs["symbol"] == "GBPJPY"
    assert prices.attrs["source"] == "Yahoo Finance, GBPJPY=X, 1d"
    [note] = prices.attrs["notes"]
    assert note.startswith("took the close of 294 bars from the next open")


def test_a_single_day_is_repaired_too():
    prices = download_prices("gbp/jpy", "2023-07-03", "2023-07-03", warm_up=0)
    assert_same_bars(prices, GBPJPY["2023-07-03":"2023-07-03"])


def test_no_dates_mean_every_bar_that_can_be_closed():
    assert_same_bars(download_prices("GBPJPY"), GBPJPY[:-1])


def test_repair_can_be_left_out():
    prices = download_prices(*YEAR, repair=False)
    assert list(prices["close"]) == list(prices["open"])


def test_todays_bar_only_closes_yesterdays(yahoo):
    today = pd.Timestamp.now("Europe/London").tz_localize(None).normalize()
    bars = random_bars(pd.date_range(end=today, periods=50))
    yahoo.bars["GBPJPY=X", "1d"] = as_yahoo_has_it(bars)
    assert_same_bars(download_prices("GBPJPY"), bars[:-1])
    assert download_prices("GBPJPY", repair=False).index[-1] == bars.index[-2]


def test_shares_pass_as_they_are_and_come_adjusted(yahoo):
    shares = GBPJPY.assign(adjclose=GBPJPY["close"] / 2)
    yahoo.bars["7203.T", "1d"] = shares.tz_localize("Asia/Tokyo")
    prices = download_prices("7203.T")
    assert_same_bars(prices, GBPJPY / 2)
    assert prices.attrs["symbol"] == "7203.T"


def test_yahoos_short_name_for_a_dollar_pair(yahoo):
    yahoo.bars["JPY=X", "1d"] = as_yahoo_has_it(GBPJPY)
    assert download_prices("JPY=X").attrs["symbol"] == "USDJPY"


def test_rows_with_no_prices_are_counted(yahoo):
    yahoo.bars["GBPJPY=X", "1d"].loc["2023-05-01"] = None
    notes = download_prices(*YEAR).attrs["notes"]
    assert notes[0] == "dropped 1 bar with a missing or non-positive price"


@pytest.mark.parametrize(("interval", "freq"), [("1h", "h"), ("1m", "10min")])
def test_short_bars_are_in_utc_and_finished(yahoo, interval, freq):
    bars = recent_bars(yahoo, interval, freq, days=29)
    prices = download_prices("SPY", interval=interval)
    assert_same_bars(prices, bars[: len(prices)])
    assert len(prices) >= len(bars) - 1
    assert prices.index[-1] + pd.Timedelta(interval.replace("m", "min")) <= now()


def test_warm_up_past_yahoos_limit_is_cut_short(yahoo):
    recent_bars(yahoo, "15m", "15min", days=70)
    start = (now() - pd.Timedelta(days=58)).date()
    prices = download_prices("SPY", start, interval="15m", warm_up=1000)
    assert 0 < (prices.index < pd.Timestamp(start)).sum() < 1000


def test_rerun_is_offline_and_identical_until_refreshed(yahoo):
    yahoo.bars["GBPJPY=X", "1d"] /= 3  # floats that need all their digits
    first = download_prices(*YEAR)
    yahoo.bars["GBPJPY=X", "1d"] *= 2
    yahoo.requests.clear()
    again = download_prices(*YEAR)
    assert again.equals(first)
    assert again.attrs == first.attrs
    assert yahoo.requests == []
    assert_same_bars(download_prices(*YEAR, refresh=True), 2 * first)


@pytest.mark.parametrize("end", [None, "2200-01-01", "2024-03-29"])
def test_cache_from_before_the_last_close_says_so(end):
    download_prices("GBPJPY", end=end)
    note = download_prices("GBPJPY", end=end).attrs["notes"][-1]
    assert f"download of {now().year}-" in note
    assert "--refresh" in note


@pytest.mark.parametrize("damage", [b"", b"\xff\x00", b"[]", b'{"time": []}'])
def test_damaged_cache_is_fetched_again(tmp_path, damage):
    first = download_prices(*YEAR)
    [path] = (tmp_path / "cache").iterdir()
    path.write_bytes(damage)
    again = download_prices(*YEAR)
    assert again.equals(first)
    assert "damaged" in again.attrs["notes"][-1]


def test_cache_that_cannot_be_written_is_noted(tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    assert download_prices(*YEAR).attrs["notes"][-1].startswith("not cached")


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        (requests.ConnectionError(), "no connection"),
        (requests.Timeout(), "no connection"),
        ((429, "Too Many Requests"), "rate limit"),
        ((500, "<html>Server error</html>"), "HTTP error 500"),
        ((500, {"chart": {"result": None, "error": {"description": "Oops"}}}), "HTTP error 500"),
        ((200, "<html>Will be right back</html>"), "could not be read"),
    ],
)
def test_trouble_is_named_and_never_falls_back_to_the_cache(yahoo, trouble, message):
    download_prices(*YEAR)
    yahoo.trouble = trouble
    with pytest.raises(ValueError, match=message):
        download_prices(*YEAR, refresh=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["NOSUCH"], "unknown ticker 'NOSUCH'"),
        (["../../escape"], "not a ticker"),
        ([*YEAR, "5m"], "too old for 5m bars, which Yahoo keeps for 60 days"),
        (["GBPJPY", None, None, "1h"], "no 1h bars"),
        (["GBPJPY", "2001-01-01", "2001-12-31"], "choose from 2022-01-03 to 2024-03-28"),
        (["GBPJPY", "2023-02-01", "2023-01-01"], "after end"),
        (["GBPJPY", "01/02/2023"], "start must be a date"),
        ([*YEAR, "1w"], "did you mean '1wk'"),
    ],
)
def test_bad_requests_are_explained_and_leave_no_cache(tmp_path, arguments, message):
    with pytest.raises(ValueError, match=message):
        download_prices(*arguments)
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize("trouble", [(503, "Busy"), (200, "<html>Will be right back</html>")])
def test_a_retry_works_after_trouble_with_the_first_request(yahoo, trouble):
    yahoo.trouble = trouble
    with pytest.raises(ValueError, match="retry later"):
        download_prices("GBPJPY")
    yahoo.trouble = None
    assert_same_bars(download_prices("GBPJPY"), GBPJPY[:-1])


def test_minute_bars_of_a_young_listing(yahoo):
    bars = recent_bars(yahoo, "1m", "10min", days=9)
    assert_same_bars(download_prices("SPY", interval="1m")[:1000], bars[:1000])


def test_volume_is_kept_through_the_cache(yahoo):
    yahoo.bars["SPY", "1d"] = GBPJPY.assign(volume=1234).tz_localize("America/New_York")
    for _ in ("fetched", "cached"):
        assert set(download_prices("SPY")["volume"]) == {1234}


def test_a_cache_of_format_1_opens_whole(yahoo, tmp_path):
    content = {
        "fetched": "2024-01-08T09:00:00",
        "unfinished_from": "2024-01-08T00:00:00",
        "time": ["2024-01-02T00:00:00", "2024-01-03T00:00:00", "2024-01-04T00:00:00"],
        "open": [10.0, 11.0, 11.0],
        "high": [12.0, 11.0, 13.0],
        "low": [9.0, 11.0, 10.0],
        "close": [11.0, 11.0, 12.5],
        "has_volume": [True, False, True],
    }
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "yahoo-v1-SPY-04cbf8d13dec96f7.json").write_text(json.dumps(content))
    prices = download_prices("SPY")
    assert prices.to_numpy().tolist() == [[10, 12, 9, 11], [11, 13, 10, 12.5]]
    assert "shut market" in prices.attrs["notes"][0]
    assert yahoo.requests == []


def test_yfinance_is_left_as_it_was(yahoo):
    own_session = StandInYahoo()
    own_session.trouble = requests.ConnectionError()
    with pytest.raises(ValueError, match="no connection"):
        download_prices("GBPJPY", session=own_session)
    assert yfinance.config.debug.hide_exceptions
    assert YfData()._session is yahoo


def test_yfinance_is_not_imported_until_a_download():
    code = "import sys, gp_backtrader.prices.yahoo; sys.exit('yfinance' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
