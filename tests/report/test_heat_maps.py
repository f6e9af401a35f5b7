import numpy as np
import pytest

import gp_backtrader as gp
from gp_backtrader.report import images
from gp_backtrader.report.contents import SweepReport
from gp_backtrader.report.heat_map import caption_of, cells_of
from gp_backtrader.report.page import sweep_page
from gp_backtrader.report.page.heat_maps import heat_maps
from gp_backtrader.report.palette import NEUTRAL
from tests.markets import YEAR_2023, random_walk
from tests.report.pages import RECKLESS, prose

pytestmark = pytest.mark.filterwarnings("error")

GRID = {"horizon": [10, 3, 5], "kernel": ["linear", "matern"], "past": [10, 20, 60]}


def swept(prices, grid, **settings):
    return gp.optimize(prices, grid, progress=False, **settings)


def pivot(rows, objective, how):
    table = rows.pivot_table(objective, "past", "horizon", how)
    return table.reindex([10, 20, 60], columns=[3, 5, 10])


@pytest.mark.parametrize(
    ("objective", "best"),
    [("sharpe", "max"), ("profit_factor", "max"), ("max_drawdown_pct", "min")],
)
def test_each_mode_agrees_with_a_pivot_table(gbpjpy, objective, best):
    sweep = swept(
        gbpjpy, GRID | {"noise": [1, 10]}, objective=objective, min_trades=45, **YEAR_2023
    )
    table, winner = sweep.table, sweep.table.iloc[0]
    held = table[(table["kernel"] == winner["kernel"]) & (table["noise"] == winner["noise"])]
    qualified = table[table["trades"] >= 45]
    assert 0 < len(qualified) < len(table)
    expected = {None: (held, "sum"), "median": (table, "median"), "best": (qualified, best)}
    for mode, (rows, how) in expected.items():
        cells = cells_of(sweep, "horizon", "past", mode)
        assert cells.x.labels == ["3", "5", "10"]
        np.testing.assert_allclose(cells.values, pivot(rows, objective, how))

    cells = cells_of(sweep, "horizon", "past")
    column, row = cells.winner
    assert cells.values[row, column] == winner[objective]
    np.testing.assert_array_equal(cells.barred, pivot(held, "trades", "sum") < 45)
    assert f"winner's: {winner['kernel']}, noise {winner['noise']:g}." in caption_of(cells)
    assert f"36 rows, {(table['net_profit'] <= 0).sum()} made no money" in caption_of(cells)


def test_ruin_is_the_worst_of_a_cell_whatever_it_made_on_paper(gbpjpy):
    grid = {"lots": [0.1, 30], "past": [5, 10, 20]}
    sweep = swept(gbpjpy, grid, objective="net_profit", **RECKLESS, **YEAR_2023)
    table = sweep.table
    assert table["ruined"].tolist() == (table["lots"] == 30).tolist()
    assert (table["net_profit"][table["ruined"]] > 0).any()
    for mode in ("winner", "median"):
        cells = cells_of(sweep, "past", "lots", mode)
        assert cells.figures[1] == ["ruined"] * 3
        assert np.isnan(cells.values[1]).all()
    assert np.isnan(cells_of(sweep, "past", "lots", "best").values[1]).all()


def test_white_is_where_the_objective_breaks_even(gbpjpy):
    cells = cells_of(swept(gbpjpy, GRID, objective="final_equity", **YEAR_2023))
    low, high, colours = cells.scale
    [white] = [place for place, colour in colours if colour == NEUTRAL]
    assert low + white * (high - low) == pytest.approx(10_000)
    cells = cells_of(swept(gbpjpy, GRID, objective="win_rate_pct", **YEAR_2023))
    assert "says nothing of profit" in caption_of(cells)


def test_long_axes_share_cells():
    sweep = swept(random_walk(0, 60), {"stop": range(1, 301), "target": [9, 90]}, min_trades=1)
    cells = cells_of(sweep, mode="best")
    assert cells.values.shape == (2, 100)
    assert cells.x.labels[:2] == ["1 to 3", "4 to 6"]
    assert np.nanmax(cells.values) == sweep.table["sharpe"].max()
    assert "share a cell" in caption_of(cells)
    assert images.png(images.heat_map(SweepReport(sweep, None))).startswith(b"\x89PNG")


def test_a_sparse_search_of_a_vast_grid_maps_the_medians_of_every_pair():
    names = ("stop", "target", "trail", "entry_offset", "expiry", "decrease_factor")
    grid = dict.fromkeys(names, range(1, 2401))
    sweep = swept(random_walk(0, 150), grid, method="evolve", samples=200, min_trades=0)
    assert sweep.study.grid.size > 2**63

    cells, table = cells_of(sweep, "stop", "target"), sweep.table
    by_cell = table.groupby([(table["target"] - 1) // 200, (table["stop"] - 1) // 200])
    expected = by_cell["sharpe"].median().unstack().reindex(range(12), columns=range(12))
    np.testing.assert_allclose(cells.values, expected)
    assert len(heat_maps(sweep, None, None)) == 15
    assert "flatters a median" in prose(sweep_page(SweepReport(sweep, None)))
