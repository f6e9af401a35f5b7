"""The lines of a `.set` file, whatever expert it is for."""

import json
import re
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..settings.limits import MAX_AXIS_VALUES

_ASSIGNMENT = re.compile(r"(?:Inp_)?(?P<name>[^\s=,]+)(?:,(?P<part>[F123]))?\s*=\s*(?P<text>.*)")


class Line(NamedTuple):
    """An input's `fields` are its value alone, or its value, start, step, stop, and Y or N."""

    number: int
    fields: list[str]

    @property
    def is_whole(self) -> bool:
        return len(self.fields) == 1 or self.fields[4:] in (["Y"], ["N"])

    @property
    def is_optimised(self) -> bool:
        return self.fields[4:] == ["Y"]

    def steps(self) -> list[str]:
        """Every value from its start to its stop."""
        try:
            start, step, stop = map(Decimal, self.fields[1:4])  # So that 0.1 to 0.3 ends on 0.3.
            last = (stop - start) / step if stop != start else Decimal(0)
            if 0 <= last < MAX_AXIS_VALUES:
                return [f"{start + step * place:f}" for place in range(int(last) + 1)]
        except ArithmeticError:
            pass
        raise InputError(f"its start, step and stop give no 1 to {MAX_AXIS_VALUES:,} values")


def read_lines(path: Path) -> dict[str, Line]:
    """Each input's line, by its name less any `Inp_`."""
    lines: dict[str, Line] = {}
    ranges: dict[str, dict[str, str]] = {}
    for number, text in enumerate(map(str.strip, _decoded(path).split("\n")), 1):
        if not text or text.startswith(";"):
            continue
        if not (found := _ASSIGNMENT.fullmatch(text)):
            raise InputError(f"{path}, line {number}, is not Name=value; save the file again")
        name = found["name"]
        if found["part"]:
            ranges.setdefault(name, {})[found["part"]] = found["text"]
        elif name in lines:
            raise InputError(f"{path}, line {number}, sets {name:.60} again; keep one of the two")
        else:
            lines[name] = Line(number, [field.strip() for field in found["text"].split("||")])
    return {name: _with_range(line, ranges.get(name, {})) for name, line in lines.items()}


def _decoded(path: Path) -> str:
    try:
        content = path.read_bytes()
        return content.decode(json.detect_encoding(content))  # Which tells UTF-16 from UTF-8.
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path} is damaged, or not UTF-16 or UTF-8; save it again") from None


def _with_range(line: Line, parts: dict[str, str]) -> Line:
    """MetaTrader 4 adds `Name,F=1` if it is optimised, with the range as `Name,1=` to `Name,3=`."""
    if parts.get("F") != "1":
        return line
    return line._replace(fields=[line.fields[0], *(parts.get(part, "") for part in "123"), "Y"])
