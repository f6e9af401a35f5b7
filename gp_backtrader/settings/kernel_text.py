"""The grammar of a kernel's text: names joined by `+` and `*`. It is parsed, never evaluated."""

import ast
import re
from functools import lru_cache

from ..errors import InputError
from .suggest import unknown

KERNEL_NAMES = ("linear", "matern", "rbf", "ou")
_LONGEST_TEXT = 200


@lru_cache(maxsize=256)
def parse_kernel(text: str) -> ast.expr:
    """A tree that holds only kernel names, sums and products."""
    plain = text.strip().lower().replace("é", "e")
    malformed = InputError(
        f"kernel {text[:60]!r} is not a sum or product of {', '.join(KERNEL_NAMES)}; "
        "write it like linear+matern or linear*rbf"
    )
    if len(plain) > _LONGEST_TEXT or not re.fullmatch(r"([a-z]\w*+|[+*() ])+", plain):
        raise malformed
    try:
        tree = ast.parse(plain, mode="eval").body
    except SyntaxError:
        raise malformed from None
    for node in ast.walk(tree):
        if not isinstance(node, ast.Name | ast.Load | ast.BinOp | ast.Add | ast.Mult):
            raise malformed
        if isinstance(node, ast.Name) and node.id not in KERNEL_NAMES:
            raise unknown("kernel", node.id, KERNEL_NAMES)
    return tree


@lru_cache(maxsize=256)
def _names_in(text: str) -> frozenset[str]:
    return frozenset(node.id for node in ast.walk(parse_kernel(text)) if isinstance(node, ast.Name))


def kernel_reads(kernel: object, setting: str) -> bool:
    """Whether `nu`, `constant` or `length_scale` shapes this kernel. None shapes a callable."""
    readers = {"nu": {"matern"}, "constant": {"linear"}, "length_scale": {"matern", "rbf", "ou"}}
    return isinstance(kernel, str) and not readers[setting].isdisjoint(_names_in(kernel))
