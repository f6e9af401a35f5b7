import json
from pathlib import Path

import pandas as pd
import pytest

import gp_backtrader as gp
from tests.markets import random_walk

STORED = Path(__file__).with_name("format_1.json")


def figures(summary):
    return [run["stats"] for run in summary["runs"]]


def test_a_run_repeats_in_a_folder_of_its_own(cli):
    first = cli("run --past 10,30 --stop 90 --account-currency USD --symbol EURJPY --json").json
    again = cli("run --json --settings", Path(first["folder"], "run.json")).json
    assert figures(again) == figures(first) and again["folder"] != first["folder"]
    assert again["notes"] == [] and all(run["notes"] == [] for run in again["runs"])


def test_flags_override_the_stored_run(cli):
    cli("run --kernel rbf --past 12 --out a")
    changed = cli("run --settings a/run.json --symbol EURUSD --past 15 --json").json
    assert figures(changed) == figures(
        cli("run --kernel rbf --symbol EURUSD --past 15 --json").json
    )


def test_other_data_is_told(cli):
    prices = random_walk(0, 200, freq="4h")
    prices[:151].to_csv("GBPJPY.csv")  # Its last bar is at midnight.
    first = cli("run --data GBPJPY.csv --out a --json").json
    prices.to_csv("GBPJPY.csv")
    grown = cli("run --settings a/run.json --json").json
    assert grown["notes"] == [] and figures(grown) == figures(first)
    prices.iloc[60] += 0.001
    prices.to_csv("GBPJPY.csv")
    assert "The data differs" in cli("run --settings a/run.json").out


def test_a_sweeps_file_serves_both_run_and_optimize(cli):
    first = cli(
        "optimize --past 5,60 --stop 0,90 --end 1999 --shuffles 9 --seed 3 --out o --json"
    ).json
    winner = cli("run --settings o/run.json --json").json
    assert figures(winner) == [first["best"]["stats"]]
    assert ["hindsight" in note for note in winner["notes"]] == [True]
    for same_bars in ("", "--symbol gbp/jpy", "--start 1999-09-01 --end 2003"):
        assert "only optimize" in cli(f"run --settings o/run.json --verdict {same_bars}").err
    assert "Verdict on" in cli("run --settings o/run.json --verdict --start 2000 --end 2000").out
    again = cli("optimize --settings o/run.json --json").json
    assert (again["top"], again["verdict"]) == (first["top"], first["verdict"])


def test_a_walk_repeats(cli):
    first = cli("walk-forward --past 5,30 --end 2000 --train 200 --test 90 --out w --json").json
    assert cli("walk-forward --settings w/run.json --json").json["folds"] == first["folds"]


def test_what_python_saves_the_command_repeats(cli, gbpjpy):
    random_walk(0, 90).to_csv("GBPJPY.csv")
    for prices in (gbpjpy[:200], gp.read_prices("GBPJPY.csv")):
        result = gp.backtest(prices, kernel="ou", trail=40)
        [stats] = figures(cli("run --json --settings", result.save("a") / "run.json").json)
        assert stats["final_equity"] == result.stats["final_equity"]


def test_format_1_still_opens(cli):
    summary = cli("run --json --settings", STORED).json
    assert round(figures(summary)[1]["final_equity"], 2) == 16_828.33 and summary["notes"] == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "newer gp-backtrader"),
        ({"settings": None}, "is no run.json"),
        ({"settings": {"kernel": "rbf", "pats": 3}}, "did you mean 'past'"),
        ({"settings": {"kernel": {"python": "RBF"}}}, "written in Python"),
        ({"strategy": "Mine"}, "written in Python"),
        (
            {"data": json.loads(STORED.read_text())["data"] | {"origin": None}},
            "give it with --data",
        ),
        ({"data": {"origin": {"data": 3}}}, "is no run.json"),
        ({"data": {"origin": {"data": "bundled"}}}, "is no run.json"),
        ({"start": 3.5}, "is no run.json"),
    ],
)
def test_a_file_that_cannot_be_repeated_says_why(cli, change, message):
    Path("run.json").write_text(json.dumps(json.loads(STORED.read_text()) | change))
    answer = cli("run --settings run.json")
    assert answer.status != 0 and message in answer.err


def test_a_failed_save_leaves_the_earlier_files_whole(cli, monkeypatch):
    cli("run --kernel rbf --out a")
    before = {path: path.read_bytes() for path in Path("a").iterdir()}

    def disk_full(path, content):
        with path.open("wb") as file:
            file.write(content[:10])
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", disk_full)
    assert cli("run --kernel ou --out a").status == 1
    assert {path: path.read_bytes() for path in Path("a").iterdir()} == before


class Tagged(gp.GPVoteStrategy):
    params = (("tag", ""),)


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    gp.optimize(random_walk(0, 90), {"tag": ["=1+1", -2]}, strategy=Tagged).save(tmp_path)
    assert pd.read_csv(tmp_path / "table.csv")["tag"].tolist() == ["'=1+1", "-2"]


def test_one_markets_prices_never_get_anothers_account(cli):
    euros = random_walk(0, 90) / 100
    euros.to_csv("EURUSD.csv")
    cli("run --kernel rbf --stop 50 --start 2021 --end 2021 --out yen")
    direct = cli("run --kernel rbf --stop 50 --data EURUSD.csv --out euro --json").json
    assert figures(cli("run --settings yen/run.json --data EURUSD.csv --json").json) == figures(
        direct
    )
    assert "give --data with --symbol" in cli("run --settings euro/run.json --symbol GBPJPY").err
    assert "prices of EURUSD, not of EURUDS" in cli("run --data EURUSD.csv --symbol EURUDS").err
