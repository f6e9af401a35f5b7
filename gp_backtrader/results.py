"""What the calls return: findings that can also print, plot and save themselves.

The report's libraries are slow to import, so each is loaded by the method that needs it.
"""

import os
from concurrent.futures import Executor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from .report import folder as files
from .report import terminal
from .report.progress import progress_bar
from .research.judge import judge
from .research.run import Run
from .research.search import Search
from .research.study import Study
from .research.verdict import Verdict
from .research.walk import Walk

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Folder = str | os.PathLike[str]


class Result(Run):
    """A backtest: `stats`, `equity`, `trades`, `notes`, `years` and `buy_and_hold`."""

    _verdicts: tuple[Verdict, ...] = ()

    def __init__(self, study: Study, label: str | None = None, progress: bool = True) -> None:
        with progress_bar("Bars", progress) as advance:
            super().__init__(study, label, advance)

    def verdict(self, shuffles: int | None = None, seed: int = 0, progress: bool = True) -> Verdict:
        """Is it luck? As `Sweep.verdict`, for these settings or the search that they won."""
        with progress_bar("Shuffles", progress) as advance:
            self._verdicts = (judge(self, shuffles, seed, progress=advance),)
        return self._verdicts[0]

    def plot(self) -> "Figure":
        """Equity and drawdown beside buy-and-hold."""
        from .report.images import equity_image

        return equity_image([self])

    def save(self, folder: Folder) -> Path:
        """Write the page, the image, the trades, the equity and `run.json`."""
        return files.save_runs(Path(folder), self.study, [self], True, self._verdicts)

    def __repr__(self) -> str:
        return terminal.as_text(terminal.runs_view([self], True, self._verdicts))

    def _repr_html_(self) -> str:
        from .report.page import notebook_frame, run_page

        return notebook_frame(run_page([self], True, self._verdicts))


class Sweep(Search):
    """An optimisation: `table`, `best`, `notes` and `partial`."""

    _verdict: Verdict | None = None

    @cached_property
    def best(self) -> Result:
        """The top row, replayed in backtrader. If the two disagree, that is an error."""
        return self._replay_best(Result)

    def verdict(
        self,
        shuffles: int | None = None,
        seed: int = 0,
        progress: bool = True,
        executor: Executor | None = None,
    ) -> Verdict:
        """Is the winner luck? Reruns the whole search on up to `shuffles` shuffled markets.

        The default is 199, but none for a subclass, whose shuffles run in backtrader.
        """
        with progress_bar("Shuffles", progress) as advance:
            self._verdict = judge(self, shuffles, seed, executor, advance)
        return self._verdict

    def plot(self, x: str | None = None, y: str | None = None) -> "Figure":
        """A heat map over the swept settings `x` and `y`, and the best equity curves."""
        from .report.images import sweep_image

        return sweep_image(self, x, y)

    def save(self, folder: Folder) -> Path:
        """Write the table, and then the report, with the latest verdict or else the default."""
        files.save_table(Path(folder), self)
        return files.save_sweep(Path(folder), self, self._verdict or self.verdict())

    def __repr__(self) -> str:
        views = [*terminal.sweep_view(self), terminal.verdict_view(self._verdict)]
        return terminal.as_text(views)

    def _repr_html_(self) -> str:
        from .report.page import notebook_frame, sweep_page

        return notebook_frame(sweep_page(self, self._verdict or judge(self, shuffles=0, seed=0)))


class WalkForward(Walk):
    """A walk-forward test: `stats`, `equity` and `trades` out of sample, `folds` and `notes`."""

    def plot(self) -> "Figure":
        """The out-of-sample equity against the in-sample promise."""
        from .report.images import walk_image

        return walk_image(self)

    def save(self, folder: Folder) -> Path:
        """Write the page, the image, the folds, the trades, the equity and `run.json`."""
        return files.save_walk(Path(folder), self)

    def __repr__(self) -> str:
        return terminal.as_text(terminal.walk_view(self))

    def _repr_html_(self) -> str:
        from .report.page import notebook_frame, walk_page

        return notebook_frame(walk_page(self))
