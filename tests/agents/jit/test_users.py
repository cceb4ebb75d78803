"""A user's kernel plays the values that it names now, and its errors show the user's line."""

import types

import numba
import numpy as np
import pytest

from expert_agents import Learner, kernel

RATE = 0.5
TABLE = np.array([1.0])
config = types.ModuleType("config")
config.SCALE = 1.0


@numba.njit
def scaled():
    return RATE * config.SCALE


@kernel
def lean(rounds, scalars, vectors, losses, weights):
    weights[0] = scaled() * TABLE[0]
    weights[1] = 1 - weights[0]


def learner(rule):
    return type("Mine", (Learner,), {"rule": rule})(2)


def first_weight(made):
    made.update([0, 0])
    return made.weights[0]


def test_a_changed_global_is_played(monkeypatch):
    old = learner(lean)
    monkeypatch.setitem(globals(), "RATE", 0.25)
    assert first_weight(learner(lean)) == 0.25
    monkeypatch.setattr(config, "SCALE", 2.0)
    TABLE[0] = 0.25
    assert first_weight(learner(lean)) == 0.125
    TABLE[0] = 1.0
    assert first_weight(old) == 0.5
    assert lean.stats.cache_path is None


def test_an_unchanged_kernel_is_compiled_once():
    assert learner(lean)._rule == learner(lean)._rule


@kernel
def unsupported(rounds, scalars, vectors, losses, weights):
    weights[:] = losses
    weights[:] = np.apply_along_axis(np.sum, 0, vectors)


@kernel
def mistyped(rounds, scalars, vectors, losses, weights):
    weights[0] = losses


def plain(rounds, scalars, vectors, losses, weights):
    pass


@kernel
def unnamed(rounds, state, losses, weights):
    pass


@pytest.mark.parametrize(
    ("rule", "shown"),
    [
        (unsupported, r'(?s)apply_along_axis.*test_users.py", line \d+\n +weights\[:\] = np.apply'),
        (mistyped, r"(?s)mistyped cannot be compiled.*weights\[0\] = losses$"),
        (plain, "put @kernel above it"),
        (unnamed, "annotated with its State"),
    ],
)
def test_what_cannot_be_compiled_gets_a_short_message(rule, shown):
    with pytest.raises(TypeError, match=shown) as caught:
        learner(rule)
    assert len(str(caught.value).splitlines()) <= 3


def test_an_index_out_of_range_is_an_error():
    @kernel
    def overrun(rounds, scalars, vectors, losses, weights):
        vectors[1, 0] = 1.0

    with pytest.raises(IndexError):
        first_weight(learner(overrun))
