import numpy as np
import pytest

import gp_backtrader as gp
from gp_backtrader.model.signals import average_true_range
from gp_backtrader.model.votes import negligible_move, path_of, rise_of, rises, slope_votes


@pytest.mark.parametrize(
    ("mean", "changes", "levels"),
    [
        ([1, 2, 3], 100, 100),
        ([3, 2, 1], -100, 100),
        ([0, 8, 1], 13, 100),  # 12.5 rounds away from zero.
        ([0, 8, 1 - 1e-13], 13, 100),  # So does a half that rounding error has moved.
        ([5, -5, 1e-13], -50, 0),  # The levels end where they began.
        ([0, -8, -1], -13, -100),
        ([4, -8, 2], -17, -25),  # The levels are 0, 4, -4, -2.
        ([1, 1, 1], 0, 100),
        ([1e-11, 0, 2e-11], 0, 0),  # Flat, at a price of 100.
    ],
)
def test_votes_worked_on_paper(mean, changes, levels):
    column, negligible = np.array(mean, float)[:, None], negligible_move(np.array([100.0]))
    for path, vote in (("changes", changes), ("levels", levels)):
        assert slope_votes(path_of(column, path), negligible) == [vote]
        assert rises(rise_of(column, path), negligible) == [vote > 0]


@pytest.mark.parametrize("rule", ["changes", "levels", "probability"])
@pytest.mark.parametrize("learn", [False, True])
def test_flat_prices_vote_zero(rule, learn):
    assert not gp.forecast(np.full(40, 150.0), learn=learn).votes(rule)[20:].any()


def test_the_facts_that_the_docs_give(gbpjpy):
    def extreme_share(**settings):
        return np.mean(np.abs(gp.forecast(gbpjpy["close"], **settings).votes()[20:]) == 100)

    assert extreme_share(kernel="linear") == extreme_share(kernel="ou") == 1
    assert extreme_share() == pytest.approx(0.89, abs=0.005)
    assert extreme_share(noise=0.1) == pytest.approx(0.47, abs=0.005)
    made = gp.forecast(gbpjpy["close"])
    against = made.votes()[20:] * made.mean[20:].sum(axis=1) < 0
    assert against.mean() == pytest.approx(0.93, abs=0.005)


def test_atr_is_the_plain_mean_of_true_ranges():
    high, low, close = np.array([[10, 12, 11, 16], [9, 11, 8, 15], [10, 12, 9, 15]], float)
    # The true ranges are 2 (a gap up), 4 (a gap down) and 7.
    assert average_true_range(high, low, close, 2).tolist() == [3, 5.5]
