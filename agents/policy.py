"""What every learner offers: `weights`, `update`, `reset`, and SB3's `predict` on top of them."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .compiled import Floats
from .copies import private_copies


class Policy(ABC):
    """A learner as a policy. Subclass it to give a learner written in Python a `predict`.

    Args:
        n_experts: The number of experts.

    Raises:
        ValueError: If it is less than 1.

    Examples:
        >>> class Even(Policy):
        ...     weights = np.array([0.5, 0.5])
        ...     def update(self, losses): ...
        ...     def reset(self): ...
        >>> Even(2).predict([0, 1])
        (array([0.5, 0.5]), None)
    """

    def __init__(self, n_experts: int) -> None:
        self.n_experts = checks.count("n_experts", n_experts, checks.MAX_EXPERTS)
        self._informed = True  # Whether the coming observation is already accounted for.
        self._copies: list[Policy] = []

    @property
    @abstractmethod
    def weights(self) -> Floats:
        """The probability vector for the coming round."""

    @abstractmethod
    def update(self, losses: ArrayLike) -> None:
        """Learn from one round's losses, one in [0, 1] for each expert."""

    @abstractmethod
    def reset(self) -> None:
        """Forget every round."""

    def predict(
        self,
        observation: ArrayLike,
        state: object = None,
        episode_start: ArrayLike | None = None,
        deterministic: bool = True,
    ) -> tuple[Floats, Any]:
        """Learn from the observed losses and return `(weights, state)`, as SB3's policies do.

        Each row of a batch is a game of its own. The first observation of an episode is a
        placeholder and is passed over, as is one that `update` has just been given.
        """
        given = checks.floats("observation", observation)
        if given.shape[-1:] == (2 * self.n_experts,):  # The losses, then the experts' forecasts.
            given = given[..., : self.n_experts]
        rows = checks.array("observation", np.atleast_2d(given), (None, self.n_experts), 0, 1)
        starts = np.zeros(len(rows)) if episode_start is None else np.ravel(episode_start)
        starts = checks.array("episode_start", starts, (len(rows),))
        players = self._players(len(rows))
        for player, losses, start in zip(players, rows, starts, strict=True):
            if start:
                player.reset()
            elif not player._informed:
                player.update(losses)
            player._informed = False
        return np.reshape([player.weights for player in players], given.shape), state

    def _players(self, games: int) -> list["Policy"]:
        if len(self._copies) != games - 1:
            self._copies = []
            self._copies = private_copies(self, games - 1)
        return [self, *self._copies]
