from itertools import count

import numpy as np
import pandas as pd
import pytest
import scoringrules
from scipy.signal import lfilter

import gp_backtrader as gp
from tests.markets import ROOT, random_walk

PRICES = random_walk(4, 400)


def garch_changes(random, bars):
    changes, variance = random.standard_t(4, bars) / np.sqrt(2), 1.0
    for bar in range(bars):
        changes[bar] *= np.sqrt(variance)
        variance = 0.05 + 0.1 * changes[bar] ** 2 + 0.85 * variance
    return changes


def test_a_row_agrees_with_one_worked_out_in_pandas():
    table = gp.skill(PRICES, {"past": [10, 30]}, vote="levels", start="2021-06", end="2022-03")
    close = PRICES["close"]
    made = gp.forecast(close, past=10)
    bars = made.to_frame().xs(1, axis=1, level="ahead")
    bars["vote"], bars["move"] = made.votes("levels"), close.diff().shift(-1)
    bars["plain"] = close.diff().pow(2).rolling(10).mean() ** 0.5
    bars = bars.loc["2021-06":"2022-03"].iloc[:-1]  # The last bar's outcome lies after the end.
    move, mean, std, plain = bars[["move", "mean", "std", "plain"]].to_numpy().T
    expected = {
        "crps": scoringrules.crps_normal(move, mean, std, backend="numpy").mean(),
        "crps_no_change": scoringrules.crps_normal(move, 0, plain, backend="numpy").mean(),
        "log_score": scoringrules.logs_normal(move, mean, std, backend="numpy").mean(),
        "log_score_no_change": scoringrules.logs_normal(move, 0, plain, backend="numpy").mean(),
        "band_held_pct": 100 * np.mean(abs(move - mean) <= 1.959964 * std),
        "hit_rate_pct": 100 * np.sum(move * mean > 0) / np.count_nonzero(move * mean),
        "vote_hit_rate_pct": 100 * np.mean((move * bars["vote"])[move * bars["vote"] != 0] > 0),
        "forecasts": len(bars),
    }
    assert dict(table.set_index("past").loc[10, list(expected)]) == pytest.approx(expected)


def test_the_default_compares_the_kernels_best_first():
    table = gp.skill(PRICES["close"])
    assert sorted(table["kernel"]) == ["linear", "matern", "ou", "rbf"]
    assert table["crps"].is_monotonic_increasing
    pd.testing.assert_frame_equal(table, gp.skill(PRICES))
    assert gp.skill(PRICES, kernel="ou")["crps"].tolist() == [*table["crps"][table.kernel == "ou"]]


def test_all_rows_are_judged_on_the_same_bars_and_none_on_a_flat_window():
    close = PRICES["close"].copy()
    close.iloc[200:220] = 150  # 19 changes of zero, which fill 10 windows of 10.
    table = gp.skill(close, {"past": [10, 50], "learn": [False, True]})
    assert table["forecasts"].tolist() == [400 - 50 - 1 - 10] * 4
    assert np.isfinite(table.to_numpy(float)).all()


@pytest.mark.parametrize("changes", [lambda random, bars: random.normal(size=bars), garch_changes])
def test_it_seldom_finds_skill_where_there_is_none(changes):
    # Great noise makes a forecast nearly "no change", which is the hardest case for the test.
    grid = {"kernel": ["linear", "matern"], "past": [2, 20], "noise": [30, 1e5]}
    random = np.random.default_rng(0)
    tables = [gp.skill(pd.Series(changes(random, 1_000).cumsum()), grid) for _ in range(150)]
    alarms = pd.concat(tables).set_index(list(grid))["p_value"] < 0.05
    assert alarms.groupby(list(grid)).mean().max() <= 0.1
    assert np.mean([table["p_adjusted"].min() < 0.05 for table in tables]) <= 0.05


def test_it_finds_changes_that_persist():
    changes = lfilter([1], [1, -0.4], np.random.default_rng(0).normal(size=1_500))
    best = gp.skill(pd.Series(changes.cumsum()), horizon=2).iloc[0]
    assert best["p_adjusted"] < 0.001 and best["crps"] < best["crps_no_change"]
    assert best["hit_rate_pct"] > 55 > 45 > best["vote_hit_rate_pct"]


def test_the_findings_in_the_docs_are_current(gbpjpy):
    page = (ROOT / "docs" / "forecasts.md").read_text(encoding="utf-8")
    atr = gbpjpy["close"].diff().abs().rolling(14).mean().dropna()
    of_closes, of_atr = (gp.skill(series).set_index("kernel") for series in (gbpjpy, atr))
    for kernel, row in of_closes.join(of_atr.add_suffix("_atr")).iterrows():
        assert f"| {row.crps_no_change:.4f} | | {row.crps_no_change_atr:.5f} | |" in page
        closes = f"{row.crps:.4f} | {row.p_adjusted:.2f}"
        assert f"| `{kernel}` | {closes} | {row.crps_atr:.5f} | {row.p_adjusted_atr:.2f} |" in page


@pytest.mark.parametrize(
    ("prices", "arguments", "message"),
    [
        (PRICES, {"grid": {"noise": count(1)}}, "over the limit of 10,000 combinations"),
        (PRICES, {"grid": {"past": range(2, 200), "nu": range(1, 51), "learn": [0, 1]}}, "shrink"),
        (pd.Series(np.ones(10**6)), {"grid": {"noise": range(1, 2_000)}}, "1,000,000,000"),
        (PRICES, {"grid": {"past": []}}, "no values of past"),
        (PRICES, {"grid": ["past"]}, "maps settings to lists"),
        (PRICES, {"grid": {"past": [5]}, "past": 6}, "both fixed and in the grid"),
        (PRICES, {"grid": {"stop": [5]}}, "unknown setting 'stop'"),
        (PRICES, {"end": "2021-01-08"}, "too few bars"),
        (pd.Series(np.ones(99)), {}, "of a moving series"),
        (pd.Series(np.arange(99.0)), {"start": "2021"}, "need dates"),
        (PRICES["close"][::-1], {}, "must ascend"),
        (PRICES["close"].rolling(3).mean(), {}, "value 0 is NaN"),
    ],
)
def test_bad_input_is_refused(prices, arguments, message):
    with pytest.raises(gp.InputError, match=message):
        gp.skill(prices, **arguments)
