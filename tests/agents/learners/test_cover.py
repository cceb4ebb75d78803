import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from playing import after, regret
from scipy import stats

from expert_agents import make_learner
from expert_agents.learners.cover import central_binomial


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
