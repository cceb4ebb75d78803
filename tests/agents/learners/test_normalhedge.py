import math

import numpy as np
import pytest
from playing import after

from expert_agents import make_learner


def test_normalhedge_is_not_the_version_with_a_doubled_exponent():
    weights = after(make_learner("normalhedge", 4), [[0, 0.25, 0.75, 1]])
    # The regrets are 1/2 and 1/4, so with y = exp(1/32c) the scale solves y⁴ + y + 2 = 4e.
    y = np.roots([1, 0, 0, 1, 2 - 4 * math.e]).real.max()
    assert weights[0] / weights[1] == pytest.approx(2 * y**3, rel=1e-13)
