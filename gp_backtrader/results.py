"""What the calls return: the findings of `research`, able also to judge, show and save themselves.

The report's libraries are slow to import, so each is loaded by the method that needs it.
"""

import os
from concurrent.futures import Executor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from .report import terminal
from .report.console import as_text
from .report.contents import RunsReport, SweepReport, WalkReport
from .report.progress import progress_bar
from .report.saved.files import save
from .research import backtest, sweep, walk_forward
from .research.luck import trials
from .research.luck.verdict import Verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Folder = str | os.PathLike[str]


class Result(backtest.Result):
    """A backtest.

    It has `stats`, `equity`, `trades`, `by_symbol`, `settings`, `assumed`, `notes`, `years`,
    `buy_and_hold` and `drawdowns()`. Printing it gives a summary, and a notebook shows its page.
    """

    _verdict: Verdict | None = None

    def verdict(self, shuffles: int | None = None, seed: int = 0, progress: bool = True) -> Verdict:
        """Is it luck? As `Sweep.verdict`, for these settings or for the search that they won."""
        with progress_bar("Shuffles", progress) as advance:
            trial = trials.checked_trial(self.study, shuffles, seed, None, advance)
            self._verdict = trials.verdict_on_result(self, trial)
        return self._verdict

    def plot(self) -> "Figure":
        """Equity and drawdown beside buy-and-hold."""
        from .report.images import equity_image

        return equity_image(self._report())

    def save(self, folder: Folder) -> Path:
        """Write the page, the image, the trades, the equity and `run.json` to a folder."""
        return save(Path(folder), self._report())

    def __repr__(self) -> str:
        return as_text(terminal.runs_view(self._report()))

    def _repr_html_(self) -> str:
        from .report.images import png
        from .report.page import notebook_frame, run_page

        return notebook_frame(run_page(self._report(), png(self.plot())))

    def _report(self) -> RunsReport:
        return RunsReport([self], [self._verdict] if self._verdict else [])


class Sweep(sweep.Sweep):
    """An optimisation: `table`, `best`, `notes` and `partial`."""

    _verdict: Verdict | None = None

    @cached_property
    def best(self) -> Result:
        """The top row, as a backtest. It is checked in backtrader, and a difference is an error."""
        return Result(**vars(self.replay_best()))

    def verdict(
        self,
        shuffles: int | None = None,
        seed: int = 0,
        progress: bool = True,
        executor: Executor | None = None,
    ) -> Verdict:
        """Is the winner luck? Reruns the whole search on shuffled markets.

        Args:
            shuffles: The most to run. The default is 199, but none for a subclass, whose
                shuffles run in backtrader.
            seed: Seeds the shuffles.
            progress: Whether a long test shows how far it has come.
            executor: Runs the combinations elsewhere.
        """
        with progress_bar("Shuffles", progress) as advance:
            trial = trials.checked_trial(self.study, shuffles, seed, executor, advance)
            self._verdict = trials.verdict_on_sweep(self, trial)
        return self._verdict

    def plot(self, x: str | None = None, y: str | None = None, mode: str | None = None) -> "Figure":
        """The best equity curves, and a heat map of the objective.

        Args:
            x: The swept setting across the map. By default, the one with the most values.
            y: The one up it.
            mode: `winner` holds the other settings at the winner's. `median` and `best` show
                each cell's median or best row, whatever the other settings. The default is
                `winner`, or `median` if less than half of the grid was run.
        """
        from .report.images import sweep_image

        return sweep_image(SweepReport(self, self._verdict, x, y), mode)

    def save(self, folder: Folder) -> Path:
        """Write the table and the report to a folder, with the latest verdict or the default."""
        return save(Path(folder), SweepReport(self, self._verdict), judge=self.verdict)

    def __repr__(self) -> str:
        report = SweepReport(self, self._verdict)
        return as_text([*terminal.sweep_view(report), terminal.verdict_view(report)])

    def _repr_html_(self) -> str:
        from .report.images import png
        from .report.page import notebook_frame, sweep_page

        verdict = self._verdict or trials.verdict_on_sweep(
            self, trials.checked_trial(self.study, 0)
        )
        return notebook_frame(sweep_page(SweepReport(self, verdict), png(self.plot())))


class WalkForward(walk_forward.WalkForward):
    """A walk-forward test.

    It has the `stats`, `equity`, `trades` and `by_symbol` of the test spans, and `folds`,
    `promise`, `next_settings` and `notes`.
    """

    _verdict: Verdict | None = None

    def verdict(
        self,
        shuffles: int | None = None,
        seed: int = 0,
        progress: bool = True,
        executor: Executor | None = None,
    ) -> Verdict:
        """Is it luck? Reruns the whole walk on shuffled markets. See `Sweep.verdict`."""
        with progress_bar("Shuffles", progress) as advance:
            trial = trials.checked_trial(self.study, shuffles, seed, executor, advance)
            self._verdict = trials.verdict_on_walk(self, trial)
        return self._verdict

    def plot(self) -> "Figure":
        """The out-of-sample equity against the in-sample promise."""
        from .report.images import walk_image

        return walk_image(self._report())

    def save(self, folder: Folder) -> Path:
        """Write the folds and the report to a folder, with the latest verdict or the default."""
        return save(Path(folder), WalkReport(self, self._verdict), judge=self.verdict)

    def __repr__(self) -> str:
        report = self._report()
        return as_text([*terminal.walk_view(report), terminal.verdict_view(report)])

    def _repr_html_(self) -> str:
        from .report.images import png
        from .report.page import notebook_frame, walk_page

        return notebook_frame(walk_page(self._report(), png(self.plot())))

    def _report(self) -> WalkReport:
        untested = trials.checked_trial(self.study, 0)
        return WalkReport(self, self._verdict or trials.verdict_on_walk(self, untested))
