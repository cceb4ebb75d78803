import itertools
import math

import numpy as np
from numpy.testing import assert_allclose
from playing import after

from expert_agents import make_learner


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
