"""Flags from the settings' definitions, and their values from text."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import click
from pydantic.fields import FieldInfo

from ..errors import InputError
from ..settings.base import Group, allowed, choices
from ..settings.limits import MAX_AXIS_VALUES


class Flag(click.Option):
    """An option under a heading in `--help`. It is None unless given, so that we can tell."""

    def __init__(self, heading: str, *names: str, **details: Any) -> None:
        super().__init__(names, default=None, **details)
        self.heading = heading


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for param in self.get_params(ctx):
            if record := param.get_help_record(ctx):
                sections.setdefault(getattr(param, "heading", "Output"), []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def command(group: click.Group, flags: Sequence[Flag]) -> Callable[[Any], click.Command]:
    return group.command(cls=Command, params=list(flags))


def flags_for(*groups: type[Group]) -> list[Flag]:
    return [
        _flag(str(group.__doc__), name, field)
        for group in groups
        for name, field in group.model_fields.items()
    ]


def flag_name(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def _flag(heading: str, name: str, field: FieldInfo) -> Flag:
    details: dict[str, Any] = {"metavar": "|".join(choices(field)) or "N"}
    if field.annotation is bool:  # Alone it means true, and it can still be a list.
        details = {"is_flag": False, "flag_value": "true", "metavar": "[BOOL]"}
    elif allowed(field) == "text":
        details["metavar"] = "TEXT"
    default = "" if field.default is None else f" [{field.default}]"
    return Flag(heading, flag_name(name), help=f"{field.description}{default}", **details)


def parse_values(name: str, text: str) -> Any:
    """One value, or a list for `a,b` and for the inclusive range `first:last:step`."""
    values: list[str | None] = []
    for part in (part.strip() for part in text.split(",")):
        values += _range(name, part) if ":" in part else [None if part.lower() == "none" else part]
    return values if "," in text or ":" in text else values[0]


def _range(name: str, text: str) -> list[str]:
    try:
        # Decimals, so that 0.1:0.3:0.1 ends on 0.3.
        first, last, step = map(
            Decimal, text.split(":") if text.count(":") > 1 else [*text.split(":"), "1"]
        )
        count = int((last - first) // step) + 1 if step > 0 and last >= first else 0
    except (ValueError, ArithmeticError):
        count = 0
    if not 0 < count <= MAX_AXIS_VALUES:
        raise InputError(
            f"{flag_name(name)} {text} is no range of 1 to {MAX_AXIS_VALUES:,} values; "
            "write first:last:step, rising, like 10:60:5"
        )
    return [f"{(first + step * place).normalize():f}" for place in range(count)]
