"""The inputs of MetaTrader experts that we know, and the settings that they stand for."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..settings.strategy import BatchSettings


class Input(NamedTuple):
    setting: str
    implies: Mapping[str, Any] = {}  # Other settings, without which it would not act as there.
    twin: str | None = None  # A second setting that takes the same value.
    difference: str | None = None  # How it acts differently here even so.


def _camel_case(setting: str) -> str:
    return setting.title().replace("_", "")


# Those that the wizard's experts and ours share.
_STANDARD = {
    "Signal_ThresholdOpen": Input("open_threshold"),
    "Signal_ThresholdClose": Input("close_threshold"),
    "Signal_PriceLevel": Input("entry_offset"),
    "Signal_StopLevel": Input("stop"),
    "Signal_TakeLevel": Input("target"),
    "Signal_Expiration": Input(
        "expiry", difference="counts bars here, and clock time there, weekends included"
    ),
    "Trailing_FixedPips_StopLevel": Input("trail"),
}
_WIZARDS_MONEY = {
    "Money_SizeOptimized_Percent": Input("percent", twin="loss_cut"),
    "Money_SizeOptimized_DecreaseFactor": Input(
        "decrease_factor",
        implies={"atr_rule": "always"},
        difference="cuts the lot from the first loss here, and from the second there",
    ),
    "Money_FixLot_Lots": Input("lots", implies={"decrease_factor": 0}),
    "Money_FixLot_Percent": Input("loss_cut"),
    "Money_FixRisk_Percent": Input(
        "risk",
        implies={"decrease_factor": 0, "loss_cut": 0},
        difference="is a share of the equity here, and of the balance there",
    ),
}
_OUR_MONEY = {
    f"Money_GP_{_camel_case(setting)}": Input(setting)
    for setting in ("percent", "lots", "risk", "decrease_factor", "loss_window", "loss_cut")
}

# The exported expert's inputs that can be changed and optimised in MetaTrader.
TUNABLE = _STANDARD | _OUR_MONEY
# Those that only record what it was exported for: its weights, and the broker's stop-out.
BUILT_IN = {
    f"GP_{_camel_case(setting)}": Input(setting)
    for setting in (*BatchSettings.model_fields, "stop_out")
}
KNOWN = TUNABLE | BUILT_IN | _WIZARDS_MONEY
# Inputs that we cannot follow, with what they do there unless they are 0.
NOT_FOLLOWED = {
    "Trailing_FixedPips_ProfitLevel": "moves the target with the stop there; here the target stays"
}
