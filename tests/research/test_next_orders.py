"""`next_orders` at any date, against what the full backtest does on the bar that follows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import gp_backtrader as gp
from tests.markets import ENGINES, any_settings, markets, portfolios, random_walk

ENTRY = ["symbol", "entry_time", "side", "lots", "entry_price", "stop", "target"]
TICKET = ["side", "lots", "price", "stop", "target"]


def ticket(held):
    return held and [held.side, abs(held.lots), *held[1:]]


def same(one, other):
    return one == pytest.approx(other, nan_ok=True) if one and other else one == other


def assert_begins(part, full):
    """Its entries, and its exits but for those at its end, are those of the full run."""
    pd.testing.assert_series_equal(part.equity[:-1], full.equity[: len(part.equity) - 1])
    for symbol, trades in part.trades.groupby("symbol"):
        ours = trades.reset_index(drop=True)
        its = full.trades[full.trades["symbol"] == symbol][: len(ours)].reset_index(drop=True)
        pd.testing.assert_frame_equal(ours[ENTRY], its[ENTRY])
        closed = ours["reason"] != "end"
        pd.testing.assert_frame_equal(ours[closed], its[closed])


def check_position(orders, before, after, trade, bar):
    """`trade` is how the position that was held stands a bar later."""
    position = before.position
    assert (trade["reason"] in ("vote", "loss_cut")) == ("close" in orders)
    if "close" in orders:
        assert orders["close"][:2] == [trade["side"], trade["lots"]] and "move_stop" not in orders
        return
    stop = orders["move_stop"][3] if "move_stop" in orders else position.stop
    is_reached = bar["low"] <= stop if position.lots > 0 else bar["high"] >= stop
    if trade["reason"] == "end":
        assert not is_reached and same(ticket(after.position), ticket(position._replace(stop=stop)))
    elif trade["reason"] == "stop":
        assert is_reached and trade["exit_price"] in (stop, bar["open"])


def check_entry(orders, before, after, opened, bar, offset, may_vanish):
    """`opened` has the trades that began on the next bar."""
    waiting = ticket(before.waiting)
    if "cancel" in orders:
        assert same(orders["cancel"], waiting)
        waiting = None
    assert not (waiting and "open" in orders)
    if not (entry := waiting or orders.get("open")):
        assert not opened and after.waiting is None
        return
    side, lots, price, stop, target = entry
    from_above = (side == "long") == (offset > 0)
    fills = np.isnan(price) or (bar["low"] <= price if from_above else bar["high"] >= price)
    if opened:
        [trade] = opened
        found = [trade[name] for name in ("side", "lots", "stop", "target")]
        assert fills and same(found, [side, lots, stop, target])
        assert np.isnan(price) or trade["entry_price"] in (price, bar["open"])
    elif not may_vanish:
        assert not fills and same(ticket(after.waiting), entry)


def check_next_orders(prices, chosen, full, place):
    """Checks the orders on the prices cut at one of the run's times, and returns their actions."""
    cut = {symbol: bars[: full.equity.index[place]] for symbol, bars in prices.items()}
    now = gp.backtest(cut, **chosen)
    time = full.equity.index[len(now.equity)]
    then = gp.backtest(prices, end=str(time), **chosen)
    assert_begins(then, full)
    stop_outs = [(run.trades["reason"] == "stop_out").sum() for run in (now, then)]
    # The broker refuses an entry whose costs the balance cannot pay, and a stop-out cancels all.
    may_vanish = (
        then.stats["skipped_entries"]
        > now.stats["skipped_entries"]
        + sum(
            last.is_skipped for last in then.ledger.last_closes if time in prices[last.symbol].index
        )
        or stop_outs[1] > stop_outs[0]
    )
    for before, after in zip(now.ledger.last_closes, then.ledger.last_closes, strict=True):
        symbol = before.symbol
        own = now.next_orders[now.next_orders["symbol"] == symbol]
        orders = dict(zip(own["action"], own[TICKET].to_numpy().tolist(), strict=True))
        known = int((now.trades["symbol"] == symbol).sum())
        trades = then.trades[then.trades["symbol"] == symbol].to_dict("records")
        if time not in prices[symbol].index:
            assert len(trades) == known and (may_vanish or repr(before) == repr(after))
            continue
        bar, offset = prices[symbol].loc[time], now.settings["entry_offset"]
        if before.position:
            check_position(orders, before, after, trades[known - 1], bar)
        else:
            assert not orders.keys() & {"close", "move_stop"}
        check_entry(orders, before, after, trades[known:], bar, offset, may_vanish)
    return set(now.next_orders["action"])


@pytest.mark.parametrize("engine", ENGINES)
@settings(max_examples=60)
@given(
    prices=st.one_of(markets.map(lambda prices: {"GBPJPY": prices}), portfolios()),
    chosen=any_settings,
    bars_left=st.integers(2, 12),
)
def test_next_orders_are_what_the_backtest_then_does(engine, prices, chosen, bars_left):
    chosen = chosen | {"engine": engine}
    full = gp.backtest(prices, **chosen)
    assume(len(full.equity) > bars_left + 10)
    check_next_orders(prices, chosen, full, -bars_left)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("offset", [60, -60])
def test_every_action_at_every_date(engine, offset):
    prices = {"GBPJPY": random_walk(3, 60, "mixed")}
    chosen = {"engine": engine, "past": 5, "atr_period": 2, "entry_offset": offset, "expiry": 2}
    chosen |= {"stop": 200, "trail": 120}
    full = gp.backtest(prices, **chosen)
    seen = [check_next_orders(prices, chosen, full, at) for at in range(2, len(full.equity) - 1)]
    assert set().union(*seen) == {"open", "close", "move_stop", "cancel"}
