"""Trained adversaries."""

import time
from contextlib import ExitStack
from functools import partial
from unittest import mock

import gymnasium as gym
from stable_baselines3 import PPO

from expert_envs import simulate, train_adversary
from expert_envs.experiments.attack.target import Target
from expert_envs.experiments.training.arena import Arena

from .timing import Share, times_faster

BALL, BOX = "ExpertsBall-v0", "ExpertsAdversarial-v0"
HORIZON, RUNS = 1000, 20


def time_spent(env_id, **game):
    """Seconds of a default training: in all, stepping its games, and playing games for a score."""
    spent = {}

    def timed(method):
        def wrapper(*arguments):
            start = time.process_time()
            result = method(*arguments)
            spent[method.__name__] = spent.get(method.__name__, 0) + time.process_time() - start
            return result

        return wrapper

    train_adversary(env_id, "hedge", steps=1, **game | {"horizon": 2})  # Imports and compiles.
    with ExitStack() as stack:
        for owner, name in ((Arena, "step_wait"), (Target, "play")):
            stack.enter_context(mock.patch.object(owner, name, timed(getattr(owner, name))))
        start = time.process_time()
        train_adversary(env_id, "hedge", **game)
    return time.process_time() - start, spent["step_wait"], spent["play"]


def predict_in_a_loop(env, model):
    observation, _ = env.reset(seed=0)
    for _ in range(HORIZON):
        observation, *_ = env.step(model.predict(observation, deterministic=True)[0])


def rows():
    for env_id, n in ((BOX, 2), (BOX, 10), (BALL, 10), (BALL, 1000)):
        whole, stepping, scoring = time_spent(env_id, n_experts=n, horizon=200)
        for what, seconds in (("stepping", stepping), ("stepping and scoring", stepping + scoring)):
            title = f"`train_adversary`, `{env_id}`, N = {n}: {what}"
            yield title, "its whole time", Share(whole / seconds), 10
    for n in (2, 10, 100, 1000):
        game = {"n_experts": n, "horizon": HORIZON}
        foe = train_adversary(BALL, "hedge", steps=0, **game)
        env = gym.make(BALL, seat="adversary", learner="hedge", **game)
        ours = partial(simulate, BALL, "hedge", adversary=foe, runs=RUNS, threads=1, **game)
        theirs = partial(predict_in_a_loop, env, PPO("MlpPolicy", env, device="cpu"))
        what = f"a trained adversary in `simulate`, N = {n}"
        yield what, "SB3's `predict` in a loop", RUNS * times_faster(ours, theirs, 3), 10
