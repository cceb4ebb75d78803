"""The concentration lemma's bound, and its measured side."""

from expert_envs import plot_concentration

plot_concentration().savefig("concentration.png")
