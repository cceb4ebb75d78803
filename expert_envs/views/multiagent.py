"""One game with both seats open, for PettingZoo."""

from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from gymnasium.spaces import Box

from expert_agents import checks
from expert_agents.compiled import Floats

from ..extras import require
from ..game.game import Game
from ..game.ids import rules_for
from ..game.options import GameOptions
from ..game.seats import AdversarySeat, LearnerSeat, vacate_adversary
from ..game.seeds import consecutive_seeds
from .seated import RENDER_MODES, SeatedView, StepAfterEnd

if TYPE_CHECKING:
    import pettingzoo
else:
    pettingzoo = require("pettingzoo", "multiagent")

LEARNER, ADVERSARY = "learner_0", "adversary_0"


class ExpertsParallelEnv(SeatedView, pettingzoo.ParallelEnv):
    """A zero-sum game between `learner_0` and `adversary_0`, who move at once.

    Both observe the weights of the last round, the standings and the time left. The arguments are
    those of `gym.make`. Where the seats' actions differ in length, the shorter is padded with
    entries that are ignored.
    """

    metadata = {"name": "experts_v0", "render_modes": RENDER_MODES, "render_fps": 15}  # noqa: RUF012

    def __init__(
        self,
        env_id: str = "ExpertsBall-v0",
        render_mode: str | None = None,
        **arguments: Unpack[GameOptions],
    ) -> None:
        for name in ("observation", "action", "reward", "shuffle_experts"):
            if arguments.get(name):
                raise ValueError(f"{name} cannot be chosen when both seats are open")
        game = Game.private(vacate_adversary(rules_for(env_id, **arguments), arguments))
        self.seats = {LEARNER: LearnerSeat(game), ADVERSARY: AdversarySeat(game)}
        self._sit(self.seats[ADVERSARY], render_mode)
        self.possible_agents = list(self.seats)
        self.agents: list[str] = []
        self.state_space = self.seat.observation_space
        # PettingZoo wants actions of one size. A mixture's adversary has an entry for each source.
        self.widths = (self.n_experts, self.constraint.n_actions)
        self.action_spaces = {a: Box(-1, 1, (max(self.widths),), np.float32) for a in self.seats}
        game.restart([0], [np.random.default_rng().integers(2**63)])

    def observation_space(self, agent: str) -> Box:
        return self.state_space

    def action_space(self, agent: str) -> Box:
        return self.action_spaces[agent]

    def state(self) -> Floats:
        return self.seat.observe()[0]

    def reset(self, seed: int | None = None, options: object = None) -> tuple[dict, dict]:
        game = self.seat.game
        game.restart([0], game.next_seeds() if seed is None else consecutive_seeds(seed, 1))
        self.agents = list(self.seats)
        if self.render_mode:
            self._played()
        return {a: self.state() for a in self.seats}, {a: {"regret": 0.0} for a in self.seats}

    def step(self, actions: dict[str, Any]) -> tuple[dict, dict, dict, dict, dict]:
        if not self.agents:
            raise StepAfterEnd
        if set(actions) != set(self.seats):
            raise ValueError(f"actions must have the keys {self.agents}, got {list(actions)}")
        game, board = self.seat.game, self.seat.game.board
        shape = (max(self.widths),)
        moves = [checks.array(f"actions[{a!r}]", actions[a], shape) for a in self.seats]
        game.step(moves[0][: self.widths[0]], moves[1][: self.widths[1]])
        done = bool(game.rounds_played[0] == self.horizon)
        self.agents = [] if done else self.agents
        if self.render_mode:
            self._played()
        regret = board.regret.item()
        return (
            {a: self.state() for a in self.seats},
            {a: seat.sign * board.rise.item() for a, seat in self.seats.items()},
            dict.fromkeys(self.seats, done),
            dict.fromkeys(self.seats, False),
            {
                a: {
                    "regret": regret,
                    "losses": board.losses[0].copy(),
                    "means": board.means[0].copy(),
                }
                for a in self.seats
            },
        )

    def render(self) -> Any:
        return self._frame(0)

    def close(self) -> None:
        self._close_screen()


def parallel_env(
    env_id: str = "ExpertsBall-v0", **arguments: Unpack[GameOptions]
) -> ExpertsParallelEnv:
    """The game in PettingZoo's parallel API.

    Args:
        env_id: A registered id with a constraint.
        **arguments: As for `gym.make`. Both seats are open, so there is no `adversary`.

    Returns:
        An environment for `learner_0` and `adversary_0`, whose rewards sum to zero.

    Raises:
        ValueError: If the id or an argument is wrong.

    Examples:
        >>> parallel_env(n_experts=3).possible_agents
        ['learner_0', 'adversary_0']
    """
    return ExpertsParallelEnv(env_id, **arguments)


def aec_env(env_id: str = "ExpertsBall-v0", **arguments: Unpack[GameOptions]) -> Any:
    """The same game in PettingZoo's turn-based API.

    Args:
        env_id: A registered id with a constraint.
        **arguments: As for `gym.make`. Both seats are open, so there is no `adversary`.

    Returns:
        An environment for `learner_0` and `adversary_0`, whose rewards sum to zero.

    Raises:
        ValueError: If the id or an argument is wrong.

    Examples:
        >>> aec_env(n_experts=3).possible_agents
        ['learner_0', 'adversary_0']
    """
    from pettingzoo.utils import parallel_to_aec

    return parallel_to_aec(parallel_env(env_id, **arguments))
