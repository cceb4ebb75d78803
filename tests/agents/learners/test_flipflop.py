import math

import pytest
from playing import replayed

from expert_agents import FlipFlop
from expert_envs import simulate


@pytest.mark.parametrize("adversary", ["random", "alternate", "lift_leader", "split_escape"])
def test_flipflop_keeps_both_of_its_bounds(adversary):
    """de Rooij et al. (2014), Corollary 16, for losses in [0, 1] and at most T / 4 of variance."""
    game = simulate(
        "ExpertsAdversarial-v0", FlipFlop, n_experts=3, adversary=adversary, history=True
    )
    leader = replayed("ftl", game.losses[0]).final[0]
    assert game.final[0] <= 5.64 * leader + 3.73
    assert game.final[0] <= 5.64 * math.sqrt(250 * math.log(3)) + 35.53 * math.log(3) + 7.78
