"""What a test for luck found, and the conclusion that follows from it."""

from dataclasses import dataclass
from enum import Enum, auto

from ...ledger import Stats

SIGNIFICANCE = 0.05


class Finding(Enum):
    NOTHING_TO_TEST = auto()
    NOT_TESTED = auto()
    NO_EDGE = auto()
    TOO_FEW_SHUFFLES = auto()
    LUCK = auto()
    FIXED_VOTES = auto()
    UNCONFIRMED = auto()
    FAILED_ELSEWHERE = auto()
    LUCK_ELSEWHERE = auto()
    HELD_UP = auto()


@dataclass(frozen=True)
class Evidence:
    """All that a conclusion rests on. What was not measured is None."""

    can_be_tested: bool
    made_money: bool
    p_value: float | None
    could_reach_significance: bool = True  # False if every shuffle was beaten, but they were few.
    votes_follow_prices: bool = True  # False if votes rest on something that no shuffle changes.
    made_money_elsewhere: bool | None = None
    lost_afterwards: bool = False
    p_value_elsewhere: float | None = None


def decide(evidence: Evidence) -> Finding:
    """The first line that applies. Only the last says that a result held up."""
    if not evidence.can_be_tested:
        return Finding.NOTHING_TO_TEST
    if evidence.p_value is None:
        return Finding.NOT_TESTED
    if not evidence.made_money:
        return Finding.NO_EDGE
    if evidence.p_value > SIGNIFICANCE:
        return Finding.LUCK if evidence.could_reach_significance else Finding.TOO_FEW_SHUFFLES
    if not evidence.votes_follow_prices:
        return Finding.FIXED_VOTES
    if evidence.made_money_elsewhere is None:
        return Finding.UNCONFIRMED
    if not evidence.made_money_elsewhere or evidence.lost_afterwards:
        return Finding.FAILED_ELSEWHERE
    if evidence.p_value_elsewhere is None or evidence.p_value_elsewhere > SIGNIFICANCE:
        return Finding.LUCK_ELSEWHERE
    return Finding.HELD_UP


BEAT_THE_SHUFFLES = (
    Finding.UNCONFIRMED,
    Finding.FAILED_ELSEWHERE,
    Finding.LUCK_ELSEWHERE,
    Finding.HELD_UP,
)


@dataclass(frozen=True)
class Verdict:
    """Prints as plain sentences. A figure that would mean nothing is None.

    Attributes:
        conclusion: The opening words of the sentences, such as "No better than luck".
        p_value: How often the whole search or walk did as well on a shuffled market.
        significant: It made money, and beat the shuffles at 0.05. Of the tested dates alone.
        held_up: It is significant, beat shuffles of the other dates too, and did not lose after.
        before: The winner's statistics on the bars before the tested ones, from `cash`.
        after: The same on the bars after them.
        elsewhere: Those of one account that trades the first and then the second.
        p_value_elsewhere: How often it did as well on shuffles of those bars, if that mattered.
        distinct: The number of rows with different statistics.
        deflated_sharpe: The chance that the winner's Sharpe ratio beats that of luck's best.
        combinations: The number of rows.
        objective: The statistic that was compared.
        winner: Its value on the real market.
        shuffles: The most that were allowed; the test stops at the tenth that is as good.
        shuffled_winners: Its value on each shuffled market; NaN where no row qualified.
        rivals: How many of those were at least as good as `winner`.
    """

    conclusion: str
    p_value: float | None
    significant: bool
    held_up: bool
    before: Stats | None
    after: Stats | None
    elsewhere: Stats | None
    p_value_elsewhere: float | None
    distinct: int
    deflated_sharpe: float | None
    combinations: int
    objective: str
    winner: float
    shuffles: int
    shuffled_winners: tuple[float, ...]
    rivals: int
    sentences: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join(self.sentences)

    __repr__ = __str__
