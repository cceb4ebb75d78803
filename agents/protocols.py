"""What the package asks of a learner, as types."""

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

from numpy.typing import ArrayLike

from .compiled import Floats


class LearnerProtocol(Protocol):
    """Any object with these three members is a learner.

    Its class may take `n_games`, to play that many games at once, and its `reset` may take `rng`,
    to be given a seeded NumPy generator.

    Examples:
        >>> from expert_agents import Hedge
        >>> learner: LearnerProtocol = Hedge(2)
    """

    @property
    def weights(self) -> ArrayLike:
        """The probability of following each expert in the coming round."""

    def update(self, losses: Floats, /) -> object:
        """Learn from one round's losses."""

    @property
    def reset(self) -> Callable[..., object]:
        """Forget every round."""


class SeatPolicy(Protocol):
    """A policy in the style of Stable-Baselines3."""

    def predict(self, observation: Any, /, *args: Any, **kwargs: Any) -> Any:
        """The action for a seat's observation, or a pair of it and the policy's state."""


#: A name, `module:Class`, a class or function that takes the number of experts, a learner, or a
#: policy that was trained in the learner's seat.
LearnerLike: TypeAlias = str | Callable[..., LearnerProtocol] | LearnerProtocol | SeatPolicy
