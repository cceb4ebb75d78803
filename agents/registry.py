"""Learners by name. Each file in `learners/` is found by itself."""

import importlib
import inspect
import pkgutil
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any

from . import checks, learners
from .compiled import Floats
from .copies import private_copy
from .policy import Policy

_class_signature: Any = lru_cache(64)(inspect.signature)


def learner_names() -> list[str]:
    """The names that `make_learner` knows."""
    return list(_names())


def learner_class(name: str) -> Any:
    """The class of a built-in learner, or a user's own given as `module:Class`."""
    if isinstance(name, str) and ":" in name:
        return checks.imported("learner", name)
    return _built_in(checks.choice("learner", name, _names()))


@cache
def _names() -> tuple[str, ...]:
    return tuple(module.name for module in pkgutil.iter_modules(learners.__path__))


@cache
def _built_in(name: str) -> Any:
    module = importlib.import_module(f"{learners.__name__}.{name}")
    return next(
        found
        for _, found in inspect.getmembers(module, inspect.isclass)
        if issubclass(found, Policy) and found.__module__ == module.__name__
    )


def make_learner(name: str, n_experts: int, **options: Any) -> Policy:
    """A new learner.

    Examples:
        >>> make_learner("carl", 4, rate=1.0).weights
        array([0.25, 0.25, 0.25, 0.25])
    """
    return learner_class(name)(n_experts, **options)


def fresh_learner(learner: Any, n_experts: int, horizon: int) -> Any:
    """A private, reset learner for one game, from a name, a class or an object.

    A class is called with the number of experts, and with `horizon` if it has that parameter.
    """
    if isinstance(learner, str):
        learner = learner_class(learner)
    if callable(learner) and (inspect.isclass(learner) or not hasattr(learner, "update")):
        signature = _class_signature if inspect.isclass(learner) else inspect.signature
        wants_horizon = "horizon" in signature(learner).parameters
        made = learner(n_experts, horizon=horizon) if wants_horizon else learner(n_experts)
    else:
        made = private_copy(learner)
    if hasattr(made, "reset"):
        made.reset()
    if not all(hasattr(made, name) for name in ("weights", "update", "reset")):
        raise TypeError(
            f"learner must be a name, or an object with weights, update and reset, got {made!r}"
        )
    checked_weights(made, n_experts)
    return made


def checked_weights(learner: Any, n_experts: int) -> Floats:
    """The weights of a learner that may be a user's. They may share its memory."""
    weights = checks.array("learner.weights", learner.weights, (n_experts,), -1e-9)
    if abs(weights.sum() - 1) > 1e-5:
        raise ValueError(f"learner.weights must sum to 1, but they sum to {weights.sum()}")
    return weights


def learner_label(learner: Any) -> str:
    """What to call a learner in tables and plots."""
    if isinstance(learner, str):
        return learner.rpartition(":")[2]
    return getattr(learner, "__name__", type(learner).__name__)


def labelled_learners(learners: Any) -> dict[str, Any]:
    """One learner, a list or a mapping, as a mapping from distinct labels."""
    if isinstance(learners, Mapping):
        pairs = [(str(label), learner) for label, learner in learners.items()]
    else:
        several = isinstance(learners, Iterable) and not isinstance(learners, str)
        pairs = [(learner_label(one), one) for one in (learners if several else [learners])]
    if not pairs or any(learner is None for _, learner in pairs):
        raise ValueError(f"learners must list at least one name or object, got {learners!r}")
    labelled: dict[str, Any] = {}
    for label, learner in pairs:
        labelled[f"{label} ({len(labelled) + 1})" if label in labelled else label] = learner
    return labelled
