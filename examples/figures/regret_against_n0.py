"""The minimax value grows as the root of log N0."""

import os

from expert_envs import plot_regret_against_n0

horizon = 50 if os.environ.get("QUICK") else 1000
plot_regret_against_n0(horizon=horizon).savefig("regret_against_n0.png")
