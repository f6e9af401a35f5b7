"""Objectives, filters, picks, forward columns and evolution."""

import numpy as np
import pandas as pd
import pytest

import gp_backtrader as gp
from gp_backtrader.research.luck.shuffles import shuffled_markets
from gp_backtrader.settings.research import OBJECTIVES
from tests.markets import ENGINES, assert_same_stats, random_walk

PRICES = random_walk(21, 260)
GRID = {"kernel": ["linear", "matern"], "past": [30, 5, 10, 20], "stop": [0, 60, 120]}


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_any_statistic_can_rank(objective):
    sweep = gp.optimize(PRICES, GRID, objective=objective, swap_long=1)
    gains = sweep.table.query("net_profit > 0 and trades >= 10")[objective]
    assert sweep.best.stats[objective] == pytest.approx(
        (gains.max, gains.min)[OBJECTIVES[objective] < 0]()
    )
    assert_same_stats(sweep.table.iloc[0], sweep.best.stats)


def test_a_function_of_the_table_can_rank_and_filter():
    def calmar(table):
        return table["return_pct"] / table["max_drawdown_pct"] + 0 * table["sortino"]

    sweep = gp.optimize(PRICES, GRID, objective=calmar, where=lambda table: table["past"] != 5)
    allowed = sweep.table.query("past != 5 and net_profit > 0")
    assert sweep.table["objective"][0] == calmar(allowed).max() == sweep.verdict(0).winner
    assert (sweep.table["past"][-6:] == 5).all() and "Objective" in repr(sweep)
    walk = gp.walk_forward(PRICES, GRID, objective=calmar, train=100, test=130)
    assert walk.folds["out_of_sample"][0] == pytest.approx(calmar(walk.stats))


@pytest.mark.parametrize(
    "where",
    ["max_drawdown_pct < 12", "5 < past <= 20 and not (kernel == 'linear' or sortino * 2 < -1)"],
)
def test_where_as_text_agrees_with_pandas(where):
    sweep = gp.optimize(PRICES, GRID, where=where, min_trades=0)
    passing = sweep.table.query(where)
    assert 0 < len(passing) < len(sweep.table)
    assert passing.index.tolist() == list(range(sweep.qualified_rows))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"where": "__import__('os').system('true')"}, "is no condition"),
        ({"where": "trades.real > 1"}, "is no condition"),
        ({"where": "trades"}, "is no condition"),
        ({"where": "kernel < 3"}, "is no condition"),
        ({"where": "'a' * 999999999999 == kernel"}, "is no condition"),
        ({"where": "sharp > 1"}, "did you mean 'sharpe'"),
        ({"where": lambda table: table["trades"]}, "True or False"),
        ({"objective": lambda table: table["sharp"]}, "did you mean 'sharpe'"),
        ({"objective": lambda table: 1}, "for each of its rows a number"),
        ({"objective": "trades"}, "unknown objective"),
        ({"pick": "plateau", "samples": 5}, "needs every row"),
        ({"forward": "2030"}, "no bars on one side"),
    ],
)
def test_a_bad_search_is_refused(settings, message):
    with pytest.raises(gp.InputError, match=message):
        gp.optimize(PRICES, GRID, **settings)


@pytest.mark.parametrize("objective", ["sharpe", "max_drawdown_pct"])
def test_a_plateau_is_the_mean_of_a_row_and_its_numeric_neighbours(objective):
    table = gp.optimize(PRICES, GRID, pick="plateau", objective=objective).table
    places = table[["past", "stop"]].rank(method="dense")
    for row in table.itertuples():
        near = ((places - places.loc[row.Index]).abs().sum(axis=1) <= 1) & (
            table["kernel"] == row.kernel
        )
        assert row.plateau == pytest.approx(table.loc[near, objective].mean())
    assert (
        OBJECTIVES[objective] * table.query("net_profit > 0")["plateau"]
    ).is_monotonic_decreasing


@pytest.mark.parametrize("engine", ENGINES)
def test_forward_ranks_on_the_bars_before_and_runs_each_row_afresh(engine):
    split, grid = PRICES.index[180], {"past": [5, 20], "stop": [0, 60]}
    sweep = gp.optimize(PRICES, grid, forward=split, engine=engine)
    before = gp.optimize(PRICES[:180], grid).table
    pd.testing.assert_frame_equal(sweep.table[before.columns], before)
    for row in sweep.table.to_dict("records"):
        later = gp.backtest(PRICES, start=split, past=row["past"], stop=row["stop"]).stats
        assert_same_stats(
            {name.removeprefix("forward_"): row[name] for name in row if "forward" in name}, later
        )
    assert sweep.verdict(0).after["return_pct"] == pytest.approx(
        sweep.table["forward_return_pct"][0]
    )


def test_evolution_is_seeded_keeps_to_its_budget_and_beats_a_random_draw():
    grid = {"past": range(5, 45, 4), "stop": range(0, 300, 10), "target": range(0, 300, 10)}
    grid |= {"percent": range(2, 20, 2), "kernel": ["linear", "matern"]}
    whole = gp.optimize(PRICES, grid).table["sharpe"]
    first, again, drawn = (
        gp.optimize(PRICES, grid, method=method, samples=1_500).table
        for method in ("evolve", "evolve", "grid")
    )
    assert first.equals(again) and len(first.drop_duplicates(list(grid))) == len(first) == 1_500
    rank, by_chance = ((whole > table["sharpe"][0]).sum() for table in (first, drawn))
    assert rank < 10 < by_chance


@pytest.mark.parametrize("method", ["evolve", "grid"])
def test_a_grid_of_any_size_can_be_searched(method):
    huge = {
        name: np.linspace(1, 99, 10_000) for name in ("stop", "target", "trail", "percent", "noise")
    }
    sweep = gp.optimize(PRICES, huge, method=method, samples=150)
    assert len(sweep.table) == 150 and sweep.best.settings["stop"] == sweep.table["stop"][0]


def test_a_verdict_and_a_walk_rerun_the_search_as_it_was_made():
    grid = GRID | {"target": range(0, 200, 20)}
    for search in (
        {"method": "evolve", "samples": 90, "seed": 3},
        {"pick": "plateau", "where": "trades > 25"},
    ):
        search = search | {"objective": "sortino"}
        sweep = gp.optimize(PRICES, grid, **search)
        shuffled = next(shuffled_markets(sweep.study, 0)).prices
        expected = gp.optimize(shuffled, grid, **search).table["sortino"][0]
        assert sweep.verdict(1).shuffled_winners == pytest.approx([expected])
        fold = gp.walk_forward(PRICES, grid, train=150, test=100, **search).folds.iloc[0]
        trained = gp.optimize(PRICES, grid, end=fold["train_end"], **search).table.iloc[0]
        assert fold[list(grid)].tolist() == trained[list(grid)].tolist()
