"""Many candidate adversaries played at once, each in its own game, within a budget of work."""

import copy
from collections.abc import Callable

import numpy as np

from expert_agents.compiled import Floats, kernel
from expert_agents.learner import is_compiled

from ...game.game import Game
from ...parts.adversaries.adversary import Adversary, Turn
from ...parts.adversaries.phases import END, Phases, follow_phases, phase_size
from ...parts.adversaries.schedule import Schedule, follow_schedule
from ...parts.constraints.box import Box
from ...parts.constraints.compiled import CompiledConstraint
from ...parts.constraints.constraint import Constraint
from ...parts.constraints.polytope import Polytope
from .target import Target, finite

# The most games in one batch, and the most numbers in their candidates.
MAX_GAMES, MAX_NUMBERS = 256, 2**20


@kernel
def own_phases(turn: Turn, plan: Floats, memory: Floats) -> None:
    n = len(turn.weights)
    follow_phases(turn, memory[:-n], memory[-n:])


@kernel
def own_schedule(turn: Turn, plan: Floats, memory: Floats) -> None:
    follow_schedule(turn, memory, plan)


class InMemory(Adversary):
    """Plays the plan with which each game's memory begins."""

    def __init__(self, size: int) -> None:
        self.size = size

    def memory_size(self, constraint: Constraint) -> int:
        return self.size + constraint.n_experts


class OwnPhases(InMemory):
    move = own_phases


class OwnSchedule(InMemory):
    move = own_schedule


class Candidates:
    """Plays candidates against the target, and counts the work in nominal seconds.

    Attributes:
        spent: The work so far.
        rounds: The rounds played so far.
    """

    def __init__(self, target: Target, tell: Callable[[], None]) -> None:
        self.target, self.tell = target, tell
        self.spent, self.rounds = 0.0, 0
        self._games: dict[tuple[type, int], Game] = {}

    def cost(self, kind: type[Adversary]) -> float:
        """The work of one game. It depends on the settings alone, so that a seed fixes a search."""
        rules, n = self.target.rules, self.target.rules.n_experts
        constraint = rules.constraint
        nanoseconds = 60 + 6 * n if kind is Schedule else 110 + 10 * n
        if not is_compiled(self.target.instance):
            nanoseconds += 4000
        if not isinstance(constraint, CompiledConstraint):
            nanoseconds += 20_000
        elif not isinstance(constraint, Box):
            table = constraint.shape(np.zeros(0)).table
            nanoseconds += 20 + table.size * (20 if isinstance(constraint, Polytope) else 1)
        return 1e-9 * nanoseconds * (rules.horizon + 5)

    def play(self, kind: type[Adversary], plans: Floats, seed: int, runs: int = 1) -> Floats:
        """The final regrets, a row for each plan. All meet the same `runs` seeds from `seed` on."""
        regrets, done = np.empty(len(plans) * runs), 0
        while done < len(regrets):
            most = max(1, min(len(regrets) - done, MAX_GAMES, MAX_NUMBERS // plans.shape[1]))
            games = done + np.arange(1 << most.bit_length() - 1)
            regrets[games] = self._play(kind, plans[games // runs], seed + games % runs)
            done += len(games)
            self.spent += len(games) * self.cost(kind)
            self.rounds += len(games) * self.target.horizon
            self.tell()
        return regrets.reshape(-1, runs)

    def _play(self, kind: type[Adversary], plans: Floats, seeds: np.ndarray) -> Floats:
        size, width = plans.shape
        if (kind, size) not in self._games:
            rules = copy.copy(self.target.rules)
            rules.adversary = (OwnPhases if kind is Phases else OwnSchedule)(width)
            self._games[kind, size] = Game(rules, size, self.target.learner)
        game = self._games[kind, size]
        strategies = (self._strategy(kind, plan) for plan in plans)
        with self.target.blaming(zip(strategies, seeds, strict=True)):
            game.restart(np.arange(size), seeds)
            game.board.memory[:, :width] = plans
            for _ in range(self.target.horizon):
                game.step()
            return finite(game.read("regret"))

    def _strategy(self, kind: type[Adversary], plan: Floats) -> Adversary:
        if kind is Schedule:
            return Schedule(plan.reshape(self.target.horizon, -1))
        rows = plan.reshape(-1, phase_size(self.target.rules.n_experts))
        return Phases(rows[rows[:, END] > 0])
