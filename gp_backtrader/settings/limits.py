"""The sizes past which input is refused."""

MAX_BARS = 10_000_000
MAX_COMBINATIONS = 10_000_000
MAX_AXIS_VALUES = 1_000_000  # Of one swept setting.
