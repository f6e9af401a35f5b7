"""Our settings as a MetaTrader 5 expert, and as its `.set` file."""

import re
import textwrap
from typing import Any, NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from .. import __version__
from ..arrays import Floats
from ..errors import InputError
from ..model.filter import Filter
from ..model.forecast import forecaster_for
from ..model.votes import path_of, rise_of
from ..settings.strategy import StrategySettings
from ..study.study import Study
from .inputs import BUILT_IN, TUNABLE, Input

WHAT_WAS_TESTED = (
    "This expert has not been compiled or run in MetaTrader. Its template was tested as C++, where "
    "it gave our votes and lots, against stand-ins for the standard library. Compare its trades in "
    "the tester with ours before it trades money."
)
_MONTH = 30 * 24 * 3600  # As `PeriodSeconds` has it.


class _Declared(NamedTuple):
    """An input, as the templates write it."""

    name: str
    kind: str
    text: str
    meaning: str | None


def require_exportable(study: Study) -> None:
    """Refuse, by name, whatever the expert could not do as we do."""
    settings = study.settings
    obstacles = {
        "several symbols (export each)": len(study.markets) > 1,
        "a signal or strategy in Python": study.signal is not None or study.has_own_strategy,
        "a kernel in Python": callable(settings.kernel),
        "learn": settings.learn,
        "trail_sigmas": settings.trail_sigmas > 0,
        "distances=atr": settings.distances == "atr",
        "a trail that is no whole number of pips": settings.trail % 1 > 0,
        "like_wizard=false": not settings.like_wizard,
    }
    if found := [name for name, is_there in obstacles.items() if is_there]:
        raise InputError(f"the expert cannot express {' or '.join(found)}; export without that")


def expert_source(study: Study) -> bytes:
    """The `.mq5` file of a study that `require_exportable` has passed."""
    settings, [market] = study.settings, study.markets
    model = forecaster_for(settings).model
    assert isinstance(model, Filter)
    path = path_of(model.weights, settings.vote)
    return _rendered(
        "expert.mq5",
        study,
        settings=settings,
        pip=market.terms.contract.pip,
        seconds=_MONTH if market.timeframe == "MN1" else int(market.step // np.timedelta64(1, "s")),
        path=path[-1:] if settings.vote == "probability" else path,
        atr_rise=rise_of(model.weights, settings.atr_rule),
        whitener=model.whitener[np.tril_indices(settings.past)],
        deviation=float(model.deviations[1, -1, 0]),
    ).encode("ascii")


def expert_set(study: Study) -> bytes:
    """Its `.set` file, encoded as MetaTrader 5 saves one."""
    return ("\ufeff" + _rendered("expert.set", study)).encode("utf-16-le")


def _rendered(template: str, study: Study, **content: Any) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        newline_sequence="\r\n",
    )
    environment.filters["table"] = _table
    return environment.get_template(template).render(
        content,
        version=__version__,
        symbol=_inert(study.symbols[0]),
        timeframe=study.markets[0].timeframe,
        tested=WHAT_WAS_TESTED,
        tunable=[_declared(*item, study.settings) for item in TUNABLE.items()],
        built_in=[_declared(*item, study.settings) for item in BUILT_IN.items()],
    )


def _declared(name: str, known: Input, settings: StrategySettings) -> _Declared:
    value, field = getattr(settings, known.setting), StrategySettings.model_fields[known.setting]
    is_whole = field.annotation is int or known.setting == "trail"  # As the library takes it.
    if field.annotation is float:
        value = int(value) if is_whole else float(value)
    text = _inert(str(value).lower() if value is None or isinstance(value, bool) else str(value))
    return _Declared(name, "int" if is_whole else "double", text, field.description)


def _inert(text: str) -> str:
    """With nothing that could end a comment, a string or a line, and so be read as code."""
    return re.sub(r"[^A-Za-z0-9 .+*()#^-]", "_", " ".join(text.split()))


def _table(numbers: Floats) -> str:
    """The items of an array in source code, with every digit."""
    items = [f"{number!r}," for number in numbers.ravel().tolist()]
    rows = (" ".join(items[first : first + 4]) for first in range(0, len(items), 4))
    return textwrap.indent("\r\n".join(rows).removesuffix(","), "  ")
