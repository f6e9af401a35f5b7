import json
from typing import NamedTuple

import pytest

from gp_backtrader.cli.main import main


class Answer(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def figures(summary):
    return [run["stats"] for run in summary["runs"]]


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs a command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(words, *more):
        status = main([*words.split(), *map(str, more)])
        return Answer(status, *capsys.readouterr())

    return run
