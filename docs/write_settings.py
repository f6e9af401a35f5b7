"""Write settings.md from the settings' definitions: `python docs/write_settings.py`."""

from pathlib import Path

from gp_backtrader.settings.account import NO_PAIR_DEFAULTS, AccountSettings
from gp_backtrader.settings.base import Group, allowed
from gp_backtrader.settings.research import SearchSettings, VerdictSettings, WalkSettings
from gp_backtrader.settings.strategy import (
    ExitSettings,
    ForecastSettings,
    SignalSettings,
    SizingSettings,
)

OPENING = """\
<!-- Written by write_settings.py from the definitions in gp_backtrader/settings. -->
# Settings

Each is a keyword in Python (`open_threshold=40`) and a flag (`--open-threshold 40`). The forecast,
signal, exit and sizing settings are also params of `GPVoteStrategy`, and can be swept. The
account's are params of `ForexCommInfo`, except `cash`, which is the broker's.

A setting that you give and that cannot matter gets a line in the output, and in `.notes`.
[Trading rules](trading.md) says exactly what each one does.
"""
GROUPS: tuple[type[Group], ...] = (
    ForecastSettings,
    SignalSettings,
    ExitSettings,
    SizingSettings,
    AccountSettings,
)
RESEARCH: tuple[type[Group], ...] = (SearchSettings, VerdictSettings, WalkSettings)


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


if __name__ == "__main__":
    Path(__file__).with_name("settings.md").write_text(page(), encoding="utf-8")
