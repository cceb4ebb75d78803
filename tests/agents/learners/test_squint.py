import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from playing import after
from scipy import integrate

from expert_agents import make_learner
from expert_agents.learners.squint import evidence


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
