"""One feed as the broker sees it: its latest bar, its position, and the scheme that prices it."""

import math
from typing import Any

import numpy as np

from ...errors import InputError
from ...rules import fills, money
from ...symbols import as_pair
from .. import clock
from ..comminfo import ForexCommInfo
from .margin import margin_of

_DAYS_OF_RATES = 400  # Looked up at once.


class Instrument:
    """Call `advance` whenever any feed has moved. `moved` then says whether this one has."""

    def __init__(self, data: Any, scheme: Any, position: Any, place: int) -> None:
        self.data, self.scheme, self.position, self.place = data, scheme, position, place
        self.is_forex = isinstance(scheme, ForexCommInfo)
        self.is_traded = self.moved = False
        self.holders: dict[tuple[Any, int], float] = {}  # The units of each owner and tradeid.

        self.bars = 0
        self.time = self.previous_time = -math.inf
        self.open = self.high = self.low = self.close = self.previous_close = math.nan
        self.spread = self.previous_spread = 0.0
        self.entered_at = math.nan  # Where a waiting order opened the position, in this bar.
        self.was_close_only = False
        self.fill_terms = 0.0, True  # The bar's spread that a fill pays, and whether it slips.

        lines = data.lines
        self._lines = lines.datetime, lines.open, lines.high, lines.low, lines.close
        charges_spread = self.is_forex and scheme.settings.bar_spread
        self._spreads = getattr(lines, "spread", None) if charges_spread else None
        self._last_bar_with_range = -math.inf
        self._is_replayed = data.replaying
        self._rates: dict[int, float] = {}

    def start_trading(self) -> None:
        """From now on the feed is checked. One that is only watched may hold anything."""
        self.is_traded = True
        if not self.is_forex:
            return
        pair, feeds_pair = as_pair(self.scheme.p.symbol), as_pair(self.data._name)
        if pair and feeds_pair and pair != feeds_pair:
            raise InputError(
                f"the feed {self.data._name} is priced by the ForexCommInfo of {pair}; give each "
                "feed its own, with addcommissioninfo(ForexCommInfo(symbol=...), name=...)"
            )

    def has_new_bar(self) -> bool:
        times = self._lines[0]
        return bool(times.lencount != self.bars or (self.bars and times[0] != self.time))

    def advance(self) -> None:
        self.entered_at = math.nan
        self.moved = self.has_new_bar()
        if not self.moved:
            return
        self.was_close_only = fills.is_close_only(self.bars, self._last_bar_with_range)
        self.previous_time, self.previous_close = self.time, self.close
        times, opens, highs, lows, closes = self._lines
        # A line's `array[_idx]` is its `[0]`, several times sooner.
        self.bars, self.time = times.lencount, times.array[times._idx]
        self.open, self.close = opens.array[opens._idx], closes.array[closes._idx]
        self.high, self.low = highs.array[highs._idx], lows.array[lows._idx]
        if self.high != self.low:
            self._last_bar_with_range = self.bars
        if self._is_replayed:  # The lines hold the bar so far, and the ticks its newest part.
            data = self.data
            self.open, self.high, self.low = data.tick_open, data.tick_high, data.tick_low
        if self._spreads is not None:
            spread = self._spreads[0]
            self.previous_spread, self.spread = self.spread, spread if spread > 0 else 0.0
            self.fill_terms = self.spread, True
        if self.is_traded:
            self._check_bar()

    def book(self, holder: tuple[Any, int], units: float) -> None:
        """Note whose the units are, since a stop-out must close each of backtrader's Trades."""
        if left := self.holders.pop(holder, 0) + units:
            self.holders[holder] = left

    def path(self) -> tuple[float, float, float]:
        """The start, high and low of the part of this bar in which the position was held."""
        return fills.path_after(self.entered_at, self.open, self.high, self.low)

    def priced(self) -> Any:
        """The scheme, ready to answer for this feed's latest bar."""
        if self.is_forex:
            self.scheme.instrument = self
        return self.scheme

    def listed_rate(self) -> float:
        """What the quote currency is worth today, to an account in a third currency."""
        day, conversion = int(clock.local(self.data, self.time)), self.scheme.terms.conversion
        if day not in self._rates:
            days = np.arange(day, day + _DAYS_OF_RATES)
            self._rates = dict(zip(days.tolist(), conversion.known_rates(days), strict=True))
        rate = float(self._rates[day])
        return rate if rate > 0 else float(conversion.rates(np.array([day]))[0])  # Which says why.

    def worth(self, price: float) -> float:
        """What closing the position at this price would add to the cash, before costs."""
        scheme, size, entry_price = self.priced(), self.position.size, self.position.price
        if self.is_forex:
            return float(scheme.profitandloss(size, entry_price, price))
        # backtrader's own schemes take a position's cost out of the cash, and futures settle daily.
        cost = scheme.getvaluesize(size, entry_price)
        since = entry_price if scheme.stocklike else self.position.adjbase
        locked = cost / scheme.get_leverage() if cost > 0 else cost
        return float(locked + scheme.profitandloss(size, since, price))

    def cushion(self, price: float, stop_out: float) -> float:
        """What the position adds to the account's cushion at this price."""
        scheme, size = self.priced(), self.position.size
        if not self.is_forex:
            return fills.cushion(self.worth(price), margin_of(scheme, size, price), stop_out)
        rate = scheme.rate(price)
        floating = money.price_profit(size, self.position.price, price, rate)
        return fills.cushion(floating, money.margin(scheme.contract, size, price, rate), stop_out)

    def least_cushion(self, stop_out: float) -> float:
        """The least within this bar, which is at the worse extreme unless the margin outweighs."""
        if self.is_forex and stop_out < 100 * self.scheme.settings.leverage:
            return self.cushion(self.low if self.position.size > 0 else self.high, stop_out)
        return min(self.cushion(self.high, stop_out), self.cushion(self.low, stop_out))

    def swap(self) -> float:
        """What the position has earned over the nights since the last bar."""
        scheme, position = self.priced(), self.position
        if not self.is_forex:
            now = self.data.datetime.datetime()
            interest, position.datetime = scheme.get_credit_interest(self.data, position, now), now
            return -float(interest)
        if not scheme.terms.swaps:
            return 0.0
        since, now = clock.local(self.data, self.previous_time), clock.local(self.data, self.time)
        nights = money.nights_before(int(now)) - money.nights_before(int(since))
        if not nights:
            return 0.0
        when = clock.to_times([since])
        long, short = (nights * table.at(when).item() for table in scheme.terms.swaps)
        rate = scheme.rate(self.previous_close)
        return money.swap(scheme.contract, position.size, long, short, rate)

    def _check_bar(self) -> None:
        if self.time <= self.previous_time and not self._is_replayed:
            clock.require_ascending(self.data, self.previous_time, self.time)
        if math.isnan(self.close) or (self.is_forex and self.close <= 0):
            raise InputError(
                f"the bar at {self.data.num2date()} has a NaN or non-positive price; drop it"
            )
        if self.spread >= 1 and self.spread % 1 == 0 and self.spread > self.close / 100:
            raise InputError(
                f"the feed's spread of {self.spread:g} at {self.data.num2date()} looks like "
                "points; give it in units of price, use PriceFeed, or set bar_spread=False"
            )
