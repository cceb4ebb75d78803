"""PPO in the learner's seat learns to follow the best expert, whichever that is.

It has seen only I.I.D. losses, so a search then finds losses that cost it far more.
"""

import os

from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor

from expert_envs import ExpertsVecEnv, search_adversary, simulate

# The network has no memory, so it is shown the standings. Shuffling stops it learning by heart.
game = {"n_experts": 4, "gap": 0.4, "horizon": 50, "shuffle_experts": True}
envs = VecMonitor(ExpertsVecEnv("ExpertsIID-v0", 32, observation="standings", **game))
model = PPO(
    "MlpPolicy", envs, n_steps=50, batch_size=400, n_epochs=4, learning_rate=2e-3, gamma=0.5, seed=0
)
model.learn(32_000)

regret = -evaluate_policy(model, envs, n_eval_episodes=320)[0]
uniform = 50 * 0.4 * 3 / 4
carl = simulate("ExpertsIID-v0", "carl", runs=320, **game).final.mean()
print(f"regret: PPO {regret:.1f}, uniform play {uniform:.1f}, CARL {carl:.1f}")
assert regret < uniform / 2

budget = 0.05 if os.getenv("QUICK") else None
foe = search_adversary("ExpertsAdversarial-v0", model, budget=budget, n_experts=4, horizon=50)
print(foe.report)
