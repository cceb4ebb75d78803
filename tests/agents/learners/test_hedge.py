import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from playing import replayed
from scipy.special import softmax

from expert_agents import Hedge, TunedHedge, local_norm

LOSSES = np.random.default_rng(0).random((50, 4))


@pytest.mark.parametrize(
    ("learner", "eta"), [(Hedge(4, eta=0.2), 0.2), (TunedHedge, math.sqrt(8 * math.log(4) / 50))]
)
def test_a_constant_rate(learner, eta):
    expected = softmax(-eta * (LOSSES.cumsum(axis=0) - LOSSES), axis=1)
    assert_allclose(replayed(learner, LOSSES).weights[0], expected, rtol=1e-12)


@pytest.mark.parametrize("learner", [Hedge(4, eta=0.3), Hedge(4, rate=1, offset=2)], ids=repr)
def test_the_local_norm_terms_follow_hedges_options(learner):
    assert_allclose(local_norm(learner, LOSSES).regret, replayed(learner, LOSSES).mean, atol=1e-10)


def test_a_constant_rate_excludes_a_falling_one():
    with pytest.raises(ValueError, match="give eta for a constant rate"):
        Hedge(2, rate=1, eta=0.2)
