"""A policy that was trained in the learner's seat, as a learner."""

import math
from typing import TypeGuard

import numpy as np

from . import checks
from .compiled import Floats
from .copies import private_copy
from .predictor import Predictor
from .protocols import SeatPolicy


def is_policy(learner: object) -> TypeGuard[SeatPolicy]:
    """Whether it is an object with `predict` that is not a learner as well."""
    is_learner = hasattr(learner, "update") and hasattr(learner, "reset")
    return hasattr(learner, "predict") and not (is_learner or isinstance(learner, type))


class PolicyLearner:
    """Shows a policy what the learner's seat would, and reads its actions as the seat does.

    The policy is shown the standings if its `observation_space` has N + 1 entries, and otherwise
    the last losses.
    """

    def __init__(self, policy: SeatPolicy, n_experts: int, horizon: int, n_games: int = 1) -> None:
        self.n_experts, self.horizon, self.n_games = n_experts, horizon, n_games
        predictor = Predictor(policy, "learner")
        self._standings = predictor.shape("observation") == (n_experts + 1,)
        for name, size in (("observation", n_experts + self._standings), ("action", n_experts)):
            if (shape := predictor.shape(name)) not in (None, (size,)):
                raise ValueError(
                    f"learner was trained with {name}s of shape {shape}, which the learner's "
                    f"seat does not have with {n_experts} experts"
                )
        self._original = predictor

    def reset(self) -> None:
        # A user's `predict` may expect one observation, and may keep a state of its own.
        copies = 1 if self._original.is_sb3_model else self.n_games
        self._predictors = [private_copy(self._original) for _ in range(copies)]
        self._rounds, self._lags = 0, np.zeros((self.n_games, self.n_experts))
        self._choose(self._lags.copy())

    def update(self, losses: Floats) -> None:
        self._rounds, self._lags = self._rounds + 1, self._lags + losses
        self._lags -= self._lags.min(axis=1, keepdims=True)
        self._choose(losses)

    def _choose(self, seen: Floats) -> None:
        if self._standings:
            left = np.full(self.n_games, (self.horizon - self._rounds) / self.horizon)
            seen = np.column_stack([self._lags / math.sqrt(self.horizon), left])
        first = self._rounds == 0
        if self._original.is_sb3_model:
            actions = self._predictors[0].act(seen, first)
        else:
            actions = [one.act(row, first) for one, row in zip(self._predictors, seen, strict=True)]
        positive = np.maximum(checks.array("the learner's action", actions, self._lags.shape), 0)
        positive[~positive.any(axis=1)] = 1
        self.weights = positive / positive.sum(axis=1, keepdims=True)
