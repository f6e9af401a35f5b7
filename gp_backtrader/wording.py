"""Small things that messages everywhere need."""


def counted(count: int, noun: str) -> str:
    """`1 bar`, `2,000 bars`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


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
