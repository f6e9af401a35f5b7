import numpy as np
import pytest

import gp_backtrader as gp
from gp_backtrader.model import forecast
from gp_backtrader.model.track_record import latest_forecast, track_record
from gp_backtrader.prices.span import Span
from gp_backtrader.settings.strategy import IndicatorSettings
from tests.markets import frame, random_walk

PRICES = random_walk(5, 700)


def latest(prices, first=0, **settings):
    return latest_forecast(prices, Span(first, len(prices)), IndicatorSettings(**settings))


@pytest.mark.parametrize("learn", [False, True])
def test_pieces_add_up_to_the_record_worked_out_whole(monkeypatch, learn):
    close = PRICES["close"].to_numpy()
    made = gp.forecast(close, learn=learn)
    levels, half_bands, votes = made.levels, 1.959964 * made.level_std, made.votes()
    monkeypatch.setattr(forecast, "_VALUES_AT_ONCE", 450)
    found = latest(PRICES, first=100, learn=learn)
    assert (found.time, found.close, found.vote) == (PRICES.index[-1], close[-1], votes[-1])
    for step in range(1, 6):
        move = close[100 + step :] - close[100:-step]
        foreseen = levels[100:-step, step - 1] - close[100:-step]
        called = (move != 0) & (abs(foreseen) > 1e-12 * close[100:-step])
        expected = {
            "close": levels[-1, step - 1],
            "low": levels[-1, step - 1] - half_bands[-1, step - 1],
            "forecasts": len(move),
            "error_ratio": np.linalg.norm(move - foreseen) / np.linalg.norm(move),
            "band_held_pct": 100 * np.mean(abs(move - foreseen) <= half_bands[100:-step, step - 1]),
            "hit_rate_pct": 100 * np.mean((move * foreseen)[called] > 0),
            "vote_hit_rate_pct": 100 * np.mean((agree := move * votes[100:-step])[agree != 0] > 0),
        }
        assert dict(found.steps.loc[step - 1, list(expected)]) == pytest.approx(expected)


@pytest.mark.parametrize("drift", [0, 0.3])
def test_neither_overlap_nor_drift_passes_for_skill(drift):
    random, alarms = np.random.default_rng(0), []
    for _ in range(200):
        values = 500 + random.normal(drift, 1, 1_500).cumsum()
        record = track_record(gp.forecast(values, horizon=30), "changes")
        for of in ("", "vote_"):
            excess = record[f"{of}hit_rate_pct"] - record[f"{of}chance_pct"]
            alarms.append(np.abs(excess) > record[f"{of}margin_pct"])
    assert np.mean(alarms, axis=0).max() <= 0.08


def test_the_sentence_tells_the_vote_from_the_mean():
    waves = frame(150 + np.sin(np.arange(900) / 15))
    vote, mean, overlapping = latest(waves).sentence.split(". ")
    assert "the vote called" in vote and "less often than guessing" in vote
    assert "The mean called" in mean and "more often than guessing" in mean
    assert overlapping.startswith("5 bars ahead") and "less often than guessing" in overlapping


def test_a_short_record_is_not_judged():
    assert "too few calls to judge" in latest(PRICES, horizon=50).sentence
    found = latest(PRICES[:22])
    assert found.sentence == "There are too few past forecasts to judge this one by."
    assert found.steps["forecasts"].tolist() == [1, 0, 0, 0, 0]
    assert found.steps["band_held_pct"][1:].isna().all()
