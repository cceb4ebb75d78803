"""What the package asks of a user's constraint and adversary, as types."""

import os
from collections.abc import Callable
from typing import Protocol, TypeAlias

from numpy.typing import ArrayLike

from expert_agents.compiled import Floats
from expert_agents.protocols import SeatPolicy

from .adversaries.adversary import Adversary
from .adversaries.python import FunctionAdversary, Situation


class ConvexSet(Protocol):
    """Any object with these three members is a constraint.

    Examples:
        >>> from expert_envs import Ball
        >>> constraint: ConvexSet = Ball([0.3, 0.5], radius=0.1)
    """

    n_experts: int

    def contains(self, means: Floats, /) -> bool:
        """Whether the point lies in the set, allowing about 1e-9 for rounding."""

    def furthest(self, direction: Floats, /) -> ArrayLike:
        """A point m of the set at which direction · m is greatest."""


ConstraintLike: TypeAlias = ConvexSet
#: A name, a saved file, a compiled adversary, a function of the situation, a policy, or a class.
AdversaryLike: TypeAlias = (
    str
    | os.PathLike[str]
    | Adversary
    | FunctionAdversary
    | Callable[[Situation], object]
    | SeatPolicy
    | type
)
