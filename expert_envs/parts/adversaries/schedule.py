"""An adversary whose every move is fixed in advance."""

import numpy as np

from expert_agents import checks
from expert_agents.compiled import Floats, kernel
from expert_agents.vectors import copy

from ..constraints.constraint import Constraint
from .adversary import Adversary, Turn, play_action


@kernel
def follow_schedule(turn: Turn, plan: Floats, memory: Floats) -> None:
    width = len(turn.action)
    copy(plan[turn.round * width : (turn.round + 1) * width], turn.action)
    play_action(turn)


class Schedule(Adversary):
    """An action of the adversary's seat for each round. They are stretched to fit the horizon."""

    move = follow_schedule

    def __init__(self, rows: Floats) -> None:
        self.rows = checks.array("schedule", rows, (None, None), -1, 1)

    def plan(self, constraint: Constraint, horizon: int) -> Floats:
        checks.shaped("schedule", self.rows, (None, constraint.n_actions))
        checks.cells("the adversary's schedule", horizon * constraint.n_actions)
        return self.rows[np.arange(horizon) * len(self.rows) // horizon].ravel()
