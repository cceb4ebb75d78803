import numpy as np
import pytest

import expert_envs as ee

BALL = "ExpertsBall-v0"
NOISY = {"means": [0.3, 0.4, 0.5], "radius": 0.2, "horizon": 20}


def test_the_plot_of_a_game_shows_the_data():
    played = ee.simulate(BALL, "hedge", runs=2, history=True, **NOISY)
    means, weights, regrets = ee.plot_game(played, run=1).axes[:3]
    assert np.array_equal(means.collections[0].get_array(), played.means[1].T)
    assert np.array_equal(weights.collections[0].get_array(), played.weights[1].T)
    assert np.array_equal(regrets.lines[0].get_ydata(), played.regret[1])
    with pytest.raises(ValueError, match="history"):
        ee.plot_game(ee.simulate(BALL, "hedge", **NOISY))
    with pytest.raises(TypeError, match="adversary"):
        ee.plot_training("random")
