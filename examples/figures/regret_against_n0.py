"""The minimax value grows as the root of log N0."""

from expert_envs import plot_regret_against_n0

plot_regret_against_n0().savefig("regret_against_n0.png")
