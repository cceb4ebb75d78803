"""Self-play through PettingZoo: in turn, each side climbs towards its best reply to the other.

The learner tunes the rate of exponential weights. The adversary tunes when to stop punishing the
leader and let it run away.
"""

import os

import numpy as np

from expert_envs import parallel_env

HORIZON = 40
env = parallel_env("ExpertsAdversarial-v0", n_experts=2, horizon=HORIZON)


def learner(observation, log_rate):
    weights = np.exp(-np.exp(log_rate) * observation[2:4])  # The lags come in units of √T.
    return weights / weights.sum()


def adversary(observation, switch):
    leader_loses = np.where(np.arange(2) == observation[2:4].argmin(), 1.0, -1.0)
    return leader_loses if observation[-1] > switch else -leader_loses


POLICIES = {"learner_0": learner, "adversary_0": adversary}


def returns(parameters):
    observations, _ = env.reset(seed=0)
    earned = dict.fromkeys(env.agents, 0.0)
    while env.agents:
        actions = {a: POLICIES[a](observations[a], parameters[a]) for a in env.agents}
        observations, rewards, *_ = env.step(actions)
        earned = {a: earned[a] + rewards[a] for a in earned}
    return earned


rng = np.random.default_rng(0)
parameters = {"learner_0": 3.0, "adversary_0": 0.9}
for generation in range(6 if os.getenv("QUICK") else 20):
    for agent in parameters:
        steps = np.append(0, rng.normal(0, 0.3, 8))
        trials = [parameters | {agent: parameters[agent] + step} for step in steps]
        parameters = max(trials, key=lambda trial, agent=agent: returns(trial)[agent])
    rate, escape = (
        np.exp(parameters["learner_0"]),
        HORIZON * np.clip(parameters["adversary_0"], 0, 1),
    )
    regret = returns(parameters)["adversary_0"]
    print(f"{generation:2}: rate {rate:5.2f}, runaway of {escape:2.0f} rounds, regret {regret:.2f}")
