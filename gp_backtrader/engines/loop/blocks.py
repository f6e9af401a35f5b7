"""Running any number of plans, a block of lanes at a time. The loop begins here."""

import math
from typing import Any, NamedTuple

from ...arrays import Floats, Ints
from ...rules import score
from .events import Job, Uses, play_time
from .lanes import PLAN, THRESHOLDS, VECTOR, Lanes
from .recorder import Recording
from .signals import Signals
from .timeline import Timeline


class Plans(NamedTuple):
    """The settings in PLAN, for each of some combinations."""

    fixed: Floats  # A value for each setting.
    swept: Ints  # The places in PLAN of those that differ from plan to plan.
    values: Floats  # `values[n][row]` is a plan's value of the setting `swept[n]`.
    signal: Ints  # Each plan's row in the Signals.


def score_plans(
    timeline: Timeline,
    signals: Signals,
    plans: Plans,
    first_time: int,
    stop_time: int,
    cash: float,
    years: float,
    state: Lanes,
    recording: Recording,
    results: Floats,
) -> None:
    """Trade each plan on its row of `signals`, and write its statistics to `results`."""
    detailed, first = len(results[0]) > len(score.SCORES), 0
    while first < len(results):
        stop, lanes = load_plans(state, plans, signals.vote, first, results)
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
    state: Lanes, plans: Plans, votes: Any, first: int, results: Floats
) -> tuple[int, int]:
    """Load plans from `first` on while lanes last. Returns the next plan, and the lanes to run.

    Each plan's lane is noted at the start of its row of `results`.
    """
    table, room = state.table, len(state.signal)
    for field in range(len(table)):
        start = plans.fixed[field] if field < len(PLAN) else 0.0
        for lane in range(room):
            table[field][lane] = start
    row, lanes = first, 0
    while row < len(results) and lanes < room:
        if row == first or needs_a_lane(plans, votes, row):
            load_plan(state, lanes, plans, row)
            lanes += 1
        results[row][0] = lanes - 1
        row += 1
    while lanes % VECTOR and 1 < lanes < room:  # A whole vector is quicker than a part.
        load_plan(state, lanes, plans, row - 1)
        lanes += 1
    return row, lanes


def load_plan(state: Lanes, lane: int, plans: Plans, row: int) -> None:
    state.signal[lane] = plans.signal[row]
    for n in range(len(plans.swept)):
        state.table[plans.swept[n]][lane] = plans.values[n][row]


def needs_a_lane(plans: Plans, votes: Any, row: int) -> bool:
    """False if the plan before differs only in thresholds that no vote falls between."""
    own_votes = votes[plans.signal[row]]
    differences = int(plans.signal[row] != plans.signal[row - 1])
    for n in range(len(plans.swept) - 1, -1, -1):  # The thresholds, which take longest, last.
        value, previous = plans.values[n][row], plans.values[n][row - 1]
        low, high = min(value, previous), max(value, previous)
        if plans.swept[n] >= len(THRESHOLDS):
            differences += low < high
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
