from pathlib import Path

import pytest

from gp_backtrader.errors import InputError
from gp_backtrader.metatrader.set_file import read_set_file
from tests.markets import SHARED, needs_shared

WIZARD = """\
; saved by hand
Expert_Title=Mine || über=all
Inp_Signal_StopLevel=50.0||20||15||60||Y
Signal_TakeLevel=80||0||0||-5||N
Signal_ThresholdOpen=20||0||10||20||Y
Signal_Expiration=2||2||1||40||N
Trailing_FixedPips_StopLevel=30
Trailing_FixedPips_ProfitLevel=50||50||1||500||N
Money_SizeOptimized_DecreaseFactor=2.0||0.1||0.100000||0.3||Y
Money_SizeOptimized_Percent=5.0||4||2||8||Y
"""
PLAIN = {
    "stop": 50,
    "target": 80,
    "open_threshold": 20,
    "expiry": 2,
    "trail": 30,
    "percent": 5,
    "decrease_factor": 2,
    "atr_rule": "always",
    "loss_cut": 5,
    "like_wizard": True,
}


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-16"):
        path = tmp_path / "expert.set"
        path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
        return path

    return save


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8", "utf-8-sig"])
def test_plain_values(saved, encoding):
    settings, notes = read_set_file(saved(WIZARD, encoding))
    assert settings == PLAIN
    assert notes[0] == "Inputs of expert.set that are not used: Expert_Title, " + (
        "Trailing_FixedPips_ProfitLevel."
    )
    assert [note.split()[0] for note in notes[1:]] == [
        "Trailing_FixedPips_ProfitLevel",
        "Signal_Expiration",
        "Money_SizeOptimized_DecreaseFactor",
    ]


def test_optimised_inputs_are_the_grid(saved):
    settings, notes = read_set_file(saved(WIZARD), sweeps=True)
    swept = {"stop": [20, 35, 50], "open_threshold": [10, 20], "percent": [4, 6, 8]}
    assert settings == PLAIN | swept | {"decrease_factor": [0.1, 0.2, 0.3]}
    assert "without 1 value that open_threshold" in str(notes)
    assert "loss_cut stays at 5.0" in str(notes)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Money_FixLot_Percent=7\nMoney_FixLot_Lots=0.3", {"lots": 0.3, "loss_cut": 7}),
        ("Money_FixRisk_Percent=2", {"risk": 2, "loss_cut": 0}),
    ],
)
def test_other_money_classes(saved, text, expected):
    implied = {"like_wizard": True, "decrease_factor": 0}
    assert read_set_file(saved(text)).settings == expected | implied


@pytest.mark.parametrize(("flag", "stop"), [(0, 50), (1, [10, 30])])
def test_metatrader_4s_ranges(saved, flag, stop):
    lines = ["=50.00000000", f",F={flag}", ",1=10.0", ",2=20.0", ",3=30.0"]
    path = saved("\n".join(f"Signal_StopLevel{line}" for line in lines), "utf-8")
    assert read_set_file(path, sweeps=True).settings["stop"] == stop


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no input that we know"),
        ("Lots=0.1\nStopLoss=50", "no input that we know"),
        ("Signal_StopLevel=50\nSignal_Take", "line 2, is not Name=value"),
        ("Signal_StopLevel=50||20||1", "line 1, Signal_StopLevel: it is neither"),
        ("Signal_StopLevel=fifty", "stop must be a number"),
        ("Signal_StopLevel=nan", "stop must be a number"),
        ("Signal_StopLevel=", "stop must be a number"),
        ("Signal_StopLevel=5\nInp_Signal_StopLevel=6", "sets Signal_StopLevel again"),
        ("Signal_StopLevel=50||20||0||70||Y", "start, step and stop"),
        ("Signal_StopLevel=50||70||10||20||Y", "start, step and stop"),
        ("Signal_StopLevel=50||nan||1||x||Y", "start, step and stop"),
        ("Signal_StopLevel=50||0||1e-30||1||Y", "start, step and stop"),
        ("Signal_StopLevel=50||-9||1||-1||Y", "stop must be a number, at least 0"),
        ("Money_FixLot_Lots=1\nMoney_FixRisk_Percent=2", "sets decrease_factor too"),
    ],
)
def test_a_damaged_file_says_why(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_set_file(saved(text), sweeps=True)


def test_a_file_cut_within_a_letter_or_missing(cli, saved):
    path = saved(WIZARD)
    path.write_bytes(path.read_bytes()[:-1])
    assert "is damaged" in cli("run --settings expert.set").err
    assert "cannot read" in cli("run --settings other.set").err


def test_a_flag_overrides_even_a_value_that_we_refuse(cli, saved):
    saved("Signal_ThresholdOpen=0\nSignal_StopLevel=50")
    assert "open_threshold must be" in cli("order --settings expert.set").err
    settings = cli("order --settings expert.set --open-threshold 1 --json").json["settings"]
    assert (settings["open_threshold"], settings["stop"]) == (1, 50)


def test_every_command_takes_one(cli, saved):
    saved(WIZARD)
    common = "--settings expert.set --end 2000 --json"
    [run] = cli(f"run --kernel ou {common}").json["runs"]
    assert run["settings"].items() >= PLAIN.items()
    assert cli(f"optimize --shuffles 0 {common}").json["combinations"] == 54
    walk = cli(f"walk-forward --shuffles 0 --train 200 {common}").json
    assert walk["next_settings"].keys() == {"stop", "open_threshold", "percent", "decrease_factor"}
    for command in ("forecast", "order", "export"):
        assert "are not used" in str(cli(f"{command} {common}").json["notes"])
    assert Path("expert.set").read_text("utf-16") == WIZARD


@needs_shared
def test_real_files():
    wizard = read_set_file(SHARED / "cases" / "sets" / "wizard.set", sweeps=True).settings
    assert {name: values for name, values in wizard.items() if isinstance(values, list)} == {
        "stop": list(range(20, 71, 10)),
        "target": list(range(20, 101, 10)),
        "decrease_factor": [1, 1.5, 2, 2.5, 3],
    }
    stock, notes = read_set_file(SHARED / "cases" / "sets" / "stock_expert.set", sweeps=True)
    assert (stock["percent"], stock["decrease_factor"]) == (10, 3)
    assert "Trailing_ParabolicSAR_Step" in notes[0]
