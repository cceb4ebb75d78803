import math

from numpy.testing import assert_allclose, assert_array_equal
from playing import after
from scipy import special

from expert_agents import make_learner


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
