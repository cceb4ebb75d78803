"""The adversary's seat: what it observes, and the move that plays its action."""

import math

from expert_agents.compiled import Floats, Vector, side_by_side
from expert_agents.vectors import copy

from .adversary import Adversary, Turn, play_action


@side_by_side
def write_observation(
    weights: Vector, lags: Vector, played: int, horizon: int, out: Vector
) -> None:
    """The weights, if any; the lags in units of √T; and the share of the rounds that is left."""
    copy(weights, out)
    standings, unit = out[len(weights) :], 1.0 / math.sqrt(horizon)
    for i in range(len(lags)):
        standings[i] = lags[i] * unit
    out[-1] = (horizon - played) / horizon


@side_by_side
def seated(turn: Turn, plan: Floats, memory: Vector) -> None:
    play_action(turn)


class Seated(Adversary):
    """Stands in for whoever sits in the adversary's seat."""

    move = seated
