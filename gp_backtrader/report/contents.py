"""What a report is about. The terminal, the page, the pictures and the files all read these."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..research.backtest import Result
from ..research.luck.verdict import Verdict
from ..research.notes import assumptions
from ..research.sweep import Sweep
from ..research.walk_forward import WalkForward
from ..study.study import Study


class Pick(NamedTuple):
    """A search that picked among these values with hindsight, on these symbols and dates."""

    settings: dict[str, list[Any]]
    symbols: Sequence[str]
    start: str
    end: str


@dataclass(frozen=True)
class Background:
    """What a command knows of a run, beyond its result."""

    notes: Sequence[str] = ()
    picks: Sequence[Pick] = ()  # Inherited from the `run.json` that it repeats.
    inputs: Sequence[Path] = ()  # Files that it read, beside the prices.
    shuffles: int | None = None  # That were asked for, even if the verdict was not finished.


@dataclass(frozen=True)
class RunsReport:
    """Backtests of the same bars, side by side. `verdicts` is empty, or has one for each."""

    results: Sequence[Result]
    verdicts: Sequence[Verdict] = ()
    years: bool = True
    compared: dict[str, list[Any]] = field(default_factory=dict)  # The settings that differ.
    background: Background = Background()

    @property
    def study(self) -> Study:
        return self.results[0].study

    @property
    def assumed(self) -> str:
        return assumptions([(result.study, result.ledger) for result in self.results])

    @property
    def notes(self) -> list[str]:
        """Each note once, with the labels of the runs that it is about, unless that is all."""
        about: dict[str, list[str]] = {}
        for result in self.results:
            for note in [*result.notes, *_hindsight_notes(result)]:
                about.setdefault(note, []).append(result.label)
        labelled = [
            note if len(labels) == len(self.results) else f"{' / '.join(labels)}: {note}"
            for note, labels in about.items()
        ]
        return [*self.background.notes, *labelled]


@dataclass(frozen=True)
class SweepReport:
    """`x` and `y` are the swept settings of the first heat map."""

    sweep: Sweep
    verdict: Verdict | None
    x: str | None = None
    y: str | None = None
    background: Background = Background()

    @property
    def study(self) -> Study:
        return self.sweep.study

    @property
    def assumed(self) -> str:
        return self.sweep.best.assumed

    @property
    def notes(self) -> list[str]:
        """The search's, and then what is wrong with its winner's trades."""
        winners = [note for note in self.sweep.best.notes if "has no effect" not in note]
        return list(dict.fromkeys([*self.background.notes, *self.sweep.notes, *winners]))


@dataclass(frozen=True)
class WalkReport:
    walk: WalkForward
    verdict: Verdict | None
    background: Background = Background()

    @property
    def study(self) -> Study:
        return self.walk.study

    @property
    def assumed(self) -> str:
        return self.walk.assumed

    @property
    def notes(self) -> list[str]:
        return [*self.background.notes, *self.walk.notes]


Report = RunsReport | SweepReport | WalkReport

HINDSIGHT = (
    "These settings won a search of this market on these dates, so hindsight flatters the result."
)


def _hindsight_notes(result: Result) -> list[str]:
    return [HINDSIGHT] if result.picked_from and result.picked_from.study.grid.size > 1 else []
