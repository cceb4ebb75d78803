"""Learners that play many games at once or take a generator, made to look like plain ones."""

import inspect
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .compiled import Floats
from .protocols import LearnerProtocol


def takes(function: Callable[..., Any], name: str) -> bool:
    """Whether a class, function or method has a parameter of this name."""
    function = getattr(function, "__func__", function)
    remembered = inspect.isclass(function) or inspect.isfunction(function)
    return name in (_parameters if remembered else _parameters.__wrapped__)(function)


@lru_cache(64)
def _parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    try:
        return tuple(inspect.signature(function).parameters)
    except (TypeError, ValueError):  # It is written in C, or is not a function at all.
        return ()


def is_randomised(learner: LearnerProtocol) -> bool:
    """Whether a learner that has been made draws random numbers from the game's generator."""
    return takes(learner.reset, "rng")


class OneGame:
    """The first game of a learner with `n_games`. Its other rows, if any, see the same losses."""

    def __init__(self, learner: LearnerProtocol, rows: int | None) -> None:
        self.learner, self.rows = learner, rows

    @property
    def weights(self) -> ArrayLike:
        if self.rows is None:
            return self.learner.weights
        return checks.shaped("learner.weights", self.learner.weights, (self.rows, None))[0]

    def update(self, losses: Floats) -> None:
        self.learner.update(losses if self.rows is None else np.tile(losses, (self.rows, 1)))

    def reset(self) -> None:
        self.learner.reset()


class RandomisedGame(OneGame):
    """The same, or a learner of one game, whose `reset` takes `rng`. Its default seed is 0."""

    def reset(self, rng: np.random.Generator | None = None) -> None:
        generators: Sequence[np.random.Generator] = [
            rng if rng and not row else np.random.default_rng(row) for row in range(self.rows or 1)
        ]
        self.learner.reset(rng=generators[0] if self.rows is None else generators)


def for_one_game(learner: LearnerProtocol, rows: int | None) -> OneGame:
    """`rows` is the number of games that the learner plays at once, or None for a plain one."""
    return (RandomisedGame if is_randomised(learner) else OneGame)(learner, rows)
