import math

import numpy as np
import pytest

import expert_envs as ee
from expert_envs import bounds
from expert_envs.plots.style import check_format, panels, save


def lines(figure, panel=0):
    return {line.get_label(): line.get_xydata() for line in figure.axes[panel].lines}


def test_regret_is_drawn_beside_its_bound(tmp_path):
    run = ee.simulate("ExpertsBall-v0", "carl", runs=4, horizon=5001)
    figure = ee.plot_regret({r"_mine $\oops$": run}, bounds="carl_refined")
    (name, regret), (_, bound) = lines(figure).items()
    rounds = regret[:, 0].astype(int)
    assert rounds[-1] == 5001 and np.array_equal(regret[:, 1], run.mean[rounds - 1])
    np.testing.assert_allclose(bound[:, 1], bounds.carl_refined(run.rules.constraint, rounds))
    assert figure.axes[0].get_legend().get_texts()[0].get_text() == name
    save(figure, tmp_path / "regret.png")
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_the_staircase_has_a_step_for_each_expert():
    (steps,) = lines(ee.plot_staircase()).values()
    np.testing.assert_allclose(
        steps[1:, 0][np.diff(steps[:, 1]) > 0], [0.05, 0.1, 0.15, 0.2], atol=1e-3
    )


def test_three_of_the_five_experts_are_effective():
    named = [label for label in lines(ee.plot_effective_experts()) if "effective" in label]
    assert named == [f"expert {i}: effective" for i in (0, 2, 4)]


def test_the_weights_are_labelled():
    figure = ee.plot_weights()
    assert figure.axes[-1].get_xlabel() and figure.axes[0].get_ylabel()
    assert figure.legends or figure.axes[0].get_legend()


def test_a_sweep_gets_a_panel_for_each_other_setting():
    grid = {"noise": ["none", "beta"], "radius": [0.2, 0, 0.1]}
    frame = ee.sweep("ExpertsBall-v0", "carl", grid, runs=2, horizon=20)
    figure = ee.plot_sweep(frame)
    assert [ax.get_title() for ax in figure.axes] == ["noise = none", "noise = beta"]
    expected = frame[frame["noise"] == "beta"].groupby("radius")["regret"].mean()
    np.testing.assert_allclose(figure.axes[1].lines[0].get_ydata().astype(float), expected)
    assert len(ee.plot_sweep(frame, x="noise").axes) == 3


def test_your_own_bounds_are_drawn():
    def root(constraint, rounds):
        return np.sqrt(rounds * constraint.n_experts)

    run = ee.simulate("ExpertsBall-v0", "carl", n_experts=4, horizon=3000)
    own = {
        "a": root,
        "b": lambda t: 2 * math.sqrt(t),
        "c": 2 * run.rounds**0.5,
        "d": 7,
        "e": "minimax_rate",
    }
    drawn = lines(ee.plot_regret(run, bounds=own | {"f": 8, "g": np.sqrt}))
    for name in "abc":
        np.testing.assert_allclose(drawn[name][:, 1], 2 * np.sqrt(drawn[name][:, 0]))
    assert set(drawn["f"][:, 1]) == {8}
    listed = lines(ee.plot_regret(run, bounds=[root, bounds.carl_headline]))
    assert list(listed)[1:] == ["root", "CARL's headline bound"]
    with pytest.raises(ValueError, match="'short' must have a value for each of 3000 rounds"):
        ee.plot_regret(run, bounds={"short": [1, 2]})


def test_one_panel_plots_draw_on_your_axes():
    figure, axes = panels(4)
    run = ee.simulate("ExpertsBall-v0", "carl", horizon=20, history=True)
    grid = {"hedge.rate": [1, 2]}
    frame = ee.sweep("ExpertsBall-v0", "hedge", grid, horizon=20, regret_quantile=0.5)
    assert ee.plot_regret(run, ax=axes[0]) is ee.plot_weights(run, ax=axes[1]) is figure
    assert ee.plot_sweep(frame, y="quantile_regret", ax=axes[2]) is figure
    assert ee.plot_effective_experts(ax=axes[3]) is figure
    assert all(ax.has_data() and ax.get_legend() for ax in axes)
    assert list(axes[2].lines[0].get_ydata()) == list(frame["quantile_regret"])


def test_a_format_that_needs_a_missing_program_is_refused_before_the_work(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ValueError, match=r"cannot write regret\.pgf"):
        check_format("regret.pgf")
