"""Worst cases from radius 0 to the whole box."""

import os

from expert_envs import plot_spectrum

size = {"n_experts": 6, "horizon": 20, "max_work": 1e7} if os.environ.get("QUICK") else {}
plot_spectrum(**size).savefig("spectrum.png")
