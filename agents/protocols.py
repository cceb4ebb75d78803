"""What the package asks of a learner, as types."""

from collections.abc import Callable
from typing import Protocol, TypeAlias

from numpy.typing import ArrayLike

from .compiled import Floats


class LearnerProtocol(Protocol):
    """Any object with these three members is a learner.

    Its class may take `n_games`, to play that many games at once, and its `reset` may take `rng`,
    to be given a seeded NumPy generator.
    """

    @property
    def weights(self) -> ArrayLike:
        """The probability of following each expert in the coming round."""

    def update(self, losses: Floats, /) -> object:
        """Learn from one round's losses."""

    @property
    def reset(self) -> Callable[..., object]:
        """Forget every round."""


#: A name, `module:Class`, a class or function that takes the number of experts, or a learner.
LearnerLike: TypeAlias = str | Callable[..., LearnerProtocol] | LearnerProtocol
