"""What to do at the latest close: a replay of the past says what is held, and what comes next."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..engines.choice import quickest_engine
from ..last_close import LastClose, next_orders
from ..prices.span import Period, Span
from ..rules.money import rate_at
from ..study.market import Market
from ..study.study import Study
from .backtest import Result, run_backtest
from .bar_age import BarAge, bar_age
from .resizing import Reading, resized

# A simulated account stands for a real one while neither is more than this many times the other.
_MOST_DRIFT = 2


class SymbolsOrder(NamedTuple):
    last: LastClose
    reading: Reading
    age: BarAge


@dataclass(frozen=True)
class TodaysOrder:
    """`study` is what was asked, and `replay` the backtest that answers it, perhaps from later."""

    study: Study
    replay: Result
    balance: float | None  # The real account's equity, if it was given.
    symbols: list[SymbolsOrder]

    @property
    def equity(self) -> float:
        """That for which the lots are sized."""
        return self.balance or float(self.replay.ledger.values[-1])

    @property
    def orders(self) -> pd.DataFrame:
        """As `Result.next_orders`."""
        return next_orders(symbol.last for symbol in self.symbols)


def todays_order(study: Study, balance: float | None, now: np.datetime64) -> TodaysOrder:
    """The orders at the study's last close.

    Args:
        study: One combination of settings.
        balance: A real account's equity, to size the lots for. If None, the simulated one's is.
        now: The time in UTC, from which the bars' ages are measured.
    """
    replay = _replay(study, balance)
    last_closes = list(replay.ledger.last_closes)
    readings = [_reading(replay, market) for market in study.markets]
    if balance is not None:
        simulated = float(replay.ledger.values[-1])
        last_closes = resized(last_closes, readings, study.settings, simulated, balance)
    symbols = [
        SymbolsOrder(last, reading, bar_age(reading.market, reading.time, now))
        for last, reading in zip(last_closes, readings, strict=True)
    ]
    return TodaysOrder(study, replay, balance, symbols)


def _replay(study: Study, balance: float | None) -> Result:
    """All the bars or, if their account is unfit, the later half of them, and so on."""
    latest_start = min(market.times[market.span(study.period).stop - 1] for market in study.markets)
    engine, stretch = quickest_engine(study, study.bars), study.on(study.period, balance)
    while True:
        result, middle = run_backtest(stretch, engine), stretch.times[len(stretch.times) // 2]
        if _is_fit(result, balance) or len(stretch.times) < 3 or middle > latest_start:
            return result
        stretch = stretch.on(Period(middle, study.period.last))


def _is_fit(result: Result, balance: float | None) -> bool:
    """An account that has dwindled skips entries, and cuts losses, that a real one would not."""
    stats = result.stats
    growth = stats["final_equity"] / result.study.cash
    skips = stats["skipped_entries"] or any(last.is_skipped for last in result.ledger.last_closes)
    if stats["ruined"] or (skips and growth < 1):
        return False
    return balance is None or bool(1 / _MOST_DRIFT <= growth <= _MOST_DRIFT)


def _reading(replay: Result, market: Market) -> Reading:
    bar = market.span(replay.study.period).stop - 1
    time, close = market.times[bar], float(market.ohlc[3][bar])
    at_close = replace(replay, study=replay.study.on(Period(time, time)))
    listed_rate = float(market.listed_rates(Span(bar, bar + 1))[0])
    return Reading(
        market,
        time,
        close,
        rate_at(market.terms.contract, close, listed_rate),
        float(at_close.forecasts_of(market)["vote"].iloc[-1]),
        bool(at_close.atr_forecasts_of(market)["rises"].iloc[-1]),
    )
