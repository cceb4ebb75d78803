import numpy as np
import pytest
from matplotlib.figure import Figure

import expert_envs as ee


def curves(figure):
    ax = figure.axes[0]
    drawn = {line.get_label(): line.get_ydata() for line in ax.lines}
    drawn |= {bars.get_label(): bars.lines[0].get_ydata() for bars in ax.containers}
    return {label: np.array(y, float) for label, y in drawn.items() if label[0] != "_"}


def test_hedge_grows_with_n_at_every_rate_and_carl_does_not():
    figure = Figure()
    assert ee.plot_regret_against_n((10, 100), ax=figure.subplots()) is figure
    drawn = curves(figure)
    at_100 = [
        drawn[label][1]
        for label in ("minimax value", "FTRL-CARL", "Hedge at its best rate", "Hedge")
    ]
    assert at_100 == pytest.approx([12.6, 27.3, 32.7, 48.2], abs=0.06)
    assert np.diff(drawn["Hedge at its best rate"]) > 5 * np.diff(drawn["FTRL-CARL"]) > 0
    assert (drawn["CARL's proven bound"] > drawn["FTRL-CARL"]).all()


def test_the_lower_bound_grows_as_the_root_of_log_n0():
    n0 = np.array([4, 16, 64])
    figure = ee.plot_regret_against_n0(n0, 64, 200, learners="carl", max_work=5e7)
    shares = curves(figure)["minimax value's bracket"] / np.sqrt(200 * np.log(n0) / 2)
    assert 0.55 < shares.min() <= shares.max() < 0.9


def test_the_spectrum_keeps_each_learner_between_the_value_and_the_bound():
    drawn = curves(ee.plot_spectrum(2, 20, learners="carl"))
    assert (drawn["minimax value"] < drawn["FTRL-CARL"]).all()
    assert (drawn["FTRL-CARL"] < drawn["CARL's proven bound"]).all()


def test_the_measured_side_of_the_lemma_is_its_expectation():
    """With one effective expert and fixed means, the expectation is a product over the rounds."""
    drawn = curves(
        ee.plot_concentration("ExpertsIID-v0", means=[0.4, 0.6], horizon=20, runs=20_000)
    )
    each = (0.6 + 0.4 * np.exp(0.2)) * (0.4 + 0.6 * np.exp(-0.2))
    measured = drawn["measured in 20,000 games"]
    assert measured == pytest.approx(each ** np.arange(1, 21), rel=0.02)
    assert (measured < drawn["the lemma's bound"]).all()
