import copy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import gp_backtrader as gp
from gp_backtrader.report import images
from gp_backtrader.report.contents import RunsReport, SweepReport, WalkReport
from gp_backtrader.report.curves import drawdown_pct
from gp_backtrader.report.heat_map import MODES, cells_of
from gp_backtrader.report.thinning import extremes, thinned
from tests.markets import YEAR_2023, random_walk

pytestmark = pytest.mark.filterwarnings("error")


def words(figure):
    texts = [*figure.texts, *(text for legend in figure.legends for text in legend.get_texts())]
    return " ".join(text.get_text() for text in texts)


def draws(figure):
    return images.png(figure).startswith(b"\x89PNG")


@pytest.mark.parametrize("count", [101, 4_999, 1_000_003])
def test_thinning_keeps_the_ends_and_every_lone_spike(count):
    values = np.random.default_rng(0).random(count)
    spikes = np.linspace(3, count - 2, 10).astype(int)
    values[spikes] = [2, -2] * 5
    values[spikes - 1] = np.nan
    kept = extremes(values, 100)
    assert len(kept) <= 100
    assert {0, count - 1, *spikes} <= set(kept)
    assert (np.diff(kept) > 0).all()


def test_thinning_keeps_the_extremes_of_each_column():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50_000, 2)))
    kept = thinned(frame, 200)
    assert len(kept) <= 200
    assert kept.agg(["min", "max"]).equals(frame.agg(["min", "max"]))


def test_drawdown_is_measured_from_the_latest_peak():
    equity = pd.Series([100.0, 80, 125, 100, -25])
    assert drawdown_pct(equity).tolist() == pytest.approx([0, -20, 0, -20, -120])


def test_the_good_year_is_never_shown_without_the_others(experts):
    figure = images.equity_image(RunsReport(experts))
    assert "matern:  +68.3%" in words(figure)
    assert "matern lost money in 18 of the 26" in words(figure)
    assert "European Central Bank" in words(figure)
    assert "Not checked year by year" in words(
        images.equity_image(RunsReport(experts, years=False))
    )


@pytest.mark.parametrize("picture", [images.best_curves, images.sweep_image])
def test_nor_is_it_as_a_sweeps_runner_up(gbpjpy, picture):
    sweep = gp.optimize(gbpjpy, {"decrease_factor": [0, 3]}, progress=False, **YEAR_2023)
    text = words(picture(SweepReport(sweep, None)))
    assert "In sample" in text
    assert "#2 decrease_factor 3:  +68.3%" in text
    assert "#2 lost money in 18 of the 26" in text


def test_the_lines_are_the_equity_and_its_drawdown(experts):
    upper, lower = images.equity_image(RunsReport(experts)).axes
    held, matern, linear = (line.get_ydata() for line in upper.lines[1:])
    assert list(linear) == experts[0].equity.tolist()
    assert list(matern) == experts[1].equity.tolist()
    assert list(held) == experts[0].buy_and_hold.equity.tolist()
    assert -min(lower.lines[1].get_ydata()) == pytest.approx(experts[1].stats["max_drawdown_pct"])


def test_odd_runs_draw(odd_run):
    figure = images.equity_image(RunsReport([odd_run]))
    assert draws(figure)
    assert ("matern:  ruined" in words(figure)) == odd_run.stats["ruined"]


def test_a_users_text_stays_text(hostile_sweep, caplog):
    figure = images.sweep_image(SweepReport(hostile_sweep, None))
    assert draws(figure)
    assert "$\\x{$" in words(figure)
    assert "\\u5186" in words(figure)
    run = images.equity_image(RunsReport([hostile_sweep.best] * 12))
    assert draws(run)
    assert run.legends[0].get_texts()[0].get_text().startswith("_</script>")
    assert not caplog.records


def test_the_worst_drawdown_is_ringed_and_dated(experts):
    figure = images.equity_image(RunsReport(experts[1:]))
    assert "matern 20.8% from 2023-05-16 to 2023-07-20" in words(figure)
    ring = figure.axes[1].lines[-1]
    assert list(ring.get_ydata()) == pytest.approx([-experts[1].stats["max_drawdown_pct"]])
    assert list(ring.get_xdata()) == [pd.Timestamp("2023-07-20")]


@pytest.mark.parametrize("mode", [None, *MODES])
def test_a_sweeps_plot_has_each_mode(small_sweep, mode):
    written = [text.get_text() for text in small_sweep.plot(mode=mode).axes[1].texts]
    assert written == np.ravel(cells_of(small_sweep, mode=mode or "winner").figures).tolist()


def test_every_fold_has_its_dots_though_ruined_or_infinite(ruined_walk):
    folds = ruined_walk.folds
    upper, lower = images.walk_image(WalkReport(ruined_walk, None)).axes
    dots = {line.get_label(): line.get_ydata() for line in lower.lines[1:]}
    assert sum(map(len, dots.values())) == 2 * len(folds)
    assert np.isfinite(np.concatenate(list(dots.values()))).all()
    assert len(dots["Infinite out of sample"]) == np.isinf(folds["out_of_sample"]).sum() > 0
    assert max(dots["Ruined"]) < min(dots["Out of sample"])
    assert max(dots["Out of sample"]) < min(dots["Infinite out of sample"])
    assert list(upper.lines[-1].get_xdata()) == folds["start"].tolist()


@pytest.mark.parametrize("cash", [10, 1e11])
def test_the_labels_of_any_equity_fit_the_picture(cash):
    figure = gp.backtest(random_walk(0, 80), cash=cash, lot_max=None).plot()
    figure.draw_without_rendering()
    assert all(panel.get_tightbbox().x0 > 0 for panel in figure.axes)


@pytest.mark.parametrize(
    ("grid", "settings"),
    [
        ({}, {}),
        ({"past": [5, 10]}, {"min_trades": 1000}),
        ({"target": [1, 500]}, {"objective": "profit_factor", "min_trades": 0, "spread": 0}),
        ({"kernel": [lambda x, y: x * y.T, lambda x, y: 1 + x * y.T]}, {"jobs": 1}),
    ],
)
def test_odd_sweeps_draw(grid, settings):
    sweep = gp.optimize(random_walk(0, 45), grid, progress=False, **settings)
    assert len(set(cells_of(sweep).x.labels)) == len(sweep.table)
    assert draws(images.sweep_image(SweepReport(sweep, None)))


@pytest.mark.parametrize(
    ("axes", "message"),
    [
        (("horzon", None), "did you mean 'horizon'"),
        (("kernel", "kernel"), "two different"),
        ((None, None, "medain"), "did you mean 'median'"),
    ],
)
def test_bad_axes_are_refused(small_sweep, axes, message):
    with pytest.raises(ValueError, match=message):
        small_sweep.plot(*axes)


@pytest.mark.parametrize(("growth", "scale"), [(0, "linear"), (1e9, "log"), (np.inf, "linear")])
def test_any_promise_leaves_the_real_equity_in_view(small_walk, growth, scale):
    walk = copy.copy(small_walk)
    walk.promise = small_walk.promise.copy()
    walk.promise.iloc[-50:] *= growth
    figure = images.walk_image(WalkReport(walk, walk.verdict(3)))
    low, high = figure.axes[0].get_ylim()
    assert figure.axes[0].get_yscale() == scale
    assert low < walk.equity.min() < walk.equity.max() < high
    assert draws(figure)


def test_pictures_need_no_pyplot_and_the_page_no_matplotlib():
    code = (
        "import sys, gp_backtrader.report.page; print('matplotlib' in sys.modules);"
        "import gp_backtrader.report.images; print('matplotlib.pyplot' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"False", b"False"]
