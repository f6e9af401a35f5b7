"""Small and large sweeps take different ways to their table, which must not show."""

import numpy as np
import pytest

import gp_backtrader as gp
from gp_backtrader.research.ranking import Standing


@pytest.mark.parametrize("count", [50, 3_000])
def test_rows_rank_by_tier_then_merit_and_ties_keep_their_order(count):
    random = np.random.default_rng(count)
    merit = random.choice([np.nan, np.inf, -np.inf, 0.0, -0.0, *random.normal(size=40)], count)
    tier = random.integers(0, 4, count)

    def rank(row):
        return tier[row], np.isnan(merit[row]), 0 if np.isnan(merit[row]) else -merit[row]

    assert Standing(merit, merit, tier).order().tolist() == sorted(range(count), key=rank)


def test_a_tables_types_do_not_depend_on_its_length():
    prices = gp.bundled_prices("GBPJPY")[:150]
    grid = {"kernel": ["linear", "matern"], "distances": ["pips", "atr"], "length_scale": [None, 2]}
    short, long = (gp.optimize(prices, grid | {"stop": range(n)}).table for n in (2, 200))
    assert short.dtypes.equals(long.dtypes)
    assert len(short.merge(long)) == len(short)
