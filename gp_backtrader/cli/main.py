"""The commands and their flags. The work is imported late, so that `--help` answers at once."""

import io
import sys
from collections.abc import Sequence
from typing import Any

import click

from .. import __version__
from ..errors import InputError
from ..settings.account import AccountSettings
from ..settings.research import EngineSettings, SearchSettings, VerdictSettings, WalkSettings
from ..settings.strategy import (
    ForecastSettings,
    OrderSettings,
    SignalSettings,
    SizingSettings,
    VoteSettings,
)
from .flags import Flag, command, flags_for

BAD_INPUT, INTERRUPTED = 2, 130

_PRICES = [
    Flag(
        "Prices",
        "--data",
        multiple=True,
        metavar="bundled|yahoo|FILE",
        help="where they come from; repeat it for more files [bundled]",
    ),
    Flag("Prices", "--symbol", help="one or more, or all that are bundled [GBPJPY, or a file's]"),
    Flag("Prices", "--start", metavar="DATE", help="first day, year first"),
    Flag("Prices", "--end", metavar="DATE", help="last day, included"),
    Flag("Prices", "--timeframe", help="build longer bars, such as M5, H4, D1 or W1"),
    Flag("Files and Yahoo", "--column", help="the price's heading, in a file with several"),
    Flag("Files and Yahoo", "--dayfirst/--monthfirst", help="how a file writes 01/02/2023"),
    Flag("Files and Yahoo", "--encoding", help="a file's, such as cp1251"),
    Flag("Files and Yahoo", "--interval", help="Yahoo's bar, such as 1h or 1wk [1d]"),
    Flag(
        "Files and Yahoo",
        "--refresh/--no-refresh",
        help="download again, ignoring the cache [no; yes for order]",
    ),
    Flag(
        "Files and Yahoo", "--repair/--no-repair", help="mend Yahoo's daily forex closes [repair]"
    ),
]
_TRADING = [
    *_PRICES,
    *flags_for(ForecastSettings, SignalSettings),
    Flag("Signal", "--signal", metavar="FILE.py:NAME", help="a function of your own that votes"),
    *flags_for(OrderSettings, SizingSettings, AccountSettings),
    Flag("Account", "--swaps", metavar="FILE", help="dated swaps: date, long and short columns"),
    Flag("Account", "--conversion", metavar="FILE", help="prices of the quote currency in a third"),
]
_SEARCH = [
    *flags_for(SearchSettings),
    Flag("Search", "--scheduler", metavar="ADDRESS", help="a Dask cluster to run on"),
    *flags_for(VerdictSettings),
]
_JSON = Flag("Output", "--json", is_flag=True, help="print only JSON")
_ALL_STATS = Flag("Output", "--all-stats", is_flag=True, help="print every statistic")
_SETTINGS = Flag(
    "Settings file",
    "--settings",
    metavar="FILE",
    help="a run.json or MetaTrader .set; flags override it",
)
_OUTPUT = [
    _SETTINGS,
    Flag("Output", "--out", metavar="FOLDER", help="for the files [a new one in gp-results]"),
    _JSON,
]


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="gp-backtrader")
def cli() -> None:
    """Trade Gaussian process forecasts in backtrader, and learn whether the result is luck."""


@command(
    cli,
    [
        *_TRADING,
        Flag("Verdict", "--verdict", is_flag=True, help="test each result for luck"),
        *flags_for(VerdictSettings),
        Flag("Verdict", "--seed", metavar="N", help="seeds the shuffles [0]"),
        Flag("Verdict", "--no-years", is_flag=True, help="leave out the other calendar years"),
        *flags_for(EngineSettings),
        *_OUTPUT,
        _ALL_STATS,
    ],
)
def run(**flags: Any) -> int:
    """Backtest, beside buy-and-hold and the other years.

    A list (--past 10,20) or an inclusive range (--past 10:60:25) compares settings side by side.
    Unless told otherwise, it compares the linear and Matérn kernels on GBPJPY in 2023.
    """
    from . import commands

    return commands.run(flags)


@command(
    cli,
    [
        *_TRADING,
        *_SEARCH,
        Flag("Search", "--forward", metavar="DATE", help="rank before it, and also run from it on"),
        Flag("Output", "--heatmap", metavar="X,Y", help="the two swept settings to map"),
        *_OUTPUT,
    ],
)
def optimize(**flags: Any) -> int:
    """Sweep settings, and test the winner for luck.

    Lists (--kernel linear,matern) and inclusive ranges (--past 10:60:5) make the grid. With none,
    it sweeps a default grid over both kernels.
    """
    from . import commands

    return commands.optimize(flags)


@command(cli, [*_TRADING, *_SEARCH, *flags_for(WalkSettings), *_OUTPUT, _ALL_STATS])
def walk_forward(**flags: Any) -> int:
    """Optimise on the past, trade what follows, and test the whole walk for luck.

    The grid is written as for optimize. With no dates, it walks through all the bars.
    """
    from . import commands

    return commands.walk_forward(flags)


@command(cli, [*_PRICES, *flags_for(ForecastSettings, VoteSettings), _SETTINGS, _JSON])
def forecast(**flags: Any) -> int:
    """Forecast the next closes, with the record of such forecasts.

    Lists (--kernel linear,matern) compare the settings as forecasters instead.
    """
    from . import commands

    return commands.forecast(flags)


@command(
    cli,
    [
        Flag(
            "Your account",
            "--balance",
            type=float,
            metavar="N",
            help="its equity now, to size the lots for",
        ),
        _SETTINGS,
        *_TRADING,
        _JSON,
    ],
)
def order(**flags: Any) -> int:
    """Say what to do at the latest close, and why.

    It replays the bars (from --start, if given) to learn the position and the losses so far.
    """
    from . import trading_commands

    return trading_commands.order(flags)


@command(cli, [*_TRADING, *_OUTPUT])
def export(**flags: Any) -> int:
    """Write a MetaTrader 5 expert, its .set file and our trades.

    The expert has been tested as C++, but not compiled or run in MetaTrader.
    """
    from . import trading_commands

    return trading_commands.export(flags)


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit status. Bad input gets one line on standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file's name may not fit the console's code page.
        sys.stdout.reconfigure(errors="replace")
    try:
        return int(cli.main(arguments, "gp-backtrader", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as request:
        click.echo(request.format_message())
        return 0
    except click.Abort:
        return _fail("interrupted", INTERRUPTED)
    except click.ClickException as error:
        return _fail(error.format_message(), BAD_INPUT)
    except InputError as error:
        return _fail(str(error), BAD_INPUT)
    except (OSError, RuntimeError) as error:
        return _fail(str(error), 1)


def _fail(message: str, status: int) -> int:
    click.echo(f"Error: {' '.join(message.split())}", err=True)
    return status
