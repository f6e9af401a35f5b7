import math
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import gp_backtrader as gp
from benchmarks.calibration import a_sweep, false_alarm_limit
from benchmarks.markets import NULL_KINDS, market
from gp_backtrader.research.luck.deflated_sharpe import deflated_sharpe
from gp_backtrader.research.luck.shuffles import shuffled_markets
from gp_backtrader.research.luck.verdict import Evidence, Finding, decide
from tests.markets import YEAR_2023, frame, random_walk

GRID = {"kernel": ["linear", "matern"], "past": [5, 20], "close_threshold": [1, 2]}


@pytest.mark.parametrize(("trials", "expected"), [(100, 0.9004), (46, 0.9505)])
def test_the_deflated_sharpe_ratio_of_bailey_and_lopez_de_prados_example(trials, expected):
    found = deflated_sharpe(2.5 / math.sqrt(250), 0.5 / 250, trials, 1250, -3, 10)
    assert found == pytest.approx(expected, abs=5e-5)


def test_a_sweeps_deflated_sharpe_ratio_counts_distinct_rows():
    sweep = gp.optimize(random_walk(31, 300), GRID)
    verdict, returns = sweep.verdict(shuffles=0), sweep.best.equity.pct_change().dropna()
    sharpe = returns.mean() / returns.std()
    moments = stats.skew(returns), stats.kurtosis(returns, fisher=False)
    assert verdict.distinct == sweep.table["sharpe"].nunique() == 4
    expected = deflated_sharpe(sharpe, 1 / (len(returns) - 1), 4, len(returns), *moments)
    assert verdict.deflated_sharpe == pytest.approx(expected)


def test_a_shuffle_keeps_the_warm_up_the_drift_and_the_bars_shapes():
    study = gp.backtest(random_walk(32, 90, "mixed")).study
    real, shuffled = (each.prices["GBPJPY"] for each in (study, next(shuffled_markets(study, 0))))
    assert shuffled[:34].equals(real[:34]) and not np.allclose(shuffled, real)
    assert shuffled["close"].iloc[-1] == pytest.approx(real["close"].iloc[-1])
    shapes = [
        prices.div(prices["close"].shift(), axis=0)[34:].round(10) for prices in (real, shuffled)
    ]
    assert sorted(shapes[0].values.tolist()) == sorted(shapes[1].values.tolist())
    assert (shuffled["high"] == shuffled["low"]).sum() == (real["high"] == real["low"]).sum()


@pytest.mark.parametrize("objective", ["sharpe", "max_drawdown_pct"])
def test_the_p_value_reruns_the_whole_search_and_stops_at_the_tenth_rival(objective):
    sweep = gp.optimize(random_walk(33, 200), GRID, objective=objective)
    verdict = sweep.verdict(seed=4)
    shuffles = len(verdict.shuffled_winners)
    winners = [
        gp.optimize(shuffled.prices, GRID, objective=objective, engine="compiled").table[objective][
            0
        ]
        for shuffled in islice(shuffled_markets(sweep.study, 4), shuffles)
    ]
    assert verdict.shuffled_winners == pytest.approx(winners)
    rivals = (np.array(winners) - verdict.winner) * (1 if objective == "sharpe" else -1) >= 0
    assert rivals.sum() == 10 and rivals[-1] and verdict.p_value == 10 / shuffles
    assert not verdict.significant and verdict == sweep.verdict(seed=4)


def test_a_real_edge_is_found_and_confirmed_elsewhere():
    prices = market("reverting", 6_000, seed=0)
    verdict = gp.backtest(prices, start="2010", end="2019", past=2, noise=0.1, percent=2).verdict(
        19
    )
    assert (verdict.p_value, verdict.significant) == (1 / 20, True)
    assert "held up on the others, which is no promise" in str(verdict)


def test_nobody_comes_away_believing_in_the_matern_expert(gbpjpy):
    verdict = gp.backtest(gbpjpy, **YEAR_2023).verdict()
    before = gp.backtest(gbpjpy, end="2022").stats
    after = gp.backtest(gbpjpy, start="2024", cash=before["final_equity"]).stats
    assert verdict.elsewhere["final_equity"] == pytest.approx(after["final_equity"])
    assert verdict.elsewhere["trades"] == before["trades"] + after["trades"]
    assert str(verdict).startswith(("Do not trust it", "No better than luck"))
    afresh = gp.backtest(gbpjpy, start="2024").stats
    assert (verdict.before["final_equity"], verdict.after["final_equity"]) == pytest.approx(
        (before["final_equity"], afresh["final_equity"])
    )
    assert (
        f"after those dates it lost money, turning 10,000 into {afresh['final_equity']:,.0f}"
        in verdict.sentences[1]
    )
    assert (
        f"before those dates it lost money, turning 10,000 into {before['final_equity']:,.0f}"
        in verdict.sentences[2]
    )


@pytest.mark.parametrize(
    ("prices", "settings", "words"),
    [
        (frame([150.0] * 99), {}, "there were no trades"),
        (random_walk(1, 50), {}, "16 bars are too few"),
        (random_walk(1, 200, volatility=0.05), {"percent": 100, "leverage": 500}, "was ruined"),
    ],
)
def test_no_number_where_it_would_mean_nothing(prices, settings, words):
    for subject in (
        gp.backtest(prices, **settings),
        gp.optimize(prices, {"past": [20]}, **settings),
    ):
        verdict = subject.verdict()
        assert (verdict.p_value, verdict.deflated_sharpe, verdict.elsewhere) == (None,) * 3
        assert not verdict.significant and words in str(verdict) and "nan" not in str(verdict)


class Mine(gp.GPVoteStrategy):
    pass


def test_a_subclass_is_shuffled_only_when_asked():
    prices = random_walk(34, 120)
    mine = gp.backtest(prices, strategy=Mine)
    assert mine.verdict().p_value is None and str(mine.verdict()).startswith("Not tested for luck")
    expected = gp.backtest(prices).verdict(5).shuffled_winners
    assert mine.verdict(5).shuffled_winners == pytest.approx(expected)


@pytest.mark.parametrize("kind", NULL_KINDS)
def test_luck_seldom_passes_for_an_edge(kind):
    passes = pd.DataFrame([a_sweep(kind, seed, bars=120, shuffles=19) for seed in range(40)])
    assert 100 * passes["a sweep"].mean() <= false_alarm_limit(40)


def test_an_edge_seldom_passes_for_luck():
    passes = pd.DataFrame([a_sweep("reverting", seed, 1_000, shuffles=19) for seed in range(10)])
    assert passes["a sweep"].mean() >= 0.8


def test_an_early_stop_is_luck_and_not_a_lack_of_shuffles(gbpjpy):
    verdict = gp.optimize(gbpjpy, start="2019", end="2019").verdict()
    assert len(verdict.shuffled_winners) < 19 and str(verdict).startswith("No better than luck")
    assert str(gp.backtest(gbpjpy, **YEAR_2023).verdict(3)).startswith("Too few shuffles")


def test_a_winners_own_verdict_allows_for_the_search():
    sweep = gp.optimize(random_walk(33, 200), GRID)
    assert sweep.best.verdict() == sweep.verdict()


ALL_WELL = Evidence(True, True, 0.05, made_money_elsewhere=True, p_value_elsewhere=0.05)


@pytest.mark.parametrize(
    ("flaw", "finding"),
    [
        ({}, Finding.HELD_UP),
        ({"can_be_tested": False}, Finding.NOTHING_TO_TEST),
        ({"p_value": None}, Finding.NOT_TESTED),
        ({"made_money": False}, Finding.NO_EDGE),
        ({"p_value": 0.051}, Finding.LUCK),
        ({"p_value": 0.25, "could_reach_significance": False}, Finding.TOO_FEW_SHUFFLES),
        ({"votes_follow_prices": False}, Finding.FIXED_VOTES),
        ({"made_money_elsewhere": None}, Finding.UNCONFIRMED),
        ({"made_money_elsewhere": False}, Finding.FAILED_ELSEWHERE),
        ({"lost_afterwards": True}, Finding.FAILED_ELSEWHERE),
        ({"p_value_elsewhere": 0.051}, Finding.LUCK_ELSEWHERE),
        ({"p_value_elsewhere": None}, Finding.LUCK_ELSEWHERE),
    ],
)
def test_any_one_flaw_stops_a_result_from_holding_up(flaw, finding):
    assert decide(replace(ALL_WELL, **flaw)) is finding


def test_a_winner_that_lost_afterwards_has_not_held_up():
    edge, nothing = market("reverting", 4_000, seed=0), market("independent", 4_300, seed=0)
    later = nothing[4_000:] * (edge["close"].iloc[-1] / nothing["close"].iloc[3_999])
    prices = pd.concat([edge, later])
    dates = {"start": edge.index[2_000], "end": edge.index[-1]}
    verdict = gp.backtest(prices, past=2, noise=0.1, percent=2, **dates).verdict(19)
    assert verdict.significant and verdict.elsewhere["net_profit"] > 0 > verdict.after["net_profit"]
    assert verdict.conclusion == "Do not trust it" and not verdict.held_up
    assert str(verdict).startswith(verdict.conclusion) and "Sharpe" not in str(verdict)
