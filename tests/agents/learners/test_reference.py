"""The learners against the figures of Negrea et al. (2021), and against the textbook rules."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import hadamard

from expert_agents.registry import fresh_learner

from .textbook import TEXTBOOK

FIGURES = json.loads(Path(__file__).with_name("rivals.json").read_text())


def weights_played(learner, losses):
    learner = fresh_learner(learner, losses.shape[1], len(losses))
    history = np.empty_like(losses)
    for t, row in enumerate(losses):
        history[t] = learner.weights
        learner.update(row)
    return history


def regret_on_cycle(name, cycle, rounds):
    """The regret after each round, when the rows of `cycle` repeat."""
    learner = fresh_learner(name, cycle.shape[1], rounds)
    own = np.empty(rounds)
    for t in range(rounds):
        row = cycle[t % len(cycle)]
        own[t] = learner.weights @ row
        learner.update(row)
    return own.cumsum() - np.resize(cycle, (rounds, cycle.shape[1])).cumsum(axis=0).min(axis=1)


@pytest.mark.parametrize("case", FIGURES["small"])
def test_the_authors_weights(case):
    losses = np.array(FIGURES["small"][case]["losses"])
    for name, expected in FIGURES["small"][case]["weights"].items():
        assert_allclose(weights_played(name, losses), expected, rtol=0, atol=1e-12, err_msg=name)


@pytest.mark.parametrize("sequence", FIGURES["paper"])
def test_the_authors_regret_curves(sequence):
    cycle = {
        "semi": np.hstack([np.eye(2), np.full((2, 998), 0.6)]),
        "adv": np.eye(2).repeat(500, axis=1),
        "stoch": np.array([[0.4] + [0.5] * 999]),
    }[sequence]
    for name, expected in FIGURES["paper"][sequence].items():
        regret = regret_on_cycle(name, cycle, 10_000)[np.array(FIGURES["checkpoints"]) - 1]
        assert_allclose(regret, expected, rtol=0, atol=1e-7, err_msg=name)


@pytest.mark.parametrize("case", FIGURES["quantile"], ids=lambda c: f"{c['good']}x{c['copies']}")
def test_the_authors_quantile_regret(case):
    raw = np.vstack([-hadamard(64)[1:], hadamard(64)[1:]]).T.astype(float)
    raw[:, : case["good"]] -= 0.025
    cycle = np.tile((raw + 1.025) / 2.025, case["copies"])
    for name, expected in case["regret"].items():
        assert regret_on_cycle(name, cycle, 32_768)[-1] == pytest.approx(expected, abs=1e-6), name


@pytest.mark.parametrize("name", TEXTBOOK)
@pytest.mark.parametrize("n", [2, 9, 300])
def test_kernel_follows_the_textbook(name, n):
    n = 2 if name == "cover" else n
    rng = np.random.default_rng(n)
    means = np.linspace(0.2, 0.8, n)
    noisy = rng.beta(means, 1 - means, (120, n))
    # A reversal moves every root far from where the last round left it.
    losses = np.vstack([rng.random((30, n)), noisy[:40], 1 - noisy[40:]])
    expected = weights_played(TEXTBOOK[name], losses)
    assert_allclose(weights_played(name, losses), expected, rtol=0, atol=1e-9)
