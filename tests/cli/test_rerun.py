import hashlib
import json
from pathlib import Path

import pytest

import gp_backtrader as gp
from tests.cli.conftest import figures
from tests.markets import random_walk

STORED = Path(__file__).with_name("format_1.json")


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


def test_a_winner_stays_marked_through_any_chain_of_files(cli):
    cli("optimize --past 5,60 --stop 0,90 --end 1999 --shuffles 0 --out 0")
    cli("run --settings 0/run.json --start 2005 --end 2005 --out 1")
    cli("run --settings 1/run.json --symbol EURUSD --out 2")
    back = "--settings 2/run.json --symbol GBPJPY --start 1999 --end 1999"
    assert "only optimize" in cli(f"run {back} --verdict").err
    assert "hindsight" in cli(f"run {back} --out 3").out
    assert "hindsight" in Path("3/report.html").read_text(encoding="utf-8")
    assert cli(f"optimize {back} --trail 0,50 --json").json["verdict"] is None
    assert cli(f"optimize {back} --past 5,9 --stop 0,90 --json").json["verdict"] is None
    assert cli(f"optimize {back} --past 5,9,60 --stop 0,90 --shuffles 3 --json").json["verdict"]


def test_run_takes_a_walks_next_settings_and_a_later_start_drops_the_stored_end(cli):
    walk = cli("walk-forward --past 5,30 --end 2000 --train 200 --shuffles 0 --out w --json").json
    later = cli("run --settings w/run.json --start 2020 --json").json
    [run] = later["runs"]
    assert run["settings"]["past"] == walk["next_settings"]["past"]
    assert later["start"] == "2020-01-02" and later["end"] > "2025"


def test_a_search_repeats_as_it_was_made(cli):
    words = "--stop 10:400:10 --past 2:30 --method evolve --samples 150 --objective sortino"
    words += " --forward 2023-09-01 --shuffles 3 --out o --json"
    first = cli(f"optimize {words} --where", "trades > 20").json
    again = cli("optimize --settings o/run.json --json").json
    assert (again["top"], again["verdict"]) == (first["top"], first["verdict"])
    assert first["combinations"] == 150 and "forward_return_pct" in first["top"][0]


def test_format_1_paid_no_bars_spread_and_its_fingerprint_still_matches(cli):
    prices = random_walk(0, 90).assign(spread=0.25)
    prices.to_csv("GBPJPY.csv")
    plain = prices.drop(columns="spread")
    times = plain.index.to_numpy("datetime64[us]").astype("<i8").tobytes()
    digest = hashlib.sha256(times + plain.to_numpy().astype("<f8").tobytes()).hexdigest()
    first, last = map(str, plain.index[[0, -1]])
    data = {"origin": {"data": str(Path("GBPJPY.csv").absolute())}, "first": first, "last": last}
    old = json.loads(STORED.read_text()) | {"start": "2021-02-19", "end": "2021-12-31"}
    old["data"] |= data | {"fingerprint": f"sha256:{digest}"}
    Path("old.json").write_text(json.dumps(old))
    summary = cli("run --settings old.json --json").json
    assert summary["notes"] == []
    assert figures(summary)[1]["final_equity"] == gp.backtest(plain).stats["final_equity"]
    assert figures(summary) != figures(cli("run --data GBPJPY.csv --json").json)


def test_the_dates_that_picked_a_winner_never_confirm_it(cli, gbpjpy):
    cli("optimize --past 5,60 --start 2015 --end 2023 --shuffles 0 --out o")
    later = "--settings o/run.json --start 2024 --end 2024 --shuffles 3 --json"
    verdicts = (
        cli(f"run {later}").json["runs"][0]["verdict"],
        cli(f"optimize {later} --past 60 --stop 0,90").json["verdict"],
    )
    for verdict in verdicts:
        assert len(gbpjpy[:"2014"]) - 74 <= verdict["before"]["bars"] < len(gbpjpy[:"2014"])
        assert verdict["after"]["bars"] == len(gbpjpy["2025":])


def test_other_data_keeps_the_time_frame_and_another_symbol_the_account_that_was_given(cli):
    random_walk(0, 900, freq="4h").to_csv("GBPJPY.csv")
    cli("run --kernel ou --data GBPJPY.csv --timeframe D1 --out daily")
    assert "on the D1 bar" in cli("order --settings daily/run.json --data GBPJPY.csv").out
    cli("run --kernel ou --symbol EURUSD --account-currency USD --out given")
    assert (
        "was on D1 bars, and these are H4"
        in cli("order --settings given/run.json --data GBPJPY.csv").out
    )
    cli("run --kernel ou --symbol EURUSD,GBPJPY --out both")
    for folder in ("given", "both"):
        assert "10,000 USD" in cli(f"run --settings {folder}/run.json --symbol GBPJPY").out
    Path("GBPJPY.csv").unlink()
    assert "GBPJPY.csv; give it with --data" in cli("run --settings daily/run.json").err


def test_an_edited_signal_loses_its_verdict_and_an_order_tells_of_idle_settings(cli):
    Path("my.py").write_text("def mine(prices, votes):\n    return votes\n")
    cli("run --kernel ou --signal my.py:mine --shuffles 3 --out m")
    order = "order --settings m/run.json --signal my.py:mine"
    assert "The stored run" in cli(order).out
    Path("my.py").write_text("def mine(prices, votes):\n    return -votes\n")
    assert "No verdict is stored" in cli(order).out
    assert "risk has no effect" in cli("order --lots 0.5 --risk 1 --stop 100").out
