"""Cases worked on paper. Each runs in backtrader and in the loop, on votes that it dictates."""

import math
from datetime import date

import numpy as np
import pandas as pd
import pytest

import gp_backtrader as gp
from gp_backtrader.rules.levels import to_tick
from gp_backtrader.rules.money import contract_for, nights_before
from gp_backtrader.settings.account import AccountSettings
from tests.markets import assert_same_ledger, frame, random_walk

QUIET = (100.0, 100.1, 99.9, 100.0)
# One lot in a yen account, so that a move of 1.00 is 100,000 yen.
PLAIN = {"account_currency": "JPY", "cash": 10_000_000, "spread": 0, "lots": 1}


def dictated(prices, votes, letters=""):
    """A letter for each bar after the warm-up: L, S or anything else."""
    each = [{"L": 100, "S": -100}.get(letter, 0) for letter in f"...{letters}".ljust(len(prices))]
    return each[: len(prices)]


def trade(rows, votes, symbol="GBPJPY", spreads=None, **settings):
    """The first row is Monday 2021-01-11."""
    prices = frame([rows[0]] * 3 + rows, start="2021-01-06", symbol=symbol)
    if spreads is not None:
        prices["spread"] = [0] * 3 + spreads
    settings = PLAIN | {"past": 2, "atr_period": 1, "atr_rule": "always"} | settings
    result, looped = (
        gp.backtest(prices, signal=dictated, letters=votes, engine=engine, **settings)
        for engine in ("backtrader", "compiled")
    )
    assert_same_ledger(looped, result)
    return result


def exits(result):
    return list(zip(result.trades["exit_price"], result.trades["reason"], strict=True))


def test_orders_fill_at_the_next_open_and_the_last_position_ends_at_the_close():
    rows = [QUIET, (101, 103, 100, 102), (103, 104, 102, 103), (102, 103, 100, 101)]
    result = trade(rows, "LS.L", spread=2, commission=300)
    # Each fill costs a pip on a lot, 1,000 yen, and the commission.
    assert result.trades["profit"].tolist() == pytest.approx([200_000 - 2_600] * 2)
    assert exits(result) == [(103, "vote"), (101, "end")]
    assert (result.equity - 1e7).tolist() == pytest.approx([0, 98_700, 196_100, 394_800])
    assert result.stats["costs_paid"] == pytest.approx(5_200)


def test_a_trade_that_just_pays_its_spread_is_no_win_and_no_loss():
    stats = trade([100.01, 100.03, 100.01, 100.03], "LSL", spread=2).stats
    assert (stats["trades"], stats["win_rate_pct"], stats["gross_loss"]) == (3, 0, 0)
    stats = trade([100.0, 100.02, 100.0], "LS", spread=2).stats
    assert (stats["trades"], stats["gross_profit"], stats["gross_loss"]) == (2, 0, 0)


def test_close_only_prices_fill_at_the_decisions_close():
    trades = trade([100.0, 102.0, 101.0, 105.0], "L.S.").trades
    assert trades["entry_price"].tolist() == [100, 101]
    assert trades["entry_time"].dt.day.tolist() == [11, 13]
    assert trades["exit_time"].dt.day.tolist() == [13, 14]


@pytest.mark.parametrize("side", ["L", "S"])
@pytest.mark.parametrize(
    ("bar", "price", "reason"),
    [
        ((100, 100.2, 99.5, 100), 99.5, "stop"),  # Touched exactly.
        ((98, 98.5, 97, 98), 98, "stop"),  # A gap fills at the open.
        ((100, 101.5, 99.8, 100), 101, "target"),
        ((103, 104, 102, 103), 103, "target"),
        ((100, 102, 99, 100), 99.5, "stop"),  # Both are reached.
        ((100, 100.999, 99.501, 100.2), 100.2, "end"),
    ],
)
@pytest.mark.parametrize("wait", [0, 2])
def test_stops_and_targets(side, bar, price, reason, wait):
    if side == "S":
        bar, price = tuple(200 - bar[at] for at in (0, 2, 1, 3)), 200 - price
    result = trade([QUIET] * (1 + wait) + [bar], side, stop=50, target=100)
    assert exits(result) == [(pytest.approx(price), reason)]


def test_a_trailing_stop_waits_for_profit_only_tightens_and_beats_the_target():
    rows = [QUIET, (100, 100.4, 99, 100.3), (100.3, 101, 99, 101), (101, 101, 100.6, 100.7)]
    result = trade([*rows, (100.7, 106, 100, 105)], "L", trail=50, target=500)
    assert exits(result) == [(100.5, "stop")]


def test_no_stop_outlives_its_position():
    result = trade([QUIET, QUIET, QUIET, (100, 110, 90, 100), QUIET], "LS.", stop=50, target=50)
    assert exits(result) == [(100, "vote"), (100.5, "stop")]


def test_a_loss_cut_does_not_reopen_the_same_side():
    rows = [QUIET, (100, 100, 90, 90), (90, 90, 89, 89.9), (89, 90, 88, 89), QUIET]
    result = trade(rows, "LLL.")  # 1,000,000 is exactly 10% of the balance, so it stays a bar.
    assert exits(result) == [(89, "loss_cut")]


def test_a_gap_past_the_stop_out_ruins_the_account():
    rows = [QUIET, (100, 100, 98, 98.5), (90, 91, 89, 90), QUIET, QUIET]
    result = trade(rows, "L.LSL", cash=400_000, loss_cut=0)
    assert exits(result) == [(90, "stop_out")]
    assert result.stats["final_equity"] == -600_000 and result.stats["ruined"]
    assert result.stats["max_drawdown_pct"] == 250
    assert result.stats["skipped_entries"] == 2  # The last bar's decision has no effect.
    assert all(math.isnan(result.stats[name]) for name in ("sharpe", "sortino", "recovery_factor"))
    assert [note.split()[0] for note in result.notes[-2:]] == ["The", "Skipped"]


def test_an_entry_whose_costs_cannot_be_paid_is_skipped_with_its_exits():
    result = trade([QUIET, (100, 110, 90, 100), QUIET], "L", commission=2e7, stop=50, target=50)
    assert (result.stats["trades"], result.stats["skipped_entries"]) == (0, 1)
    assert result.stats["final_equity"] == 1e7


@pytest.mark.parametrize(
    ("row", "votes", "nights"),
    [
        (QUIET, "L", 8),  # Tuesday to the next Wednesday.
        (QUIET, ".LS", 3 - 2 * 4),  # The long holds Wednesday night, and the short four more.
        (100.0, "L", 9),
        (100.0, ".LS", 1 - 2 * 7),
    ],
)
def test_swap_with_a_triple_wednesday(row, votes, nights):
    result = trade([row] * 8, votes, swap_long=1, swap_short=-2)
    assert (
        result.stats["swap_earned"] == result.stats["net_profit"] == pytest.approx(1_000 * nights)
    )


def test_nights_agree_with_counting_them():
    first = date(2020, 12, 28).toordinal()
    by_weekday = [1, 1, 3, 1, 1, 0, 0] * 4
    for days in range(28):
        assert nights_before(first + days) - nights_before(first) == sum(by_weekday[:days])


def test_an_account_in_the_base_currency_converts_at_the_fill():
    result = trade([100.0, 125.0, 125.0], "L", account_currency="GBP", cash=10_000, spread=2)
    assert result.stats["net_profit"] == pytest.approx(2_500_000 / 125 - 1_000 / 100 - 1_000 / 125)


def test_a_third_currency_uses_the_newest_rate_before_the_bars_date():
    rates = pd.Series([0.01, 0.02, 9.0], pd.to_datetime(["2021-01-08", "2021-01-12", "2021-01-13"]))
    account = {"account_currency": "USD", "cash": 10_000, "conversion": rates}
    assert trade([100.0, 101.0, 102.0], "L", **account).equity.tolist() == [10_000, 11_000, 14_000]
    with pytest.raises(ValueError, match="no conversion rate in the 7 days before 2021-01-21"):
        trade([100.0] * 9, "L", **account)


def test_a_share_trades_in_fractions_without_leverage():
    result = trade([30.0, 33.0], "L", symbol="ORCL", lots=0, percent=50, cash=1_000)
    assert result.trades["lots"].tolist() == [16.6666]
    assert result.stats["net_profit"] == pytest.approx(49.9998)


# Trades of: loss, loss, zero, loss, win, and one more.
ZIGZAG = [100.0, 99.0, 100.0, 100.0, 101.0, 102.0, 102.0]


@pytest.mark.parametrize(
    ("settings", "losses", "lots"),
    [
        ({}, [0, 1, 2, 2, 3, 0], [1, 0.67, 0.33, 0.33, 0.01, 1]),
        (
            {"loss_window": 2, "decrease_factor": 8},
            [0, 1, 2, 1, 1, 1],
            [1, 0.88, 0.75] + [0.88] * 3,
        ),
        ({"decrease_factor": 0, "lot_max": 0.5}, [0, 1, 2, 2, 3, 0], [0.5] * 6),
    ],
)
def test_lots_are_cut_after_losses(settings, losses, lots):
    trades = trade(ZIGZAG, "LSLSLS", **settings).trades
    assert trades["losses"].tolist() == losses
    assert trades["lots"].tolist() == lots
    assert trades["lot_cut"].tolist() == [lot < lots[0] for lot in lots]
    assert trades["base_lot"].tolist() == [1] * 6
    assert trades["vote"].tolist() == [100, -100] * 3


def test_the_statistics_of_a_metatrader_report():
    stats = trade(ZIGZAG, "LSLSLS", decrease_factor=0, cash=1_000_000).stats
    returns = np.array([-1 / 10, -1 / 9, 0, -1 / 8, 1 / 7, 0])
    a_year = math.sqrt(6 / (8 / 365.25))
    expected = {
        "gross_profit": 100_000,
        "gross_loss": -300_000,
        "profit_factor": 1 / 3,
        "expected_payoff": -200_000 / 6,
        "max_drawdown": 300_000,
        "max_drawdown_pct": 30,
        "recovery_factor": -2 / 3,
        "win_rate_pct": 100 / 6,
        "long_win_rate_pct": 100 / 3,
        "short_win_rate_pct": 0,
        "longest_win_streak": 1,
        "longest_loss_streak": 3,
        "average_holding_days": 8 / 6,
        "exposure_pct": 600 / 7,
        "sharpe": returns.mean() / returns.std(ddof=1) * a_year,
        "sortino": returns.mean() / math.sqrt((1 / 100 + 1 / 81 + 1 / 64) / 6) * a_year,
    }
    assert {name: stats[name] for name in expected} == pytest.approx(expected)


def test_buy_and_hold_is_one_long_of_the_first_base_lot_with_costs():
    held = trade([100.0, 60.0, 110.0], "", lots=0, spread=2, stop=10).buy_and_hold
    # A tenth of 10,000,000 margins three lots at 30 to 1.
    assert (held.equity - 1e7).tolist() == pytest.approx([0, -12_003_000, 2_994_000])


def test_flat_prices_make_no_trades_and_say_so():
    result = gp.backtest(frame([150.0] * 60))
    assert result.stats["trades"] == 0 and set(result.equity) == {10_000}
    assert math.isnan(result.stats["sharpe"]) and result.trades.empty
    assert result.notes[-1].startswith("No trades")


def test_levels_round_halves_up_to_the_float_of_a_quote():
    for price, pip, tick in [
        (157.503 - 1.2, 0.01, 156.303),
        (1.100005, 1e-4, 1.10001),
        (4.5, 10, 5),
    ]:
        assert to_tick(contract_for("", AccountSettings(pip=pip)), price) == tick


def test_a_stop_out_closes_inside_the_bar_where_the_cushion_ends():
    result = trade([QUIET, (100, 100, 90, 100), QUIET], "L", cash=400_000, loss_cut=0)
    # 400,000 + 100,000 (p - 100) is half of the margin, 100,000 p / 30.
    assert exits(result) == [(pytest.approx(96 / (1 - 1 / 60)), "stop_out")]


@pytest.mark.parametrize(("stop", "reason"), [(200, "stop"), (300, "stop_out")])
def test_a_stop_saves_the_account_only_if_it_comes_first(stop, reason):
    result = trade([QUIET, (100, 100, 90, 100)], "L", cash=400_000, stop=stop)
    assert result.trades["reason"].tolist() == [reason]


def test_a_bar_that_opens_past_the_target_is_a_target_and_one_that_reaches_both_is_counted():
    result = trade([QUIET, QUIET, (103, 103, 90, 95)], "L", stop=50, target=50)
    assert exits(result) == [(103, "target")] and result.stats["ambiguous_exits"] == 0
    result = trade([QUIET, QUIET, (100, 103, 90, 95)], "L", stop=50, target=50)
    assert exits(result) == [(99.5, "stop")] and result.stats["ambiguous_exits"] == 1
    assert any(note.startswith("Ambiguous exits: 1") for note in result.notes)


def test_a_trailed_stop_is_told_from_the_first():
    rows = [QUIET, (100, 101, 100, 101), (101, 101, 100, 100.2), QUIET, (100, 100, 98, 99)]
    trades = trade(rows, "L..L", stop=100, trail=50).trades
    assert trades[["exit_price", "reason", "trailed"]].values.tolist() == [
        [100.5, "stop", True],
        [99, "stop", False],
    ]


@pytest.mark.parametrize(
    ("settings", "pips"),
    [
        ({}, 5 + 2),  # Each fill pays half of the wider spread, at its own bar.
        ({"bar_spread": False}, 2 + 2),
        ({"slippage": 1}, 5 + 1 + 2),  # A target is a limit order, and does not slip.
        ({"slippage": 1, "entry_offset": 5}, 5 + 2),
        ({"slippage": 1, "entry_offset": -5}, 5 + 1 + 2),
    ],
)
def test_the_bars_own_spread_and_slippage(settings, pips):
    rows, spreads = [QUIET, QUIET, (100, 102, 100, 101)], [0.5, 0.1, 0]
    result = trade(rows, "L", spreads=spreads, spread=4, target=100, **settings)
    assert result.stats["costs_paid"] == pytest.approx(1_000 * pips)
    assert ("the bar's own" in result.assumed) == settings.get("bar_spread", True)


def test_a_dated_swap_is_the_one_in_force_at_the_bar_before():
    swap = pd.Series([1.0, 10, 100], pd.to_datetime(["2021-01-01", "2021-01-13", "2021-01-15"]))
    result = trade([QUIET] * 5, "L", swap_long=swap)
    assert result.stats["swap_earned"] == pytest.approx(1_000 * (1 + 3 * 10 + 10))
    with pytest.raises(gp.InputError, match="swap_long has no value at 2021-01-11"):
        trade([QUIET] * 5, "L", swap_long=swap[1:])


@pytest.mark.parametrize(
    ("offset", "bar", "entry", "exit_"),
    [
        (50, (100, 102, 99.4, 101), 99.5, (101, "end")),  # Its target may have come first.
        (50, (100, 102, 98, 101), 99.5, (98.5, "stop")),
        (50, (99, 102, 99, 101), 99, (100.5, "target")),  # Filled at the open, so the bar is whole.
        (-50, (100, 101, 90, 100), 100.5, (100, "end")),  # Its stop may have come first.
        (-50, (100, 102, 90, 100), 100.5, (101.5, "target")),
    ],
)
def test_a_waiting_entry_sees_only_what_came_after_it(offset, bar, entry, exit_):
    result = trade([QUIET, bar], "L", entry_offset=offset, stop=100, target=100, cash=500_000)
    assert (result.trades["entry_price"].tolist(), exits(result)) == ([entry], [exit_])


@pytest.mark.parametrize(
    ("votes", "expiry", "entries"),
    [
        ("L", 4, [99.5]),
        ("L", 2, []),
        ("L", 0, [99.5]),
        ("LL", 4, [99.5]),  # The waiting order blocks a new one.
        ("L.L", 2, [99.7]),  # It lapses, and another is placed at once.
        ("LS", 4, []),  # It is cancelled, with no entry at that close.
    ],
)
def test_a_waiting_entry_lapses_or_is_cancelled(votes, expiry, entries):
    rows = [QUIET, (100, 100.1, 99.9, 100.1), (100, 100.2, 100, 100.2), (100, 101, 99, 100)]
    result = trade(rows, votes, entry_offset=50, expiry=expiry)
    assert result.trades["entry_price"].tolist() == entries


def test_risk_and_distances_in_atrs():
    rows = [(100, 100.4, 99.9, 100), (100, 100.1, 98, 99)]  # The ATR is 0.5.
    result = trade(rows, "L", lots=0, risk=2, distances="atr", stop=3)
    assert result.trades[["lots", "exit_price"]].values.tolist() == [[1.33, 98.5]]
    assert trade(rows, "L", lots=0, risk=2, stop=0.01).stats["skipped_entries"] == 1
    assert result.buy_and_hold.trades[["lots", "reason"]].values.tolist() == [[1.33, "end"]]
    with pytest.raises(gp.InputError, match="give a stop"):
        trade(rows, "L", lots=0, risk=2)


def test_like_the_wizard():
    def sized(like_wizard):
        trades = trade([100.0, 99.0, 99.0], "LS", lots=0, like_wizard=like_wizard).trades
        return trades[["lots", "losses"]].values.tolist()

    # The equity is 9,700,000, and a lot's margin 330,000. The wizard still holds three of them.
    assert sized(False) == [[3, 0], [1.95, 1]]  # 2.939 rounds down, and loses a third.
    assert sized(True) == [[3, 0], [2.64, 0]]  # 2.639 of the free margin rounds to the nearest.
    rows = [QUIET, (100, 100, 89, 89.5), (89, 90, 88, 89), QUIET]
    assert [reason for _, reason in exits(trade(rows, "LL", like_wizard=True))] == [
        "loss_cut",
        "end",
    ]


def test_a_result_says_what_it_assumed_and_what_overrode_its_sizing():
    prices = random_walk(0, 120)
    assert gp.backtest(prices, cash=1e6).assumed == (
        "Assumed: spread 2 pips, no commission, no swap; "
        "a full position is worth 3 times the equity."
    )
    told = gp.backtest(prices[:50], leverage=500, commission=3.5, swap_long=1).assumed
    assert (
        "commission 3.5 a lot a side, swap 1 long and 0 short" in told and "worth 50 times" in told
    )
    assert not any("lot_m" in note for note in gp.backtest(prices).notes)
    assert any("lot_min raised" in note for note in gp.backtest(prices, cash=100).notes)
    assert any("lot_max lowered" in note for note in gp.backtest(prices, cash=1e8).notes)


@pytest.mark.parametrize(
    ("symbol", "price"),
    [
        *[("JPYUSD", 0.0067), ("USDHUF", 350), ("USDKRW", 1_400), ("EURTRY", 40), ("KRWUSD", 7e-4)],
        *[("XAUUSD", 2_400), ("US500", 5_000), ("ORCL", 1.5), ("BTCEUR", 6e4), ("SHIB-USD", 2e-5)],
    ],
)
def test_a_round_trip_costs_a_few_basis_points_in_any_market(symbol, price):
    result = gp.backtest(random_walk(0, 60, symbol=symbol) * price / 150, lot_max=1e12)
    trades, settings = result.trades, result.settings
    in_quote = settings["account_currency"] in (None, symbol[-3:])
    worth = trades["lots"] * settings["contract_size"] * (trades["entry_price"] if in_quote else 1)
    assert len(trades) and (1e4 * trades["costs"] / worth).between(0.5, 10).all()


def test_a_metal_is_converted_to_the_accounts_currency():
    rates = pd.Series(150.0, pd.date_range("2021-01-01", periods=20))
    result = trade([2_000.0, 2_010.0], "L", symbol="XAUUSD", conversion=rates)
    assert result.stats["net_profit"] == pytest.approx(1_500)
