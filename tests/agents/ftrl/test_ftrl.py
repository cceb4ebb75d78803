import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize, minimize_scalar

import expert_envs as ee
from expert_agents import CARL, FTRL, Regularizer, implied_rates, local_norm

LOSSES = np.random.default_rng(0).random((200, 6)) * np.linspace(0.3, 1, 6)
HEDGE_RATE = math.sqrt(8 * math.log(6))
CONVEX = {
    "quadratic": Regularizer(lambda x: (x - 0.5) ** 2 + 3),
    "binary entropy": Regularizer(lambda x: x * np.log(x) + (1 - x) * np.log(1 - x)),
    "tsallis": Regularizer(lambda x: -np.sqrt(x)),
    "shifted entropy": Regularizer(lambda x: (1 + x) * np.log(1 + x)),
}


def weights_of(learner, losses=LOSSES):
    return ee.simulate("ExpertsReplay-v0", learner, losses=losses, history=True).weights[0]


@pytest.mark.parametrize(
    ("regularizer", "rate", "tuned"),
    [
        ("hedge", HEDGE_RATE, "hedge"),
        ("carl", math.sqrt(2), "carl"),
        (lambda x: x * math.log(x), lambda s: HEDGE_RATE / math.sqrt(s), "hedge"),
    ],
)
def test_instances_agree_with_the_tuned_kernels(regularizer, rate, tuned):
    np.testing.assert_allclose(
        weights_of(FTRL(6, regularizer, rate)), weights_of(tuned), atol=1e-11, rtol=0
    )


@pytest.mark.parametrize(("n", "rate"), [(1, 1), (2, 1e6), (20_000, 2**0.5)])
def test_extremes_agree_with_carl(n, rate):
    losses = np.random.default_rng(1).random((20, n))
    expected = weights_of(CARL(n, rate), losses)
    np.testing.assert_allclose(
        weights_of(FTRL(n, "carl", rate), losses), expected, atol=1e-9, rtol=0
    )


@pytest.mark.parametrize("name", CONVEX)
def test_a_users_regulariser_agrees_with_a_solver(name):
    f = CONVEX[name]
    solved = minimize(
        lambda w: w @ LOSSES[:9].sum(axis=0) + 3 * f(w).sum(),
        np.full(6, 1 / 6),
        jac="3-point",
        bounds=[(1e-12, 1)] * 6,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
        method="SLSQP",
        tol=1e-15,
    )
    np.testing.assert_allclose(weights_of(FTRL(6, f))[9], solved.x, atol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((lambda x: -x * x,), "not convex"),
        ((lambda x: x**3 - x * x / 10,), "not convex"),
        ((lambda x: (x - 0.5) ** 4,), "curvature vanishes"),
        ((lambda x: x,), "not strictly convex"),
        ((lambda x: x * np.nan,), "finite"),
        ((lambda x: x * x, lambda x: x), "not the derivative"),
    ],
)
def test_a_bad_regulariser_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        Regularizer(*arguments)


def test_ftrl_survives_pickle():
    learner = FTRL(6, math.exp, math.sqrt)
    learner.update(LOSSES[0])
    twin = pickle.loads(pickle.dumps(learner))
    for each in (learner, twin):
        each.update(LOSSES[1])
    assert np.array_equal(learner.weights, twin.weights)


@given(st.sampled_from(["hedge", "carl", *CONVEX]), st.integers(2, 9), st.integers(0, 999))
def test_the_exact_local_norm_inequality_holds_on_every_run(name, n, seed):
    learner = FTRL(n, CONVEX[name]) if name in CONVEX else name
    adversary = ["alternate", "random", "split_escape"][seed % 3]
    game = {"n_experts": n, "horizon": 60, "adversary": adversary}
    run = ee.simulate("ExpertsAdversarial-v0", learner, seed=seed, history=True, **game)
    terms = local_norm(learner, run.losses[0])
    np.testing.assert_allclose(terms.regret, run.regret[0], atol=1e-9)
    assert (terms.regret <= terms.bound + 1e-9).all()
    assert (terms.stability >= -1e-10).all()


def test_hedges_terms_have_their_closed_forms():
    terms, weights = local_norm("hedge", LOSSES), weights_of("hedge")
    eta = HEDGE_RATE / np.sqrt(np.maximum(np.arange(201), 1))
    mixed = -np.log((weights * np.exp(-eta[:-1, None] * LOSSES)).sum(axis=1)) / eta[:-1]
    np.testing.assert_allclose(terms.stability, (weights * LOSSES).sum(axis=1) - mixed, atol=1e-10)
    curvature = eta[:-1] / 2 * (weights * (LOSSES - 0.5) ** 2).sum(axis=1)
    np.testing.assert_allclose(terms.curvature, curvature, atol=1e-10)
    entropy = -(weights * np.log(weights)).sum(axis=1)
    np.testing.assert_allclose(
        terms.rate_change[:-1], np.diff(1 / eta)[:-1] * entropy[1:], atol=1e-10
    )
    np.testing.assert_allclose(terms.penalty, math.log(6) / eta[0])
    np.testing.assert_allclose(
        terms.curvature_bound - terms.bound, (curvature - terms.stability).cumsum(), atol=1e-8
    )


def test_the_penalty_grows_with_f_of_one():
    terms = local_norm(FTRL(2, lambda x: x * x), [[1, 0]] * 4)
    np.testing.assert_allclose(terms.penalty, np.sqrt([1, 2, 3, 4]) - 0.5)
    ahead = minimize_scalar(lambda w: w + w * w + (1 - w) ** 2, bounds=(0, 1)).fun
    assert terms.stability[0] == pytest.approx(1 - ahead)


def test_implied_rates_tell_effective_experts_from_the_rest():
    run = ee.simulate("ExpertsBall-v0", "carl", n_experts=100, noise="none", history=True)
    rates = implied_rates(run.weights[0])[99] * math.sqrt(100)
    np.testing.assert_allclose(rates[:2], math.sqrt(math.log(2)), rtol=0.1)
    assert (rates[2:] > math.sqrt(math.log(100))).all()
