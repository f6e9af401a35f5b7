"""From a `.set` file to our settings."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from ..settings.strategy import StrategySettings
from ..wording import counted
from .inputs import KNOWN, NOT_FOLLOWED
from .set_lines import Line, read_lines


class SetFile(NamedTuple):
    settings: dict[str, Any]  # A swept one is a list.
    notes: list[str]


def read_set_file(path: Path, sweeps: bool = False, overridden: Collection[str] = ()) -> SetFile:
    """The settings in an expert's `.set` file, with notes on what we do not follow.

    Args:
        path: The file, in UTF-16 or UTF-8.
        sweeps: Whether an optimised input gives all its values, rather than its plain one.
        overridden: Settings that the user has given another way, and which are left out.
    """
    lines = read_lines(path)
    if not lines.keys() & KNOWN.keys():
        raise InputError(
            f"{path} has no input that we know, such as Signal_StopLevel; "
            "give the .set file of an expert from the wizard or from export"
        )
    settings: dict[str, Any] = {}
    notes = _unused_notes(path, lines)
    for name, line in lines.items():
        if name not in KNOWN:
            continue
        try:
            found, remarks = _read_input(name, line, sweeps, overridden)
            for setting in found.keys() & settings.keys():
                raise InputError(f"an earlier line sets {setting} too")
        except InputError as error:
            raise InputError(f"{path}, line {line.number}, {name}: {error}; mend it") from None
        settings |= found
        notes += [f"{name} {remark}." for remark in remarks]
    settings = {"like_wizard": True} | settings
    return SetFile({n: value for n, value in settings.items() if n not in overridden}, notes)


def _read_input(
    name: str, line: Line, sweeps: bool, overridden: Collection[str]
) -> tuple[dict[str, Any], list[str]]:
    """The settings that one input gives, and remarks on how it acts here."""
    setting, implied, twin, difference = KNOWN[name]
    if not line.is_whole:
        raise InputError("it is neither a value nor value||start||step||stop||Y or N")
    remarks = [difference] if difference else []
    plain = [each for each in (setting, twin) if each and each not in overridden]
    swept = {}
    if sweeps and line.is_optimised and setting in plain:
        steps = line.steps()
        plain.remove(setting)
        swept[setting] = _usable(setting, steps)
        if lost := len(steps) - len(swept[setting]):
            remarks.append(f"is swept without {counted(lost, 'value')} that {setting} cannot take")
        if twin in plain:
            remarks.append(f"is swept as {setting} alone: {twin} stays at {line.fields[0]}")
    return {**implied, **{each: _value(each, line.fields[0]) for each in plain}, **swept}, remarks


def _value(setting: str, text: str) -> Any:
    return StrategySettings.checked_value(setting, None if text == "none" else text)


def _usable(setting: str, steps: list[str]) -> list[Any]:
    values = []
    for text in steps:
        with suppress(InputError):
            values.append(_value(setting, text))
    return values or [_value(setting, steps[0])]  # Which says why none will do.


def _unused_notes(path: Path, lines: Mapping[str, Line]) -> list[str]:
    unused = [name for name in lines if name not in KNOWN]
    notes = [f"Inputs of {path.name} that are not used: {', '.join(unused)}."] if unused else []
    return notes + [
        f"{name} {effect}."
        for name, effect in NOT_FOLLOWED.items()
        if name in lines and (lines[name].is_optimised or lines[name].fields[0].strip("0."))
    ]
