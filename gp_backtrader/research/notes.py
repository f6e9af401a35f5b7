"""What a result assumed, and what else its reader should know."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..ledger import Ledger
from ..prices.frame import stamp
from ..rules.money import rate_at
from ..settings.account import SPREAD_SHARE
from ..settings.idle import idle_settings
from ..study.market import Market
from ..study.study import Study
from ..symbols import as_pair
from ..wording import counted, significant

_ALIKE = 1.1  # Multiples of the equity that differ by less are told as one.


def assumptions(runs: Sequence[tuple[Study, Ledger]]) -> str:
    """One line on the costs and the size of a position, in runs that are shown together."""
    markets = [(study, market) for study, _ in runs for market in study.markets]
    accounts = [market.account for _, market in markets]
    commission = _figures(account.commission for account in accounts)
    slippage = _figures(account.slippage for account in accounts)
    costs = [
        f"spread {_spread(markets)}",
        *([f"slippage {slippage}"] if slippage != "0" else []),
        "no commission" if commission == "0" else f"commission {commission} a lot a side",
        _swap([market for _, market in markets]),
    ]
    multiples = [multiple for run in runs if (multiple := _equity_multiple(*run)) > 0]
    if not multiples:
        return f"Assumed: {', '.join(costs)}."
    if max(multiples) < _ALIKE * min(multiples):
        multiples = [max(multiples)]
    times = _figures(float(f"{multiple:.2g}") for multiple in multiples)
    return f"Assumed: {', '.join(costs)}; a full position is worth {times} times the equity."


def _figures(values: Iterable[float]) -> str:
    """`2`, or `1 to 4`."""
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(significant(value, 4) for value in (ordered[0], ordered[-1])))


def _spread(markets: Sequence[tuple[Study, Market]]) -> str:
    in_pips = [market.account.spread for _, market in markets if market.account.spread is not None]
    parts = [f"{_figures(in_pips)} pips"] if in_pips else []
    if len(in_pips) < len(markets):
        parts.append(f"{SPREAD_SHARE:.2%} of the price")
    widest = []
    for study, market in markets:
        traded, contract = slice(*market.span(study.period)), market.terms.contract
        own = market.spreads[traded]
        if (
            own > (contract.spread + contract.spread_share * market.ohlc[3][traded]) * 1.000001
        ).any():
            widest.append(own.max() / contract.pip)
    if widest:
        parts.append(f"the bar's own if wider (up to {significant(max(widest), 3)} pips)")
    return " or ".join(parts)


def _swap(markets: Sequence[Market]) -> str:
    if not any(market.terms.swaps for market in markets):
        return "no swap"
    sides = [
        _figures(
            pips
            for market in markets
            for pips in (market.terms.swaps[side].pips if market.terms.swaps else [0])
        )
        for side in (0, 1)
    ]
    return f"swap {sides[0]} long and {sides[1]} short"


def _equity_multiple(study: Study, ledger: Ledger) -> float:
    """The median worth of a lot that was not cut, over the equity before it; 0 with no trades."""
    multiples: list[Floats] = []
    for place, market in enumerate(study.markets):
        rows, contract = ledger.trade_rows, market.terms.contract
        trades = rows[(rows["symbol"] == place) & ~rows["lot_cut"]]
        span, times, prices = market.span(study.period), trades["entry_time"], trades["entry_price"]
        bars = market.times[slice(*span)].searchsorted(times).clip(max=span.bars - 1)
        rates = rate_at(contract, prices, market.listed_rates(span)[bars])
        equity = ledger.values[(ledger.times.searchsorted(times) - 1).clip(0)]
        multiples.append(trades["lots"] * contract.contract_size * prices * rates / equity)
    each = np.concatenate(multiples)
    return float(np.median(each)) if len(each) else 0.0


def lot_limit_notes(study: Study, ledger: Ledger) -> list[str]:
    """A line if `lot_min` or `lot_max` overrode the base lot, and so changed the risk."""
    rows, accounts = ledger.trade_rows, [market.account for market in study.markets]
    least = np.array([account.lot_min for account in accounts])[rows["symbol"]]
    most = np.array([account.lot_max or np.inf for account in accounts])[rows["symbol"]]
    base, lots = rows["base_lot"], rows["lots"]
    limits = {
        "lot_min raised": ((base < least) & (lots == least), "more"),
        "lot_max lowered": ((base > most) & (lots == most), "less"),
    }
    return [
        f"{what} the lot of {overridden.sum():,} of the {counted(len(rows), 'trade')}, "
        f"so they risked {how} than the sizing asked for."
        for what, (overridden, how) in limits.items()
        if overridden.any()
    ]


def study_notes(study: Study) -> list[str]:
    """Lines on what was assumed of the symbols, and on dates that were narrowed."""
    lines = [_contract_note(market) for market in study.markets if as_pair(market.symbol) is None]
    (begins, ends), (first, last) = study.dates, (pd.Timestamp(time) for time in study.asked)
    if study.times[0] > first:
        whose = "of every symbol " * (len(study.markets) > 1)
        lines.append(
            f"Results begin at {begins}, not {stamp(first)}: "
            f"the first {study.warm_up} bars {whose}warm up."
        )
    if study.times[-1] < last:
        shortest = min(study.markets, key=lambda market: market.times[-1])
        lines.append(f"Results end at {ends}, not {stamp(last)}, as {shortest.symbol} does.")
    steps = [market.step for market in study.markets]
    if max(steps) > 1.5 * min(steps):
        lines.append(
            "The time frames differ, and a bar counts from the time that labels it, so the "
            "equity, which sizes and margins the other symbols' trades, takes in a long bar's "
            "close early. To rule that out, use one timeframe, or fixed lots and ample cash."
        )
    return lines


def _contract_note(market: Market) -> str:
    account = market.account
    return (
        f"{market.symbol} is no currency pair, so it trades with contract_size="
        f"{account.contract_size:g}, leverage={account.leverage:g} and pip={account.pip:g}."
    )


def idle_in_grid(study: Study) -> dict[str, str]:
    """A line for each setting that was fixed or swept, but can matter to no combination."""
    values = study.values
    # These forecasts of changes only ever rise or fall, and so vote 100 or -100.
    monotonic = set(values["horizon"]) == {2} or all(
        kernel in ("linear", "ou") for kernel in values["kernel"]
    )
    return idle_in(study, graded_votes=set(values["vote"]) != {"changes"} or not monotonic)


def idle_in(study: Study, graded_votes: bool) -> dict[str, str]:
    """As `idle_settings`, allowing for what a subclass or a signal may do with the votes."""
    signals = study.signal.defaults if study.signal else {}
    given = [name for name in (*study.given, *study.grid.axes) if name not in signals]
    graded = graded_votes or study.has_own_strategy or study.signal is not None
    return idle_settings(given, study.values, graded)
