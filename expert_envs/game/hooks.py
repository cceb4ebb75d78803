"""The parts of a game that are written in Python. Kernels call them with the game's number."""

from typing import Any

import numpy as np

from expert_agents.copies import private_copies
from expert_agents.registry import checked_weights

from ..parts.adversaries.python import FunctionAdversary, Situation
from ..parts.selection import read_probabilities
from .board import BEST, KEY, REGRET, ROUND, Board
from .rules import Rules


class Hooks:
    """Each game's own copy of a user's learner and adversary, and its order of the experts."""

    def __init__(self, rules: Rules, board: Board, learner: Any) -> None:
        self.rules, self.board = rules, board
        size, n = board.weights.shape
        self.learners = [] if learner is None else private_copies(learner, size)
        self.adversaries: list[Any] = []
        if isinstance(rules.adversary, FunctionAdversary):
            rules.adversary.check(rules.constraint)
            self.adversaries = private_copies(rules.adversary, size)
        #: With shuffled experts, the learner's expert j of game k is expert `order[k, j]`.
        self.order = np.tile(np.arange(n), (size, 1)) if rules.shuffle_experts else None
        self.generators: dict[int, np.random.Generator] = {}

    @property
    def needed(self) -> bool:
        return bool(self.learners or self.adversaries) or self.order is not None

    def begin(self, k: int) -> None:
        key = int(self.board.clock[k, KEY]) % 2**64
        if self.order is not None:
            self.order[k] = np.random.default_rng([key, 0]).permutation(self.rules.n_experts)
        if self.adversaries:
            self.generators[k] = np.random.default_rng([key, 1])
            self.adversaries[k] = self.adversaries[k].restarted(self.rules.adversary)
        if self.learners:
            self.learners[k].reset()
            self._fetch_weights(k)

    def learn(self, k: int) -> None:
        losses = self.board.losses[k]
        self.learners[k].update(losses.copy() if self.order is None else losses[self.order[k]])
        self._fetch_weights(k)

    def choose(self, k: int) -> None:
        board = self.board
        situation = Situation(
            round=int(board.clock[k, ROUND]),
            horizon=self.rules.horizon,
            weights=board.weights[k].copy(),
            losses=board.losses[k].copy(),
            gaps=board.gaps[k].copy(),
            totals=board.gaps[k] + board.score[k, BEST],
            regret=float(board.score[k, REGRET]),
            constraint=self.rules.constraint,
            rng=self.generators[k],
        )
        board.means[k] = self.adversaries[k].choose(situation, board.work[k])

    def furthest(self, k: int) -> None:
        self.board.means[k] = self.rules.constraint._furthest(self.board.direction[k])

    def place(self, k: int) -> None:
        self.board.means[k] = self.rules.constraint._place(self.board.action[k], self.board.work[k])

    def _fetch_weights(self, k: int) -> None:
        weights = checked_weights(self.learners[k], self.rules.n_experts)
        if self.order is not None:
            weights = weights[np.argsort(self.order[k])]
        read_probabilities(weights, self.board.weights[k])
