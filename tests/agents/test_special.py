import numpy as np
from numpy.testing import assert_allclose
from scipy import special

from expert_agents.special import erfcx


def test_erfcx_matches_scipy():
    x = np.concatenate([np.linspace(0, 30, 3001), np.geomspace(1e-12, 1e150, 500)])
    assert_allclose([erfcx(value) for value in x], special.erfcx(x), rtol=2e-15)
