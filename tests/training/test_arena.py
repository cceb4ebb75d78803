import numpy as np
import pytest

import expert_envs as ee
from expert_envs.experiments.attack.target import Target
from expert_envs.experiments.training.arena import Arena
from expert_envs.experiments.training.lesson import Lesson
from expert_envs.parts.adversaries.ranks import sort

BOX = "ExpertsAdversarial-v0"


@pytest.mark.parametrize("n", [1, 2, 3, 17, 100])
def test_the_sort_is_numpys_stable_one(n):
    rng = np.random.default_rng(n)
    keys, order = rng.integers(0, 9, n).astype(float), rng.permutation(n)
    ranked = order.astype(float)
    sort(ranked, np.empty(n), keys)
    assert ranked.tolist() == order[np.argsort(keys[order], kind="stable")].tolist()


@pytest.mark.parametrize("n", [2, 5, 16, 400])
def test_the_plain_lesson_is_as_strong_as_split_and_escape(n):
    lesson, script = (
        ee.simulate(BOX, "hedge", adversary=adversary, n_experts=n, horizon=100).final[0]
        for adversary in (Lesson(12.5), ee.SplitEscape(12))
    )
    assert lesson == pytest.approx(script, rel=0.02)


def test_shaping_shifts_every_policys_return_alike():
    arena = Arena(Target("ExpertsBall-v0", "carl", {"horizon": 15}), 4, 15, Lesson(3.5))
    arena.game.restart(range(4), range(4))
    arena.reset()
    rng, returns, regrets = np.random.default_rng(0), np.zeros(4), np.zeros(4)
    arena._restart = lambda done: np.copyto(regrets, arena.game.board.regret)
    for _ in range(15):
        _, rewards, done, _ = arena.step(rng.uniform(-1, 1, (4, *arena.action_space.shape)))
        returns += rewards
    assert done.all() and np.ptp(regrets) > 0.1
    assert np.ptp(returns - regrets) < 1e-5


def test_a_rehearsal_spreads_the_games_over_the_horizon():
    arena = Arena(Target(BOX, "hedge", {"horizon": 40}), 8, 40, Lesson(3.5))
    arena.rehearse(np.random.default_rng(0))
    assert arena.game.rounds_played.tolist() == list(range(0, 40, 5))


def test_a_knockout_finds_the_best_of_noisy_players():
    target = Target("ExpertsBall-v0", "hedge", {"horizon": 50})
    assert target.best_of(["random", "alternate", "split_escape", "lift_leader"], 0) == 2
