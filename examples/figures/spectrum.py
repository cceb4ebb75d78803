"""Worst cases from radius 0 to the whole box."""

import os

from expert_envs import plot_spectrum

horizon = 50 if os.environ.get("QUICK") else 2000
plot_spectrum(horizon=horizon).savefig("spectrum.png")
