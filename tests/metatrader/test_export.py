import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings

import gp_backtrader as gp
from gp_backtrader.metatrader.expert import expert_set
from gp_backtrader.metatrader.set_file import read_set_file
from gp_backtrader.study.checks import checked_study
from tests.markets import YEAR_2023, random_walk, strategy_settings

EXPORTABLE = {"like_wizard": True, "learn": False, "trail_sigmas": 0, "distances": "pips"}


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@settings(max_examples=60)
@given(strategy_settings)
def test_a_set_file_reads_back(tmp_path_factory, chosen):
    chosen = chosen | EXPORTABLE | {"trail": int(chosen.get("trail", 0))}
    study = checked_study(random_walk(0, 60), {}, chosen)
    path = tmp_path_factory.getbasetemp() / "exported.set"
    path.write_bytes(expert_set(study))
    assert path.read_bytes().startswith(b"\xff\xfe")
    assert EXPORTABLE | read_set_file(path).settings == dict(study.settings)


def test_the_expected_trades_are_those_of_like_wizard(cli, gbpjpy):
    answer = cli("export --kernel linear --stop 90.25 --noise 1e-3 --out e")
    assert "not been compiled or run in MetaTrader" in answer.out
    chosen = {"kernel": "linear", "stop": 90.25, "noise": 1e-3, "like_wizard": True}
    result = gp.backtest(gbpjpy, **chosen, **YEAR_2023)
    assert pd.read_csv("e/expected_trades.csv")["lots"].tolist() == result.trades["lots"].tolist()
    for file in ("gp_expert.set", "run.json"):
        [run] = cli(f"run --settings e/{file} --no-years --json").json["runs"]
        assert run["settings"] == result.settings and run["notes"] == result.notes


@pytest.mark.parametrize(
    ("flags", "name"),
    [
        ("--learn", "learn"),
        ("--trail-sigmas 1 --distances atr", "trail_sigmas or distances=atr"),
        ("--trail 10.5", "trail"),
        ("--like-wizard false", "like_wizard"),
        ("--symbol GBPJPY,EURUSD", "several symbols"),
        ("--signal idea.py:idea", "signal"),
        ("--past 10,20", "--past"),
    ],
)
def test_what_it_cannot_express_is_refused_by_name(cli, flags, name):
    Path("idea.py").write_text("def idea(prices, votes):\n    return -votes\n")
    answer = cli(f"export {flags}")
    assert answer.status == 2 and name in answer.err and not Path("gp-results").exists()


def test_a_users_text_stays_text(cli):
    random_walk(0, 90).to_csv("prices.csv")
    symbol = '=A"\r\n#import {{ 7*7 }}\u2028Signal_StopLevel=9 \\'
    assert cli("export --data prices.csv --out odd --symbol", symbol).status == 0
    cli("export --data prices.csv --out plain --symbol A")
    for name, encoding in (("gp_expert.mq5", "ascii"), ("gp_expert.set", "utf-16")):
        odd, plain = (contents(f)[name].decode(encoding).splitlines() for f in ("odd", "plain"))
        assert odd[1:] == plain[1:] and "\\" not in odd[0] and "49" not in odd[0]
    assert pd.read_csv("odd/expected_trades.csv")["symbol"][0].startswith("'=A")


def test_a_folder_holds_one_whole_export_and_loses_nothing_else(cli):
    cli("export --past 10 --out e")
    Path("e/notes.txt").write_text("mine")
    assert cli("export --past 12 --out e").status == 0
    cli("export --past 12 --out fresh")
    assert contents("e") == contents("fresh") | {"notes.txt": b"mine"}

    for file in ("gp_expert.set", "run.json"):
        assert "this run reads it" in cli(f"export --settings e/{file} --out e").err
    Path("e/gp_expert.mq5").write_text("// edited")
    before = contents("e")
    assert "no earlier run wrote it" in cli("export --out e").err and contents("e") == before


def test_a_winner_stays_marked_as_one(cli):
    cli("optimize --past 5,30 --shuffles 0 --out o")
    assert cli("export --settings o/run.json --out e").out.count("hindsight") == 1
    assert json.loads(Path("e/run.json").read_text())["picks"][0]["settings"].keys() == {"past"}
