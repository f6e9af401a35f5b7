"""The grammar of `where`: comparisons of a table's columns. It is parsed, never evaluated."""

import ast
import operator
from collections.abc import Callable
from functools import lru_cache, reduce
from itertools import pairwise
from typing import Any

from ..errors import InputError

_LONGEST_TEXT = 500
_OPERATIONS: dict[type, Callable[..., Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.And: operator.and_,
    ast.Or: operator.or_,
    ast.Not: operator.invert,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
}
_PARTS = (ast.Compare, ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Name, ast.Load, ast.Constant)


def malformed(text: str) -> InputError:
    return InputError(
        f"where {text[:60]!r} is no condition on the table's columns; "
        'write it like "max_drawdown_pct < 25 and trades >= 30"'
    )


@lru_cache(maxsize=64)
def parse_condition(text: str) -> ast.expr:
    """A tree that holds only names, numbers, words in quotes, arithmetic and comparisons."""
    if len(text) > _LONGEST_TEXT:
        raise malformed(text)
    try:
        tree = ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError):
        raise malformed(text) from None
    for node in ast.walk(tree):
        if not isinstance(node, (*_PARTS, *_OPERATIONS)):
            raise malformed(text)
        if isinstance(node, ast.BinOp) and any(map(_is_words, ast.walk(node))):
            raise malformed(text)
    return tree


def names_in(text: str) -> set[str]:
    return {node.id for node in ast.walk(parse_condition(text)) if isinstance(node, ast.Name)}


def holds(text: str, column: Callable[[str], Any]) -> Any:
    """Whether the condition holds for each row. `column` gives a name's values."""

    def value(node: Any) -> Any:
        match node:
            case ast.Name():
                return column(node.id)
            case ast.Constant():
                return node.value
            case ast.UnaryOp():
                return _OPERATIONS[type(node.op)](value(node.operand))
            case ast.BinOp():
                return _OPERATIONS[type(node.op)](value(node.left), value(node.right))
            case ast.BoolOp():
                return reduce(_OPERATIONS[type(node.op)], map(value, node.values))
        sides = pairwise(map(value, [node.left, *node.comparators]))
        tests = (_OPERATIONS[type(op)](*pair) for op, pair in zip(node.ops, sides, strict=True))
        return reduce(operator.and_, tests)

    try:
        return value(parse_condition(text))
    except (TypeError, ArithmeticError):  # Such as a word compared with a number.
        raise malformed(text) from None


def _is_words(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and not isinstance(node.value, int | float)
