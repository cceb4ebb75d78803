"""Asking a trained policy for its action, by Stable-Baselines3's `predict`."""

import inspect
from typing import Any

import numpy as np

from .compiled import Floats
from .copies import loaded_classes
from .protocols import SeatPolicy


class Predictor:
    """Plays a policy deterministically, and carries its recurrent state from round to round.

    A Stable-Baselines3 model is shown observations as its `VecNormalize`, if any, would show them.

    Args:
        policy: Any object with `predict`.
        role: "learner" or "adversary", for messages.
    """

    def __init__(self, policy: SeatPolicy, role: str) -> None:
        self.policy: Any = policy
        self.state: object = None
        parameters = inspect.signature(policy.predict).parameters
        takes_any = any(one.kind is one.VAR_KEYWORD for one in parameters.values())
        offered = ("state", "episode_start", "deterministic")
        self._options = [name for name in offered if takes_any or name in parameters]
        if self.is_sb3_model and _lost_its_statistics(policy):
            raise ValueError(
                f"{role} was trained under VecNormalize, and loaded without its statistics. "
                f"Load it as {type(policy).__name__}.load(path, env=VecNormalize.load(file, envs))"
            )

    @property
    def is_sb3_model(self) -> bool:
        """Whether `predict` is SB3's own. A user's `predict` is given raw observations."""
        algorithms = loaded_classes(("stable_baselines3.common.base_class", "BaseAlgorithm"))
        module = getattr(self.policy.predict, "__module__", None) or ""
        own = module.startswith(("stable_baselines3.", "sb3_contrib."))
        return own and isinstance(self.policy, algorithms)

    def shape(self, name: str) -> tuple[int, ...] | None:
        """That of the policy's "observation" or "action", if it has such a space."""
        return getattr(getattr(self.policy, f"{name}_space", None), "shape", None)

    def act(self, observation: Floats, first: bool) -> Any:
        """The action for one observation, or the actions for rows of them."""
        offered = {
            "state": None if first else self.state,
            "episode_start": np.full(len(np.atleast_2d(observation)), first),
            "deterministic": True,
        }
        scaler = self.policy.get_vec_normalize_env() if self.is_sb3_model else None
        shown = observation if scaler is None else scaler.normalize_obs(observation)
        answer = self.policy.predict(shown, **{name: offered[name] for name in self._options})
        paired = isinstance(answer, tuple) and len(answer) == 2 and np.ndim(answer[0]) > 0
        action, self.state = answer if paired else (answer, None)
        return action


def _lost_its_statistics(model: Any) -> bool:
    """Whether a model was trained on normalised observations, and saved without the statistics."""
    if model.get_vec_normalize_env() is not None or model._last_original_obs is None:
        return False
    # `VecNormalize` may have scaled the rewards alone. Then what it showed lay within the space.
    seen, space = model._last_obs, model.observation_space
    return seen is None or bool(((seen < space.low) | (seen > space.high)).any())
