"""Write what follows from the settings' definitions: `python docs/write_settings.py`.

That is settings.md, and the typed keywords that an editor reads.
"""

import re
from pathlib import Path
from typing import Any

from gp_backtrader.settings import research, strategy
from gp_backtrader.settings.account import NO_PAIR_DEFAULTS, SHARED_BY_SYMBOLS, AccountSettings
from gp_backtrader.settings.base import Group, allowed

ROOT = Path(__file__).parent.parent
OPENING = """\
<!-- Written by write_settings.py from the definitions in gp_backtrader/settings. -->
# Settings

Each is a keyword in Python (`open_threshold=40`) and a flag (`--open-threshold 40`). The forecast,
signal, order and sizing settings are also params of `GPVoteStrategy`, and can be swept. The
account's are params of `ForexCommInfo`, except `cash`, which is the broker's.

A setting that you give and that cannot matter gets a line in the output, and in `.notes`.
[Trading rules](trading.md) says exactly what each one does.
"""
GROUPS: tuple[type[Group], ...] = (
    strategy.ForecastSettings,
    strategy.SignalSettings,
    strategy.OrderSettings,
    strategy.SizingSettings,
    AccountSettings,
)
RESEARCH: tuple[type[Group], ...] = (
    research.SearchSettings,
    research.VerdictSettings,
    research.WalkSettings,
)

KEYWORDS_OPENING = '''\
"""The settings as types, for editors and type checkers. Written by docs/write_settings.py."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import TYPE_CHECKING, Any, Literal, TypedDict

if TYPE_CHECKING:
    import pandas as pd

    Swap = float | pd.Series[float] | Mapping[Any, float]
'''
KEYWORDS_CLOSING = """\
class VoteStrategyKeywords(StrategyKeywords, total=False):
    start: str | date | None
    feeds: Literal["first", "all"]


class BacktestKeywords(StrategyKeywords, AccountKeywords, EngineKeywords):
    pass


class OptimizeKeywords(StrategyKeywords, AccountKeywords, SearchKeywords):
    pass


class WalkForwardKeywords(OptimizeKeywords, WalkKeywords):
    pass
"""
# Where pydantic is told less than an editor should be, since a validator does the checking.
TYPES = {
    "kernel": "str | Callable[..., Any]",
    "objective": "str | Callable[..., Any]",
    "where": "str | Callable[..., Any] | None",
    "swap_long": "Swap",
    "swap_short": "Swap",
}


def shown(value: object) -> str:
    return "unset" if value is None else f"`{value}`"


def section(group: type[Group]) -> str:
    rows = [
        f"| `{name}` | {shown(field.default)} | {allowed(field)} | {field.description} |\n"
        for name, field in group.model_fields.items()
    ]
    head = "| setting | default | values | meaning |\n|---|---|---|---|\n"
    return f"## {group.__doc__}\n\n{head}{''.join(rows)}"


def page() -> str:
    no_pair = ", ".join(f"`{name}` {shown(value)}" for name, value in NO_PAIR_DEFAULTS.items())
    note = f"A symbol that is no currency pair has other defaults:\n{no_pair}.\n"
    return "\n".join([OPENING, *map(section, GROUPS), note, *map(section, RESEARCH)])


def type_of(group: type[Group], name: str) -> str:
    kind: Any = group.model_fields[name].annotation
    written = kind.__name__ if isinstance(kind, type) else str(kind)
    return TYPES.get(name) or re.sub(r"typing\.", "", written).replace("'", '"')


def typed_dict(name: str, bases: list[str], fields: dict[str, str]) -> str:
    lines = [
        f'    {field}: "{kind}"' if "Swap" in kind else f"    {field}: {kind}"
        for field, kind in fields.items()
    ]
    bases = [*(bases or ["TypedDict"]), *(["total=False"] if fields else [])]
    head = f"class {name}({', '.join(bases)}):"
    return "\n".join([head, *(lines or ["    pass"])]) + "\n"


def keywords_of(group: type[Group]) -> str:
    """A TypedDict with the group's own fields, and with bases that mirror its own."""
    parents = [base for base in group.__bases__ if base is not Group]
    inherited = {name for base in parents for name in base.model_fields}  # type: ignore[attr-defined]
    own = {name: type_of(group, name) for name in group.model_fields if name not in inherited}
    name, *bases = (each.__name__.replace("Settings", "Keywords") for each in (group, *parents))
    return typed_dict(name, bases, own)


def keywords() -> str:
    wanted: list[type[Group]] = [strategy.StrategySettings, strategy.SizerSettings]
    wanted += [strategy.IndicatorSettings, research.SearchSettings, research.WalkSettings]
    parts = (part for group in wanted for part in reversed(group.__mro__))
    groups = dict.fromkeys(p for p in parts if issubclass(p, Group) and p is not Group)
    account = {name: type_of(AccountSettings, name) for name in AccountSettings.model_fields}
    of_one_symbol = {name: kind for name, kind in account.items() if name != "cash"}
    of_one_symbol |= {"symbol": "str", "conversion": '"pd.Series[float] | None"'}
    by_symbol = {
        name: kind if name in SHARED_BY_SYMBOLS else f"Mapping[str, {kind}] | {kind}"
        for name, kind in account.items()
    }
    accounts = [
        typed_dict("CommInfoKeywords", [], of_one_symbol),
        typed_dict("AccountKeywords", [], by_symbol),
    ]
    return "\n\n".join([KEYWORDS_OPENING, *map(keywords_of, groups), *accounts, KEYWORDS_CLOSING])


def files() -> dict[Path, str]:
    return {
        ROOT / "docs" / "settings.md": page(),
        ROOT / "gp_backtrader" / "settings" / "keywords.py": keywords(),
    }


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, encoding="utf-8")
