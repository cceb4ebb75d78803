"""The options with which the textbook's baselines and the CARE paper's experiment are run."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from expert_agents import CARE, FlipFlop, Hedge, MetaCARE, TunedHedge, local_norm
from expert_envs import simulate, worst_case

LOSSES = np.random.default_rng(0).random((50, 4))


def replayed(learner, losses, **options):
    return simulate("ExpertsReplay-v0", learner, losses=losses, history=True, **options)


@pytest.mark.parametrize(
    ("learner", "eta"), [(Hedge(4, eta=0.2), 0.2), (TunedHedge, math.sqrt(8 * math.log(4) / 50))]
)
def test_a_constant_rate(learner, eta):
    expected = softmax(-eta * (LOSSES.cumsum(axis=0) - LOSSES), axis=1)
    assert_allclose(replayed(learner, LOSSES).weights[0], expected, rtol=1e-12)


def test_tuned_hedge_is_solved_and_keeps_its_bound():
    best = worst_case(
        "ExpertsAdversarial-v0", "tunedhedge", n_experts=3, horizon=40, noise="bernoulli"
    )
    assert best.exact and 0.8 < best.regret / math.sqrt(40 * math.log(3) / 2) <= 1


@pytest.mark.parametrize("learner", [Hedge(4, eta=0.3), Hedge(4, rate=1, offset=2)], ids=repr)
def test_the_local_norm_terms_follow_hedges_options(learner):
    assert_allclose(local_norm(learner, LOSSES).regret, replayed(learner, LOSSES).mean, atol=1e-10)


def test_a_constant_rate_excludes_a_falling_one():
    with pytest.raises(ValueError, match="give eta for a constant rate"):
        Hedge(2, rate=1, eta=0.2)


@pytest.mark.parametrize("adversary", ["random", "alternate", "lift_leader", "split_escape"])
def test_flipflop_keeps_both_of_its_bounds(adversary):
    """de Rooij et al. (2014), Corollary 16, for losses in [0, 1] and at most T / 4 of variance."""
    game = simulate(
        "ExpertsAdversarial-v0", FlipFlop, n_experts=3, adversary=adversary, history=True
    )
    leader = replayed("ftl", game.losses[0]).final[0]
    assert game.final[0] <= 5.64 * leader + 3.73
    assert game.final[0] <= 5.64 * math.sqrt(250 * math.log(3)) + 35.53 * math.log(3) + 7.78


def test_the_experiment_of_the_care_paper():
    """simulation-paper.jl in jnegrea/semi-adversarial-public, at N = 16, N0 = 2 and T = 2001."""
    rows, rate = np.hstack([np.eye(2) / 2, np.ones((2, 14))]), math.sqrt(2 / 3)
    learners = Hedge(16, rate, offset=1), CARE(16, offset=1), MetaCARE(16, rate, offset=1)
    hedge, care, meta = (replayed(one, rows, cycle=True, horizon=2001) for one in learners)
    assert [hedge.final[0], care.final[0]] == pytest.approx([9.567, 9.740], abs=5e-4)

    def mixed(excess):
        share = expit(-math.sqrt(8 * math.log(2)) * excess / np.sqrt(hedge.rounds))
        return care.final[0] + share @ np.diff(hedge.mean - care.mean, prepend=0)

    excess = hedge.mean - care.mean
    assert meta.final[0] == pytest.approx(mixed(np.append(0, excess[:-1])), abs=1e-9)
    # That script's outer weights already count the round being played, which no learner can.
    assert mixed(np.append(0, excess[1:])) == pytest.approx(9.632, abs=5e-4)
    assert meta.final[0] == pytest.approx(9.636, abs=5e-4)
