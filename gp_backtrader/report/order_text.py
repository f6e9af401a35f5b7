"""Today's order, in words and as data."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..last_close import Ticket, next_orders
from ..prices.frame import stamp
from ..research.notes import idle_in, study_notes
from ..research.todays_order import SymbolsOrder, TodaysOrder
from ..rules.lots import share_kept
from ..settings.strategy import StrategySettings
from ..wording import counted, label_of
from .console import View, line
from .formats import price_decimals, provenance, repairs, sources
from .json_output import Summary

_EXIT_CAUSES = {"vote": "the vote is against it", "loss_cut": "its loss has passed loss_cut"}


def order_view(today: TodaysOrder, findings: Sequence[str], notes: Sequence[str]) -> View:
    """`findings` tell how these settings have done, and `notes` are the command's own."""
    study = today.study
    chosen = label_of({"kernel": study.settings.kernel} | study.given)
    view: View = [*map(line, provenance(study.prices)), line(f"Settings: {chosen}.")]
    view += [line(warning, "bold red") for warning in _age_warnings(today.symbols)]
    for symbol in today.symbols:
        view += [line(""), line(_heading(symbol), "bold"), line(f"  {_assumed(symbol)}")]
        view += [line(f"  {text}", "bold") for text in _instructions(symbol, study.settings)]
        view += [line(f"  {text}") for text in [_lot_reason(symbol, today)] if text]
    view += [line(""), *(line(note, "yellow") for note in [*notes, *_notes(today)])]
    return [*view, *(line(finding, "bold") for finding in findings)]


def order_summary(today: TodaysOrder, findings: Sequence[str], notes: Sequence[str]) -> Summary:
    """The same, for `--json`."""
    study = today.study
    return {
        "orders": today.orders,
        "symbols": [_symbol_summary(symbol, today) for symbol in today.symbols],
        "equity": today.equity,
        "is_simulated_equity": today.balance is None,
        "replayed_from": today.replay.study.dates[0],
        "settings": study.fixed,
        "source": sources(study.prices),
        "repairs": repairs(study.prices),
        "findings": findings,
        "notes": [*_age_warnings(today.symbols), *notes, *_notes(today)],
    }


def _symbol_summary(symbol: SymbolsOrder, today: TodaysOrder) -> Summary:
    last, reading, age = symbol
    return {
        "symbol": last.symbol,
        "timeframe": reading.market.timeframe,
        "time": pd.Timestamp(reading.time),
        "age": age._asdict(),
        "close": reading.close,
        "vote": reading.vote,
        "position": _ticket_summary(last.position),
        "waiting": _ticket_summary(last.waiting),
        "exit_reason": last.exit_reason,
        "is_skipped": last.is_skipped,
        "base_lot": last.base_lot,
        "losses": last.losses,
        "atr_rises": reading.atr_rises,
        "lot_reason": _lot_reason(symbol, today),
    }


def _ticket_summary(ticket: Ticket | None) -> dict[str, Any] | None:
    if ticket is None:
        return None
    return {"side": ticket.side, **ticket._asdict(), "lots": abs(ticket.lots)}


def _heading(symbol: SymbolsOrder) -> str:
    last, reading, age = symbol
    when = "which may still be open" if age.hours < 0 else f"{_duration(age.hours)} ago"
    return (
        f"{last.symbol} closed at {_price(symbol, reading.close)} on the "
        f"{reading.market.timeframe} bar of {stamp(reading.time)}, {when}. "
        f"The vote is {reading.vote:+z.4g}."
    )


def _duration(hours: float) -> str:
    if hours < 2:
        return counted(int(60 * hours), "minute")
    return counted(int(hours), "hour") if hours < 48 else counted(int(hours / 24), "day")


def _price(symbol: SymbolsOrder, price: float) -> str:
    """To a tenth of a pip, as levels are set, and further if the price itself is that small."""
    pip, close = symbol.reading.market.account.pip, symbol.reading.close
    decimals = max(1 - math.floor(math.log10(pip)), 0)
    return f"{price:.{price_decimals(close) if pip > close / 100 else decimals}f}"


def _lots(lots: float) -> str:
    return np.format_float_positional(abs(lots), precision=8, min_digits=2)


def _levels(symbol: SymbolsOrder, ticket: Ticket) -> str:
    levels = {"stop": ticket.stop, "target": ticket.target}
    return "".join(f", {name} {_price(symbol, at)}" for name, at in levels.items() if at > 0)


def _assumed(symbol: SymbolsOrder) -> str:
    position, waiting = symbol.last.position, symbol.last.waiting
    if not (ticket := position or waiting):
        return "This assumes no position."
    what = f"a {ticket.side}" if position else f"no position, and a waiting {ticket.side} entry"
    size = f"{_lots(ticket.lots)} lots at {_price(symbol, ticket.price)}"
    return f"This assumes {what} of {size}{_levels(symbol, ticket)}."


def _instructions(symbol: SymbolsOrder, settings: StrategySettings) -> list[str]:
    last = symbol.last
    lines = []
    for order in next_orders([last]).to_dict("records"):
        if order["action"] == "cancel":
            lines.append(f"Cancel the waiting {order['side']} entry.")
        elif order["action"] == "close":
            cause = _EXIT_CAUSES[str(last.exit_reason)]
            lines.append(f"Close the {order['side']} at market: {cause}.")
        elif order["action"] == "move_stop":
            lines.append(f"Move the stop to {_price(symbol, order['stop'])}.")
        elif last.entry:
            lines.append(_entry(symbol, last.entry, settings))
    if last.is_skipped:
        lines.append(
            "Skip the entry that the vote asks for: the equity cannot margin its lot"
            + (", or its stop is at its own price." if settings.risk else ".")
        )
    return lines or ["Nothing to do."]


def _entry(symbol: SymbolsOrder, entry: Ticket, settings: StrategySettings) -> str:
    deal = f"{'Buy' if entry.lots > 0 else 'Sell'} {_lots(entry.lots)} lots"
    if math.isnan(entry.price):
        return f"{deal} at market{_levels(symbol, entry)}."
    kind = "limit" if settings.entry_offset > 0 else "stop"
    lasts = f"for {counted(settings.expiry, 'bar')}" if settings.expiry else "until cancelled"
    price = _price(symbol, entry.price)
    return f"{deal} by a {kind} order at {price}{_levels(symbol, entry)}, good {lasts}."


def _lot_reason(symbol: SymbolsOrder, today: TodaysOrder) -> str | None:
    last, reading, _ = symbol
    if last.entry is None:
        return None
    settings, account = today.study.settings, reading.market.account
    kept = share_kept(last.losses, settings.decrease_factor, reading.atr_rises)
    parts = [f"The base lot is {_lots(last.base_lot)}, {_base_rule(today)}"]
    if settings.decrease_factor:
        parts.append(_cut(int(last.losses), kept, settings))
    if last.base_lot * kept < account.lot_min * (1 - 1e-9):
        parts.append(f"lot_min raises it to {_lots(account.lot_min)}")
    elif account.lot_max and last.base_lot * kept > account.lot_max:
        parts.append(f"lot_max lowers it to {_lots(account.lot_max)}")
    return "; ".join(parts) + "."


def _base_rule(today: TodaysOrder) -> str:
    settings = today.study.settings
    if settings.lots:
        return "as fixed by lots"
    if settings.risk:
        return f"which loses up to {settings.risk:g}% of the equity at its stop"
    share = settings.percent / len(today.symbols)
    whole = "free margin" if settings.like_wizard else "equity"
    return f"for a margin of {share:.3g}% of the {whole}"


def _cut(losses: int, kept: float, settings: StrategySettings) -> str:
    if not losses:
        return "no loss cuts it"
    count = "1 loss" if losses == 1 else f"{losses} losses"
    if kept == 1:
        return f"it is not cut for {count}, as ATR is not forecast to rise"
    why = "" if settings.atr_rule == "always" else ", as ATR is forecast to rise"
    return f"it is cut by {min(1 - kept, 1):.0%} for {count}{why}"


def _notes(today: TodaysOrder) -> list[str]:
    study = today.study
    # A late start matters to a backtest's figures, but not to its last bar, so it goes untold.
    as_begun = replace(study, asked=study.asked._replace(first=study.times[0]))
    idle = idle_in(study, graded_votes=True).values()
    return [*study_notes(as_begun), *idle, *_account_notes(today)]


def _account_notes(today: TodaysOrder) -> Iterator[str]:
    study, since = today.study, today.replay.study.dates[0]
    equity = f"{today.equity:,.2f} {study.currency or ''}".strip()
    if today.balance is None:
        yield (
            f"Lots are for a simulated account, which holds {equity} after trading since "
            f"{since}. Give --balance to size them for yours."
        )
    else:
        yield f"Lots are for {equity}. Positions and losses are those of a replay from {since}."
    if today.balance is None and since != study.dates[0]:
        yield f"It begins that late because an account from {study.dates[0]} ran short of money."


def _age_warnings(symbols: Sequence[SymbolsOrder]) -> Iterator[str]:
    if stale := [symbol.last.symbol for symbol in symbols if symbol.age.is_stale]:
        yield (
            f"STALE: a newer bar of {', '.join(stale)} should have closed by now (if the clock is "
            "UTC), so this is not today's order. Give newer prices with --data."
        )
    for symbol in symbols:
        if symbol.age.may_be_unfinished:
            yield (
                f"{symbol.last.symbol}'s last bar may be UNFINISHED, as in an export from a live "
                "chart. If so, the order is wrong: delete the file's last row."
            )
