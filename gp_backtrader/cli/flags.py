"""Flags from the settings' definitions, and their values from text."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import click
from pydantic.fields import FieldInfo

from ..errors import InputError
from ..settings.account import AccountSettings
from ..settings.base import Group, allowed, choices
from ..settings.limits import MAX_AXIS_VALUES
from .signal_file import load_signal


class Flag(click.Option):
    """An option under a heading in `--help`. It is None unless given, so that we can tell."""

    def __init__(self, heading: str, *names: str, **details: Any) -> None:
        details["default"] = () if details.get("multiple") else None
        super().__init__(names, **details)
        self.heading = heading


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A signal's parameters are flags too, so it is loaded before the others are read."""
        words = [
            part for arg in args for part in (arg.split("=", 1) if arg.startswith("--") else [arg])
        ]
        if "--signal" in words[:-1] and any(param.name == "signal" for param in self.params):
            ctx.meta["signal"] = load_signal(words[words.index("--signal") + 1])
        return super().parse_args(ctx, args)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        params, signal = super().get_params(ctx), ctx.meta.get("signal")
        taken = {param.name for param in params}
        own = [name for name in (signal.parameters if signal else ()) if name not in taken]
        return [*params, *(Flag("Your signal", flag_name(name), name) for name in own)]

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
    """One value; a list for `a,b` and for the range `first:last:step`; a dict for `GBPJPY=2`."""
    if name in AccountSettings.model_fields and "=" in text:
        return by_symbol(name, text)
    if name == "leverage":  # Brokers write 1:100.
        text = re.sub(r"(?<![^, ])1:(?=[\d.]+ *(,|$))", "", text)
    values: list[str | None] = []
    for part in (part.strip() for part in text.split(",")):
        values += _range(name, part) if ":" in part else [None if part.lower() == "none" else part]
    return values if "," in text or ":" in text else values[0]


def by_symbol(name: str, text: str) -> dict[str, str]:
    pairs = [[side.strip() for side in part.rpartition("=")[::2]] for part in text.split(",")]
    if not all(symbol and value for symbol, value in pairs) or len(dict(pairs)) < len(pairs):
        raise InputError(
            f"write {flag_name(name)} with each symbol once, like GBPJPY=...,EURUSD=..."
        )
    return dict(pairs)


def _range(name: str, text: str) -> list[str]:
    try:
        # Decimals, so that 0.1:0.3:0.1 ends on 0.3.
        first, last, step = map(
            Decimal, text.split(":") if text.count(":") > 1 else [*text.split(":"), "1"]
        )
        count = int((last - first) // step) + 1 if step > 0 and last >= first else 0
        if count == 1 and (
            last > first or (step > last and step > 1)
        ):  # Such as MetaTrader's 10:20:60.
            count = 0
    except (ValueError, ArithmeticError):
        count = 0
    if not 0 < count <= MAX_AXIS_VALUES:
        raise InputError(
            f"{flag_name(name)} {text} is no range of 2 to {MAX_AXIS_VALUES:,} values; "
            "a range is first:last:step, with the step last, like 10:60:5"
        )
    return [f"{(first + step * place).normalize():f}" for place in range(count)]
