"""The commands that put one choice of settings to use. Each returns its exit status."""

import math
from typing import Any

import numpy as np

from ..engines.choice import quickest_engine
from ..errors import InputError
from ..report import order_text
from ..report.contents import RunsReport
from ..research.backtest import run_backtest
from ..research.todays_order import todays_order
from ..study.checks import checked_study
from ..study.study import Study
from ..wording import value_text
from . import output
from .findings import findings_on
from .flags import flag_name
from .request import Request, read_request


def order(flags: dict[str, Any]) -> int:
    balance = flags["balance"]
    if balance is not None and not 0 < balance < math.inf:
        raise InputError(f"--balance must be an amount above 0, not {balance:g}")
    request = read_request("order", flags)
    study = _only_study(request)
    today = todays_order(study, balance, np.datetime64("now", "us"))
    findings = findings_on(request, study)
    output.show(request, order_text.order_view(today, findings, request.notes))
    output.show_json(request, order_text.order_summary(today, findings, request.notes))
    return 0


def export(flags: dict[str, Any]) -> int:
    from ..metatrader.expert import require_exportable  # Spares `order` the loading of Jinja.
    from ..report import exported

    request = read_request("export", flags)
    output.check_folder(request, exported.EXPORTED_FILES)
    study = _only_study(request, like_wizard=True)
    require_exportable(study)
    result = run_backtest(study, quickest_engine(study, study.bars))
    report = RunsReport([result], years=False, background=request.background(study))
    findings, folder = findings_on(request, study), output.folder_for(request)
    exported.save_export(folder, report, findings)
    output.show(request, exported.export_view(folder, report, findings))
    output.show_json(request, exported.export_summary(folder, report, findings))
    return 0


def _only_study(request: Request, **defaults: Any) -> Study:
    for name, values in request.grid.items():
        if len(values) > 1:
            listed = ", ".join(map(value_text, values[:4])) + ", ..." * (len(values) > 4)
            raise InputError(
                f"{request.command} takes one {name}, not {listed}; "
                f"choose it with {flag_name(name)}"
            )
    lone = {name: value for name, [value] in request.grid.items()}
    return checked_study(axes={}, settings=defaults | request.fixed | lone, **request.market)
