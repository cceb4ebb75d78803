"""Everything that is fixed before a game starts."""

from expert_agents import checks
from expert_agents.compiled import Floats

from ..parts.adversaries.registry import as_adversary
from ..parts.adversaries.replay import Replay
from ..parts.constraints.constraint import as_constraint
from ..parts.noise import NoiseLike, as_noise
from ..parts.protocols import AdversaryLike, ConstraintLike


class Rules:
    """A constraint, and the arguments that every id shares.

    Attributes:
        advice: For the full protocol, the experts' predictions, shape (T, N). The learner's seat
            shows each row before its round.
    """

    def __init__(
        self,
        constraint: ConstraintLike,
        *,
        adversary: AdversaryLike = "lift_leader",
        noise: NoiseLike = "bernoulli",
        horizon: int = 1000,
        shuffle_experts: bool = False,
    ) -> None:
        self.horizon = checks.count("horizon", horizon, checks.MAX_ROUNDS)
        self.shuffle_experts = checks.flag("shuffle_experts", shuffle_experts)
        self.noise = as_noise(noise)
        self.constraint = as_constraint(constraint)
        self.adversary = as_adversary(adversary)
        self.advice: Floats | None = None

    @property
    def n_experts(self) -> int:
        return self.constraint.n_experts

    def check_table(self, unless_played: int = 0) -> None:
        """Name the first bad entry of a replayed table. In play, a row is only checked when met."""
        if isinstance(self.adversary, Replay) and len(self.adversary.table) > unless_played:
            checks.array("losses", self.adversary.table, (None, None), 0, 1)
