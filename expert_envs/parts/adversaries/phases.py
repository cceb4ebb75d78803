"""An adversary that follows one simple rule after another."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from expert_agents import checks
from expert_agents.compiled import Floats, inline, kernel
from expert_agents.elementary import log
from expert_agents.vectors import dot, least

from ..constraints.constraint import Constraint
from ..constraints.shape import LOW
from ..selection import threshold
from .adversary import Adversary, Turn, play_action, play_direction

MAX_PHASES = 8
# Beyond this a parameter could overflow a sum.
MAX_PARAMETER = 1e12
TINY, TIE_BREAK = 1e-13, 1e-9


class Cut(IntEnum):
    """Which experts get the high losses, by their scores."""

    ABOVE_LEVEL = 0
    ABOVE_AVERAGE = 1  #: Those at least `level` above the average, under the learner's weights.
    TOP_SHARE = 2  #: The fewest from the top that hold `level` of the learner's weight.
    ALL_BUT_LOWEST = 3


class Phase(NamedTuple):
    """A rule that scores each expert, and gives high losses above a cut and low ones below it.

    An expert's score is its `offset`, plus or minus its `swing`, plus each `by_` coefficient times:
    the log of its weight, its lead (minus its lag), its last loss, its least mean, and the least
    loss that it can still add. The swing is added for the first `duty` of each `period` of rounds.

    If `inner`, the seat's action is played, with an entry from `high` or `low` for each expert.
    Otherwise the furthest point is, in a direction that pushes each expert by its weight plus
    `evenness`, and the high side by 1 + `tilt` in all against 1 − `tilt` for the low side.
    """

    offset: Floats
    swing: Floats
    high: Floats
    low: Floats
    end: float = 0  #: The last round, counted from 1.
    cut: float = Cut.ABOVE_LEVEL
    level: float = 0.0
    by_weight: float = 0.0
    by_lead: float = 0.0
    by_loss: float = 0.0
    by_floor: float = 0.0
    by_rest: float = 0.0
    period: float = 2.0
    duty: float = 0.5
    inner: float = False
    evenness: float = 1e-9
    tilt: float = 0.0


# A phase is stored as its numbers, and then its vectors.
VECTORS = 4
END, CUT, LEVEL, BY_WEIGHT, BY_LEAD, BY_LOSS, BY_FLOOR, BY_REST = range(8)
PERIOD, DUTY, INNER, EVENNESS, TILT, NUMBERS = range(8, 14)


def flatten(phases: Sequence[Phase]) -> Floats:
    return np.concatenate([part for p in phases for part in (p[VECTORS:], *p[:VECTORS])])


def phase_size(n_experts: int) -> int:
    return NUMBERS + VECTORS * n_experts


@inline
def write_scores(turn: Turn, phase: Floats, played: float, scores: Floats) -> None:
    n, cycles = len(scores), (played + 1e-6) / phase[PERIOD]
    offset, swing = phase[NUMBERS:], phase[NUMBERS + n :]
    sign = 1.0 if cycles - np.floor(cycles) < phase[DUTY] else -1.0
    by_floor = phase[BY_FLOOR] - phase[BY_REST] * (turn.horizon - turn.round)
    by_lead, by_loss, by_weight = phase[BY_LEAD], phase[BY_LOSS], phase[BY_WEIGHT]
    for i in range(n):
        standing = by_floor * turn.shape.table[LOW, i] - by_lead * turn.gaps[i]
        scores[i] = offset[i] + sign * swing[i] + standing + by_loss * turn.losses[i]
        scores[i] -= TIE_BREAK * i
    if by_weight:
        for i in range(n):
            scores[i] += by_weight * log(turn.weights[i] + TINY)


@inline
def find_cut(turn: Turn, phase: Floats, scores: Floats) -> float:
    """The least score that gets a high loss."""
    if phase[CUT] == Cut.ABOVE_AVERAGE.value:
        return dot(turn.weights, scores) + phase[LEVEL] - TIE_BREAK / 100
    if phase[CUT] == Cut.ALL_BUT_LOWEST.value:
        return np.nextafter(least(scores), np.inf)
    if phase[CUT] == Cut.TOP_SHARE.value:
        for i in range(len(scores)):
            turn.direction[i] = -scores[i]
        return -threshold(turn.direction, turn.weights, phase[LEVEL] - 1e-12)[0]
    return phase[LEVEL]


@kernel
def follow_phases(turn: Turn, plan: Floats, scores: Floats) -> None:
    n, start, begun = len(turn.weights), 0, 0.0
    while turn.round >= plan[start + END]:
        start, begun = start + NUMBERS + VECTORS * n, plan[start + END]
    phase = plan[start:]
    write_scores(turn, phase, turn.round - begun, scores)
    cut = find_cut(turn, phase, scores)
    if phase[INNER]:
        high, low = phase[NUMBERS + 2 * n :], phase[NUMBERS + 3 * n :]
        for i in range(n):
            turn.action[i] = high[i] if scores[i] >= cut else low[i]
        play_action(turn)
        return
    above = below = TINY
    for i in range(n):
        turn.direction[i] = push = abs(turn.weights[i]) + phase[EVENNESS]
        above += push if scores[i] >= cut else 0.0
        below += 0.0 if scores[i] >= cut else push
    up, down = (1.0 + phase[TILT]) / above, (phase[TILT] - 1.0) / below
    for i in range(n):
        turn.direction[i] *= up if scores[i] >= cut else down
    play_direction(turn)


class Phases(Adversary):
    """Each `Phase` in turn, as rows from `flatten`. They are stretched to fit the horizon."""

    move = follow_phases

    def __init__(self, rows: Floats) -> None:
        self.rows = checks.array("phases", rows, (None, None), -MAX_PARAMETER, MAX_PARAMETER)

    def plan(self, constraint: Constraint, horizon: int) -> Floats:
        n = constraint.n_experts
        rows = checks.shaped("phases", self.rows, (None, phase_size(n))).copy()
        checks.array("the phases' ends and periods", rows[:, [END, PERIOD]], (None, 2), 1)
        checks.array("the phases' evenness", rows[:, EVENNESS], (None,), 0)
        if rows[:, INNER].any() and constraint.n_actions != n:
            raise ValueError(f"the adversary's phases cannot be played in {constraint!r}")
        rows[:, END] = np.round(rows[:, END] / rows[-1, END] * horizon)
        return rows.ravel()

    def memory_size(self, constraint: Constraint) -> int:
        return constraint.n_experts
