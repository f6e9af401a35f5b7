"""Putting a run's files in a folder, so that nothing else is lost and no two runs are mixed."""

import hashlib
import os
import signal
import tempfile
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from ...errors import InputError
from .run_file import RunFile, read_run_file

RUN_FILE = "run.json"


def _digest_of(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def replaceable(folder: Path, names: Collection[str], inputs: Collection[Path]) -> list[str]:
    """The files of an earlier run of ours, which a run that writes `names` will replace.

    It is an error if the folder cannot be written, or a name is that of any other file.
    """
    whole = folder.absolute()
    existing = next(path for path in (whole, *whole.parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"cannot write in {existing}; choose another folder")
    read = [name for name in {*names, *_listed_files(folder)} if _is_among(folder / name, inputs)]
    earlier = _unchanged_files(folder)
    ours = [name for name in earlier if name not in read]
    for name in (*names, *earlier) if names else ():
        if os.path.lexists(folder / name) and name not in ours:
            why = "this run reads it" if name in read else "no earlier run wrote it as it is"
            raise InputError(f"{folder / name} would be replaced, and {why}; choose another folder")
    return ours


def save_run(
    folder: Path, files: Mapping[str, bytes], stored: RunFile, inputs: Collection[Path]
) -> None:
    """Write `files` with a `run.json` that lists them, so that a later run knows them for ours."""
    digests = {name: _digest_of(content) for name, content in files.items()}
    text = stored.model_copy(update={"files": digests}).text(folder)
    _replace_run(folder, {**files, RUN_FILE: text.encode()}, inputs)


def _replace_run(folder: Path, files: Mapping[str, bytes], inputs: Collection[Path]) -> None:
    """All of `files` take the place of the earlier run's or, if anything fails, none does."""
    earlier = replaceable(folder, files, inputs)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=folder) as scratch:
        for name, content in files.items():
            Path(scratch, name).write_bytes(content)
        moves = [(folder / name, Path(scratch, f"{name}.old")) for name in earlier]
        moves += [(Path(scratch, name), folder / name) for name in files]
        with _ctrl_c_held():
            _move_all(moves)


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    for done, (source, target) in enumerate(moves):
        try:
            source.replace(target)
        except BaseException:  # On Windows, a file that a spreadsheet has open cannot be moved.
            for origin, moved in reversed(moves[:done]):
                moved.rename(origin)
            raise


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Ctrl-C takes effect only when the block has ended."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed = []
    usual = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if pressed:
        signal.raise_signal(signal.SIGINT)


def _listed_files(folder: Path) -> dict[str, str | None]:
    """Those that the folder's `run.json` lists, with their digests, and itself."""
    with suppress(InputError):
        listed = read_run_file(folder / RUN_FILE).files | {RUN_FILE: None}
        return {name: digest for name, digest in listed.items() if Path(name).name == name}
    return {}


def _unchanged_files(folder: Path) -> list[str]:
    return [
        name
        for name, digest in _listed_files(folder).items()
        if (folder / name).is_file()
        and (digest is None or digest == _digest_of((folder / name).read_bytes()))
    ]


def _is_among(path: Path, others: Collection[Path]) -> bool:
    return path.exists() and any(other.exists() and path.samefile(other) for other in others)
