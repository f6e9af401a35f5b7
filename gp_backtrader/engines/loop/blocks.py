"""Running any number of plans, a block of lanes at a time. The loop begins here."""

import math
from typing import Any

from ...arrays import Floats, Ints
from ...rules import score
from .events import Job, Uses, play_time
from .lanes import THRESHOLDS, VECTOR, Lanes
from .recorder import Recording
from .signals import Signals
from .timeline import Timeline


def score_plans(
    timeline: Timeline,
    signals: Signals,
    plans: Floats,
    signal_of: Ints,
    first_time: int,
    stop_time: int,
    cash: float,
    years: float,
    state: Lanes,
    recording: Recording,
    results: Floats,
) -> None:
    """Trade each row of `plans` on its row of `signals`, and write its statistics to `results`."""
    detailed, first = len(results[0]) > len(score.SCORES), 0
    while first < len(plans):
        stop, lanes = load_plans(state, plans, signal_of, signals.vote, first, results)
        job = Job(
            timeline, signals, state, recording, lanes, start_lanes(state, lanes, cash), detailed
        )
        for time in range(first_time, stop_time):
            play_time(job, time, time == stop_time - 1)
        account = state.accounts[0]
        for row in range(first, stop):
            lane = int(results[row][0])
            values = score.scores(account, lane, cash, stop_time - first_time, years)
            for column, value in enumerate(values):
                results[row][column] = value
            if detailed:
                for column, value in enumerate(score.details(account, lane, years)):
                    results[row][len(values) + column] = value
        first = stop


def load_plans(
    state: Lanes, plans: Floats, signal_of: Ints, votes: Any, first: int, results: Floats
) -> tuple[int, int]:
    """Load plans from `first` on while lanes last. Returns the next plan, and the lanes to run.

    Each plan's lane is noted at the start of its row of `results`.
    """
    table, room = state.table, len(state.signal)
    row, lanes = first, 0
    while row < len(plans) and lanes < room:
        if row == first or needs_a_lane(plans, signal_of, votes, row):
            for field in range(len(plans[row])):
                table[field][lanes] = plans[row][field]
            state.signal[lanes] = signal_of[row]
            lanes += 1
        results[row][0] = lanes - 1
        row += 1
    while lanes % VECTOR and 1 < lanes < room:  # A whole vector is quicker than a part.
        for field in range(len(plans[0])):
            table[field][lanes] = table[field][lanes - 1]
        state.signal[lanes] = state.signal[lanes - 1]
        lanes += 1
    for field in range(len(plans[0]), len(table)):
        for lane in range(lanes):
            table[field][lane] = 0.0
    return row, lanes


def needs_a_lane(plans: Floats, signal_of: Ints, votes: Any, row: int) -> bool:
    """False if the plan before differs only in thresholds that no vote falls between."""
    plan, previous, own_votes = plans[row], plans[row - 1], votes[signal_of[row]]
    differences = int(signal_of[row] != signal_of[row - 1])
    for column in range(len(THRESHOLDS), len(plan)):
        differences += plan[column] != previous[column]
    for column in range(len(THRESHOLDS)):
        low, high = min(plan[column], previous[column]), max(plan[column], previous[column])
        for bar in range(len(own_votes) if low < high and not differences else 0):
            differences += (low <= abs(own_votes[bar])) & (abs(own_votes[bar]) < high)
    return differences > 0


def start_lanes(state: Lanes, lanes: int, cash: float) -> Uses:
    account = state.accounts[0]
    levels = trail = waiting = risk = wizard = False
    for lane in range(lanes):
        account.balance[lane] = cash
        levels |= account.stop[lane] + account.target[lane] + account.trail_sigmas[lane] > 0
        trail |= account.trail[lane] > 0
        waiting |= account.entry_offset[lane] != 0
        risk |= account.risk[lane] > 0
        wizard |= account.like_wizard[lane] > 0
    for symbol in range(len(state.latest)):
        state.latest[symbol], state.has_orders[symbol], held = -1, 0, state.holdings[symbol]
        for lane in range(lanes):
            held.entry_level[lane] = held.stop_level[lane] = held.target_level[lane] = math.nan
    return Uses(levels or trail or waiting, trail, waiting, risk, wizard)
