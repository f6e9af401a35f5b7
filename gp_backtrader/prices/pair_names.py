"""Finding a currency pair in a file's name, a heading or a cell."""

import re
from functools import lru_cache

from ..symbols import as_pair

_CODES = re.compile(
    r"""(?<![a-z])(?=(
        [a-z]{6}  # joined, at the start of a word: USDJPYDaily
        | [a-z]{3}[ _/-][a-z]{3}(?![a-z])  # parted, and then whole: GBP_JPY
        | (?<!\.)[a-z]{3}\.[a-z]{3}(?![a-z])  # but not the ECB's D.USD.EUR, which is EURUSD
        | [a-z]{3}=x
    ))""",
    re.I | re.X,
)
_WORD_NOT_CODE = re.compile(r"(?<![A-Za-z])([Aa]ll|[Tt]op)(?![a-z])")


def pairs_in(text: str) -> dict[str, str]:
    """Each spelling of a pair in the text, and the pair's plain name."""
    found = _CODES.findall(_WORD_NOT_CODE.sub("#", text))
    # In GBP_JPY=X, the JPY=X is not Yahoo's name for USDJPY.
    spellings = [spelling for spelling in found if "=" not in spelling] or found
    return {spelling: str(pair) for spelling in spellings if (pair := as_pair(spelling))}


@lru_cache(maxsize=1024)
def pair_in(text: str) -> str | None:
    """The one pair that the text names; None if it names none, or several."""
    pairs = set(pairs_in(text).values())
    return pairs.pop() if len(pairs) == 1 else None
