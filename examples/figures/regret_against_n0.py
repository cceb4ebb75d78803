"""The minimax value grows as the root of log N0."""

import os

from expert_envs import plot_regret_against_n0

size = {"n0": [1, 2, 8], "n_experts": 8, "horizon": 50} if os.environ.get("QUICK") else {}
plot_regret_against_n0(**size).savefig("regret_against_n0.png")
