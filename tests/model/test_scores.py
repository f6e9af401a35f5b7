import numpy as np
import pytest
import scoringrules
from dieboldmariano import dm_test
from scipy.signal import lfilter

from gp_backtrader.model import scores


def test_crps_and_log_score_agree_with_scoringrules():
    random = np.random.default_rng(0)
    outcome, mean, std = *random.standard_t(3, (2, 500)), random.uniform(0.3, 5, 500)
    expected = scoringrules.crps_normal(outcome, mean, std, backend="numpy")
    assert scores.crps(outcome - mean, std) == pytest.approx(expected, rel=1e-10)
    expected = scoringrules.logs_normal(outcome, mean, std, backend="numpy")
    assert scores.log_score(outcome - mean, std) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("lags", [0, 1, 7])
@pytest.mark.parametrize("our_error", [0.8, 1, 1.1])
def test_diebold_mariano_agrees_with_a_library(lags, our_error):
    shocks = np.random.default_rng(lags).normal(size=(2, 300))
    ours, theirs = lfilter([1], [1, -0.5], shocks) * [[our_error], [1]]
    _, expected = dm_test(
        np.zeros(300),
        ours,
        theirs,
        h=lags + 1,
        one_sided=True,
        harvey_correction=False,
        variance_estimator="bartlett",
    )
    assert scores.diebold_mariano_p(theirs**2 - ours**2, lags) == pytest.approx(expected, rel=1e-8)


def test_equal_forecasts_show_nothing():
    assert scores.diebold_mariano_p(np.zeros(50), 3) == 1


def test_holm_worked_on_paper():
    # In order: 0.005 * 5, 0.01 * 4, 0.03 * 3, 0.04 * 2 (lifted to the one before), 0.9 * 1.
    adjusted = scores.holm(np.array([0.01, 0.04, 0.03, 0.9, 0.005]))
    assert adjusted == pytest.approx([0.04, 0.09, 0.09, 0.9, 0.025])


def test_hits_worked_on_paper():
    calls, moves = np.int8([[1, 1, 1, -1, 0, 1], [1, 1, -1, 1, 1, 0]])
    # Four count, of which two are right. Guessing gets 3/4 * 3/4 + 1/4 * 1/4 of them.
    assert scores.hits(scores.tally(calls, moves)) == (4, 50, 62.5)
