"""The keywords that describe a game, as types that an editor can complete."""

import os
from typing import Literal, TypedDict

from numpy.typing import ArrayLike

from expert_agents.forecasting.losses import LossLike

from ..parts.noise import NoiseLike
from ..parts.protocols import AdversaryLike, ConstraintLike


class GameOptions(TypedDict, total=False):
    """The arguments of `gym.make`, which `simulate` and its relatives pass on. `None` is a default.

    Every id takes `horizon`, `noise`, `adversary` and `shuffle_experts`. The manual's page for an
    id says which of the others it takes.

    Examples:
        >>> game: GameOptions = {"n_experts": 3, "radius": 0.1, "horizon": 100}
    """

    horizon: int | None
    noise: NoiseLike | None
    adversary: AdversaryLike | None
    shuffle_experts: bool | None
    n_experts: int | None
    means: ArrayLike | None
    gap: float | None
    radius: float | None
    metric: Literal["linf", "l2", "l1", "contamination"] | None
    sources: ArrayLike | None
    constraint: ConstraintLike | None
    n0: int | None
    delta0: float | None
    losses: ArrayLike | os.PathLike[str] | None
    cycle: bool | None
    forecasts: ArrayLike | os.PathLike[str] | None
    outcomes: ArrayLike | None
    loss: LossLike | None
    quantile: float | None
    scale: float | None
