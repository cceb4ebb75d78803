"""Adversaries written in Python: a user's function or object, or a policy with `predict`."""

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np

from expert_agents import checks
from expert_agents.compiled import Floats
from expert_agents.copies import loaded_classes, private_copy

from ..constraints.constraint import Constraint
from .seat import write_observation


@dataclass(frozen=True)
class Situation:
    """What a user's adversary is shown each round. The arrays are its own to keep or change."""

    round: int  #: Rounds already played.
    horizon: int
    weights: Floats  #: The learner's weights for this round.
    losses: Floats  #: Last round's losses; zeros at first.
    gaps: Floats  #: The summed losses, less the least of them.
    totals: Floats  #: The summed losses.
    regret: float
    constraint: Constraint
    rng: np.random.Generator  #: Seeded by the game.

    @property
    def observation(self) -> Floats:
        """The same position as the adversary's seat observes it."""
        observation = np.empty(2 * len(self.weights) + 1)
        write_observation(self.weights, self.gaps, self.round, self.horizon, observation)
        return observation


class FunctionAdversary:
    """A callable from a `Situation` to a point of the constraint."""

    def __init__(self, function: Any) -> None:
        self.function = function

    def restarted(self, original: "FunctionAdversary") -> "FunctionAdversary":
        """This adversary at the start of a game. What cannot reset itself is copied afresh."""
        if not hasattr(self.function, "reset"):
            return private_copy(original)
        self.function.reset()
        return self

    def check(self, constraint: Constraint) -> None:
        """Refuse a game that is known not to fit."""

    def choose(self, situation: Situation, work: Floats) -> Floats:
        name = f"the adversary's point in round {situation.round + 1}"
        return situation.constraint._adopt(name, self.function(situation), work)

    def __repr__(self) -> str:
        return getattr(self.function, "__name__", type(self.function).__name__)


class PolicyAdversary(FunctionAdversary):
    """An object with SB3's `predict`, trained in the adversary's seat.

    A Stable-Baselines3 model is shown observations as its `VecNormalize`, if any, would show them.
    """

    state: Any = None

    def check(self, constraint: Constraint) -> None:
        sizes = {"observation": 2 * constraint.n_experts + 1, "action": constraint.n_actions}
        for name, size in sizes.items():
            space = getattr(self.function, f"{name}_space", None)
            if space is not None and space.shape != (size,):
                raise ValueError(
                    f"adversary was trained with {name}s of shape {space.shape}, "
                    f"but this game's have shape {(size,)}"
                )
        model = self.function
        if _is_sb3_model(model) and _lost_its_statistics(model, constraint.n_experts):
            raise ValueError(
                "adversary was trained under VecNormalize, and loaded without its statistics. "
                f"Load it as {type(model).__name__}.load(path, env=VecNormalize.load(file, envs))"
            )

    def choose(self, situation: Situation, work: Floats) -> Floats:
        offered = {
            "state": self.state if situation.round else None,
            "episode_start": np.array([situation.round == 0]),
            "deterministic": True,
        }
        if situation.round == 0:
            accepted = inspect.signature(self.function.predict).parameters
            takes_any = any(p.kind is p.VAR_KEYWORD for p in accepted.values())
            self.options = [name for name in offered if takes_any or name in accepted]
        options = {name: offered[name] for name in self.options}
        answer = self.function.predict(self._as_trained(situation.observation), **options)
        paired = isinstance(answer, tuple) and len(answer) == 2 and np.ndim(answer[0]) > 0
        action, self.state = answer if paired else (answer, None)
        constraint = situation.constraint
        action = checks.array("the adversary's action", action, (constraint.n_actions,))
        return constraint._place(action, work)

    def _as_trained(self, observation: Floats) -> Floats:
        scaler = self.function.get_vec_normalize_env() if _is_sb3_model(self.function) else None
        return observation if scaler is None else scaler.normalize_obs(observation)


def _is_sb3_model(model: object) -> bool:
    """Whether `predict` is SB3's own. A user's `predict` is given raw observations."""
    algorithms = loaded_classes(("stable_baselines3.common.base_class", "BaseAlgorithm"))
    return isinstance(model, algorithms) and model.predict.__module__.startswith(  # type: ignore[attr-defined]
        ("stable_baselines3.", "sb3_contrib.")
    )


def _lost_its_statistics(model: Any, n_experts: int) -> bool:
    """Whether a model was trained on normalised observations, and saved without the statistics."""
    if model.get_vec_normalize_env() is not None or model._last_original_obs is None:
        return False
    # `VecNormalize` may have scaled the rewards alone. Then the weights it showed summed to 1.
    seen = model._last_obs
    return seen is None or not np.allclose(np.abs(seen[:, :n_experts]).sum(axis=1), 1, atol=1e-5)
