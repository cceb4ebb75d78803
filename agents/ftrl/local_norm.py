"""The local-norm bound of one run, term by term, and CARL's rate for each expert."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..compiled import Floats, kernel
from ..learners.carl import CARL
from ..learners.hedge import Hedge
from ..protocols import LearnerLike
from ..registry import fresh_learner, learner_label
from .ftrl import FTRL, ftrl_weights, inverse_slope


@dataclass(frozen=True)
class LocalNorm:
    """Each attribute has an entry for each round t. Here f is shifted so that f(0) = 0.

    Attributes:
        regret: R(t).
        penalty: f(1) / η(t+1) − Σ f(wᵢ(1)) / η(1).
        stability: Fₜ(w(t)) − min Fₜ, where Fₜ(w) = w · L(t) + Σ f(wᵢ) / η(t).
        curvature: Its second-order estimate, (η(t) / 2) Σ (ℓᵢ(t) − 1/2)² / f″(wᵢ(t)).
        rate_change: −(1 / η(t+1) − 1 / η(t)) Σ f(wᵢ(t+1)).
    """

    regret: Floats
    penalty: Floats
    stability: Floats
    curvature: Floats
    rate_change: Floats

    @property
    def bound(self) -> Floats:
        """The bound on R(t) with the exact stability. It holds on every run."""
        return self.penalty + np.cumsum(self.stability + self.rate_change)

    @property
    def curvature_bound(self) -> Floats:
        """The talk's form, with the curvature in place of the stability."""
        return self.penalty + np.cumsum(self.curvature + self.rate_change)


@kernel
def solve_rows(
    pieces: Floats, lags: Floats, etas: Floats, hints: Floats, weights: Floats, norms: Floats
) -> None:
    """The weights, and 1 / f″ at them, for each row of lags."""
    level = 0.0
    for t in range(len(lags)):
        level = ftrl_weights(pieces, lags[t], etas[t], level, hints, weights[t])
        for i in range(len(hints)):
            norms[t, i] = inverse_slope(pieces, level - etas[t] * lags[t, i], int(hints[i]))[1]


def local_norm(learner: LearnerLike, losses: ArrayLike) -> LocalNorm:
    """Split the regret bound of one run of FTRL into its terms.

    Args:
        learner: Hedge, CARL or any `FTRL`, as a name, class or object. It starts afresh.
        losses: A row for each round, and a column for each expert, in [0, 1].

    Returns:
        The regret and each term of its bound, round by round.

    Raises:
        ValueError: For any other learner, or a regulariser that is infinite at 0 or 1.

    Examples:
        >>> terms = local_norm("carl", [[1, 0], [0, 1], [1, 0]])
        >>> bool((terms.regret <= terms.bound).all())
        True
    """
    table = checks.array("losses", losses, (None, None), 0, 1)
    horizon, n = table.shape
    ftrl = _as_ftrl(fresh_learner(learner, n, horizon))
    pieces, origin = ftrl.regularizer.pieces.ravel(), ftrl.regularizer(0.0)
    ends = ftrl.regularizer([0, 1]) - ftrl.regularizer([1e-150, 1 - 1e-15])
    if not np.abs(ends).max() < 1e-3:
        raise ValueError("the bound needs a regularizer that is finite at 0 and 1")

    def f(weights: ArrayLike) -> Floats:
        return (ftrl.regularizer(weights) - origin).sum(axis=-1)

    def solve(lags: Floats, etas: Floats) -> tuple[Floats, Floats]:
        weights, norms = np.empty((2, *lags.shape))
        solve_rows(pieces, lags, etas, np.zeros(n), weights, norms)
        return weights, norms

    etas = np.array([ftrl.eta(max(rounds, 1)) for rounds in range(horizon + 1)])
    totals = np.vstack([np.zeros(n), table.cumsum(axis=0)])
    lags = totals - totals.min(axis=1, keepdims=True)
    weights, norms = solve(lags, etas)
    played, (ahead, _) = weights[:-1], solve(lags[1:], etas[:-1])
    return LocalNorm(
        regret=(played * table).sum(axis=1).cumsum() - totals[1:].min(axis=1),
        penalty=f([1.0]) / etas[1:] - f(played[0]) / etas[0],
        stability=((played - ahead) * lags[1:]).sum(axis=1) + (f(played) - f(ahead)) / etas[:-1],
        curvature=etas[:-1] / 2 * ((table - 0.5) ** 2 * norms[:-1]).sum(axis=1),
        rate_change=-np.diff(1 / etas) * f(weights[1:]),
    )


def implied_rates(weights: ArrayLike) -> Floats:
    """√(log(1 / wᵢ(t)) / t), the rate at which CARL acts like Hedge for each expert.

    Args:
        weights: A row for each round from the first, and a column for each expert.

    Returns:
        The rates, in the same shape. A weight of 0 gives an infinite rate.

    Raises:
        ValueError: If a weight is outside [0, 1].

    Examples:
        >>> implied_rates([[0.5, 0.5]]).round(3)
        array([[0.833, 0.833]])
    """
    weights = checks.array("weights", weights, (None, None), 0, 1 + 1e-9)
    with np.errstate(divide="ignore"):
        return np.sqrt(np.abs(np.log(weights)) / np.arange(1, len(weights) + 1)[:, None])


def _as_ftrl(learner: object) -> FTRL:
    if type(learner) is Hedge:
        rate = learner.state.rate or 1.0
        fall = 0.0 if learner.eta else 0.5
        return FTRL(learner.n_experts, "hedge", lambda s: rate / (s + learner.offset) ** fall)
    if type(learner) is CARL:
        return FTRL(learner.n_experts, "carl", learner.rate)
    if not isinstance(learner, FTRL):
        raise ValueError(f"learner must be Hedge, CARL or an FTRL, got {learner_label(learner)}")
    return learner
