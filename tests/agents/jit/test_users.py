"""A user's kernel plays the values that it names now, and its errors show the user's line."""

import pickle
import types

import numba
import numpy as np
import pytest
from numba.extending import register_jitable

from expert_agents import Hedge, Learner, kernel
from expert_agents.compiled import Real, State, Vector

RATE = 0.5
TABLE = np.array([1.0])
config = types.ModuleType("config")
config.SCALE = 1.0


@register_jitable
def rate():
    return RATE


@numba.njit("float64()")
def scaled():
    return rate() * config.SCALE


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


def test_an_unchanged_kernel_is_compiled_once(monkeypatch):
    before = learner(lean)._rule
    monkeypatch.setitem(globals(), "SCALE", 3.0)  # The kernel reads only an attribute of this name.
    assert learner(lean)._rule == before


def test_python_and_a_worker_call_the_current_kernel(monkeypatch):
    halve = kernel(lambda: RATE)
    assert halve() == 0.5
    sent = halve._uuid
    monkeypatch.setitem(globals(), "RATE", 0.25)
    assert halve() == 0.25 and pickle.loads(pickle.dumps(halve))._uuid != sent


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


@kernel
def returning(rounds, scalars, vectors, losses, weights):
    return losses


@kernel
def rebinding(rounds, scalars, vectors, losses, weights):
    weights = losses  # noqa: F841


@pytest.mark.parametrize(
    ("rule", "shown"),
    [
        (unsupported, r'(?s)apply_along_axis.*test_users.py", line \d+\n +weights\[:\] = np.apply'),
        (mistyped, r"(?s)mistyped cannot be compiled.*weights\[0\] = losses$"),
        (returning, "returning returns a value"),
        (rebinding, r"(?s)write weights\[:\] = .*weights = losses"),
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


class Share(State):
    share: Real = 0.25


class Shares(Share):
    rest: Real = 0.75
    first: Vector
    second: Vector


@kernel
def split(rounds, state: Shares, losses, weights):
    state.second[1] = state.rest
    weights[0], weights[1] = state.share, state.second[1]


def test_a_rule_gets_the_whole_state_that_it_names():
    kind = type("Mine", (Learner,), {"rule": split})
    for initial in ((), (Share(),), (0.25, 0.75)):
        made = kind(2, *initial)
        assert first_weight(made) == 0.25
        assert made.state.second.tolist() == [0, 0.75]
    with pytest.raises(TypeError, match="needs a Shares, or its 2 numbers"):
        kind(2, 0.25)
    with pytest.raises(TypeError, match="Shares has no number called"):
        type("Mine", (Hedge,), {"rule": split})(2)
    made.rule = lean
    with pytest.raises(TypeError, match="must set `rule` on the class"):
        made.reset()


def test_a_field_that_is_declared_again_keeps_its_place():
    class Even(Shares):
        share: Real = 0.5

    assert (Even().share, Even().scalars.tolist()) == (0.5, [0.5, 0.75])
    with pytest.raises(TypeError, match="starts at zeros"):
        type("Primed", (State,), {"__annotations__": {"totals": Vector}, "totals": 1.0})
