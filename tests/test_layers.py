"""Each part imports only from those above it in the table of docs/architecture.md."""

import ast
import re
from importlib.util import resolve_name

import pytest

from tests.markets import ROOT

PACKAGE = ROOT / "gp_backtrader"
TABLE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8").split("\n## ")[0]
ORDER = re.findall(r"`(\w+)/?`", "".join(re.findall(r"^\| (`.*?) \|", TABLE, re.M)))


def imported_names(source, package):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def breaches(source, parts):
    """The package's own names, such as `backtest`, come from the last layers, and so are barred."""
    allowed = [*ORDER[: ORDER.index(parts[0]) + 1], "__version__"]
    names = imported_names(source, ".".join([PACKAGE.name, *parts[:-1]]))
    ours = [name for name in names if name.partition(".")[0] == PACKAGE.name]
    return [name for name in ours if f"{name}.".split(".")[1] not in allowed]


def test_imports_point_one_way():
    for file in set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("__*__.py")):
        parts = file.relative_to(PACKAGE).with_suffix("").parts
        assert not breaches(file.read_text(encoding="utf-8"), parts), file


@pytest.mark.parametrize(
    "line",
    [
        "from ..plugin.strategy import GPVoteStrategy",
        "from .. import plugin",
        "from .. import backtest",
        "from gp_backtrader import plugin",
        "from gp_backtrader.plugin import strategy",
        "import gp_backtrader.plugin.strategy",
        "def late():\n    import gp_backtrader as gp",
    ],
)
def test_every_way_to_import_is_caught(line):
    assert breaches(line, ("rules", "lots"))
