"""A batch of games under one set of rules."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from expert_agents import checks
from expert_agents.compiled import Floats, Kernel, address, aligned, entry
from expert_agents.copies import private_copy
from expert_agents.learner import RULE, is_compiled
from expert_agents.registry import fresh_learner

from ..parts.adversaries.adversary import MOVE, Adversary
from ..parts.constraints.compiled import CompiledConstraint
from ..parts.constraints.shape import COMPONENT, LOCATE
from ..parts.noise import NOISE
from . import batch
from .board import KEY, ROUND, Board, Setup
from .hooks import Hooks
from .rules import Rules

NOBODY = np.zeros(0)
MAX_SEED = 2**128


def wrap_seed(seed: Any) -> int:
    """A seed of any size as the signed 64-bit integer that kernels take."""
    return (checks.count("seed", seed, MAX_SEED, least=0) + 2**63) % 2**64 - 2**63


class Game:
    """`size` independent games. Without a `learner`, `step` is given the weights."""

    def __init__(self, rules: Rules, size: int = 1, learner: Any = None) -> None:
        self.rules, self.size = rules, size
        constraint, adversary, n = rules.constraint, rules.adversary, rules.n_experts
        fresh: Any = learner
        if learner is not None:
            fresh = fresh_learner(learner, n, rules.horizon)
        self.learner, compiled = fresh, is_compiled(fresh)
        rows = {
            "score": (3,),
            **dict.fromkeys(("weights", "gaps", "means", "losses", "direction"), (n,)),
            "action": (constraint.n_actions,),
            "memory": (
                adversary.memory_size(constraint) if isinstance(adversary, Adversary) else 0,
            ),
            "work": (constraint.work_size,),
            "scalars": (len(fresh.initial_scalars) if compiled else 0,),
            "vectors": (fresh.n_vectors if compiled else 0, n),
        }
        checks.cells("num_envs × n_experts", size * sum(math.prod(row) for row in rows.values()))
        arrays = {name: aligned((size, *row)) for name, row in rows.items()}
        self.board = Board(clock=aligned((size, 2)).view(np.int64), **arrays)
        self.hooks = Hooks(rules, self.board, None if compiled else self.learner)
        self.setup  # noqa: B018  An adversary that does not fit is refused now.

    @classmethod
    def private(cls, rules: Rules, size: int = 1, learner: Any = None) -> "Game":
        """A game that outlives the call that made it, and so shares nothing with the caller."""
        rules.check_table()
        return cls(private_copy(rules), size, learner)

    @property
    def rounds_played(self) -> np.ndarray:
        return self.board.clock[:, ROUND]

    @property
    def calls_python(self) -> bool:
        return bool(self._linked)

    def next_seeds(self) -> np.ndarray:
        """The seed by which each game follows on from its last."""
        return self.board.clock[:, KEY].copy()

    def restart(self, games: ArrayLike, seeds: ArrayLike) -> None:
        games, seeds = np.array(games, np.int64), np.array(seeds, np.int64)
        entry(batch.restart_games, batch.RESTART_GAMES)(self.setup, self.board, games, seeds)

    def step(self, weights: Floats = NOBODY, actions: Floats = NOBODY) -> bool:
        """See `batch.step_games`. The caller answers for flat float64 arrays of the right size."""
        return self._step(self.setup, self.board, weights, actions)

    def observe(self, n_weights: int) -> Floats:
        """See `batch.observe_games`."""
        out = np.empty(self.size * (n_weights + self.rules.constraint.n_experts + 1))
        self._observe(self.rules.horizon, self.board, n_weights, out)
        return out

    @cached_property
    def setup(self) -> Setup:
        rules, hooks = self.rules, self.hooks
        constraint, adversary = rules.constraint, rules.adversary
        self._linked: list[Callable[[int], None]] = []
        learner, initial_scalars = 0, NOBODY
        if hooks.learners:
            learner = self._link(hooks.learn)
        elif self.learner is not None:
            learner = address(type(self.learner).rule, RULE)
            initial_scalars = np.array(self.learner.initial_scalars, np.float64)
        if isinstance(adversary, Adversary):
            plan = checks.floats("plan", adversary.plan(constraint, rules.horizon)).ravel()
            move = address(type(adversary).move, MOVE)
        else:
            plan, move = NOBODY, self._link(hooks.choose)
        if isinstance(constraint, CompiledConstraint):
            kind = type(constraint)
            furthest, place = (
                address(kind.furthest_kernel, LOCATE),
                address(kind.place_kernel, LOCATE),
            )
            component = address(kind.component_kernel, COMPONENT) if kind.component_kernel else 0
        else:
            furthest, place, component = self._link(hooks.furthest), self._link(hooks.place), 0
        begin = self._link(hooks.begin) if hooks.needed else 0
        noise = address(type(rules.noise).draw, NOISE)
        links = (begin, learner, move, furthest, place, component, noise)
        scalars, table, _ = constraint.shape(NOBODY)
        return Setup(
            rules.horizon, *links, rules.noise.parameter, initial_scalars, plan, scalars, table
        )

    def _link(self, hook: Callable[[int], None]) -> int:
        self._linked.append(hook)  # Kernels know it by its id alone, so keep it alive.
        return -id(hook)

    @cached_property
    def _step(self) -> Kernel:
        return entry(batch.step_games, batch.STEP_GAMES)

    @cached_property
    def _observe(self) -> Kernel:
        return entry(batch.observe_games, batch.OBSERVE_GAMES)

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("rules", "size", "learner", "board", "hooks")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # Kernels write to the board, and an unpickled array may lie in read-only memory.
        self.board = self.hooks.board = Board._make(array.copy() for array in self.board)
