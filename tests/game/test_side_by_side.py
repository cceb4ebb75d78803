"""A game has the same digits alone, in a block, and on any thread."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import KINDS, NOISES, SCRIPTS, random_constraint

from expert_agents import learner_names
from expert_agents.registry import learner_class
from expert_envs import simulate
from expert_envs.game.game import Game
from expert_envs.game.ids import rules_for

FIELDS = ("regret", "quantile_regret", "weights", "means", "losses")


def assert_runs_are_single_games(env_id, learner, runs=37, **game):
    options = {"history": True, "regret_quantile": 0.4, "horizon": 60} | game
    together = simulate(env_id, learner, runs=runs, seed=5, **options)
    for run in range(runs):
        alone = simulate(env_id, learner, seed=5 + run, **options)
        for name in FIELDS:
            assert_array_equal(getattr(together, name)[run], getattr(alone, name)[0], name)


@pytest.mark.parametrize("name", learner_names())
def test_every_learner(name):
    fixed = getattr(learner_class(name), "n_experts", None)
    for n in [fixed] if fixed else [1, 2, 11, 128]:
        assert Game(rules_for("ExpertsBall-v0", n_experts=n), 37, name).blocks.wide
        assert_runs_are_single_games("ExpertsBall-v0", name, n_experts=n)
        assert_runs_are_single_games("ExpertsAdversarial-v0", name, 9, n_experts=n, noise="beta")


@pytest.mark.parametrize("kind", KINDS[:8])
@pytest.mark.parametrize("adversary", SCRIPTS)
def test_every_constraint_script_and_noise(kind, adversary):
    rng = np.random.default_rng(len(kind + adversary))
    for noise in NOISES:
        game = {"constraint": random_constraint(kind, rng), "adversary": adversary, "noise": noise}
        assert Game(rules_for("Experts-v0", **game), 8, "hedge").blocks.wide
        assert_runs_are_single_games("Experts-v0", "hedge", 12, **game)


@pytest.mark.parametrize("runs", [1, 7, 8, 32, 33, 100])
@pytest.mark.parametrize("threads", [1, 3])
def test_any_number_of_runs_and_threads(runs, threads):
    every = simulate("ExpertsBall-v0", "carl", runs=130, threads=2, record=5).regret
    some = simulate("ExpertsBall-v0", "carl", runs=runs, threads=threads, seed=11, record=5)
    assert_array_equal(some.regret, every[11 : 11 + runs])


@pytest.mark.parametrize("seat", [{}, {"seat": "adversary", "learner": "carl"}])
@pytest.mark.parametrize("chosen", [[1, 35], range(32), range(32, 40)])
def test_sub_envs_may_fall_out_of_step_and_be_copied(seat, chosen):
    game = {"horizon": 6, "n_experts": 3, **seat}
    envs = gym.make_vec("ExpertsBall-v0", 40, **game)
    singles = gym.make_vec("ExpertsBall-v0", 40, vectorization_mode="sync", **game)
    rng, mask = np.random.default_rng(0), np.isin(np.arange(40), chosen)
    for step in range(30):
        if step in (0, 22):
            assert_array_equal(envs.reset(seed=step)[0], singles.reset(seed=step)[0])
        if step == 3:
            pair = (e.reset(seed=50, options={"reset_mask": mask})[0] for e in (envs, singles))
            assert_array_equal(*pair)
        if step in (2, 9):
            envs = pickle.loads(pickle.dumps(copy.deepcopy(envs)))
        actions = rng.normal(size=(40, 3))
        for ours, theirs in zip(envs.step(actions)[:3], singles.step(actions)[:3], strict=True):
            assert_array_equal(ours, theirs)


def test_many_rounds_in_one_call_and_fields_by_game():
    game = Game(rules_for("ExpertsBall-v0", horizon=20), 40, "hedge")
    game.restart(np.arange(40), np.arange(40))
    rows = np.arange(80.0).reshape(40, 2)
    game.write("memory", rows)
    assert_array_equal(game.read("memory"), rows)
    assert_array_equal(game.row("memory", 35), rows[35])
    game.step(rounds=20)
    expected = simulate("ExpertsBall-v0", "hedge", runs=40, horizon=20).final
    assert_array_equal(game.read("regret"), expected)
