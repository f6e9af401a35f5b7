"""Small things that messages everywhere need."""


def counted(count: int, noun: str) -> str:
    """`1 bar`, `2,000 bars`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
