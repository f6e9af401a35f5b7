import numpy as np
import pandas as pd
import pytest

import gp_backtrader as gp
from gp_backtrader.settings.account import AccountSettings
from gp_backtrader.symbols import as_pair
from tests.markets import YEAR_2023, frame, random_walk


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"horizen": 5}, "unknown setting 'horizen'; did you mean 'horizon'"),
        ({"levrage": 5}, "did you mean 'leverage'"),
        ({"kernel": "mattern"}, "unknown kernel 'mattern'; did you mean 'matern'"),
        ({"kernel": "linear-rbf"}, "not a sum or product"),
        ({"kernel": "linear**rbf"}, "not a sum or product"),
        ({"kernel": "exit(rbf)"}, "not a sum or product"),
        ({"kernel": "__import__('os')"}, "not a sum or product"),
        ({"kernel": 3}, "text or a callable"),
        ({"vote": "level"}, "did you mean 'levels'"),
        ({"past": 1}, "past must be a whole number, at least 2 and at most 1,000, not 1"),
        ({"past": 20.5}, "past must be a whole number"),
        ({"past": [10, 20]}, "past must be a whole number"),
        ({"noise": float("nan")}, "noise must be a number"),
        ({"open_threshold": 0}, "at least 1 and at most 100"),
        ({"cash": -5}, "cash must be a number, above 0"),
        ({"account_currency": "USX"}, "did you mean 'USD'"),
        ({"account_currency": "BRL"}, "no bundled rate from JPY to BRL"),
        ({"lot_min": 200}, "below lot_min"),
        ({"lot_step": 0.1}, "not a multiple of lot_step"),
        ({"objective": "sharpe"}, "objective has no place here"),
        ({"start": "2050-01-01"}, "no bars from 2050-01-01"),
        ({"start": "2023-06-01", "end": "2023-01-01"}, "the earlier first"),
        ({"start": "01/02/2023"}, "year first"),
        ({"end": "2023-02-30"}, "must be a date"),
        ({"end": "1999-02-01"}, "36 are needed"),
        ({"strategy": int}, "subclass of GPVoteStrategy"),
    ],
)
def test_bad_settings_name_the_cause(gbpjpy, settings, message):
    with pytest.raises(ValueError, match=message) as refusal:
        gp.backtest(gbpjpy, **settings)
    assert "\n" not in str(refusal.value)


def test_a_backtest_takes_a_frame_as_people_have_it():
    prices = random_walk(0, 90)
    expected, holed = gp.backtest(prices.drop(prices.index[50])).stats, prices.copy()
    holed.iloc[50] = np.nan
    result = gp.backtest(holed[::-1].rename(columns=str.title).reset_index(), "GBPJPY")
    assert result.stats == expected and "dropped 1 bar" in repr(result)
    with pytest.raises(gp.InputError, match="give symbol="):
        gp.backtest(frame([1.0] * 60, symbol=None))


@pytest.mark.parametrize(
    ("settings", "idle"),
    [
        ({"kernel": "linear", "nu": 2.5}, ["nu"]),
        ({"constant": 2, "nu": 2.5}, ["constant"]),
        ({"kernel": "ou", "open_threshold": 40}, ["open_threshold"]),
        ({"kernel": "ou", "open_threshold": 40, "vote": "probability", "noise": 0.1}, []),
        ({"learn": True, "noise": 1}, ["noise"]),
        ({"lots": 0.1, "percent": 5}, ["percent"]),
        ({"decrease_factor": 0, "loss_window": 3}, ["loss_window"]),
        ({"kernel": "linear"}, []),
    ],
)
def test_a_setting_that_cannot_matter_gets_a_line(gbpjpy, settings, idle):
    notes = gp.backtest(gbpjpy, **YEAR_2023, **settings).notes
    assert [note.split()[0] for note in notes if "has no effect" in note] == idle


def test_a_late_start_is_told(gbpjpy):
    result = gp.backtest(gbpjpy, start="1999-01-01", end="1999-06-30")
    assert result.equity.index[0] == gbpjpy.index[34]
    assert result.notes[0].startswith("Results begin at 1999-02-19, not 1999-01-04")


@pytest.mark.parametrize(
    ("end", "last"),
    [
        ("2021-01-20", "2021-01-20 20:00"),
        ("2021.01.20", "2021-01-20 20:00"),
        ("2021-01", "2021-01-31 20:00"),
        ("2021-01-20 00:00", "2021-01-20"),
        (pd.Timestamp("2021-01-20"), "2021-01-20"),
    ],
)
def test_end_includes_all_of_what_it_names(end, last):
    assert gp.backtest(random_walk(0, freq="4h"), end=end).equity.index[-1] == pd.Timestamp(last)


@pytest.mark.parametrize(
    ("symbol", "currency", "pip", "contract_size"),
    [
        ("GBPJPY", "GBP", 0.01, 100_000),
        ("eur/usd", "USD", 0.0001, 100_000),
        ("USDJPY=X", "USD", 0.01, 100_000),
        ("JPY=X", "USD", 0.01, 100_000),
        ("EURGBP.r", "EUR", 0.0001, 100_000),
        ("USDHUF", "USD", 0.01, 100_000),
        ("USDKRW", "USD", 0.01, 100_000),
        ("JPYUSD", "USD", 0.000001, 100_000),
        ("USDMXN", "USD", 0.0001, 100_000),
        ("XAUUSD", "USD", 0.01, 1),
        ("BTCEUR", "EUR", 0.01, 1),
        ("BTC-USD", "USD", 0.01, 1),
        ("ORCL", None, 0.01, 1),
    ],
)
def test_the_accounts_defaults_follow_the_symbol(symbol, currency, pip, contract_size):
    account = AccountSettings.for_symbol(symbol, {})
    assert (account.account_currency, account.pip) == (currency, pip)
    assert account.contract_size == contract_size
    assert (as_pair(symbol) is None) == (contract_size == 1)


def test_a_conversion_rate_is_turned_the_right_way_up(gbpjpy):
    def profit(conversion):
        result = gp.backtest(gbpjpy, **YEAR_2023, account_currency="USD", conversion=conversion)
        return result.stats["net_profit"]

    named = gp.bundled_prices("USDJPY")["close"]
    nameless = pd.Series(named.to_numpy(), named.index)
    for rates in (named, nameless, 1 / nameless):
        assert profit(rates) == pytest.approx(profit(None), rel=0.01)
    with pytest.raises(ValueError, match="holds EURUSD, and this account needs JPYUSD or USDJPY"):
        profit(gp.bundled_prices("EURUSD")["close"])


def test_stops_on_tiny_prices_need_a_pip_to_match():
    with pytest.raises(ValueError, match="set pip to about"):
        gp.backtest(random_walk(0, symbol="COIN") / 1e7, trail_sigmas=1)
    tiny = gp.backtest(random_walk(0, symbol="COIN") / 1e7, trail_sigmas=0.3, pip=1e-9).trades[
        "reason"
    ]
    assert "stop" in set(tiny)
    assert tiny.equals(
        gp.backtest(random_walk(0, symbol="COIN"), trail_sigmas=0.3).trades["reason"]
    )
