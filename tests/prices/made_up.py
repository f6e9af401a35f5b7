"""Made-up bars, and the text of files that hold them."""

import numpy as np
import pandas as pd

COLUMNS = ["open", "high", "low", "close"]


def random_bars(times, price=150.0, decimals=3, seed=0):
    """A random walk in which each bar opens at the close before."""
    random = np.random.default_rng(seed)
    path = price * np.exp(random.normal(0, 0.004, len(times) + 1).cumsum())
    opens, closes = path[:-1], path[1:]
    wicks = price * random.uniform(0.001, 0.003, (2, len(times)))
    bars = [
        opens,
        np.maximum(opens, closes) + wicks[0],
        np.minimum(opens, closes) - wicks[1],
        closes,
    ]
    index = pd.DatetimeIndex(times, freq=None, name="time").as_unit("us")
    return pd.DataFrame(np.transpose(bars), index, COLUMNS).round(decimals)


def weekdays(count=40, start="2023-01-02"):
    return pd.bdate_range(start, periods=count)


def as_text(bars, header="Date,Open,High,Low,Close", row="{t:%Y-%m-%d},{o},{h},{l},{c}"):
    """`row` may also use its number `n`, the Unix time `unix` and a spreadsheet's `serial`."""
    lines = [header] if header else []
    for n, (time, *prices) in enumerate(bars.itertuples()):
        unix = int(time.timestamp())
        cells = dict(zip("ohlc", prices, strict=True))
        lines.append(row.format(t=time, n=n, unix=unix, serial=unix / 86400 + 25569, **cells))
    return "\n".join(lines) + "\n"


def assert_same_bars(prices, expected):
    pd.testing.assert_frame_equal(prices[COLUMNS], expected[COLUMNS], check_freq=False, rtol=1e-12)


def random_ticks(count=3_000, start="2024-03-04 09:00", seed=0):
    """Bids and asks a few seconds apart, some in the same millisecond."""
    random = np.random.default_rng(seed)
    pauses = random.integers(0, 4_000, count) * (random.random(count) > 0.1)
    times = pd.Timestamp(start) + pd.to_timedelta(pauses.cumsum(), unit="ms")
    bids = 190 + random.integers(-3, 4, count).cumsum() / 1_000
    asks = bids + random.integers(10, 30, count) / 1_000
    index = pd.DatetimeIndex(times, name="time").as_unit("us")
    return pd.DataFrame({"bid": bids, "ask": asks}, index).round(3)
