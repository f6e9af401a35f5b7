"""The main chart: equity, drawdown, prices, votes and lots, on one time axis.

Beside Plotly's own keys, a trace has these for `timeline.js`:

    run         shown only while that record is chosen
    curve       shown only while that curve is ticked
    detail      shown only while the view has room for all the traces of that name
    instead_of  shown only while the detail of that name is not
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...model.forecast import BAND_SIGMAS
from ...prices.frame import COLUMNS
from ...research.backtest import Result, Traded
from ...study.study import Study
from ..curves import Curve, drawdown_pct, log_floor
from ..formats import price_decimals
from ..palette import GAIN, GREY, INK, LOSS, MUTED, tint
from ..thinning import thinned
from .plotting import Spec, axis, inert, layout, packed
from .trades import lots_held, trade_marks

_PANEL_HEIGHTS = {"equity": 230, "drawdown": 90, "prices": 290, "votes": 110, "lots": 70}
_PANEL_GAP = 52
_UPPER_PANELS = ("equity", "drawdown")  # The dates are repeated under these.
_DASHES = {"solid": "solid", "dashed": "dash", "dotted": "dot"}
_LONGEST_NAME = 36  # In a tooltip.


def timeline(
    curves: Sequence[Curve], records: Sequence[Traded], trades: Sequence[pd.DataFrame], points: int
) -> Spec:
    """`trades` are those to mark for each record, and `points` the most that a line may have."""
    study = records[0].study
    traces = _curve_traces(curves, points) + _price_traces(study, points)
    for at, record in enumerate(records):
        own = [_lots_trace(record, points), *trade_marks(trades[at])]
        if isinstance(record, Result):
            own = [*_forecast_traces(record, points), *own]
        traces += [trace | {"run": at} for trace in own]
    panels = [name for name in _PANEL_HEIGHTS if any(trace["panel"] == name for trace in traces)]
    for trace in traces:
        panel = trace.pop("panel")
        trace["xaxis"] = "x" if panel in _UPPER_PANELS else "x2"
        trace["yaxis"] = f"y{_suffix(panels.index(panel))}"
    return {
        "data": traces,
        "layout": _stacked(panels, study),
        "log_floor": log_floor(curves),
        "bar_length": np.median(np.diff(study.times) / np.timedelta64(1, "ms")),
    }


def forecast_band(run: Result) -> pd.DataFrame:
    """The `low` and `high` of each close's 95% band, as forecast at the bar before it."""
    study, forecasts = run.study, run.forecasts_of(run.study.markets[0])
    middle = _traded_bars(study)["close"] + forecasts["mean"]
    reach = BAND_SIGMAS * forecasts["std"]
    return pd.DataFrame({"low": middle - reach, "high": middle + reach}).shift().iloc[1:]


def _traded_bars(study: Study) -> pd.DataFrame:
    market = study.markets[0]
    return market.prices.iloc[slice(*market.span(study.period))]


def _curve_traces(curves: Sequence[Curve], points: int) -> list[Spec]:
    traces = []
    for at, curve in reversed(list(enumerate(curves))):
        name = curve.label[:_LONGEST_NAME] + "…" * (len(curve.label) > _LONGEST_NAME)
        style = {"color": curve.colour, "dash": _DASHES[curve.dash]}
        traces.append(_line("equity", name, thinned(curve.equity, points), **style) | {"curve": at})
        if curve.stats is not None:
            falls = _line("drawdown", name, thinned(drawdown_pct(curve.equity), points), **style)
            shade = tint(curve.colour, 0.3 / len(curves))
            traces.append(falls | {"curve": at, "fill": "tozeroy", "fillcolor": shade})
    return traces


def _price_traces(study: Study, points: int) -> list[Spec]:
    bars = _traded_bars(study)
    close = _line("prices", "Close", thinned(bars["close"], points), color=MUTED, width=1.1)
    if (bars["high"] == bars["low"]).all():
        return [close]
    ranges = _ribbon("Bar", thinned(bars[["low", "high"]], points), tint(GREY, 0.45))
    traces = [trace | {"instead_of": "candles"} for trace in (*ranges, close)]
    if len(bars) <= points:
        outline = {"color": GREY, "width": 1}
        candles = {
            "type": "candlestick",
            "name": "Bar",
            "panel": "prices",
            "detail": "candles",
            "x": packed(bars.index),
            "increasing": {"line": outline, "fillcolor": "white"},
            "decreasing": {"line": outline, "fillcolor": GREY},
        }
        traces.append(candles | {name: packed(bars[name]) for name in COLUMNS})
    return traces


def _forecast_traces(run: Result, points: int) -> list[Spec]:
    votes, settings = (
        thinned(run.forecasts_of(run.study.markets[0])["vote"], points),
        run.study.settings,
    )
    traces = _ribbon("Forecast", thinned(forecast_band(run), points), tint(GAIN, 0.13))
    traces.append(_line("votes", "Vote", votes, color=MUTED, width=1, shape="hv"))
    thresholds = [(settings.close_threshold, LOSS, "dot"), (settings.open_threshold, GAIN, "dash")]
    for threshold, colour, dash in thresholds:
        for level in (threshold, -threshold):
            ends = pd.Series(float(level), votes.index[[0, -1]])
            rule = _line("votes", "Threshold", ends, color=colour, dash=dash, width=1.2)
            traces.append(rule | {"hoverinfo": "skip"})
    return traces


def _lots_trace(record: Traded, points: int) -> Spec:
    lots = thinned(lots_held(record.trades), 2 * points)  # Each bar may have an entry and an exit.
    steps = _line("lots", "Lots", lots, color=GAIN, width=1, shape="hv")
    return steps | {"fill": "tozeroy", "fillcolor": tint(GAIN, 0.18), "hoverinfo": "skip"}


def _line(panel: str, name: str, values: "pd.Series[float]", **style: Any) -> Spec:
    return {
        "panel": panel,
        "name": inert(name),
        "x": packed(values.index),
        "y": packed(values),
        "mode": "lines",
        "line": {"width": 1.6} | style,
    }


def _ribbon(name: str, edges: pd.DataFrame, colour: str) -> list[Spec]:
    low, high = (_line("prices", f"{name} {end}", edges[end], width=0) for end in ("low", "high"))
    return [low, high | {"fill": "tonexty", "fillcolor": colour}]


def _stacked(panels: Sequence[str], study: Study) -> Spec:
    options: dict[str, Spec] = {
        "equity": {"hoverformat": ",.2f", "tickformat": ",.10~g", "zeroline": False},
        "drawdown": {"hoverformat": ",.1f", "ticksuffix": "%"},
        "prices": {
            "hoverformat": f".{price_decimals(study.markets[0].typical_price(study.period))}f"
        },
        "votes": {"zeroline": False},
        "lots": {"rangemode": "tozero"},
    }
    height = sum(_PANEL_HEIGHTS[name] + _PANEL_GAP for name in panels) - _PANEL_GAP
    axes, titles, top = {}, [], height
    for at, name in enumerate(panels):
        bottom = top - _PANEL_HEIGHTS[name]
        axes[f"yaxis{_suffix(at)}"] = axis(domain=[bottom / height, top / height], **options[name])
        titles.append(_title(name.capitalize(), top / height))
        top = bottom - _PANEL_GAP
    dates = axis(
        type="date",
        range=[str(pd.Timestamp(time)) for time in study.times[[0, -1]]],
        fixedrange=False,
        rangeslider={"visible": False},
        hoverformat="%Y-%m-%d"
        if pd.DatetimeIndex(study.times).is_normalized
        else "%Y-%m-%d %H:%M:%S",
        spikethickness=1,
        spikecolor=GREY,
    )
    axes["xaxis"] = dates | {"anchor": "y2"}
    axes["xaxis2"] = dates | {"anchor": f"y{len(panels)}", "matches": "x"}
    pointing = {"hovermode": "x unified", "hoverdistance": 10, "dragmode": "zoom"}
    return layout(height + 70, annotations=titles, **pointing, **axes)


def _title(text: str, level: float) -> Spec:
    place = {"xref": "paper", "yref": "paper", "x": 0, "y": level, "yanchor": "bottom"}
    return place | {"text": f"<b>{text}</b>", "showarrow": False, "font": {"color": INK}}


def _suffix(panel: int) -> str:
    """Plotly's axes are y, y2, y3 and so on."""
    return str(panel + 1) if panel else ""
