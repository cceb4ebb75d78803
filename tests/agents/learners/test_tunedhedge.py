import math

from expert_envs import worst_case


def test_tuned_hedge_is_solved_and_keeps_its_bound():
    best = worst_case(
        "ExpertsAdversarial-v0", "tunedhedge", n_experts=3, horizon=40, noise="bernoulli"
    )
    assert best.exact and 0.8 < best.regret / math.sqrt(40 * math.log(3) / 2) <= 1
