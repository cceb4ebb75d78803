import sys
import threading

import numpy as np
import pytest
import torch
from support import PlainHedge

from expert_agents.copies import private_copies, private_copy
from expert_envs import simulate


class OnlineNetwork(PlainHedge):
    """A learner whose weights are the output of a pass that is still attached to its graph."""

    def __init__(self, n_experts):
        super().__init__(n_experts)
        self.network = torch.nn.Linear(n_experts, n_experts)
        self.output = self.network(torch.ones(n_experts))
        self.log, self.lock, self.library = sys.stdout, threading.Lock(), np


def test_copies_own_their_state_and_share_their_handles():
    original = OnlineNetwork(3)
    first, second = private_copies(original, 2)
    first.network.bias.data += 1
    first.output += 1
    assert torch.equal(second.network.bias, original.network.bias)
    assert torch.equal(second.output, original.output)
    assert first.log is sys.stdout and first.lock is original.lock


def test_a_learner_that_holds_a_trained_network_plays():
    ours, plain = (
        simulate("ExpertsBall-v0", learner, runs=2, horizon=9).final
        for learner in (OnlineNetwork(10), PlainHedge)
    )
    assert np.array_equal(ours, plain)


def test_what_cannot_be_copied_is_named():
    learner = PlainHedge(2)
    learner.rates = (1 / t for t in range(1, 9))
    with pytest.raises(TypeError, match=r"its own PlainHedge.*generator"):
        private_copy(learner)
