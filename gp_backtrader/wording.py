"""Small things that messages everywhere need."""

import math


def counted(count: int, noun: str) -> str:
    """`1 bar`, `2,000 bars`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def significant(value: float, digits: int) -> str:
    """At least that many digits, and no exponent: `0.00412`, `7,331`."""
    decimals = max(digits - 1 - math.floor(math.log10(abs(value) or 1)), 0)
    text = f"{value:z,.{min(decimals, 15)}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def value_text(value: object) -> str:
    """A setting's value, such as `0.1`, `matern` or a function's name."""
    if isinstance(value, float):
        return f"{value:.10g}"
    return str(getattr(value, "__name__", value))


def label_of(combination: dict[str, object]) -> str:
    """A short name for some settings, such as `matern, past 30`."""
    return ", ".join(
        value_text(value) if name == "kernel" else f"{name} {value_text(value)}"
        for name, value in combination.items()
    )
