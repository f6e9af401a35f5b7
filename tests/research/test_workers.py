"""Other processes: how they start, how they end, and what survives them."""

import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import BrokenExecutor

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import gp_backtrader as gp
from gp_backtrader.cli.main import main
from gp_backtrader.engines import workers
from tests.markets import ROOT, random_walk

PRICES = random_walk(22, 120)


def python(script, *arguments, **options):
    command = [sys.executable, *map(str, (script, *arguments))]
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


STARTED_BY = """
import multiprocessing, sys
import backtrader as bt
import gp_backtrader as gp

class Mine(gp.GPVoteStrategy):
    params = (("sign", 1),)
    def vote(self):
        return self.p.sign * super().vote()

if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    prices, grid = gp.bundled_prices()["2023":"2023"], {"sign": [1, -1], "decrease_factor": [0, 3]}
    one, two = (gp.optimize(prices, grid, strategy=Mine, jobs=jobs).table for jobs in (1, 2))
    cerebro = bt.Cerebro(maxcpus=2)
    cerebro.adddata(gp.PriceFeed(dataname=prices))
    cerebro.broker.addcommissioninfo(gp.ForexCommInfo(symbol="GBPJPY"))
    cerebro.addanalyzer(gp.GPStats)
    cerebro.optstrategy(Mine, **grid)
    own = {run.analyzers.gpstats.get_analysis()["final_equity"] for [run] in cerebro.run()}
    print(one.equals(two), own == set(one["final_equity"]), len(own), "numba" in sys.modules)
"""


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_every_start_method(tmp_path, method):
    (tmp_path / "sweep.py").write_text(STARTED_BY)
    assert python(tmp_path / "sweep.py", method).split() == ["True", "True", "4", "False"]


UNGUARDED = """
import multiprocessing, sys
import gp_backtrader as gp

multiprocessing.set_start_method("spawn", force=True)
gp.optimize(gp.bundled_prices(), {"past": [10, 20]}, engine="backtrader", jobs=2)
"""


def test_a_script_with_no_main_guard_is_told_so(tmp_path):
    (tmp_path / "sweep.py").write_text(UNGUARDED)
    with pytest.raises(subprocess.CalledProcessError) as failure:
        python(tmp_path / "sweep.py", timeout=120)
    assert 'if __name__ == "__main__":' in failure.value.stderr.splitlines()[-1]


class Fragile(gp.GPVoteStrategy):
    params = (("number", 0), ("fate", None))

    def start(self):
        if self.p.number == 50:
            if self.p.fate == "dies":
                os._exit(1)
            raise {"interrupted": KeyboardInterrupt, "fails": ZeroDivisionError}[self.p.fate]


@pytest.mark.parametrize(
    ("fate", "jobs", "cause"),
    [
        ("dies", 2, "a worker died"),
        ("fails", 2, "ZeroDivisionError"),
        ("interrupted", 1, "interrupted"),
    ],
)
def test_finished_rows_are_kept(fate, jobs, cause):
    with pytest.warns(RuntimeWarning, match=f"The table is partial: .* of 60 .*{cause}"):
        sweep = gp.optimize(PRICES, {"number": range(60)}, strategy=Fragile, fate=fate, jobs=jobs)
    assert 0 < len(sweep.table) < 60 and sweep.notes[0] == sweep.partial
    assert set(sweep.table["final_equity"]) == {gp.backtest(PRICES).stats["final_equity"]}
    assert multiprocessing.active_children() == []


def test_a_failure_before_any_row_is_raised():
    with pytest.raises(ZeroDivisionError):
        gp.optimize(PRICES, {"number": [50]}, strategy=Fragile, fate="fails")


def local_cluster(size, folder):
    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": folder}
    return LocalCluster(n_workers=size, threads_per_worker=1, **local)


@pytest.mark.parametrize("closes", [False, True])
def test_a_dask_cluster_that_will_never_answer_is_reported(tmp_path, monkeypatch, closes):
    monkeypatch.setattr(workers, "_SECONDS_WITHOUT_WORKERS", 2)
    with local_cluster(0, tmp_path) as cluster, Client(cluster) as client:
        if closes:
            threading.Timer(1, client.close).start()
        with pytest.raises(BrokenExecutor, match="cluster"):
            gp.optimize(PRICES, {"past": [10, 20]}, executor=client.get_executor())


def test_a_real_dask_cluster(tmp_path, capsys):
    grid = {"past": [10, 20, 30], "stop": [0, 50, 90]}
    with local_cluster(2, tmp_path) as cluster, Client(cluster) as client:
        for engine in ("compiled", "optstrategy"):
            remote = gp.optimize(PRICES, grid, engine=engine, executor=client.get_executor())
            pd.testing.assert_frame_equal(
                remote.table, gp.optimize(PRICES, grid, engine=engine).table
            )
        flags = ["--past", "10:30:5", "--shuffles", "0", "--json", "--out", str(tmp_path / "out")]
        assert main(["optimize", "--scheduler", cluster.scheduler_address, *flags]) == 0
    assert json.loads(capsys.readouterr().out)["combinations"] == 5


COMPILED_RUN = """
import gp_backtrader as gp
from gp_backtrader.engines.loop.compiled import score_plans
table = gp.optimize(gp.bundled_prices()[:300], {}, engine="compiled").table
print(table["trades"][0], len(score_plans.stats.cache_hits))
"""


def test_the_compiled_cache_is_mended_and_follows_the_rules_in_a_read_only_install(tmp_path):
    package = shutil.copytree(
        ROOT / "gp_backtrader",
        tmp_path / "gp_backtrader",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    # Unlike permissions, this stops even root from caching.
    for folder in ("engines/loop", "rules"):
        (package / folder / "__pycache__").touch()
    (tmp_path / "run.py").write_text(COMPILED_RUN)
    home = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path / "home"))
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name} | home

    trades, hits = python(tmp_path / "run.py", env=environment).split()
    assert int(trades) > 0 and hits == "0"
    assert python(tmp_path / "run.py", env=environment).split() == [trades, "1"]
    [index] = (tmp_path / "home").rglob("*.nbi")
    index.write_bytes(index.read_bytes()[:50])  # As a full disk would leave it.
    assert python(tmp_path / "run.py", env=environment).split() == [trades, "0"]
    assert python(tmp_path / "run.py", env=environment).split() == [trades, "1"]
    rules = package / "rules" / "decisions.py"
    rules.write_text(rules.read_text().replace(">= open_threshold", "> 100 + open_threshold"))
    assert python(tmp_path / "run.py", env=environment).split() == ["0", "0"]
