"""Each rival's own promise, and the inputs on which the direct formulas give NaN."""

import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, special, stats

from expert_agents import make_learner
from expert_agents.jit.calls import entry
from expert_agents.learner import RULE
from expert_agents.learners.cover import central_binomial
from expert_agents.learners.squint import evidence
from expert_agents.special import erfcx


def after(learner, losses):
    for row in losses:
        learner.update(row)
    return learner.weights


def after_raw(learner, losses):
    """The weights after the kernel alone has seen losses of any sign and size."""
    rule = entry(type(learner).rule, RULE)
    for t, row in enumerate(np.ascontiguousarray(losses), 1):
        rule(t, (learner._scalars, learner._vectors), row, learner._weights)
    return learner.weights


def regret(learner, losses):
    own = 0.0
    for row in losses:
        own += learner.weights @ row
        learner.update(row)
    return own - np.sum(losses, axis=0).min()


def test_adahedge_passes_over_opening_ties():
    assert_allclose(after(make_learner("adahedge", 2), [[0, 0], [1, 1], [1, 0]]), [0.2, 0.8])


def test_adahedge_counts_an_expert_whose_weight_has_underflowed():
    # The rate is so high that the second weight is exactly 0 when that expert takes the lead.
    learner = make_learner("adahedge", 2)
    assert_array_equal(
        after(learner, [[0, 1e-9], [0, 1e-9]] + [[0, 1e-8]] * 3 + [[0, 0.25]]), [1, 0]
    )
    eta = math.log(2) / 0.75  # The learner lost 1, and the least summed loss rose by 0.25.
    assert_allclose(after(learner, [[1, 0]]), special.softmax([-eta * 0.75, 0]), rtol=1e-6)


def test_care_survives_600_000_rounds_of_one_winner():
    winner = np.array([0.0, 1.0])
    assert_array_equal(after(make_learner("care", 2), [winner] * 600_000) > 1e-250, [True, False])


def test_erfcx_matches_scipy():
    x = np.concatenate([np.linspace(0, 30, 3001), np.geomspace(1e-12, 1e150, 500)])
    assert_allclose([erfcx(value) for value in x], special.erfcx(x), rtol=2e-15)


@pytest.mark.parametrize("variance", [0, 1e-300, 1e-12, 1e-5, 3e-4, 5e-4, 0.1, 1, 30, 1e4, 1e7])
def test_squint_evidence_is_the_integral(variance):
    for r in np.array([-3000, -40, -1, -0.3, -0.0, 0, 0.05, 0.3, 1, 6]) * math.sqrt(variance):
        reach = min(0.5, 60 / max(-r, math.sqrt(variance), 1))
        expected, _ = integrate.quad(
            lambda eta, r=r: math.exp(eta * r - eta**2 * variance), 0, reach, epsabs=0, epsrel=1e-13
        )
        assert evidence(r, float(variance)) == pytest.approx(expected, rel=2e-13, abs=0)


def test_squint_with_an_expert_of_zero_variance():
    assert_allclose(after(make_learner("squint", 4), [[0, 0.5, 0.5, 1]])[1], 0.25, atol=2e-3)


def test_normalhedge_is_not_the_version_with_a_doubled_exponent():
    weights = after(make_learner("normalhedge", 4), [[0, 0.25, 0.75, 1]])
    # The regrets are 1/2 and 1/4, so with y = exp(1/32c) the scale solves y⁴ + y + 2 = 4e.
    y = np.roots([1, 0, 0, 1, 2 - 4 * math.e]).real.max()
    assert weights[0] / weights[1] == pytest.approx(2 * y**3, rel=1e-13)


@pytest.mark.parametrize("unit", [1e-100, 0.037, 1e6, 1e100])
@pytest.mark.parametrize(
    ("name", "options"),
    [(name, {}) for name in ("adahedge", "boa", "mlpol", "normalhedge")]
    + [("mlpol", {"offset": math.inf})],
)
def test_the_unit_and_sign_of_the_losses_do_not_matter(name, options, unit):
    losses = np.random.default_rng(1).random((80, 5))
    expected = after(make_learner(name, 5, **options), losses)
    assert_allclose(after_raw(make_learner(name, 5, **options), unit * (losses - 3)), expected)


@pytest.mark.parametrize(
    ("name", "options", "rmse"),
    [("mlpol", {"offset": 2**20}, 0.6079906350290967), ("boa", {"dyadic": True}, 0.64643442440484)],
)
def test_opera_figures_on_the_approval_polls(name, options, rmse):
    """The RMSE of opera-python (commit f79ba56) with the gradient trick, on river's data."""
    pollsters = ["gallup", "ipsos", "morning_consult", "rasmussen", "you_gov"]
    learner, errors = make_learner(name, 5, **options), []
    for row, outcome in pytest.importorskip("river.datasets").TrumpApproval():
        polls = np.array([row[pollster] for pollster in pollsters])
        errors.append(learner.weights @ polls - outcome)
        after_raw(learner, [2 * errors[-1] * polls])
    assert math.sqrt(np.mean(np.square(errors))) == pytest.approx(rmse, rel=1e-9)


def test_fixed_share_is_bayes_over_sequences_of_experts():
    n, eta, share = 3, 1.7, 0.2
    losses = np.random.default_rng(2).random((5, n))
    move = share / n + (1 - share) * np.eye(n)
    posterior = np.zeros(n)
    for path in itertools.product(range(n), repeat=6):
        prior = move[path[:-1], path[1:]].prod()
        posterior[path[-1]] += prior * math.exp(-eta * losses[range(5), path[:-1]].sum())
    learner = make_learner("fixedshare", n, eta=eta, share=share)
    assert_allclose(after(learner, losses), posterior / posterior.sum(), rtol=1e-13)


@pytest.mark.parametrize("horizon", [1, 2, 7, 8])
def test_cover_pays_the_minimax_value_on_every_sequence(horizon):
    value = stats.binom(horizon, 0.5).expect(lambda heads: abs(heads - horizon / 2))
    for losers in itertools.product(range(2), repeat=horizon):
        learner = make_learner("cover", 2, horizon=horizon)
        assert regret(learner, np.eye(2)[list(losers)]) == pytest.approx(value, abs=1e-13)
    for losses in np.random.default_rng(3).random((100, horizon, 2)):
        assert regret(make_learner("cover", 2, horizon=horizon), losses) <= value


def test_cover_keeps_its_digits_on_a_long_horizon():
    weights = after(make_learner("cover", 2, horizon=10**8 + 1), [[0, 1]] * 5000)
    # A lead of 5000 survives 10⁸ − 5000 flips if at least 5·10⁷ − 5000 are won; a tie counts half.
    flips, tie = stats.binom(10**8 - 5000, 0.5), 5 * 10**7 - 5000
    assert weights[0] == pytest.approx(flips.sf(tie) + flips.pmf(tie) / 2, abs=1e-12)


def test_central_binomial():
    exact = [math.comb(2 * n, n) / 4**n for n in range(200)]
    assert_allclose([central_binomial(n) for n in range(200)], exact, rtol=1e-15)


@pytest.mark.parametrize(
    ("name", "option", "bad"),
    [("cover", "horizon", bad) for bad in (0, 2.5, True, 10**11)]
    + [("fixedshare", "eta", bad) for bad in (0, math.nan, math.inf, "1")]
    + [("fixedshare", "share", bad) for bad in (0, 1.5, True)]
    + [("mlpol", "offset", bad) for bad in (-1, math.nan, -math.inf, np.ones(2))]
    + [("boa", "dyadic", 1)],
)
def test_bad_options_are_refused_by_name(name, option, bad):
    with pytest.raises((ValueError, TypeError), match=option):
        make_learner(name, 2, **{option: bad})
