import random
import sys
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
import torch
from stable_baselines3 import A2C
from support import KINDS, Ellipsoid, PlainHedge, random_constraint

import expert_envs as ee
from expert_envs.cli import main
from expert_envs.experiments.attack.target import Target
from expert_envs.experiments.training import coach as coach_module
from expert_envs.experiments.training.coach import Coach
from expert_envs.experiments.training.model import export_layers

BALL, BOX = "ExpertsBall-v0", "ExpertsAdversarial-v0"
TINY = {"n_experts": 2, "horizon": 10}


def test_it_nears_the_exact_optimum_of_three_experts():
    game = {"n_experts": 3, "horizon": 30, "noise": "bernoulli"}
    foe = ee.train_adversary(BOX, "carl", steps=8000, **game)
    regret, optimum = ee.simulate(BOX, "carl", adversary=foe, **game).final[0], 5.1195363
    assert 0.98 * optimum < regret < optimum + 1e-6
    assert foe.report.scores["trained"].regret == pytest.approx(regret)
    assert foe.report.limits["exact optimum"] == pytest.approx(optimum)
    assert foe.report.limits["CARL's bound"] > optimum
    assert max(foe.report.curve, key=lambda point: point.regret).steps == foe.report.kept


def test_rewards_take_it_past_its_warm_start():
    sources = np.full((2, 1000), 0.6)
    sources[:, :2] = 1 - np.eye(2)
    game = {"sources": sources, "noise": "none", "horizon": 100}
    settings = {"learning_rate": 2e-3, "batch_size": 512}
    foe = ee.train_adversary(
        "ExpertsMixture-v0", "hedge", steps=160_000, algorithm_kwargs=settings, **game
    )
    optimum = 11.8950107
    assert foe.report.curve[0].regret < 0.97 * optimum
    assert foe.report.scores["trained"].regret > 0.98 * optimum


def test_follow_the_leader_suffers_linear_regret():
    foe = ee.train_adversary(BOX, "ftl", steps=0, n_experts=2, horizon=100)
    for horizon in (100, 10_000):
        played = ee.simulate(BOX, "ftl", adversary=foe, n_experts=2, horizon=horizon)
        assert played.final[0] > 0.24 * horizon


def test_it_moves_the_expert_that_follow_the_leader_has_dropped(tmp_path):
    game = {"means": [0.5, 0.5], "radius": 0.4, "metric": "l2", "horizon": 100}
    ee.train_adversary(BALL, "ftl", steps=0, **game).save(tmp_path / "foe.npz")
    played = ee.simulate(BALL, "ftl", adversary=tmp_path / "foe.npz", runs=500, **game)
    assert played.final.mean() > 0.95 * ee.worst_case(BALL, "ftl", **game).regret


def test_the_report_has_the_best_escape():
    report = ee.train_adversary(BOX, "hedge", steps=0, n_experts=2, horizon=100).report
    tuned = next(score for name, score in report.scores.items() if "split_escape" in name)
    assert tuned.regret == pytest.approx(7.8348648)
    assert all(name in str(report) for name in ("alternate", "lift_leader", "Hedge's bound"))


def test_a_users_learner_in_a_users_constraint():
    mine, game = PlainHedge(2), {"constraint": Ellipsoid([0.5, 0.5], [0.4, 0.3]), "horizon": 10}
    report = ee.train_adversary("Experts-v0", mine, steps=0, noise="none", **game).report
    assert report.scores["trained"].regret > 1.5 * report.scores["random"].regret
    assert mine.rounds == 0


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_constraint_is_played_inside(kind):
    constraint = random_constraint(kind, np.random.default_rng(3))
    coach = Coach(
        Target("Experts-v0", "carl", {"constraint": constraint, "horizon": 6}), 0, "ppo", {}, 0
    )
    coach._warm_up()
    game = {"constraint": constraint, "adversary": coach.networks[0], "horizon": 12}
    means = ee.simulate("Experts-v0", "hedge", history=True, **game).means[0]
    assert all(constraint.contains(point) for point in means)


@pytest.mark.parametrize(("algorithm", "steps"), [("ppo", 8192), (A2C, 2048), ("SAC", 128)])
def test_the_kernel_plays_what_the_model_predicts(algorithm, steps):
    game = {"n_experts": 20, "metric": "l2", "horizon": 12}
    settings = {"policy_kwargs": {"net_arch": [24, 16, 8]}}
    coach = Coach(Target(BALL, "hedge", game), 0, algorithm, settings, steps)
    coach.train(progress=False)
    last = coach.networks[-1]
    assert not np.array_equal(last.layers[0], coach.networks[0].layers[0])
    last = replace(last, layers=export_layers(coach.model))
    arena = coach.model.env
    arena.game.restart(np.arange(arena.num_envs), np.arange(arena.num_envs))
    observations = arena.reset()
    for means in ee.simulate(BALL, "hedge", adversary=last, history=True, **game).means[0, :-1]:
        assert np.abs(observations).max() <= arena.observation_space.high.min()
        observations, *_ = arena.step(coach.model.predict(observations, deterministic=True)[0])
        assert arena.game.board.means[0] == pytest.approx(means, abs=1e-3)


def test_a_seed_fixes_the_result_and_no_global_state_changes(foe, game):
    def state():
        legacy = np.random.get_state()[1].tolist()  # noqa: NPY002
        return random.getstate(), legacy, torch.get_rng_state().tolist(), torch.get_num_threads()

    before = state()
    with torch.no_grad():
        twin = ee.train_adversary(BALL, "hedge", steps=12_000, **game)
    assert state() == before
    assert twin.report == foe.report
    assert all(map(np.array_equal, twin.layers, foe.layers))
    assert (
        ee.train_adversary(BALL, "hedge", seed=1, steps=0, **game).report.curve
        != foe.report.curve[:1]
    )


def test_the_deepest_network_with_another_optimiser_and_dtype_can_be_loaded(tmp_path):
    policy = {"net_arch": [4] * 15, "optimizer_class": torch.optim.RMSprop}
    torch.set_default_dtype(torch.float64)
    try:
        foe = ee.train_adversary(
            BOX, "hedge", steps=1, algorithm_kwargs={"policy_kwargs": policy}, **TINY
        )
        assert torch.get_default_dtype() is torch.float64
    finally:
        torch.set_default_dtype(torch.float32)
    foe.save(tmp_path / "deep.npz")
    assert len(ee.load_adversary(tmp_path / "deep.npz").layers) == 16


def test_the_bar_is_told_of_the_warm_start_and_never_goes_back(monkeypatch):
    told = []
    monkeypatch.setattr(coach_module, "progress_bar", lambda *_: nullcontext(told.append))
    ee.train_adversary(BOX, "hedge", steps=9000, **TINY)
    assert told.count(0) > 10 and told == sorted(told) and told[-1] > 0


def test_a_lone_expert_has_no_regret():
    report = ee.train_adversary(BOX, "carl", seed=17, steps=0, n_experts=1, horizon=7).report
    assert {line.split()[-2] for line in str(report).splitlines()[2:7]} == {"0.000"}


def test_ctrl_c_keeps_the_best_so_far():
    class Impatient(A2C):
        def train(self):
            if self.num_timesteps > 6000:
                raise KeyboardInterrupt
            super().train()

    foe = ee.train_adversary(BOX, "hedge", algorithm=Impatient, steps=20_000, **TINY)
    assert foe.report.interrupted and "interrupted" in str(foe.report)
    assert len(foe.report.curve) > 2
    regret = ee.simulate(BOX, "hedge", adversary=foe, **TINY).final[0]
    assert regret == pytest.approx(max(point.regret for point in foe.report.curve))


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"steps": 2.5}, "steps"),
        ({"steps": -1}, "steps"),
        ({"seed": True}, "seed"),
        ({"learner": None}, "learner"),
        ({"learner": "hegde"}, "learner"),
        ({"adversary": "random"}, "adversary"),
        ({"algorithm": "dqn"}, "algorithm"),
        ({"algorithm_kwargs": [1]}, "algorithm_kwargs"),
        ({"algorithm_kwargs": {"n_epoch": 1}}, "n_epoch"),
        ({"algorithm_kwargs": {"use_sde": True}}, "use_sde"),
        ({"algorithm_kwargs": {"policy_kwargs": {"activation_fn": torch.nn.Tanh}}}, "ReLU"),
        ({"algorithm_kwargs": {"n_epochs": 2.5}}, "n_epochs"),
        ({"algorithm_kwargs": {"n_steps": 10**12}}, "n_steps"),
        ({"algorithm_kwargs": {"gamma": 7}}, "gamma"),
        ({"algorithm_kwargs": {"ent_coef": np.nan}}, "ent_coef"),
        ({"algorithm_kwargs": {"device": "abacus"}}, "algorithm_kwargs.*abacus"),
        ({"algorithm_kwargs": {"policy_kwargs": 3}}, "policy_kwargs"),
        ({"algorithm_kwargs": {"policy_kwargs": {"net_arch": [4] * 16}}}, "net_arch"),
        ({"algorithm_kwargs": {"policy_kwargs": {"net_arch": {"pi": [10**9]}}}}, "net_arch"),
        ({"horizn": 3}, "horizn"),
    ],
)
def test_bad_input_is_named(arguments, named):
    with pytest.raises((ValueError, TypeError), match=named):
        ee.train_adversary(BOX, **{"learner": "hedge"} | TINY | arguments)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    with pytest.raises(ModuleNotFoundError, match=r"expert-envs\[rl\]"):
        ee.train_adversary(BOX, "hedge")


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    line = f"attack {BOX} -l support:PlainHedge --n-experts 2 --horizon 10 --steps 0"
    assert main(f"{line} --tune n_epochs=1 --save f.npz --plot g.png --curve c.svg".split()) == 0
    regret = ee.simulate(BOX, "hedge", adversary="f.npz", **TINY).final[0]
    assert f"{regret:.3f}" in capsys.readouterr().out.splitlines()[2]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["c.svg", "f.npz", "g.png"]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--save nowhere/f.npz", "nowhere"),
        ("--save f.png --plot f.png", ".npz"),
        ("--plot f.png --curve f.png", "--curve"),
        ("--tune n_epochs=1 --tune n_epochs=2", "--tune"),
    ],
)
def test_the_command_refuses_before_it_trains(options, named, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["attack", *options.split()]) == 1
    printed = capsys.readouterr()
    assert named in printed.err and not printed.out and not list(tmp_path.iterdir())


def test_the_plots_show_the_data(foe, game):
    curve = ee.plot_training(foe).axes[0].lines[0]
    assert curve.get_ydata().tolist() == [point.regret for point in foe.report.curve]
    assert "10k" in [label.get_text() for label in curve.axes.get_xticklabels()]
    played = ee.simulate(BALL, "hedge", adversary=foe, runs=2, history=True, **game)
    means, weights, regret = ee.plot_game(played, run=1).axes[:3]
    assert np.array_equal(means.collections[0].get_array(), played.means[1].T)
    assert np.array_equal(weights.collections[0].get_array(), played.weights[1].T)
    assert np.array_equal(regret.lines[0].get_ydata(), played.regret[1])
    with pytest.raises(ValueError, match="history"):
        ee.plot_game(ee.simulate(BALL, "hedge", **game))
    with pytest.raises(TypeError, match="adversary"):
        ee.plot_training("random")
