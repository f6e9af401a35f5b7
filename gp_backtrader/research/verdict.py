"""What a test for luck found."""

from dataclasses import dataclass

from ..ledger import Stats

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Verdict:
    """Prints as plain sentences. A figure that would mean nothing is None.

    p_value: how often the whole search, on a shuffled market, found a winner at least as good.
    significant: `p_value <= 0.05`, and the winner made money. Of the tested span alone.
    elsewhere: the winner's statistics on the bars before and after that span.
    distinct: the number of rows with different statistics.
    deflated_sharpe: the chance that the winner's Sharpe ratio beats that of luck's best.
    shuffles: the most that were allowed; the test stops at the tenth winner as good.
    shuffled_winners: the objective of each shuffled market's winner; NaN where none qualified.
    rivals: how many of those were at least as good as `winner`.
    """

    p_value: float | None
    significant: bool
    elsewhere: Stats | None
    distinct: int
    deflated_sharpe: float | None
    combinations: int
    objective: str
    winner: float
    shuffles: int
    shuffled_winners: tuple[float, ...]
    rivals: int
    sentences: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join(self.sentences)

    __repr__ = __str__
