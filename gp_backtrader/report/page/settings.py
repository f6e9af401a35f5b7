"""The page's list of settings, each with its unit."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...settings.base import Group
from ...study.checks import own_settings
from ...study.study import Study
from ..formats import setting_text

_LISTED_VALUES = 12
_DISTANCES = ("stop", "target", "trail", "entry_offset")
_UNITS = {
    **dict.fromkeys(("past", "horizon", "length_scale", "expiry", "atr_period"), "bars"),
    **dict.fromkeys(("train", "test"), "bars"),
    **dict.fromkeys(("open_threshold", "close_threshold"), "of 100"),
    **dict.fromkeys(("spread", "slippage"), "pips"),
    **dict.fromkeys(("swap_long", "swap_short"), "pips a night"),
    **dict.fromkeys(("lots", "lot_min", "lot_step", "lot_max"), "lots"),
    "noise": "of the kernel's variance",
    "trail_sigmas": "deviations",
    "loss_cut": "% of balance",
    "stop_out": "% margin level",
    "percent": "% of equity as margin",
    "risk": "% of equity",
    "decrease_factor": "losses",
    "loss_window": "trades",
    "leverage": "to 1",
    "contract_size": "units",
    "pip": "in price",
}


def settings_table(studies: Sequence[Study], *groups: Group) -> dict[str, str]:
    """Every setting. One that is swept, or differs between the studies, has all its values."""
    texts, units = [_setting_texts(study, groups) for study in studies], _units(studies)
    table = {}
    for name in texts[0]:
        each = [text.get(name, "unset") for text in texts]
        values = each[0] if len(set(each)) == 1 else " | ".join(each)
        unit = "" if values == "unset" else units.get(name, "")
        table[name] = f"{values}{' ' * (not unit.startswith('%'))}{unit}".strip()
    return table


def _units(studies: Sequence[Study]) -> dict[str, str]:
    measures = {measure for study in studies for measure in study.values["distances"]}
    distance = " or ".join("ATRs" if measure == "atr" else measure for measure in sorted(measures))
    currency = studies[0].currency or ""
    money = {"cash": currency, "commission": f"{currency} a lot a side".strip()}
    return _UNITS | dict.fromkeys(_DISTANCES, distance) | money


def _setting_texts(study: Study, groups: Sequence[Group]) -> dict[str, str]:
    fixed = study.fixed
    if study.signal:
        fixed = {"signal": study.signal.name} | fixed
    if study.has_own_strategy:
        params: Mapping[str, Any] = study.strategy.params._getpairs()
        own = {n: params[n] for n in own_settings(study.strategy, None) if n not in fixed}
        fixed = {"strategy": study.strategy} | own | fixed
    for group in groups:
        fixed |= dict(group)
    texts = {name: setting_text(value) for name, value in fixed.items()}
    return texts | {name: _values_text(values) for name, values in study.grid.axes.items()}


def _values_text(values: Sequence[Any]) -> str:
    if len(values) <= _LISTED_VALUES:
        return ", ".join(map(setting_text, values))
    return f"{_values_text(values[:3])} … {setting_text(values[-1])} ({len(values):,} values)"
