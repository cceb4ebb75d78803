"""One call that trains an adversary against any learner, inside any constraint."""

from typing import Any

from expert_agents import checks
from expert_agents.extras import require

from ...game.seeds import MAX_SEED
from ...parts.adversaries.network import MAX_LAYERS, TrainedAdversary
from ..attack.target import Target

MAX_STEPS, MAX_SIZE = 10**10, 10**7
# So that the deepest network still fits in a file.
MAX_WIDTH = 800


def train_adversary(
    env_id: str,
    learner: Any,
    *,
    seed: int = 0,
    steps: int | None = None,
    algorithm: Any = "ppo",
    algorithm_kwargs: dict[str, Any] | None = None,
    progress: bool = True,
    **env_kwargs: Any,
) -> TrainedAdversary:
    """Train a network to force regret on `learner`. Ctrl-C keeps the best network so far.

    Args:
        env_id: A registered id with a constraint.
        learner: A name, a class, or an object with `weights`, `update` and `reset`. It is copied.
        seed: Fixes the whole result.
        steps: Rounds of reinforcement learning, after the warm start. The default takes seconds.
        algorithm: "ppo", "a2c" or "sac", or its Stable-Baselines3 class.
        algorithm_kwargs: Arguments of that class, which override the recipe's.
        progress: Whether a terminal shows a bar.
        **env_kwargs: As for `gym.make`.

    Returns:
        An adversary with `.save(path)`, and a `.report` of how it did on fresh seeds.
    """
    seed = checks.count("seed", seed, MAX_SEED, least=0)
    steps = None if steps is None else checks.count("steps", steps, MAX_STEPS, least=0)
    progress = checks.flag("progress", progress)
    settings = {} if algorithm_kwargs is None else algorithm_kwargs
    _check_settings(settings)
    target = Target(env_id, learner, env_kwargs)

    require("stable_baselines3", "rl")  # This takes seconds, so bad input is refused first.
    from .coach import Coach

    return Coach(target, seed, algorithm, settings, steps).train(progress)


def _check_settings(settings: Any) -> None:
    """Refuse what Stable-Baselines3 would accept, and then fail on in mid-training."""
    if not isinstance(settings, dict):
        raise TypeError(f"algorithm_kwargs must be a dict, got {settings!r}")
    for key, value in settings.items():
        name = f"algorithm_kwargs[{key!r}]"
        if key in ("n_steps", "n_epochs", "batch_size", "buffer_size"):
            checks.count(name, value, MAX_SIZE)
        elif key in ("gamma", "gae_lambda", "tau"):
            checks.number(name, value, 0, 1)
        elif key == "policy_kwargs" and value is not None:
            if not isinstance(value, dict):
                raise TypeError(f"{name} must be a dict, got {value!r}")
            _check_layers(value.get("net_arch") or [])
        elif isinstance(value, float):
            checks.number(name, value)


def _check_layers(net_arch: Any) -> None:
    for widths in net_arch.values() if isinstance(net_arch, dict) else [net_arch]:
        if not isinstance(widths, list | tuple) or len(widths) >= MAX_LAYERS:
            raise ValueError(f"net_arch must list at most {MAX_LAYERS - 1} widths, got {widths!r}")
        for width in widths:
            checks.count("a width in net_arch", width, MAX_WIDTH)
