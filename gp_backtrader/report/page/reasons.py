"""Why a trade was opened, sized and closed as it was, in words.

A `trade` is a row of `trades`, with the `atr` and `rise` forecast at its decision if that bar is
known, and the `exit_open` of its last bar. Its `study` has the settings that it was traded with.
"""

import math
from typing import Any

from ...rules import lots
from ...rules.money import Contract
from ...study.study import Study
from ...wording import significant
from ..formats import stat_text

_EXITS = {
    "vote": "the opposite vote reached close_threshold",
    "loss_cut": "the floating loss passed loss_cut",
    "stop_out": "the broker closed all positions inside the bar, as the margin level fell to "
    "stop_out",
    "end": "the run or its fold ended",
}


def amount(value: float) -> str:
    return "" if math.isnan(value) else significant(value, 10)


def why_opened(trade: Any, study: Study) -> str:
    opened = f"#{trade.Index + 1} {trade.side}, {amount(trade.lots)} lots"
    if math.isnan(trade.vote):
        return opened
    offset = study.settings.entry_offset
    waited = f" when its {'limit' if offset > 0 else 'stop'} order was placed" if offset else ""
    return f"{opened}: the vote was {trade.vote:+g}{waited}"


def why_sized(trade: Any, study: Study, contract: Contract) -> str:
    """Empty if there were no losses to cut the lot for."""
    settings, number = study.settings, f"#{trade.Index + 1}"
    losses = f"{trade.losses:g} loss{'es' * (trade.losses != 1)}"
    if trade.lot_cut:
        cut = (
            f"{number} cut from {amount(trade.base_lot)} to {amount(trade.lots)} lots for {losses}"
        )
        return cut if settings.atr_rule == "always" else f"{cut}, as {_atr(trade, study, True)}"
    if not (trade.losses > 0 and settings.decrease_factor) or study.has_own_strategy:
        return ""
    steps = trade.base_lot / contract.lot_step
    if_cut = steps * lots.share_kept(trade.losses, settings.decrease_factor, atr_rises=True)
    if lots.units_for(contract, if_cut) == lots.units_for(contract, steps):
        return f"{number} not cut for {losses}, as lot_min, lot_max or lot_step leaves no room"
    return f"{number} not cut for {losses}, as {_atr(trade, study, False)}"


def _atr(trade: Any, study: Study, rises: bool) -> str:
    subject = "ATR's change" if study.settings.atr_rule == "changes" else "ATR"
    forecast = f"{subject} was {'' if rises else 'not '}forecast to rise"
    if math.isnan(trade.rise) or study.settings.entry_offset or study.has_own_strategy:
        return forecast
    rise = f"{'+' * (trade.rise > 0)}{significant(trade.rise, 3)}"
    return f"{forecast} ({rise}, with ATR at {significant(trade.atr, 3)})"


def why_closed(trade: Any) -> str:
    cause = (
        _level_reached(trade) if trade.reason in ("stop", "target") else _EXITS.get(trade.reason)
    )
    profit = stat_text("net_profit", trade.profit)
    return f"#{trade.Index + 1} closed, {profit}: {cause or trade.reason}"


def exit_kind(trade: Any) -> str:
    """The reason in short, such as `stop, trailed, gap`."""
    marks = {"trailed": trade.trailed, "gap": _gapped(trade), "ambiguous": trade.ambiguous}
    return ", ".join([str(trade.reason), *(mark for mark, applies in marks.items() if applies)])


def _level_reached(trade: Any) -> str:
    level = f"the {'trailed ' * trade.trailed}{trade.reason}"
    if trade.ambiguous:
        return f"the bar reached both {level} and the target, and the stop was taken"
    if not _gapped(trade):
        return f"the price reached {level}"
    if trade.trailed:  # Where it had trailed to is not recorded.
        return f"the price gapped to or through {level}"
    return f"the price gapped through {level} at {amount(getattr(trade, trade.reason))}"


def _gapped(trade: Any) -> bool:
    if trade.reason not in ("stop", "target"):
        return False
    if trade.trailed:
        return math.isclose(trade.exit_price, trade.exit_open)
    level = getattr(trade, trade.reason)
    return not (math.isnan(level) or math.isclose(trade.exit_price, level))
