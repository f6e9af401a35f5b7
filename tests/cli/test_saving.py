"""Saving never loses a file, and a folder holds one whole run."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import gp_backtrader as gp
from gp_backtrader.cli.output import quoted
from tests.cli.conftest import figures
from tests.markets import random_walk

PRICES = random_walk(0, 90)
SWEEP = "optimize --past 5,9 --shuffles 0"


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize(
    ("name", "words", "why"),
    [
        ("table.csv", f"{SWEEP} --data table.csv --symbol GBPJPY", "this run reads it"),
        ("trades.csv", "run", "no earlier run wrote it"),
        ("run.json", "export --kernel ou", "no earlier run wrote it"),
    ],
)
def test_a_file_that_is_not_ours_is_never_replaced(cli, name, words, why):
    PRICES.to_csv(name)
    before = contents(".")
    status, out, err = cli(f"{words} --out .")
    assert (status, out) == (2, "") and name in err and why in err
    assert contents(".") == before


def test_nor_is_one_of_ours_that_the_user_has_changed(cli):
    cli("run --out a")
    Path("a/trades.csv").write_text("my notes")
    assert "trades.csv would be replaced" in cli("run --out a").err
    with pytest.raises(gp.InputError, match="would be replaced"):
        gp.backtest(PRICES).save("a")


def test_a_reused_folder_holds_the_new_run_and_the_users_own_files(cli):
    cli(f"{SWEEP} --out a")
    Path("a/notes.txt").write_text("mine")
    cli("run --out a")
    cli("run --out b")
    assert contents("a").keys() == contents("b").keys() | {"notes.txt"}


def test_a_failed_save_leaves_the_earlier_files_whole(cli, monkeypatch):
    cli("run --kernel rbf --out a")
    before = contents("a")

    def disk_full(path, content):
        with path.open("wb") as file:
            file.write(content[:10])
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", disk_full)
    assert cli("run --kernel ou --out a").status == 1
    assert contents("a") == before


@pytest.mark.parametrize("mishap", ["locked", "ctrl-c"])
def test_a_mishap_among_the_moves_leaves_one_whole_run(cli, monkeypatch, mishap):
    cli("run --kernel rbf --out a")
    cli("run --kernel ou --out b")
    before, replace = contents("a"), Path.replace

    def troubled(path, target):
        if target == Path("a/equity.png"):
            if mishap == "locked":
                raise PermissionError("another program has it open")
            signal.raise_signal(signal.SIGINT)
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", troubled)
    assert cli("run --kernel ou --out a").status != 0
    assert contents("a") == (before if mishap == "locked" else contents("b"))


def test_a_closed_pipe_does_not_stop_the_saving(tmp_path):
    command = [sys.executable, "-m", "gp_backtrader", "run", "--out", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.close()
        assert run.stderr.read() == b""
    assert (tmp_path / "report.html").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_that_is_not_utf_8(tmp_path):
    name = os.fsdecode(b"GBPJPY caf\xe9.csv")
    PRICES.to_csv(tmp_path / name)
    command = [sys.executable, "-m", "gp_backtrader", "run", "--json"]
    first, again = (
        json.loads(subprocess.check_output([*command, *words], cwd=tmp_path))
        for words in (["--data", name, "--out", name + "s"], ["--settings", f"{name}s/run.json"])
    )
    assert figures(first) == figures(again)


def test_a_project_can_move_and_tells_nothing_of_where_it_was(cli, tmp_path):
    Path("project/prices").mkdir(parents=True)
    PRICES.to_csv("project/prices/GBPJPY.csv")
    first = cli("run --json --out project/a --data", tmp_path / "project/prices/GBPJPY.csv").json
    assert not any(tmp_path.name.encode() in content for content in contents("project/a").values())
    shutil.move("project", "moved")
    again = cli("run --settings moved/a/run.json --json").json
    assert figures(again) == figures(first) and again["notes"] == []


def test_an_interrupted_verdict_keeps_its_number_of_shuffles(cli, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(gp.Sweep, "verdict", interrupted)
    cli("optimize --past 10,20 --shuffles 49 --out o")
    stored = json.loads(Path("o/run.json").read_text())
    assert stored["search"]["shuffles"] == 49 and stored["findings"][0].startswith("Not tested")


class Tagged(gp.GPVoteStrategy):
    params = (("tag", ""),)

    def start(self):
        if self.p.tag == "stop":
            raise KeyboardInterrupt


def test_a_partial_sweep_is_marked(tmp_path):
    with pytest.warns(RuntimeWarning, match="partial"):
        sweep = gp.optimize(PRICES, {"tag": [*range(50), "stop"]}, strategy=Tagged, jobs=1)
    sweep.save(tmp_path)
    assert json.loads((tmp_path / "run.json").read_text())["partial"]
    assert "The table is partial" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    gp.optimize(PRICES, {"tag": ["=1+1", -2]}, strategy=Tagged).save(tmp_path)
    assert pd.read_csv(tmp_path / "table.csv")["tag"].tolist() == ["'=1+1", "-2"]


def test_a_printed_command_suits_every_shell(cli):
    assert 'run --settings "my runs/run.json"' in cli(f"{SWEEP} --out", "my runs").out
    assert quoted("a/run.json") == "a/run.json" and quoted("$(date)") == "'$(date)'"


def test_a_run_that_reads_one_of_a_folders_files_cannot_take_its_place(cli):
    cli("export --kernel linear --out e")
    before = contents("e")
    assert "this run reads it" in cli("run --settings e/gp_expert.set --out e").err
    assert contents("e") == before
