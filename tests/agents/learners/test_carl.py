import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq, minimize
from scipy.special import erfc

import expert_envs as ee
from expert_agents import CARL, FollowTheLeader, Hedge


def carl_regularizer(x):
    root = np.sqrt(-np.log(x))
    return -x * root - np.sqrt(np.pi) / 2 * erfc(root)


def by_root_finding(totals, eta):
    x = eta * (totals - totals.min())
    c = brentq(lambda c: np.exp(-((x + c) ** 2)).sum() - 1, 0, 5, xtol=1e-16, rtol=1e-15)
    return np.exp(-((x + c) ** 2))


@pytest.mark.parametrize("seed", range(5))
def test_weights_minimise_the_ftrl_objective(seed):
    losses = np.random.default_rng(seed).random((12, 5))
    learner = CARL(5)
    for row in losses:
        learner.update(row)
    solved = minimize(
        lambda w: w @ losses.sum(axis=0) + carl_regularizer(w).sum() / np.sqrt(2 / 12),
        np.full(5, 0.2),
        jac="3-point",
        bounds=[(1e-12, 1 - 1e-12)] * 5,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
        method="SLSQP",
        tol=1e-15,
    )
    np.testing.assert_allclose(learner.weights, solved.x, atol=1e-6)


@given(st.sampled_from([2, 3, 17, 1000]), st.floats(-3, 4), st.booleans(), st.integers(0, 999))
def test_weights_match_root_finding_at_any_rate(n, log_rate, coins, seed):
    losses = np.random.default_rng(seed).random((30, n))
    losses = losses.round() if coins else losses
    learner = CARL(n, rate=10**log_rate)
    for s, totals in enumerate(losses.cumsum(axis=0), 1):
        learner.update(losses[s - 1])
        expected = by_root_finding(totals, learner.rate / np.sqrt(s))
        np.testing.assert_allclose(
            learner.weights, expected, rtol=0, atol=2e-14 + 1e-14 * learner.rate
        )
        assert abs(learner.weights.sum() - 1) < 1e-14


@pytest.mark.parametrize("learner", ["carl", "hedge"])
@pytest.mark.parametrize(
    ("env_id", "game"),
    [
        ("ExpertsBall-v0", {"n_experts": 1}),
        ("ExpertsBall-v0", {"n_experts": 100_000, "horizon": 200}),
        ("ExpertsIID-v0", {"n_experts": 4, "gap": 0, "noise": "none"}),
        ("ExpertsIID-v0", {"means": [0, 1], "horizon": 1_000_000}),
        ("ExpertsBall-v0", {"n_experts": 3, "horizon": 10_000_000}),
    ],
)
def test_weights_stay_a_distribution(learner, env_id, game):
    result = ee.simulate(env_id, learner, record=20, history=True, **game)
    assert (result.weights >= 0).all()
    np.testing.assert_allclose(result.weights.sum(axis=-1), 1, rtol=0, atol=1e-12)
    assert np.isfinite(result.regret).all()


def test_hedge_takes_the_rate_of_the_talk():
    learner = Hedge(3, rate=1)
    for _ in range(4):
        learner.update([0, 0.5, 1])
    expected = np.exp(-np.sqrt(np.log(3) / 4) * np.array([0, 2, 4]))
    np.testing.assert_allclose(learner.weights, expected / expected.sum(), rtol=1e-14)


def test_a_tie_for_the_lead_survives_rounding():
    learner = FollowTheLeader(3)
    learner.update([0.1, 0.3, 0.3])
    learner.update([0.2, 0.0, 1e-9])
    assert learner.weights.tolist() == [0.5, 0.5, 0]


def test_the_root_is_found_for_a_million_tied_experts():
    learner = CARL(10**6)
    learner.update(np.zeros(10**6))
    np.testing.assert_allclose(learner.weights, 1e-6, rtol=1e-10)


@pytest.mark.parametrize(
    "losses", [[-1e-12, 0], [0, 1 + 1e-12], np.ma.masked_array([0.1, 0.2], [True, False])]
)
def test_a_loss_just_outside_the_box_or_masked_is_refused(losses):
    with pytest.raises(ValueError, match="losses"):
        CARL(2).update(losses)


@pytest.mark.parametrize("n", [2, 5, 300])
def test_late_rounds_with_their_single_pass_are_as_exact(n):
    losses = np.random.default_rng(n).integers(0, 65, (20_000, n)) / 64
    run = ee.simulate("ExpertsReplay-v0", "carl", losses=losses, record=200, history=True)
    totals = losses.cumsum(axis=0)
    for t, weights in zip(run.rounds, run.weights[0], strict=True):
        expected = by_root_finding(totals[t - 2], np.sqrt(2 / (t - 1)))
        np.testing.assert_allclose(weights, expected, rtol=0, atol=3e-15)
