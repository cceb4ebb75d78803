"""Feeding a learner a table of losses."""

import numpy as np

from expert_agents.jit.calls import entry
from expert_agents.learner import RULE
from expert_envs import simulate


def after(learner, losses):
    for row in losses:
        learner.update(row)
    return learner.weights


def after_raw(learner, losses):
    """The weights after the kernel alone has seen losses of any sign and size."""
    rule = entry(type(learner).rule, RULE)
    for t, row in enumerate(np.ascontiguousarray(losses), 1):
        rule(t, (learner._scalars, learner._vectors), row, learner._weights)
    return learner.weights


def regret(learner, losses):
    own = 0.0
    for row in losses:
        own += learner.weights @ row
        learner.update(row)
    return own - np.sum(losses, axis=0).min()


def replayed(learner, losses, **options):
    return simulate("ExpertsReplay-v0", learner, losses=losses, history=True, **options)
