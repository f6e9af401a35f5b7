"""Frames as people have them."""

import numpy as np
import pandas as pd
import polars
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gp_backtrader import InputError, as_prices, bundled_prices, read_prices
from tests.prices.made_up import COLUMNS, as_text, assert_same_bars, random_bars, weekdays

DAILY = random_bars(weekdays(60))
HOURLY = random_bars(pd.date_range("2023-03-24", periods=90, freq="h"))
CLOSES = pd.DataFrame(dict.fromkeys(COLUMNS, DAILY["close"]))
TITLED = DAILY.rename(columns=str.title).rename_axis("Date")


def by_ticker(**frames):
    return pd.concat(frames, axis=1, names=["Ticker", "Price"])


FRAMES = {
    "capitals": TITLED,
    "newest first": DAILY[::-1],
    "two levels": by_ticker(**{"GBPJPY=X": TITLED}).swaplevel(axis=1).sort_index(axis=1),
    "ticker above": by_ticker(C=TITLED),
    "date column": TITLED.reset_index(),
    "dates as text": TITLED.set_axis(DAILY.index.strftime("%d/%m/%Y")),
    "dates as numbers": TITLED.assign(Date=DAILY.index.strftime("%Y%m%d").astype(int)).set_axis(
        np.arange(20_000, 20_060)
    ),
    "date objects": DAILY.set_axis(DAILY.index.date),
    "periods": DAILY.to_period("D"),
    "symbol in the index": pd.concat({"GBPJPY": DAILY}, names=["symbol"]),
    "midnight in Tokyo": DAILY.tz_localize("Asia/Tokyo"),
    "nanoseconds": DAILY.set_axis(DAILY.index.as_unit("ns"))[::-1],
    "prices as text": DAILY.astype(str),
    "nullable floats": DAILY.astype("Float64"),
    "blank row": pd.concat([TITLED.reset_index(), TITLED.reset_index()[:0].reindex([99])]),
    "polars": polars.from_pandas(DAILY.reset_index()),
}


@pytest.mark.parametrize("kind", FRAMES)
def test_kinds_of_frame(kind):
    assert_same_bars(as_prices(FRAMES[kind]).rename_axis("time"), DAILY)


@pytest.mark.parametrize(
    "closes", [DAILY["close"], DAILY["close"].rename("low"), DAILY["close"].to_frame("DEXJPUS")]
)
def test_one_price_makes_close_only_prices(closes):
    assert_same_bars(as_prices(closes), CLOSES)


def test_short_bars_with_a_zone_come_in_utc():
    assert_same_bars(as_prices(HOURLY.tz_localize("UTC").tz_convert("Europe/London")), HOURLY)


def test_times_of_day_beside_an_index_of_dates():
    frame = HOURLY.assign(Time=HOURLY.index.strftime("%H:%M")).set_axis(HOURLY.index.normalize())
    assert_same_bars(as_prices(frame), HOURLY)


def test_clean_prices_come_back_unchanged_and_apart():
    for clean in (bundled_prices("GBPJPY"), as_prices(HOURLY.assign(volume=5, trend="up"))):
        prices = as_prices(clean)
        pd.testing.assert_frame_equal(prices, clean)
        assert prices.attrs == clean.attrs
        prices.iloc[0, 0] = 1
        assert clean.iloc[0, 0] != 1 and prices.iloc[0, 1] != 1


def test_further_columns_follow_their_rows():
    frame = TITLED.assign(Trend=range(60), Spread=0.02, Volume=7, vol_20=0.5)[::-1]
    prices = as_prices(frame)
    assert list(prices) == [*COLUMNS, "volume", "spread", "Trend", "vol_20"]
    assert prices["Trend"].tolist() == list(range(60))
    assert prices.iloc[0, 4:6].tolist() == [7, 0.02]


def test_a_users_own_figures_are_not_taken_for_known_columns():
    frame = CLOSES.assign(vol=CLOSES["close"].rolling(9).std(), pair_score=range(60), hour=3)
    pd.testing.assert_frame_equal(as_prices(frame), frame)


FEATURES = {
    "sma": DAILY["close"].rolling(5).mean(),
    "close_lag": DAILY["close"].shift(),
    "c": 1.0,
    "date": DAILY.index.date,
    "signal": pd.Categorical(["buy", "sell"] * 30),
    "pair_signal": ["long", "short"] * 30,
    "volume_z": np.linspace(-1, 1, 60),
    "volume_price": 3.0,
    "spread_20": 0.5,
    "spread 5": 0.5,
    0: True,
}


@pytest.mark.parametrize("bars", [DAILY, TITLED, CLOSES])
@pytest.mark.parametrize("name", FEATURES)
def test_a_feature_of_any_name_changes_nothing(bars, name):
    frame = bars.copy()
    frame[name] = FEATURES[name]
    prices = as_prices(frame)
    assert list(prices) == [*COLUMNS, name]
    pd.testing.assert_frame_equal(prices.set_axis(frame.columns, axis=1), frame)


def test_every_column_of_volumes_is_kept():
    prices = as_prices(DAILY.assign(tick_volume=5, real_volume=0))
    assert prices.iloc[0, 4:].to_dict() == {"volume": 5, "tick_volume": 5, "real_volume": 0}


def test_metatraders_own_rates_come_out_as_their_file_does(read):
    rates = HOURLY.reset_index().assign(tick_volume=9, spread=range(90), real_volume=0)
    rates["time"] = rates["time"].astype("int64") // 10**6
    saved = read(rates.to_csv())
    assert saved["spread"].tolist() == [points / 1000 for points in range(90)]
    for given_as in (rates, rates.to_records(index=False), rates.astype({"spread": float})):
        prices = as_prices(given_as).drop(columns=["tick_volume", "real_volume"])
        pd.testing.assert_frame_equal(prices, saved)


def test_a_spread_of_whole_units_is_not_taken_for_points_again(read):
    index = random_bars(weekdays(), price=15_000, decimals=1).assign(tick_volume=3, spread=20)
    prices = as_prices(index)
    assert set(prices["spread"]) == set(read(prices.to_csv())["spread"]) == {2.0}
    pd.testing.assert_frame_equal(as_prices(prices), prices)


def test_a_spread_that_may_be_in_pips_is_pointed_out():
    [note] = as_prices(DAILY.assign(spread=1.8)).attrs["notes"]
    assert note.startswith("check the spread")


def test_the_symbol_picks_its_columns():
    both = by_ticker(
        **{"EURUSD=X": TITLED.assign(Volume=1) / 99, "GBPJPY=X": TITLED.assign(Volume=2)}
    )
    prices = as_prices(both, "GBPJPY")
    assert_same_bars(prices, DAILY.rename_axis("Date"))
    assert (list(prices)[4:], set(prices["volume"])) == (["volume"], {2})
    assert_same_bars(
        as_prices(CLOSES.set_axis(["A", "GBP/JPY", "B", "D"], axis=1), "gbpjpy"), CLOSES
    )
    with pytest.raises(InputError, match=r"several columns .*EURUSD=X.*GBPJPY=X"):
        as_prices(both)


@pytest.mark.parametrize(
    "frame",
    [bundled_prices("EURUSD"), DAILY.assign(Pair="EUR/USD"), DAILY["close"].rename("EURUSD")],
)
def test_prices_of_another_pair_are_refused(frame):
    assert as_prices(frame, "EURUSD.r").attrs["symbol"] == "EURUSD"
    with pytest.raises(InputError, match="prices of EURUSD, not of GBPJPY"):
        as_prices(frame, "GBPJPY")


def test_yahoos_closes_are_repaired_in_a_frame(read):
    prices = read(as_text(DAILY))
    assert_same_bars(as_prices(prices.assign(close=prices["open"])), DAILY[:-1])


def test_what_was_kept_stays_kept_in_any_slice(read):
    late = DAILY.assign(close=DAILY["open"])
    partly_shut = CLOSES.assign(volume=[1] * 20 + [0] * 40)
    for prices in (
        read(as_text(late), repair=False),
        as_prices(pd.concat([late[:30], DAILY[30:]])),
        as_prices(partly_shut),
        as_prices(HOURLY),
    ):
        for part in (prices, prices[:25], prices[7:8], prices[5::24]):
            pd.testing.assert_frame_equal(as_prices(part), part)
            assert as_prices(part).attrs == prices.attrs


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        ("prices.csv", "not str; for a file, see read_prices"),
        (DAILY[:0], "empty"),
        (DAILY.reset_index(drop=True), "no column of dates"),
        (DAILY.drop(columns="low"), "no column for low"),
        (DAILY.set_axis([pd.NaT, *DAILY.index[1:]]), "row 0 .* has no time"),
        (
            DAILY.set_axis([*DAILY.index[1:].strftime("%F"), "soon"]),
            "row 59 .*'soon' is not a date",
        ),
        (DAILY.assign(low=["cheap", *DAILY["low"][1:]]), "row 0 .*'cheap' is not a price"),
        (DAILY.assign(Symbol=["A"] * 30 + ["B"] * 30), "row 30 .*'B' follows 'A'"),
        (DAILY * 0, "above zero"),
    ],
)
def test_refusals(frame, message):
    with pytest.raises(InputError, match=message):
        as_prices(frame)


def changed(bars, row, **cells):
    bars = bars.copy()
    for name, factor in cells.items():
        bars.iloc[row, bars.columns.get_loc(name)] *= factor
    return bars


FAULTS = [
    lambda bars, row: changed(bars, row, close=np.nan),
    lambda bars, row: changed(bars, row, open=0),
    lambda bars, row: changed(bars, row, high=10),
    lambda bars, row: changed(bars, row, high=0.99),
    lambda bars, row: changed(bars, row, volume=0, spread=np.nan).pipe(
        lambda bars: bars.assign(**{n: bars[n].mask(bars["volume"] == 0, 150) for n in COLUMNS})
    ),
    lambda bars, row: pd.concat([bars, bars[row : row + 1]]),
    lambda bars, row: pd.concat([bars[:row], bars[row + 15 :]]),
    lambda bars, row: bars[::-1],
    lambda bars, row: bars.assign(close=bars["open"]),
    lambda bars, row: bars.set_axis(bars.index - pd.Timedelta(hours=2)),
]


@settings(max_examples=120)
@given(
    freq=st.sampled_from(["B", "4h", "W-MON"]),
    zone=st.sampled_from([None, "America/New_York"]),
    faults=st.lists(st.tuples(st.sampled_from(FAULTS), st.integers(0, 20)), max_size=4),
    timeframe=st.sampled_from([None, None, "W1"]),
)
def test_a_frame_and_its_file_give_the_same(tmp_path_factory, freq, zone, faults, timeframe):
    frame = random_bars(pd.date_range("2023-03-01", periods=100, freq=freq, tz=zone))
    frame = frame.assign(volume=5.0, spread=0.02)
    for fault, row in faults:
        frame = fault(frame, row)
    path = tmp_path_factory.getbasetemp() / "frame.csv"
    frame.to_csv(path)
    try:
        saved = read_prices(path, timeframe=timeframe)
    except InputError as error:
        with pytest.raises(InputError) as of_frame:
            as_prices(frame, timeframe=timeframe)
        assert str(error).endswith(str(of_frame.value))
        return
    prices = as_prices(frame, timeframe=timeframe)
    pd.testing.assert_frame_equal(prices, saved, check_exact=True, check_freq=False)
    assert prices.attrs["notes"] == saved.attrs["notes"]
    again = as_prices(prices, timeframe=timeframe)
    pd.testing.assert_frame_equal(again, prices)
    assert again.attrs == prices.attrs
