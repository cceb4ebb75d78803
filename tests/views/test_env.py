import copy
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env
from support import NOISES, SCRIPTS, SEATS, Ellipsoid, PlainHedge, carry_on, column, play, wander

import expert_envs as ee
from expert_agents import CARL


@pytest.mark.parametrize(("env_id", "seat"), SEATS)
def test_gymnasiums_checker_stays_silent(env_id, seat):
    env = gym.make(env_id, seat=seat)
    check_env(env.unwrapped, skip_render_check=env_id != "ExpertsBall-v0")
    assert env.spec.max_episode_steps is None
    assert gym.envs.registration.EnvSpec.from_json(env.spec.to_json()).id == env_id


@pytest.mark.parametrize(("env_id", "seat"), SEATS)
def test_the_return_is_the_regret(env_id, seat):
    env = gym.make(env_id, seat=seat, horizon=30)
    env.action_space.seed(0)
    observation, _ = env.reset(seed=1)
    n, earned, paid, totals = env.unwrapped.n_experts, 0, 0, 0
    for t in range(30):
        action = env.action_space.sample()
        weights = observation[:n] if seat == "adversary" else np.maximum(action, 0).astype(float)
        observation, reward, done, truncated, info = env.step(action)
        paid += np.average(info["losses"], weights=weights if weights.any() else None)
        earned, totals = earned + reward, totals + info["losses"]
        assert (type(reward), done, truncated) == (float, t == 29, False) and type(done) is bool
        assert observation in env.observation_space
        assert env.unwrapped.constraint.contains(info["means"])
        assert info["regret"] == pytest.approx(paid - totals.min(), abs=1e-12)
    assert earned == pytest.approx(info["regret"] * (1 if seat == "adversary" else -1))
    with pytest.raises(gym.error.ResetNeeded, match="step"):
        env.step(action)


@pytest.mark.parametrize(
    ("action", "paid"),
    [([1, 3], 0.25), ([-1, 0], 0.5), ([5, -9], 1), ([1e308, 1e308], 0.5), ([5e-324, 0], 1)],
)
def test_actions_are_read_as_weights(action, paid):
    env = gym.make("ExpertsReplay-v0", losses=[[1, 0]])
    env.reset()
    assert env.step(action)[1] == -paid


def test_standings_are_the_gaps_and_the_time():
    learner = gym.make("ExpertsReplay-v0", losses=[[1, 0.5]] * 4, observation="standings")
    assert learner.reset()[0].tolist() == [0, 0, 1]
    assert learner.step([1, 1])[0].tolist() == [0.25, 0, 0.75]
    adversary = gym.make(
        "ExpertsAdversarial-v0", n_experts=2, horizon=4, seat="adversary", learner="ftl"
    )
    assert adversary.reset()[0].tolist() == [0.5, 0.5, 0, 0, 1]
    assert adversary.step([1, 0])[0].tolist() == [0, 1, 0.25, 0, 0.75]


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("adversary", SCRIPTS)
def test_a_seed_gives_one_game_in_every_view(adversary, noise):
    game = {"adversary": adversary, "noise": noise, "horizon": 40, "n_experts": 37, "metric": "l2"}
    run = ee.simulate("ExpertsBall-v0", "carl", runs=3, seed=5, history=True, **game)
    env, envs = gym.make("ExpertsBall-v0", **game), gym.make_vec("ExpertsBall-v0", 3, **game)
    for k in range(3):
        assert np.array_equal(column(play(env, CARL(37), 5 + k), "regret"), run.regret[k])
    envs.reset(seed=5)
    for t in range(40):
        assert np.array_equal(envs.step(run.weights[:, t])[4]["regret"], run.regret[:, t])


def test_unseeded_episodes_differ():
    env = gym.make("ExpertsBall-v0", horizon=20)
    games = [
        column(play(env, CARL(10), seed), "losses").tobytes() for seed in (None, None, 0, None, 1)
    ]
    assert len(set(games)) == 5


class FirstExpert(PlainHedge):
    @property
    def weights(self):
        return np.eye(self.n_experts)[0]


def test_shuffling_hides_the_best_expert():
    game = {"means": [0, 0.5, 1], "noise": "none", "horizon": 2, "shuffle_experts": True}
    env = gym.make("ExpertsIID-v0", **game)
    episodes = [play(env, FirstExpert(3), seed) for seed in range(30)]
    assert len({tuple(infos[0]["losses"]) for infos in episodes}) == 6
    regrets = [infos[-1]["regret"] for infos in episodes]
    assert regrets == [2 * infos[0]["losses"][0] for infos in episodes]
    assert regrets == ee.simulate("ExpertsIID-v0", FirstExpert, runs=30, **game).final.tolist()
    np.testing.assert_allclose(
        *(
            ee.simulate("ExpertsIID-v0", name, runs=9, **game).final
            for name in (PlainHedge, "hedge")
        )
    )


def in_mid_game():
    games = [
        ("ExpertsBall-v0", {"shuffle_experts": True, "adversary": wander}),
        ("ExpertsMixture-v0", {"seat": "adversary", "learner": "carl"}),
        ("ExpertsBall-v0", {"seat": "adversary", "learner": PlainHedge(10)}),
        ("Experts-v0", {"constraint": Ellipsoid([0.4, 0.5], [0.2, 0.3])}),
    ]
    envs = [gym.make(env_id, horizon=10, **game) for env_id, game in games]
    for env in envs:
        env.reset(seed=3)
        for _ in range(3):
            env.step(np.ones(env.action_space.shape))
    return envs


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_game_carries_on_alike(clone):
    for env in in_mid_game():
        assert carry_on(clone(env)) == carry_on(env)


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_worker_carries_on_alike(method):
    envs = in_mid_game()
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        elsewhere = list(pool.map(carry_on, envs))
    assert elsewhere == list(map(carry_on, envs))


def test_arrays_passed_in_or_handed_out_are_not_the_games():
    table = np.full((3, 2), [0.25, 0.5])
    env = gym.make("ExpertsReplay-v0", losses=table)
    table[:] = 1
    env.reset()[0][:] = 1
    for t in (1, 2, 3):
        observation, _, _, _, info = env.step([0, 1])
        assert (info["regret"], observation.tolist()) == (t / 4, [0.25, 0.5])
        observation[:] = 9
        assert info["losses"].tolist() == info["means"].tolist() == [0.25, 0.5]
        info["losses"][:] = info["means"][:] = 9


def read_only(table):
    table.flags.writeable = False
    return table


@pytest.mark.parametrize(
    "recast",
    [
        np.ndarray.tolist,
        np.float32,
        np.int8,
        np.asfortranarray,
        read_only,
        pd.DataFrame,
        lambda t: t.repeat(2, 1)[:, ::2],
    ],
)
def test_any_array_like_gives_the_same_game(recast):
    table = np.random.default_rng(0).integers(0, 2, (20, 3)).astype(float)
    for env_id, name in [("ExpertsReplay-v0", "losses"), ("ExpertsMixture-v0", "sources")]:
        expected = ee.simulate(env_id, "carl", **{name: table}).regret
        assert np.array_equal(
            ee.simulate(env_id, "carl", **{name: recast(table.copy())}).regret, expected
        )
