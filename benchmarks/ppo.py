"""PPO in the adversary's seat, as the manual sets it up: python -m benchmarks.ppo [N,T ...]

It plays Hedge in the whole box, with and without the seat's options. `--seeds K` repeats it.
"""

import argparse

import torch
from stable_baselines3 import PPO

from expert_envs import ExpertsVecEnv, simulate, worst_case

BOX = "ExpertsAdversarial-v0"
OPTIONS = {"observation": "features", "action": "scores", "reward": "shaped"}


def regret(game, options, seed):
    envs = ExpertsVecEnv(BOX, 16, seat="adversary", learner="hedge", **options, **game)
    settings = {"batch_size": 400, "n_epochs": 4, "gae_lambda": 0.8, "learning_rate": 1e-3}
    settings |= {"n_steps": game["horizon"], "gamma": 1, "policy_kwargs": {"log_std_init": -1}}
    model = PPO("MlpPolicy", envs, seed=seed, **settings).learn(3000 * game["horizon"])
    return simulate(BOX, "hedge", adversary=model, **game).final[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("sizes", nargs="*", default=["2,100", "3,50"])
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    print("| N, T | optimum | % of it with the options | without |\n|---|--:|---|---|")
    for size in arguments.sizes:
        game = dict(zip(("n_experts", "horizon"), map(int, size.split(",")), strict=True))
        optimum = worst_case(BOX, "hedge", **game).regret
        shares = (
            ", ".join(f"{100 * regret(game, o, s) / optimum:.1f}" for s in range(arguments.seeds))
            for o in (OPTIONS, {})
        )
        print(f"| {size} | {optimum:.2f} |", " | ".join(shares), "|", flush=True)
