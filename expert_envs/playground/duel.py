"""A short game of two experts, played by hand. Its seed and its moves are its whole state."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import gymnasium as gym

from ..experiments.exact.worst_case import worst_case
from ..experiments.simulate import simulate

ENV_ID = "ExpertsAdversarial-v0"
HORIZON = 10
GAME: dict[str, Any] = {"n_experts": 2, "horizon": HORIZON}
#: Whom a visitor can face, by the visitor's own seat.
OPPONENTS = {
    "learner": ("split_escape", "lift_leader", "random"),
    "adversary": ("hedge", "carl", "ftl"),
}


class Round(NamedTuple):
    weight: float  #: On expert 0.
    losses: list[float]
    regret: float


@dataclass(frozen=True)
class Duel:
    """A learner's move is its weight on expert 0. An adversary's is the expert that loses."""

    seat: str
    opponent: str
    seed: int = 0
    moves: tuple[float, ...] = ()

    def check(self) -> None:
        """Refuse moves that no one could have made."""
        if len(self.moves) > HORIZON or (self.seat == "adversary" and {*self.moves} - {0, 1}):
            raise ValueError(f"these are not the moves of a game: {self.moves}")

    @property
    def over(self) -> bool:
        return len(self.moves) == HORIZON

    def after(self, move: float) -> "Duel":
        return self if self.over else replace(self, moves=(*self.moves, move))

    def again(self) -> "Duel":
        """A new game, in which an opponent that plays at random plays differently."""
        return replace(self, seed=self.seed + 1, moves=())

    def against(self, seat: str, opponent: str) -> "Duel":
        """This game if it has these players, or else a new one that does."""
        if (seat, opponent) == (self.seat, self.opponent):
            return self
        return Duel(seat, opponent, self.seed + bool(self.moves))

    def replay(self) -> tuple[list[Round], float | None]:
        """The rounds so far and, if the opponent is the learner, its coming weight on expert 0."""
        env = gym.make(ENV_ID, **GAME, **self._seating())
        observation, _ = env.reset(seed=self.seed)
        rounds = []
        for move, action in zip(self.moves, self._actions(), strict=True):
            weight = move if self.seat == "learner" else observation[0]
            observation, _, _, _, info = env.step(action)
            rounds.append(Round(weight, info["losses"].tolist(), info["regret"]))
        return rounds, None if self.seat == "learner" else observation[0]

    def par(self) -> tuple[str, list[float]]:
        """Who sets the score to match, and the regret of that player's game, round by round."""
        return _par(self.seat, self.opponent, self.seed)

    def code(self) -> str:
        game = ", ".join(f"{name}={value!r}" for name, value in GAME.items())
        seating = ", ".join(f"{name}={value!r}" for name, value in self._seating().items())
        par = (
            f'ee.simulate("{ENV_ID}", "carl", {game}, {seating}, seed={self.seed}).final[0]'
            if self.seat == "learner"
            else f'ee.worst_case("{ENV_ID}", {self.opponent!r}, {game}).regret'
        )
        return f"""\
import gymnasium as gym
import expert_envs as ee

env = gym.make("{ENV_ID}", {game}, {seating})
_, info = env.reset(seed={self.seed})
for action in {self._actions()}:
    *_, info = env.step(action)
par = {par}
print(info["regret"], par)
"""

    def _seating(self) -> dict[str, Any]:
        if self.seat == "learner":
            return {"adversary": self.opponent}
        return {"seat": "adversary", "learner": self.opponent}

    def _actions(self) -> list[list[float]]:
        if self.seat == "learner":
            return [[move, round(1 - move, 9)] for move in self.moves]
        return [[-1, 1] if move else [1, -1] for move in self.moves]


@lru_cache(64)
def _par(seat: str, opponent: str, seed: int) -> tuple[str, list[float]]:
    if seat == "learner":
        return "CARL", simulate(ENV_ID, "carl", adversary=opponent, seed=seed, **GAME).mean.tolist()
    best = worst_case(ENV_ID, opponent, **GAME).adversary
    return "exact optimum", simulate(ENV_ID, opponent, adversary=best, **GAME).mean.tolist()
