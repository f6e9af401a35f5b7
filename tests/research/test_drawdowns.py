import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gp_backtrader as gp
from gp_backtrader.research.luck.drawdowns import resampled_drawdowns
from tests.markets import random_walk


@given(st.integers(0, 1000), st.integers(2, 200))
def test_each_run_is_that_of_its_blocks_laid_end_to_end(seed, bars):
    growth = 1 + np.random.default_rng(seed).normal(0, 0.03, bars)
    found = resampled_drawdowns(np.append(1, growth).cumprod(), 5, seed)
    length = round(bars ** (1 / 3))
    starts = np.random.default_rng(seed).integers(bars, size=(5, bars // length + 1))
    for row, firsts in zip(found.itertuples(), starts, strict=True):
        places = (firsts[:, None] + np.arange(length)).ravel()[:bars] % bars
        path = np.append(1, growth[places]).cumprod()
        assert row.return_pct == pytest.approx(100 * (path[-1] - 1))
        fall = 1 - path / np.maximum.accumulate(path)
        assert row.max_drawdown_pct == pytest.approx(100 * fall.max())


def test_it_is_seeded_and_brackets_the_real_drawdown():
    result = gp.backtest(random_walk(3, 400))
    runs = result.drawdowns()
    assert len(runs) == 1000 and runs.equals(result.drawdowns(1000, seed=0))
    assert not runs.equals(result.drawdowns(seed=1))
    least, most = runs["max_drawdown_pct"].quantile([0.01, 0.99])
    assert least < result.stats["max_drawdown_pct"] < most


def test_ruin_is_a_loss_of_everything():
    wild = gp.backtest(random_walk(1, 200, volatility=0.05), percent=100, leverage=500)
    assert wild.stats["ruined"] and wild.drawdowns()["max_drawdown_pct"].max() == 100
    with pytest.raises(gp.InputError, match="runs"):
        wild.drawdowns(0)
