"""Where a command's answer goes: the terminal or JSON, and a folder."""

import itertools
import os
import re
import shlex
from collections.abc import Collection
from datetime import datetime
from pathlib import Path

from ..errors import InputError
from ..report import console
from ..report.json_output import Summary, as_json
from ..report.saved.folder import replaceable
from .request import Request

_RESULTS = "gp-results"


def show(request: Request, view: console.View) -> None:
    if not request.options.get("json"):
        console.show(view)


def show_json(request: Request, summary: Summary) -> None:
    if request.options.get("json"):
        console.show_text(as_json(summary))


def finish(request: Request, folder: Path, summary: Summary) -> None:
    show_json(request, summary | {"folder": str(folder)})
    show(request, [console.line(""), console.line(f"Saved in {folder}; open report.html there.")])


def check_folder(request: Request, names: Collection[str]) -> None:
    """Whether files of these names can be saved. Ask before the work, so that none is lost."""
    if (out := request.options.get("out")) == "":
        raise InputError("--out needs a folder's name; write . for this one")
    try:
        replaceable(Path(out or _RESULTS), names if out else (), request.inputs)
    except InputError as error:
        raise InputError(f"{error} with --out") from None


def folder_for(request: Request) -> Path:
    """The one that `--out` names, or else one that no other run has had."""
    if "out" in request.options:
        return Path(request.options["out"])
    name = f"{request.command}-{datetime.now():%Y%m%d-%H%M%S}"
    for attempt in itertools.count(1):
        folder = Path(_RESULTS, name if attempt == 1 else f"{name}-{attempt}")
        try:
            folder.mkdir(parents=True)
            break
        except FileExistsError:
            continue
    return folder


def quoted(word: str) -> str:
    """For a printed command. Double quotes suit bash, cmd and PowerShell alike, unless the word
    has a character that one of them would act on even there.
    """
    if re.fullmatch(r"[\w./:-]+", word):
        return word
    if not re.search(r'[$`"%!\\\n]', word):
        return f'"{word}"'
    return "'" + word.replace("'", "''") + "'" if os.name == "nt" else shlex.quote(word)
