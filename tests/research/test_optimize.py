import itertools
from concurrent.futures import ThreadPoolExecutor

import backtrader as bt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from sklearn.gaussian_process.kernels import RBF

import gp_backtrader as gp
from tests.markets import (
    YEAR_2023,
    account_settings,
    assert_same_stats,
    markets,
    random_walk,
    strategy_settings,
)

PRICES = random_walk(21, 260)
GRID = {
    "stop": [0, 80],
    "kernel": ["linear", "matern"],
    "decrease_factor": [0, 3],
    "past": [10, 40],
}


@pytest.mark.parametrize("engine", ["compiled", "optstrategy"])
def test_each_row_is_a_backtest_from_the_same_first_bar(engine):
    sweep = gp.optimize(PRICES, GRID, engine=engine, jobs=1, swap_long=2)
    rows = sweep.table.to_dict("records")
    combinations = [tuple(row[name] for name in GRID) for row in rows]
    assert sorted(combinations) == sorted(itertools.product(*GRID.values()))
    for row in rows:
        swept = {name: row[name] for name in GRID}
        assert_same_stats(
            row, gp.backtest(PRICES, start=PRICES.index[54], swap_long=2, **swept).stats
        )
    assert_same_stats(rows[0], sweep.best.stats)


@settings(max_examples=20)
@given(markets, strategy_settings, strategy_settings, account_settings)
def test_the_engines_agree_on_grids_of_any_settings(prices, first, second, account):
    swept = [name for name in second if name != "learn"][-3:]
    defaults = dict(gp.GPVoteStrategy.params._getitems())
    grid = {name: [defaults[name], second[name]] for name in swept}
    fixed = {name: value for name, value in first.items() if name not in grid} | account
    if "risk" in {*grid, *fixed}:  # It needs a stop in every row.
        (grid if "stop" in grid else fixed)["stop"] = [5, 60] if "stop" in grid else 60
    compiled, optstrategy = (
        gp.optimize(prices, grid, engine=engine, jobs=1, **fixed)
        for engine in ("compiled", "optstrategy")
    )
    for index, row in zip(compiled.indices, compiled.table.to_dict("records"), strict=True):
        twin = optstrategy.table[optstrategy.indices == index].iloc[0]
        assert_same_stats(row, twin.drop(swept))


def test_the_table_depends_on_neither_jobs_nor_the_executor():
    grid = GRID | {"target": range(0, 200, 10)}
    alone = gp.optimize(PRICES, grid, jobs=1).table
    pd.testing.assert_frame_equal(gp.optimize(PRICES, grid, jobs=3).table, alone, check_exact=True)
    with ThreadPoolExecutor(2) as pool:
        elsewhere = gp.optimize(PRICES, grid, executor=pool).table
    pd.testing.assert_frame_equal(elsewhere, alone, check_exact=True)


@pytest.mark.parametrize(
    "objective", ["sharpe", "net_profit", "profit_factor", "recovery_factor", "max_drawdown_pct"]
)
def test_ranking(objective):
    grid = {"open_threshold": range(1, 100, 4), "percent": [5, 100], "constant": [3, 1, 2]}
    fixed = {"vote": "probability", "leverage": 400, "stop_out": 0, "loss_cut": 0, "min_trades": 8}
    table = gp.optimize(PRICES, grid, objective=objective, **fixed).table
    may_win = (table["trades"] >= 8) & ~table["ruined"] & table[objective].notna()
    assert table["ruined"].any() and (table["trades"] == 0).any() and may_win.sum() > 5
    assert may_win.is_monotonic_decreasing
    made_money = table["net_profit"][may_win] > 0
    best_first = table[objective][may_win] * (-1 if objective == "max_drawdown_pct" else 1)
    assert made_money.is_monotonic_decreasing and made_money.nunique() == 2
    assert best_first.groupby(made_money).is_monotonic_decreasing.all()
    assert table["constant"][:6].tolist() == [3, 1, 2] * 2  # It has no effect, so its rows tie.


def test_samples_are_a_seeded_draw_from_a_grid_too_large_to_run():
    huge = {"stop": range(1_000), "target": range(1_000), "trail": range(1_000)}
    with pytest.raises(ValueError, match="1,000,000,000 combinations are over the limit"):
        gp.optimize(PRICES, huge)
    first, again, other = (gp.optimize(PRICES, huge, samples=50, seed=s).table for s in (1, 1, 2))
    assert len(first.drop_duplicates(list(huge))) == 50
    assert first.equals(again) and not first.equals(other)


def test_the_default_grid_covers_both_kernels_and_leaves_fixed_settings_alone(gbpjpy):
    sweep = gp.optimize(gbpjpy, **YEAR_2023, past=15)
    assert set(sweep.table["kernel"]) == {"linear", "matern"} and "past" not in sweep.table
    assert sweep.engine == "compiled" and sweep.best.settings["past"] == 15
    assert gp.optimize(gbpjpy, {"past": [5, 9]}, **YEAR_2023).engine == "compiled"


@pytest.mark.parametrize("engine", ["compiled", "optstrategy"])
def test_callable_kernels_and_unset_values_can_be_swept(engine):
    grid = {"kernel": ["rbf", RBF(3)], "length_scale": [None, 3]}
    table = gp.optimize(PRICES, grid, engine=engine).table
    assert table["final_equity"].value_counts().tolist() == [3, 1]
    assert None in table["length_scale"].tolist()


class Patient(gp.GPVoteStrategy):
    params = (("kernel", "linear"), ("every", 1))

    def vote(self):
        return 0 if len(self.data) % self.p.every else super().vote()


def test_a_subclass_keeps_its_defaults_and_sweeps_its_own_params():
    table = gp.optimize(PRICES, {"every": [1, 7]}, strategy=Patient).table.set_index("every")
    assert_same_stats(table.loc[1], gp.backtest(PRICES, kernel="linear").stats)
    assert table.loc[7, "trades"] < table.loc[1, "trades"]


@pytest.mark.parametrize(
    ("grid", "options", "message"),
    [
        ({"past": [10, 1]}, {}, "past must be"),
        ({"kernel": ["linear", "rfb"]}, {}, "did you mean 'rbf'"),
        ({"pats": [10]}, {}, "did you mean 'past'"),
        ({"spread": [1, 2]}, {}, "cannot be swept"),
        ({"past": []}, {}, "1 to 1,000,000 values"),
        ({"stop": itertools.count()}, {}, "1 to 1,000,000 values"),
        ({"past": [10, 20]}, {"past": 5}, "both swept and fixed"),
        ({"past": [10, 200], "noise": [1, 1e-6]}, {"kernel": "linear"}, "raise noise"),
        ({"past": [10, 900]}, {}, "916 are needed"),
        (GRID, {"objective": "sharp"}, "did you mean 'sharpe'"),
        (GRID, {"engine": "compiled", "strategy": Patient}, "cannot run a subclass"),
        (GRID, {"executor": "dask"}, "concurrent.futures.Executor"),
    ],
)
def test_a_bad_grid_is_refused(grid, options, message):
    with pytest.raises(ValueError, match=message):
        gp.optimize(PRICES, grid, **options)


def test_engines_that_disagree_are_an_error():
    sweep = gp.optimize(PRICES, GRID)
    sweep.table.loc[0, "sharpe"] = np.nextafter(sweep.table.loc[0, "sharpe"] + 1e-7, 9)
    with pytest.raises(RuntimeError, match=r"the engines disagree .* sharpe"):
        sweep.best  # noqa: B018


def test_axes_that_changed_nothing_are_named():
    sweep = gp.optimize(
        PRICES, {"nu": [0.5, 2.5], "stop_out": [0, 1], "past": [9, 5]}, kernel="rbf"
    )
    idle = {note.split()[0] for note in sweep.notes if "no effect" in note}
    assert idle == {"nu", "stop_out"}


class Slow(gp.GPVoteStrategy):
    params = (("period", 150),)

    def __init__(self):
        super().__init__()
        if self.p.period == 13:
            raise bt.errors.StrategySkipError
        self.average = bt.ind.SMA(period=self.p.period)


def test_a_subclasss_indicators_count_as_warm_up():
    prices = random_walk(21, 400)["2021-09":]  # Its first year is too short for the indicator.
    expected = gp.backtest(prices, start=prices.index[149])
    result = gp.backtest(prices, strategy=Slow)
    assert result.stats == expected.stats and "first 149 bars" in result.notes[0]
    assert result.years.index.tolist() == [2022] and result.verdict().elsewhere is None

    table = gp.optimize(prices, {"period": [5, 150, 13, 90]}, strategy=Slow, min_trades=0).table
    assert table["period"].tolist() == [5, 150, 90, 13]
    assert table["final_equity"][:3].tolist() == [expected.stats["final_equity"]] * 3
    assert np.isnan(table["final_equity"][3]) and table["trades"][3] == 0
    walk = gp.walk_forward(prices, {"period": [150, 5]}, strategy=Slow, train=40, test=20)
    assert walk.folds["train_start"][0] == prices.index[149]


def test_lanes_do_not_leak_into_each_other():
    """More combinations to a forecast than there are lanes, and thresholds that share one."""
    grid = {"open_threshold": [5, 6, 60], "close_threshold": [5, 99, 100], "loss_window": [0, 2, 9]}
    grid |= {"stop": [0, 60], "target": [0, 90], "trail": [0, 50], "lots": [0, 0.2]}
    table = gp.optimize(PRICES, grid, noise=0.1, swap_short=-3, jobs=1).table
    for row in table.sample(40, random_state=0).to_dict("records"):
        swept = {name: row[name] for name in grid}
        assert_same_stats(row, gp.backtest(PRICES, noise=0.1, swap_short=-3, **swept).stats)
