"""The main chart: the account's panels and then a symbol's, on one time axis.

Beside Plotly's own keys, a trace has these for `timeline.js`:

    panel       the name of its panel
    run         shown only while that run is chosen
    symbol      shown only while that symbol is chosen
    curve       shown only while that curve is ticked
    detail      shown only while the view has room for all the traces of that name
    instead_of  shown only while the detail of that name is not
    thinned     it lacks some bars, so a close view shows its points, and no line

Its columns of numbers are places in `arrays`, since many traces have the same times.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...engines.workers import single_threaded_blas
from ...prices.frame import COLUMNS
from ...research.backtest import Traded
from ...research.walk_forward import WalkForward
from ...study.study import Study
from ..curves import Curve, log_floor
from ..formats import price_decimals
from ..palette import GREY, INK
from . import traces
from .forecasts import legs_of, traded_forecasts
from .limits import Limits
from .plotting import Spec, axis, inert, layout, packed
from .traces import tagged
from .trades import trade_marks


class Panel(NamedTuple):
    """`timeline.js` fills in the title with the chosen run and symbol."""

    title: str
    height: int
    options: Spec


_ACCOUNT_PANELS = {
    "equity": Panel("Equity", 230, {"hoverformat": ",.2f", "zeroline": False}),
    "drawdown": Panel("Drawdown", 90, {"hoverformat": ",.1f", "ticksuffix": "%"}),
}
_PANELS = _ACCOUNT_PANELS | {
    "prices": Panel("{symbol} prices: {run}", 290, {}),
    "votes": Panel("Votes: {run}", 90, {"zeroline": False}),
    "atr": Panel("ATR: {run}", 60, {"hoverformat": ",.3r", "nticks": 4}),
    "rise": Panel("Forecast rise of ATR: {run}", 60, {"hoverformat": "+,.3r", "nticks": 4}),
    "lots": Panel("Lots: {run}", 60, {"rangemode": "tozero", "nticks": 4}),
}
_PANEL_GAP = 34
_DATES_GAP = 26  # More, under a panel that has the dates.


def timeline(
    curves: Sequence[Curve], runs: Sequence[Traded], shown: Sequence[pd.DataFrame], limits: Limits
) -> Spec:
    """`shown` are the trades to mark for each run. The runs' curves come first."""
    study, marks = runs[0].study, []
    data = _market_traces(study, limits)
    for at, curve in reversed(list(enumerate(curves))):
        data += tagged(traces.curve_traces(curve, limits.equity, 0.3 / len(curves)), curve=at)
    for at, (run, trades) in enumerate(zip(runs, shown, strict=True)):
        own, own_marks = _run_traces(run, trades, limits)
        data += tagged(own, run=at)
        data += tagged(traces.worst_fall_traces(curves[at]), run=at, curve=at)
        marks.append(own_marks)
    return {
        **_pooled(data),
        "trades": marks,
        "layout": _stacked(study),
        "panels": list(_PANELS),
        "runs": [curve.label for curve in curves[: len(runs)]],
        "symbols": [
            {
                "name": market.symbol,
                "decimals": price_decimals(market.typical_price(study.period)),
                "bar_length": market.step / np.timedelta64(1, "ms"),
            }
            for market in study.markets
        ],
        "folds": _fold_spans(runs[0]),
        "log_floor": log_floor(curves),
    }


def _market_traces(study: Study, limits: Limits) -> list[Spec]:
    data = []
    for place, market in enumerate(study.markets):
        bars = market.prices.iloc[slice(*market.span(study.period))]
        data += tagged(traces.price_traces(bars, limits.prices), symbol=place)
    return data


def _run_traces(run: Traded, trades: pd.DataFrame, limits: Limits) -> tuple[list[Spec], Spec]:
    """Its lines, and the marks of its trades."""
    legs, rows = legs_of(run), run.ledger.trade_rows[["symbol", "entry_time", "exit_time", "lots"]]
    with single_threaded_blas():  # On a busy machine its threads are ten times as slow.
        forecasts = [traded_forecasts(legs, market) for market in run.study.markets]
    data = traces.threshold_traces(legs)
    for place, frame in enumerate(forecasts):
        lots = traces.lots_trace(rows[rows["symbol"] == place], limits.forecasts)
        data += tagged([*traces.forecast_traces(frame, limits.forecasts), lots], symbol=place)
    if isinstance(run, WalkForward):
        data += tagged([traces.fold_marks(run.equity, legs, list(run.study.grid.axes))], curve=0)
    return data, trade_marks(trades, legs, forecasts)


def _fold_spans(run: Traded) -> Spec | None:
    if not isinstance(run, WalkForward):
        return None
    return {name: packed(run.folds[name]) for name in ("start", "end")}


def _pooled(data: list[Spec]) -> Spec:
    places: dict[tuple[Any, ...], int] = {}
    for trace in data:
        for name in trace.keys() & {"x", "y", *COLUMNS}:
            trace[name] = places.setdefault(tuple(trace[name].items()), len(places))
    return {"data": data, "arrays": [dict(items) for items in places]}


def _stacked(study: Study) -> Spec:
    """The dates are under the account's panels, under the prices, and at the foot."""
    tops, bottoms, level = [], [], 0
    for name, panel in _PANELS.items():
        tops.append(level)
        bottoms.append(level + panel.height)
        level = bottoms[-1] + _PANEL_GAP + _DATES_GAP * (name in ("drawdown", "prices"))
    height, axes, titles = bottoms[-1], {}, []
    for at, panel in enumerate(_PANELS.values()):
        domain = [1 - bottoms[at] / height, 1 - tops[at] / height]
        axes[f"yaxis{at + 1 if at else ''}"] = axis(domain=domain, **panel.options)
        titles.append(_title(panel.title, domain[1]))
    axes["xaxis"] = _dates(study) | {"anchor": "y2"}
    axes["xaxis2"] = _dates(study) | {"anchor": "y3", "matches": "x"}
    axes["xaxis3"] = _dates(study) | {"anchor": f"y{len(_PANELS)}", "matches": "x"}
    pointing = {"hovermode": "x unified", "hoverdistance": 10, "dragmode": "zoom"}
    return layout(height + 70, annotations=titles, **pointing, **axes)


def _dates(study: Study) -> Spec:
    return axis(
        type="date",
        range=[str(pd.Timestamp(time)) for time in study.times[[0, -1]]],
        fixedrange=False,
        rangeslider={"visible": False},
        hoverformat="%Y-%m-%d" if study.has_bare_dates else "%Y-%m-%d %H:%M:%S",
        spikethickness=1,
        spikecolor=GREY,
    )


def _title(text: str, level: float) -> Spec:
    place = {"xref": "paper", "yref": "paper", "x": 0, "y": level}
    look = {"xanchor": "left", "yanchor": "bottom", "showarrow": False, "font": {"color": INK}}
    return place | look | {"text": f"<b>{inert(text)}</b>"}
