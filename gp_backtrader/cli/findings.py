"""What is known of settings that are about to be traded."""

import json
from typing import Any

from ..report import captions
from ..report.contents import HINDSIGHT
from ..report.json_output import as_json
from ..report.saved.run_file import RunFile
from ..research.baselines import by_year
from ..study.study import Study
from ..symbols import plain_name
from .request import Request
from .stored import differences

_NO_VERDICT = "No verdict is stored for these very settings, so any profit may be luck."
_NOUNS = {"run": "run", "optimize": "search", "walk-forward": "walk"}


def findings_on(request: Request, study: Study) -> list[str]:
    """The stored verdict or years, if they are of this very study; or else the years afresh."""
    stored, hindsight = request.stored, [HINDSIGHT] * request.has_hindsight(study.widest)
    if stored and _is_of(stored, study) and not differences(stored, request.market):
        opening = f"The stored {_NOUNS[stored.command]}, {stored.start} to {stored.end}, found:"
        # The verdict of a search or a walk allows for its own picking; a later run's years do not.
        return list(
            dict.fromkeys([opening, *stored.findings, *hindsight * (stored.command == "run")])
        )
    years = captions.years_sentence(f"On {' + '.join(study.symbols)}, it", by_year(study))
    return [years, *hindsight, _NO_VERDICT]


def _is_of(stored: RunFile, study: Study) -> bool:
    settings: dict[str, Any] = json.loads(as_json(study.fixed))
    return (
        bool(stored.findings)
        and list(map(plain_name, stored.symbol)) == list(map(plain_name, study.symbols))
        and stored.signal == (study.signal and study.signal.name)
        and stored.signal_fingerprint == (study.signal and study.signal.fingerprint)
        and stored.settings == settings
    )
