import math
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gp_backtrader as gp
from gp_backtrader.cli.flags import parse_values
from tests.markets import ROOT, SHARED, YEAR_2023, frame, needs_shared, random_walk
from tests.prices.yahoo_stand_in import yahoo  # noqa: F401


def test_the_main_job(tmp_path, gbpjpy):
    out = subprocess.check_output(
        [sys.executable, ROOT / "run_backtest.py"], cwd=tmp_path, text=True
    )
    for words in ("linear", "+68.3%", "buy and hold", "18 of the 26", "not a broker's bars"):
        assert words in out
    [folder] = (tmp_path / "gp-results").iterdir()
    names = {"equity.png", "equity.csv", "trades.csv", "report.html", "run.json"}
    assert {path.name for path in folder.iterdir()} == names

    result = gp.backtest(gbpjpy, **YEAR_2023)
    trades = pd.read_csv(folder / "trades.csv").query("run == 'matern'")
    assert trades["profit"].tolist() == pytest.approx(result.trades["profit"].tolist())
    assert pd.read_csv(folder / "equity.csv")["matern"].tolist() == pytest.approx(
        result.equity.tolist()
    )


def test_help_imports_no_heavy_library():
    script = "import sys; from gp_backtrader.cli.main import main; main(['run', '-h']); "
    script += "print({'numpy', 'pandas', 'backtrader'} & set(sys.modules))"
    out = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "--open-threshold" in out and out.endswith("set()\n")


def test_lists_compare_side_by_side_from_the_same_bar(cli, gbpjpy):
    summary = cli("run --kernel rbf --past 10:40:30 --end 1999-12-31 --no-years --json").json
    assert [run["label"] for run in summary["runs"]] == ["past 10", "past 40"]
    expected = gp.backtest(gbpjpy, start=gbpjpy.index[54], end="1999", kernel="rbf", past=10)
    assert summary["runs"][0]["stats"]["final_equity"] == expected.stats["final_equity"]
    assert (
        "years" not in summary["runs"][0] and "Results begin at" in summary["runs"][0]["notes"][0]
    )


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("-3.1", "-3.1"),
        ("10:20:5", ["10", "15", "20"]),
        ("0.1:0.3:0.1", ["0.1", "0.2", "0.3"]),
        ("none, 2:3", [None, "2", "3"]),
    ],
)
def test_values_as_typed(text, values):
    assert parse_values("past", text) == values


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run --pats 3", "--past"),
        ("rnu", "No such command"),
        ("run --kernel mattern", "did you mean 'matern'"),
        ("run --past 1", "at least 2"),
        ("run --past ten", "whole number"),
        ("run --past 60:10:5", "first:last:step"),
        ("run --past 10:1e99:5", "first:last:step"),
        ("run --past 10:1e999999999:1", "first:last:step"),
        ("run --out=", "needs a folder"),
        ("run --past 10:60:1", "use optimize"),
        ("optimize --spread 1,2", "cannot be swept"),
        ("run --start 2050-01-01", "no bars"),
        ("run --end 1999-02-01", "36 are needed"),
        ("run --symbol ORCL", "no bundled prices"),
        ("run --data missing.csv", "missing.csv"),
        ("run --settings missing.json", "cannot read"),
        (f"run --out {os.devnull}/folder", "cannot write"),
        ("optimize --heatmap past,stop", "unknown swept setting"),
        ("optimize --objective profit", "did you mean"),
        ("optimize --shuffles -1", "at least 0"),
        ("walk-forward --train 99999", "too few bars"),
        ("forecast --symbol GBPJPY,EURUSD", "one market"),
        ("optimize --past 10:20:60", "with the step last"),
        ("run --symbol GBPJPY,gbp/jpy", "given twice"),
        ("run --symbol GBPJPY,EURUSD --spread USDCHF=2", "not among"),
        ("run --risk 1", "stop"),
        ("run --signal ideas.py", "like ideas.py:with_the_trend"),
        ("optimize --where __import__('os').getpid()>0", "where"),
        ("optimize --forward 2030", "no bars on one side"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(cli, words, message):
    status, out, err = cli(words)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err
    assert list(Path().iterdir()) == []


def test_a_bug_is_not_passed_off_as_bad_input(cli, monkeypatch):
    monkeypatch.setattr("gp_backtrader.cli.commands.run_backtest", lambda *_: int("a bug"))
    with pytest.raises(ValueError, match="a bug"):
        cli("run")


def test_notes_and_the_verdict_are_printed(cli):
    out = cli("run --nu 2.5 --cash 20 --no-years --verdict --interval 1h --all-stats").out
    for words in ("linear: nu has no effect", "Skipped entries: 2", "--interval has no effect"):
        assert words in out
    assert "Verdict on matern. Nothing to test: there were no trades" in out
    assert "Longest losing streak" in out
    assert "matern made no trades in any whole year" in cli("run --cash 20").out


def test_optimize_ends_with_its_verdict(cli):
    out = cli("optimize --past 10:30:10 --learn false,true --heatmap learn,past --out o").out
    assert out.index("of 6 combinations") < out.index("Verdict. ") < out.index("after those dates")
    assert len(pd.read_csv("o/table.csv")) == 6 and Path("o/heatmap.png").exists()
    assert cli("optimize --past 10,20 --shuffles 0 --json").json["verdict"] is None


def test_the_table_is_saved_before_the_verdict(cli, monkeypatch):
    def interrupted(*_, **__):
        assert len(pd.read_csv("o/table.csv")) == 2
        raise KeyboardInterrupt

    monkeypatch.setattr(gp.Sweep, "verdict", interrupted)
    status, out, _ = cli("optimize --past 10,20 --out o")
    assert status == 1 and "Not tested for luck" in out and Path("o/report.html").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc to find the workers")
def test_ctrl_c_keeps_the_finished_rows_and_leaves_no_process(tmp_path):
    command = [sys.executable, "-m", "gp_backtrader", "optimize", "--engine", "optstrategy"]
    command += ["--stop", "0:9999", "--jobs", "2", "--out", tmp_path]
    sweep = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True)

    def worker_ticks():
        stats = (read_or_nothing(path).split() for path in Path("/proc").glob("[0-9]*/stat"))
        ours = (stat for stat in stats if stat[4:5] == [str(sweep.pid)] and stat[2] != "Z")
        return [int(stat[13]) for stat in ours if stat[0] != str(sweep.pid)]

    while sweep.poll() is None and sum(ticks > 250 for ticks in worker_ticks()) < 2:
        time.sleep(0.1)
    os.killpg(sweep.pid, signal.SIGINT)
    out = sweep.communicate(timeout=120)[0]
    assert sweep.returncode == 1 and "The table is partial" in out
    assert 0 < len(pd.read_csv(tmp_path / "table.csv")) < 10_000
    assert not any(ticks > 250 for ticks in worker_ticks())


def read_or_nothing(path):
    try:
        return path.read_text()
    except OSError:
        return ""


def test_walk_forward(cli, gbpjpy):
    summary = cli("walk-forward --start 2020-01-01 --past 10,20 --anchored --json --out w").json
    walk = gp.walk_forward(gbpjpy, {"past": [10, 20]}, start="2020-01-01", anchored=True)
    assert summary["stats"]["final_equity"] == walk.stats["final_equity"]
    assert pd.read_csv("w/folds.csv")["past"].tolist() == walk.folds["past"].tolist()


def test_forecast_gives_the_next_closes_and_their_record(cli, gbpjpy):
    close = gbpjpy["close"][:"2023"].to_numpy()
    made, summary = gp.forecast(close), cli("forecast --end 2023-12-31 --json").json
    second = summary["steps"][1]
    assert summary["vote"] == made.votes()[-1] and len(summary["steps"]) == 5
    assert second["close"] == pytest.approx(close[-1] + made.mean[-1, :2].sum())
    assert second["high"] - second["low"] == pytest.approx(2 * 1.959964 * made.level_std[-1, 1])

    expected, happened = made.mean[20:-2, :2].sum(axis=1), close[22:] - close[20:-2]
    moved, errors = happened != 0, happened - expected
    assert second["hit_rate_pct"] == pytest.approx(100 * np.mean((expected * happened > 0)[moved]))
    assert second["error_ratio"] == pytest.approx(math.sqrt(sum(errors**2) / sum(happened**2)))
    held = np.abs(errors) < 1.959964 * made.level_std[20:-2, 1]
    assert second["band_held_pct"] == pytest.approx(100 * held.mean())
    assert "no different from guessing" in cli("forecast").out


def test_a_metatrader_export_of_four_hour_bars(cli):
    times = pd.date_range("2021-12-20", "2023-01-13 20:00", freq="4h")
    times = times[times.day_of_week < 5]
    close = 1.1 + 1e-4 * np.arange(len(times)) ** 1.01 / 10  # It only rises, so one long is held.
    export = pd.DataFrame({"<DATE>": times.strftime("%Y.%m.%d"), "<TIME>": times.strftime("%X")})
    for name, offset in (("<OPEN>", -1e-5), ("<HIGH>", 1e-3), ("<LOW>", -1e-3), ("<CLOSE>", 0)):
        export[name] = (close + offset).round(8)
    export.to_csv("EURUSD_H4.csv", sep="\t", index=False)

    flags = "--kernel rbf --vote levels --lots 0.1 --swap-long 1 --start 2022 --end 2022 --out o"
    [run] = cli(f"run --data EURUSD_H4.csv {flags} --json").json["runs"]
    # From Monday 3 January to Friday 30 December: 51 weeks and six nights, at $1 a night.
    assert run["stats"]["swap_earned"] == pytest.approx(51 * 7 + 6)
    returns = pd.read_csv("o/equity.csv")["rbf"].pct_change().dropna()
    a_year = len(returns) / ((361 + 20 / 24) / 365.25)
    assert run["stats"]["sharpe"] == pytest.approx(returns.mean() / returns.std() * a_year**0.5)
    years = {year["year"]: year for year in run["years"]}
    assert [year["whole"] for year in years.values()] == [False, True, False]
    assert years[2022]["sharpe"] == pytest.approx(run["stats"]["sharpe"])


def test_a_file_asks_for_its_symbol_and_tells_its_repairs(cli):
    prices = random_walk(0, 80)
    prices.iloc[50] = 0
    prices.to_csv("[red]mine.csv")
    assert "give --symbol" in cli("run --data [red]mine.csv").err
    out = cli("run --data [red]mine.csv --symbol [b]ORCL").out
    assert "[b]ORCL, 2021" in out and "[red]mine.csv" in out
    assert gp.read_prices("[red]mine.csv").attrs["notes"][0] in out


def test_a_conversion_file(cli):
    frame([0.5] * 300, start="2022-12-01")["close"].to_csv("rates.csv")
    flags = "--kernel rbf --lots 0.01 --decrease-factor 0 --cash 1e7 --json --account-currency"
    [real] = cli(f"run {flags} BRL --conversion rates.csv").json["runs"]
    [yen] = cli(f"run {flags} JPY").json["runs"]
    assert real["stats"]["net_profit"] == pytest.approx(yen["stats"]["net_profit"] / 2)
    assert [year["year"] for year in real["years"] if year["whole"]] == [2023]


@needs_shared
def test_run_works_on_every_real_export(cli, monkeypatch):
    monkeypatch.setattr("gp_backtrader.cli.commands.save", lambda folder, *_: folder)
    for name, case in pd.read_json(SHARED / "prices" / "expected.json").items():
        symbol = ["--symbol", case["symbol"]] if name.startswith(("fred", "backtrader")) else []
        summary = cli("run --kernel matern --json --data", SHARED / "prices" / name, *symbol).json
        assert (summary["symbol"], summary["bars"]) == (case["symbol"], case["rows"] - 34)
        assert summary["runs"][0]["stats"]["trades"] > 0


def test_yahoo_brings_its_warm_up_and_reruns_offline(cli, yahoo):  # noqa: F811
    first = cli("run --data yahoo --past 20,60 --json --out a").json
    assert (first["start"][:7], first["end"][:7]) == ("2023-01", "2023-12")
    assert not any("Results begin" in note for run in first["runs"] for note in run["notes"])
    assert any("from the next open" in repair for repair in first["repairs"])
    yahoo.requests.clear()
    for again in ("--data yahoo --past 20,60", "--settings a/run.json"):
        assert cli(f"run --json {again}").json["runs"] == first["runs"]
    assert yahoo.requests == []
    assert "unknown ticker" in cli("run --data yahoo --symbol NOSUCH").err


def test_a_top_row_that_may_not_win_is_not_called_the_winner(cli):
    out = cli("optimize --past 10,20 --min-trades 999").out
    assert "No row may win" in out and "To look into the top row" in out
    assert "the winner" not in out
