"""The prices of entries, stops and targets. A level that is not set is NaN."""

import math

import numpy as np

from .money import Contract


def to_tick(contract: Contract, price: float) -> float:
    """Round to a tenth of a pip, halves up, giving the very float that a quote there would be."""
    return float(np.floor(price * contract.ticks_a_unit + 0.500001)) / contract.ticks_a_unit


def entry_price(contract: Contract, close: float, side: float, offset: float, unit: float) -> float:
    """The close for a market order, or a waiting one's price. `unit` is a pip or the ATR."""
    return to_tick(contract, close - side * offset * unit) if offset != 0 else close


def entry_direction(side: float, offset: float) -> float:
    """The way that the price must go to fill a waiting entry: against it for a limit order."""
    return -side if offset > 0 else side


def level_from(
    contract: Contract, price: float, direction: float, distance: float, unit: float
) -> float:
    """The level that lies `distance` units above (1) or below (-1) the price; none for 0."""
    return to_tick(contract, price + direction * distance * unit) if distance > 0 else math.nan


def band_level(
    contract: Contract, close: float, side: float, sigmas: float, mean: float, std: float
) -> float:
    """The level that lies `sigmas` deviations behind the forecast of the next close."""
    return to_tick(contract, close + mean - side * sigmas * std) if sigmas > 0 else math.nan


def tightened(stop: float, candidate: float, side: float, entered: float, close: float) -> float:
    """The candidate, if it lies between the close and the stop (or, with none, the entry)."""
    behind = entered if math.isnan(stop) else stop
    return candidate if side * behind < side * candidate < side * close else stop
