import numpy as np
from numpy.testing import assert_array_equal
from playing import after

from expert_agents import make_learner


def test_care_survives_600_000_rounds_of_one_winner():
    winner = np.array([0.0, 1.0])
    assert_array_equal(after(make_learner("care", 2), [winner] * 600_000) > 1e-250, [True, False])
