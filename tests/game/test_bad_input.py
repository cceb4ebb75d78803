import gymnasium as gym
import numpy as np
import pytest
from support import PlainHedge

import expert_envs as ee
from expert_agents import CARL, Hedge, combine, make_learner

REFUSAL = (ValueError, TypeError)
BAD_COUNTS = [0, -1, 2.5, True, np.nan, "3", 10**12]
BAD = {
    "n_experts": BAD_COUNTS,
    "horizon": BAD_COUNTS,
    "radius": [-0.1, np.nan, np.inf, True, "0.1", 10**400],
    "means": [
        [],
        [[0.1, 0.2]],
        [0.1, np.nan],
        [np.inf],
        [-0.1],
        [1.1],
        "ab",
        0.5,
        [1j],
        [0.1, None],
    ],
    "metric": ["l3", 2],
    "noise": ["gauss", 1],
    "adversary": ["lift", 3],
    "seat": ["referee"],
    "observation": ["gaps"],
    "shuffle_experts": ["yes"],
    "learner": ["carl"],
    "raduis": [0.1],
}


@pytest.mark.parametrize(("name", "value"), [(name, v) for name in BAD for v in BAD[name]])
@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
def test_a_bad_argument_is_named(make, name, value):
    with pytest.raises(REFUSAL, match=f"^[^{{]*{name}"):
        make("ExpertsBall-v0", **{name: value})


@pytest.mark.parametrize(
    ("env_id", "arguments", "cause"),
    [
        ("ExpertsBall-v0", {"n_experts": 3, "means": [0.1, 0.2]}, "n_experts is 3"),
        ("ExpertsBall-v0", {"noise": "gauss"}, "bernoulli, none, beta, correlated"),
        ("ExpertsBall-v0", {"seat": "adversary", "adversary": "random"}, "seat is taken"),
        ("ExpertsBall-v0", {"seat": "adversary", "observation": "losses"}, "standings, features"),
        ("ExpertsBall-v0", {"seat": "adversary", "learner": CARL(3)}, r"learner.weights.*\(10,\)"),
        ("ExpertsBall-v0", {"seat": "adversary", "learner": "karl"}, "carl, "),
        ("ExpertsBall-v0", {"seat": "adversary", "learner": object()}, "weights, update and reset"),
        ("ExpertsIID-v0", {"gap": 0.1, "means": [0.1]}, "gap or means"),
        ("ExpertsReplay-v0", {"losses": [[0, 1], [0, 2]]}, r"losses\[1, 1\] is 2"),
        ("ExpertsReplay-v0", {"losses": [[0, 1]], "horizon": 2}, "horizon is 2"),
        ("ExpertsReplay-v0", {"adversary": "random"}, "adversary"),
        ("ExpertsReplay-v0", {"seat": "adversary"}, "no seat"),
        ("Experts-v0", {"constraint": "ball"}, "constraint must have"),
        ("Experts-v0", {"constraint": ee.Gap(2, 0.1), "n0": 1}, "not both"),
    ],
)
def test_contradictions_are_named(env_id, arguments, cause):
    with pytest.raises(REFUSAL, match=cause):
        gym.make(env_id, **arguments)


@pytest.mark.parametrize("seat", ["learner", "adversary"])
@pytest.mark.parametrize("action", [[np.nan, 1], [1, np.inf], [1], [[1, 1]], 1, None, "ab"])
def test_a_refused_action_changes_nothing(seat, action):
    env, twin = (gym.make("ExpertsBall-v0", n_experts=2, seat=seat).unwrapped for _ in range(2))
    for each in (env, twin):
        each.reset(seed=0)
        each.step([1, 0])
    with pytest.raises(REFUSAL, match="action"):
        env.step(action)
    for _ in range(9):
        np.testing.assert_equal(env.step([0.2, 0.9]), twin.step([0.2, 0.9]))


@pytest.mark.parametrize(
    ("name", "value"),
    [("runs", bad) for bad in BAD_COUNTS]
    + [("seed", bad) for bad in (-1, 0.5, None)]
    + [("record", bad) for bad in (0, 2.5, [], [0], [1001], [2, 2], [1.5])]
    + [
        ("regret_quantile", 0),
        ("regret_quantile", 1.1),
        ("threads", 0),
        ("history", 1),
        ("progress", "no"),
    ],
)
def test_simulate_names_a_bad_argument(name, value):
    with pytest.raises(REFUSAL, match=name):
        ee.simulate("ExpertsBall-v0", "carl", **{name: value})


def test_jobs_past_the_limits_are_refused_at_once():
    with pytest.raises(ValueError, match="record="):
        ee.simulate("ExpertsBall-v0", "carl", runs=1000, horizon=10**9)
    with pytest.raises(ValueError, match="history"):
        ee.simulate("ExpertsBall-v0", "carl", n_experts=10**5, horizon=10**5, history=True)
    huge = np.broadcast_to(0.5, (10**6, 10**6))
    for call in (ee.Mixture, ee.diagnose, lambda table: combine(table, table[0])):
        with pytest.raises(ValueError, match="the limit is"):
            call(huge)
    with pytest.raises(ValueError, match="num_envs"):
        gym.make_vec("ExpertsBall-v0", 10**6, n_experts=10**5)
    with pytest.raises(ValueError, match="ExpertsBall-v0"):
        ee.simulate("CartPole-v1", "carl")


@pytest.mark.parametrize("rate", [0, -1, np.nan, np.inf, True, "1"])
@pytest.mark.parametrize("kind", [Hedge, CARL])
def test_a_bad_rate_is_named(kind, rate):
    with pytest.raises(REFUSAL, match="rate"):
        kind(2, rate=rate)


def test_an_unknown_learner_lists_the_known():
    with pytest.raises(ValueError, match=r"learner 'karl'.*carl.*ftl.*hedge"):
        make_learner("karl", 2)


@pytest.mark.parametrize("weights", [[0.5, 0.6], [1.5, -0.5], [np.nan, 1]])
def test_a_users_learner_must_play_probabilities(weights):
    broken = type("Broken", (PlainHedge,), {"weights": weights})
    with pytest.raises(ValueError, match=r"learner\.weights"):
        ee.simulate("ExpertsBall-v0", broken, n_experts=2)


@pytest.mark.parametrize("options", [{}, {"record": [1]}, {"horizon": 1}])
@pytest.mark.parametrize("bad", [np.nan, 1.001, -0.001])
def test_simulate_names_the_bad_entry_of_a_table(bad, options):
    with pytest.raises(ValueError, match=r"losses\[2, 1\]"):
        ee.simulate("ExpertsReplay-v0", "carl", losses=[[0, 1], [0, 1], [0, bad]], **options)
