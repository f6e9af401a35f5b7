"""A verdict in plain words. The conclusion comes first, since many readers stop there."""

from ...ledger import Stats
from ...wording import counted
from ..walk_forward import WalkForward
from .shuffles import ShuffleTest
from .verdict import Finding

# Each finding's conclusion, and the words that follow it.
WORDS = {
    Finding.NOTHING_TO_TEST: ("Nothing to test", ""),
    Finding.NOT_TESTED: ("Not tested", " for luck"),
    Finding.NO_EDGE: ("No edge", ", as it made no money"),
    Finding.TOO_FEW_SHUFFLES: ("Too few shuffles", " to rule out luck"),
    Finding.LUCK: ("No better than luck", ""),
    Finding.FIXED_VOTES: ("Unproven", ", as shuffles cannot test this signal"),
    Finding.UNCONFIRMED: ("Better than luck on these dates", ", but unconfirmed on any others"),
    Finding.FAILED_ELSEWHERE: (
        "Do not trust it",
        ", as it beat luck only on these dates and fails on others",
    ),
    Finding.LUCK_ELSEWHERE: ("Unproven", ", as it beat luck on these dates but not on the others"),
    Finding.HELD_UP: (
        "Better than luck on these dates",
        ", and it held up on the others, which is no promise",
    ),
}
FIXED_VOTES = (
    "The shuffles never changed the signal's votes, and a signal that was fitted to these prices "
    "beforehand would beat them all."
)
FIXED_COLUMNS = (
    "It reads a column of your own, which a shuffle cannot work out afresh, so p may be too small. "
    "If that column comes from the prices, work it out inside the signal."
)


def opening(finding: Finding, result: str, procedure: str, test: ShuffleTest) -> str:
    """`result` says what was made, or else why there is nothing to test."""
    words = "".join(WORDS[finding])
    if finding is Finding.NOTHING_TO_TEST:
        return f"{words}: {result}."
    if finding is Finding.NOT_TESTED:
        return f"{words}: {result}, but no shuffled markets were run (see shuffles)."
    return f"{words}: {result}, and the same {procedure} {_rivalry(test)}."


def _rivalry(test: ShuffleTest) -> str:
    markets = counted(len(test.values), "shuffled market")
    return f"did as well on {test.rivals} of {markets} (p = {test.p_value:.2g})"


def other_dates(
    subject: str, before: Stats | None, after: Stats | None, cash: float, test: ShuffleTest
) -> list[str]:
    """What came after goes first: it is all that a trader could have had."""
    if before is None and after is None:
        return [
            "There are too few fresh bars outside those dates to check it on, "
            "and dates can be picked by luck too."
        ]
    lines = [
        f"On the {stats['bars']:,} bars {side} those dates {subject} {_outcome(stats, cash)}."
        for side, stats in (("after", after), ("before", before))
        if stats is not None
    ]
    if test.values:
        lines.append(f"With those bars shuffled, it {_rivalry(test)}.")
    return lines


def _outcome(stats: Stats, cash: float) -> str:
    if stats["ruined"]:
        return "ruined the account"
    if not stats["trades"]:
        return "made no trades"
    verb = "made money" if stats["net_profit"] > 0 else "lost money"
    return f"{verb}, turning {cash:,.0f} into {stats['final_equity']:,.0f}"


def walk_result(walk: WalkForward) -> str:
    return f"out of sample, {walk.study.cash:,.0f} became {walk.stats['final_equity']:,.0f}"


def walk_details(walk: WalkForward) -> str:
    promised, gains = walk.promise.iloc[-1], (walk.folds["return_pct"] > 0) & ~walk.folds["ruined"]
    return (
        f"The pace of the training spans promised {promised:{',.0f' if promised < 1e12 else '.1e'}}"
        f", and {gains.sum()} of {counted(len(gains), 'fold')} made money."
    )
