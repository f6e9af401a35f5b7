"""How much a page may hold. These keep it under 15 MB, of which Plotly is 5."""

from typing import NamedTuple

from ...study.study import Study

HEAT_MAP_CELLS = 60_000
_POINTS_A_LINE = 12_000
_EQUITY_POINTS, _PRICE_VALUES, _FORECAST_POINTS = 36_000, 200_000, 36_000
_TRADES, _TRADES_IN_A_NOTEBOOK = 6_000, 500


class Limits(NamedTuple):
    """The most points in one line of each kind, and the most trades of one run."""

    equity: int
    prices: int
    forecasts: int
    trades: int


def limits_for(study: Study, runs: int, curves: int, in_notebook: bool) -> Limits:
    symbols = len(study.markets)
    values_a_time = int(sum(2 + 3 * (m.ohlc[1] != m.ohlc[2]).any() for m in study.markets))
    return Limits(
        equity=min(_POINTS_A_LINE, _EQUITY_POINTS // curves),
        prices=min(_POINTS_A_LINE, _PRICE_VALUES // values_a_time),
        forecasts=min(_POINTS_A_LINE, _FORECAST_POINTS // (runs * symbols)),
        trades=(_TRADES_IN_A_NOTEBOOK if in_notebook else _TRADES) // runs,
    )


def thinned_panels(study: Study, limits: Limits) -> list[str]:
    bars = max(market.span(study.period).bars for market in study.markets)
    excess = {
        "equity": len(study.times) > limits.equity,
        "prices": bars > limits.prices,
        "forecasts": bars > limits.forecasts,
    }
    return [name for name, is_thinned in excess.items() if is_thinned]
