"""The games that the network trains on: its own view of them, and a shaped reward."""

import copy
import math
from dataclasses import asdict
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from expert_agents.compiled import Floats, entry, kernel
from expert_agents.vectors import exponential_weights

from ...game.board import Board, Setup
from ...game.game import Game
from ...game.seats import Seat
from ...parts.adversaries.adversary import Turn
from ...parts.adversaries.features import LIMIT, look
from ...parts.adversaries.ranks import ranks_in, sizes, steer
from ...views.sb3 import ExpertsVecEnv
from ..attack.target import Target
from .lesson import ENDGAME, EXTRA, HEADER, Lesson, advise

# The usual reward of a round is an average over about this many games.
RECALL = 300
SHORTEST_REHEARSAL = 100


@kernel
def obey(turn: Turn, plan: Floats, memory: Floats) -> None:
    steer(turn, ranks_in(memory, len(plan) - HEADER, len(turn.weights)), plan[EXTRA])


class Pupil(Lesson):
    """Plays the action that lies in its memory: the lesson's, unless it has been overwritten."""

    move = obey


@kernel
def survey(setup: Setup, board: Board, potentials: Floats) -> None:
    """Write each game's observation, the lesson's action, and the potential.

    That is Hedge's, log(Σ exp(−η G)) / η, fading to 0 over the endgame.
    """
    games, n = board.lags.shape
    experts, endgame = setup.plan[HEADER:], setup.plan[ENDGAME]
    for k in range(games):
        played, gaps = board.rounds[k], board.lags[k]
        ranks, clock = ranks_in(board.memory[k], len(experts), n), (played, setup.horizon, endgame)
        look(ranks, experts, board.weights[k], gaps, setup.shape_table, clock)
        advise(setup.plan, ranks)
        eta = math.sqrt(8.0 * math.log(max(n, 2)) / (played + 1))
        fade = 1.0 - math.exp((played - setup.horizon) / endgame)
        potentials[k] = fade * math.log(exponential_weights(gaps, eta, board.direction[k])) / eta


class Arena(ExpertsVecEnv):
    """Games at evenly spread stages, so that a short rollout sees openings and endings alike.

    The reward is the rise in regret, plus the rise in a potential, less what that round usually
    pays. Neither changes the best policy, and little is left for the critic to explain.
    """

    def __init__(self, target: Target, size: int, horizon: int, lesson: Lesson) -> None:
        rules = copy.copy(target.rules)
        rules.adversary, rules.horizon = Pupil(**asdict(lesson)), horizon
        self.game = Game(rules, size, target.learner)
        seen, pushes, _ = sizes(rules.constraint)
        seat = Seat(self.game, pushes)
        seat.observation_space = Box(-LIMIT, LIMIT, (seen,), np.float32)
        super().__init__(target.env_id, size, seat=seat)
        memory = self.game.board.memory
        self._seen, self._pushes = memory[:, -seen - pushes : -pushes], memory[:, -pushes:]
        self._potentials = np.zeros(size)
        self._usual, self._visits = np.zeros((2, horizon))
        self._survey = entry(survey)

    def rehearse(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Start the games one by one under the lesson. Returns the positions and its actions."""
        size, horizon = self.num_envs, self.game.rules.horizon
        rounds = max(horizon, SHORTEST_REHEARSAL)
        starts = rounds - 1 - np.arange(size) * horizon // size
        noise = rng.uniform(0, 1, (size, 1))  # Some games keep to the lesson, and others stray.
        self.game.restart(np.arange(size), rng.integers(2**62, size=size))
        positions, actions = [], []
        for played in range(rounds):
            positions.append(self.reset())
            actions.append(self._pushes.astype(np.float32))
            self.step((actions[-1] + noise * rng.standard_normal(self._pushes.shape)).clip(-1, 1))
            self._restart(starts == played)
        return np.concatenate(positions), np.concatenate(actions)

    def reset(self) -> np.ndarray:
        """The games go on from where they stand."""
        self._survey(self.game.setup, self.game.board, self._potentials)
        return self._seen.astype(np.float32)

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        game, played = self.game, self.game.rounds_played.copy()
        self._pushes[:] = self._actions
        game.step()
        rewards = game.board.rise - self._potentials - self._usual[played]
        done = game.rounds_played == game.rules.horizon
        self._restart(done)
        observations = self.reset()
        rewards += self._potentials * ~done
        np.add.at(self._visits, played, 1)
        np.add.at(self._usual, played, rewards / np.minimum(self._visits[played], RECALL))
        return observations, rewards.astype(np.float32), done, [{} for _ in range(self.num_envs)]

    def _restart(self, mask: np.ndarray) -> None:
        if mask.any():
            self.game.restart(np.flatnonzero(mask), self.game.next_seeds()[mask])
