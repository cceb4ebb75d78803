"""Stable-Baselines3's PPO in the adversary's seat, with the seat's three options."""

import os

from stable_baselines3 import PPO

from expert_envs import ExpertsVecEnv, compare_adversary

game = {"n_experts": 2, "horizon": 100}
options = {"observation": "features", "action": "scores", "reward": "shaped"}
envs = ExpertsVecEnv("ExpertsAdversarial-v0", 16, seat="adversary", **options, **game)
settings = {"batch_size": 400, "n_epochs": 4, "gae_lambda": 0.8, "learning_rate": 1e-3}
settings |= {"n_steps": game["horizon"], "gamma": 1, "policy_kwargs": {"log_std_init": -1}}
model = PPO("MlpPolicy", envs, seed=0, **settings)
model.learn(100 if os.getenv("QUICK") else 3000 * game["horizon"])
print(compare_adversary("ExpertsAdversarial-v0", "hedge", model, **game))
