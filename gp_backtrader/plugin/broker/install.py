"""Putting our broker in place of the stock one."""

from typing import Any

import backtrader as bt

from ...errors import InputError
from ..comminfo import ForexCommInfo
from .forex import ForexBroker


def install_broker(broker: Any) -> None:
    """Turn the stock broker into a ForexBroker.

    It stays the same object, so it keeps its cash and settings, and whoever holds it sees the run.
    """
    if isinstance(broker, ForexBroker):
        return
    if type(broker) is not bt.brokers.BackBroker:
        name = type(broker).__name__
        raise InputError(
            f"the broker {name} keeps no forex account; derive it from ours, "
            f"as `class {name}(gp.ForexBroker):`"
        )
    params = ForexBroker.params()  # type: ignore[operator]
    vars(params).update(vars(broker.p))
    broker.__class__, broker.p, broker.params = ForexBroker, params, params
    broker.open_account()


def install_broker_if_needed(cerebro: Any) -> None:
    """As `install_broker`, if the broker has been given a ForexCommInfo."""
    if any(isinstance(scheme, ForexCommInfo) for scheme in cerebro.broker.comminfo.values()):
        install_broker(cerebro.broker)
