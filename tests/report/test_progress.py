import gp_backtrader as gp
from gp_backtrader.report import progress
from tests.markets import frame, random_walk


def test_long_jobs_draw_a_bar_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    prices, grid = random_walk(0, 200), {"past": [5, 9]}
    gp.optimize(prices, grid)
    assert capsys.readouterr() == ("", "")

    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    gp.optimize(prices, grid, progress=False)
    assert capsys.readouterr() == ("", "")
    gp.optimize(prices, grid).verdict(3)
    gp.walk_forward(prices, grid, train=90, test=40)
    gp.backtest(frame([150.0] * 10_100, freq="h"), engine="backtrader")
    out, err = capsys.readouterr()
    assert out == ""
    for words in (
        "Combinations",
        "2/2",
        "Shuffles",
        "3/3",
        "Training runs",
        "8/8",
        "10000/10100",
        "left",
    ):
        assert words in err


def test_long_jobs_write_lines_to_a_pipe(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_SECONDS_A_LINE", 0)
    gp.optimize(random_walk(0, 200), {"past": [5, 9]})
    out, err = capsys.readouterr()
    assert out == "" and err.startswith("Combinations: 2 of 2 after")
