"""Coin betting with the Krichevsky–Trofimov bettor, of Orabona and Pál (2016)."""

from ..compiled import State, Vector, side_by_side, where
from ..learner import Learner
from ..vectors import dot, normalise


class BettingState(State):
    rewards: Vector
    winnings: Vector
    bets: Vector


@side_by_side
def coinbetting(rounds: int, state: BettingState, losses: Vector, weights: Vector) -> None:
    rewards, winnings, bets = state.rewards, state.winnings, state.bets
    own = dot(weights, losses)
    per_round = 1.0 / rounds
    for i in range(len(losses)):
        reward = where(bets[i] > 0.0, own - losses[i], max(own - losses[i], 0.0))
        rewards[i] += reward
        winnings[i] += reward * bets[i]
        bets[i] = rewards[i] * (1.0 + winnings[i]) * per_round
    for i in range(len(losses)):
        weights[i] = max(bets[i], 0.0)
    normalise(weights)


class CoinBetting(Learner):
    """w ∝ max(b, 0), where a bettor for each expert stakes b = wealth · (summed reward) / s.

    The reward is the round's regret to that expert, and at least 0 unless b > 0. Dividing by s,
    not s + 1, follows the experiments of Negrea et al. (2021). Its regret to the best share ε of
    the experts is of order √(T (log(1/ε) + log T)). Choose it for quantile regret with no rate.

    Orabona and Pál (2016), "Coin betting and parameter-free online learning".

    Args:
        n_experts: The number of experts, N.

    Raises:
        ValueError: If it is less than 1.

    Examples:
        >>> learner = CoinBetting(3)
        >>> learner.update([0, 0.25, 1])
        >>> learner.weights.round(4)
        array([0.7143, 0.2857, 0.    ])
    """

    rule = coinbetting

    def __init__(self, n_experts: int) -> None:
        super().__init__(n_experts, BettingState())
