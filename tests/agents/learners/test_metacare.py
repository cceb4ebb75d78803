import math

import numpy as np
import pytest
from playing import replayed
from scipy.special import expit

from expert_agents import CARE, Hedge, MetaCARE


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
