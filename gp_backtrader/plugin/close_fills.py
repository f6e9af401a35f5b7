"""Filling at the decision's close, where the prices have no open to fill at."""

from typing import Any

from ..rules.orders import RANGELESS_BARS

# The broker would otherwise clip slippage to the range of the next bar, which lies in the future.
_AT_THE_CLOSE = {"coc": True, "slip_match": True, "slip_out": True}


class CloseFills:
    """Switches the broker to cheat-on-close, one bar at a time, for one feed's orders."""

    def __init__(self, broker: Any, data: Any) -> None:
        self._broker, self._data = broker, data
        self._users = {name: getattr(broker.p, name) for name in _AT_THE_CLOSE}
        self._on = False

    def prepare(self) -> None:
        """Call this when a bar's orders have all been sent."""
        broker, users_choice = self._broker, self._users["coc"]
        self.switch(bool(broker.pending or broker.submitted) and (users_choice or self._no_range()))
        if self._on and not users_choice:
            for order in (*broker.pending, *broker.submitted):
                if order.p.data is not self._data:
                    order.addinfo(coc=False)

    def switch(self, on: bool) -> None:
        if on != self._on:
            self._on = on
            for name, value in (_AT_THE_CLOSE if on else self._users).items():
                setattr(self._broker.p, name, value)

    def _no_range(self) -> bool:
        bars = min(RANGELESS_BARS, len(self._data))
        return bool(self._data.high.get(size=bars) == self._data.low.get(size=bars))
