import io

from rich.console import Console

import gp_backtrader as gp
from gp_backtrader.report import console, terminal
from gp_backtrader.report.contents import SweepReport
from tests.markets import YEAR_2023


def test_a_narrow_terminal_cuts_no_number(small_sweep):
    table = next(
        part
        for part in terminal.sweep_view(SweepReport(small_sweep, None))
        if isinstance(part, console.Columns)
    )
    screen = io.StringIO()
    console.show([table], Console(file=screen, width=40, force_terminal=True, color_system=None))
    assert max(map(len, screen.getvalue().splitlines())) <= 40
    assert {cell for row in table.rows for cell in row} <= set(screen.getvalue().split())


def test_a_ruined_year_is_never_the_best(gbpjpy):
    reckless = {"percent": 100, "leverage": 100, "loss_cut": 0, "stop_out": 0}
    result = gp.backtest(gbpjpy, **YEAR_2023, **reckless)
    assert result.years.loc[2014, "ruined"] and result.years.loc[2014, "return_pct"] > 1_000
    assert "ruined, +1," in repr(result) and "its best was 2014" not in repr(result)
