"""Warnings that go with a result wherever it is shown."""

from ..research.context import by_year
from ..research.run import Run
from ..research.search import Search
from ..research.sentences import years_sentence
from ..research.walk import Walk
from ..wording import counted
from .curves import top_ranks

NOT_TESTED = "Not tested for luck: no shuffled markets were run, so this may be chance alone."
YEARS_NOT_CHECKED = "Not checked year by year, and one span can flatter any settings."


def other_years(run: Run) -> str:
    return years_sentence(run.label, run.years)


def top_row_name(search: Search) -> str:
    return "The winner" if search.has_winner else "The top row"


def top_rows_years(search: Search) -> str:
    return years_sentence(top_row_name(search), search.best.years)


def runners_up_years(search: Search) -> list[str]:
    ranks = top_ranks(search)[1:]
    return [years_sentence(f"#{rank + 1}", by_year(search.row_study(rank))) for rank in ranks]


def in_sample(search: Search) -> str:
    tried = counted(len(search.table), "combination")
    return f"In sample: picked with hindsight from {tried} run on these same bars."


def walk_scheme(walk: Walk) -> str:
    settings = walk.settings
    training = "all the bars" if settings.anchored else f"the {settings.train:,} bars"
    return (
        f"Walk-forward: each fold trades up to {settings.test:,} bars with the settings that did "
        f"best on {training} before them."
    )
