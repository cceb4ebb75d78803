"""Worst cases as useless experts are added to two effective ones."""

import os

from expert_envs import plot_regret_against_n

size = {"n_experts": [3, 30], "horizon": 50} if os.environ.get("QUICK") else {}
plot_regret_against_n(n0=2, delta0=0.5, **size).savefig("regret_against_n.png")
