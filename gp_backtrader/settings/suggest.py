"""The "did you mean" error."""

from collections.abc import Iterable
from difflib import get_close_matches

from ..errors import InputError


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """An error that offers the nearest known name, or all of them when none is near."""
    choices = list(known)
    by_lower_case = {choice.lower(): choice for choice in choices}
    near = get_close_matches(str(name).lower(), by_lower_case, n=1)
    remedy = (
        f"did you mean {by_lower_case[near[0]]!r}?" if near else f"choose from {', '.join(choices)}"
    )
    return InputError(f"unknown {kind} {name!r}; {remedy}")
