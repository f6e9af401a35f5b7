"""`--signal file.py:name`: a user's function, loaded from its file."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import InputError
from ..settings.suggest import unknown


class SignalFile:
    """It holds the file's text, and so can be sent to workers that have no such file."""

    def __init__(self, path: Path, source: bytes, name: str) -> None:
        from ..study.signal import checked_signal  # Too slow to load for `--help`.

        self.path, self._source, self.__name__ = path, source, name
        self.fingerprint = f"sha256:{hashlib.sha256(source).hexdigest()}"
        self.parameters = checked_signal(self._function).defaults  # Its settings.

    def __call__(self, *arguments: Any, **settings: Any) -> Any:
        return self._function(*arguments, **settings)

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(self._function)

    @property
    def _function(self) -> Callable[..., Any]:
        names = {
            name: value for name, value in _run(self.path, self._source).items() if callable(value)
        }
        if self.__name__ not in names:
            raise unknown(f"function in {self.path.name}:", self.__name__, names)
        function: Callable[..., Any] = names[self.__name__]
        return function

    def typed(self, name: str, text: Any) -> Any:
        """A flag's text as a number or a truth value, unless the parameter's default is text."""
        default = self.parameters[name]
        if isinstance(text, list):
            return [self.typed(name, item) for item in text]
        if text is None or isinstance(default, str):
            return text
        if text.lower() in ("true", "false"):
            return text.lower() == "true"
        for kind in (float,) if isinstance(default, float) else (int, float):
            try:
                return kind(text)
            except ValueError:
                continue
        if isinstance(default, int | float):
            raise InputError(f"the signal's {name} must be like {default!r}, not {text!r:.60}")
        return text


def load_signal(text: str) -> SignalFile:
    file, _, name = text.rpartition(":")
    if not (file and name.isidentifier()):
        raise InputError("--signal takes a file and a function in it, like ideas.py:with_the_trend")
    path = Path(file).expanduser().absolute()
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    return SignalFile(path, source, name)


@cache
def _run(path: Path, source: bytes) -> dict[str, Any]:
    """The file's names. It can import its neighbours, and its `__main__` part is not run."""
    module = sys.modules[f"_signal_{path.stem}"] = ModuleType(f"_signal_{path.stem}")
    module.__file__ = str(path)
    sys.path.append(str(path.parent))
    exec(compile(source, path, "exec"), vars(module))
    return vars(module)
