"""Settings that were given but cannot matter."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from .kernel_text import kernel_reads


def idle_settings(
    given: Collection[str], values: Mapping[str, Sequence[Any]], graded_votes: bool
) -> dict[str, str]:
    """A line for each given setting that no combination of `values` reads.

    `graded_votes` is whether any vote lies strictly between 0 and 100, either way.
    """
    causes = {
        name: "the kernel does not use it"
        for name in ("nu", "constant", "length_scale")
        if not any(kernel_reads(kernel, name) for kernel in values["kernel"])
    }
    if all(values["learn"]):
        causes = dict.fromkeys(("noise", "length_scale"), "learn chooses it") | causes
    if all(values["risk"]):
        causes["percent"] = "risk sets the base lot"
    if all(values["lots"]):
        causes |= dict.fromkeys(("percent", "risk"), "lots fixes the base lot")
    if not any(values["entry_offset"]):
        causes["expiry"] = "with no entry_offset, no order waits"
    if not any(any(values[name]) for name in ("stop", "target", "trail", "entry_offset")):
        causes["distances"] = "there is no stop, target, trail or entry_offset to measure"
    if set(values["atr_rule"]) == {"always"}:
        causes["atr_period"] = "atr_rule=always ignores ATR, so it only sets the warm-up"
    if not any(values["decrease_factor"]):
        causes |= dict.fromkeys(("loss_window", "atr_rule"), "decrease_factor=0 never cuts a lot")
        causes["atr_period"] = "decrease_factor=0 never cuts a lot, so it only sets the warm-up"
    if "atr" in values["distances"] and "distances" not in causes:
        causes.pop("atr_period", None)
    if not graded_votes:
        causes |= dict.fromkeys(
            ("open_threshold", "close_threshold"),
            "every vote is 100 or -100 (vote=probability is graded)",
        )
    return {name: f"{name} has no effect: {why}." for name, why in causes.items() if name in given}
