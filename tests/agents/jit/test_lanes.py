"""Each lane of an operation is what the same source gives on one number."""

import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from expert_agents import kernel
from expert_agents.compiled import Vector, all_games, any_game, fma, shared, side_by_side, where
from expert_agents.elementary import exp, log
from expert_agents.jit.calls import call_python, entry
from expert_agents.jit.lanes import WIDTH
from expert_agents.vectors import greatest, least, position, set_at, total, value_at


@side_by_side
def everything(x: Vector, y: Vector, out: Vector) -> tuple[bool, bool, float]:
    a, b = x[0], y[0]
    out[0] = (a + b) * (a - b) / (2 - b) - a
    out[1] = fma(a, b, 0.1) + math.sqrt(abs(a)) + math.copysign(a, -b)
    out[2] = min(a, b) - max(a, 0.5)
    out[3] = where((a < b) & (a != 0) | (b >= 1) ^ (a == b), exp(a), log(abs(b) + 1e-300))
    out[4] = total(x) + least(y)
    out[5] = position(x, greatest(x))
    out[6] = value_at(y, out[5])
    set_at(out, out[5], 9.0)
    return any_game(a > 1), all_games(a > -9), shared(a)


def test_lanes_agree_with_single_numbers():
    x, y = np.random.default_rng(0).normal(size=(2, 4, WIDTH)).round(1)
    y[y == 2] = 0
    wide, lanes = np.zeros((7, WIDTH)), np.dtype(("V", 8 * WIDTH))
    votes = entry(everything, wide=True)(*(a.view(lanes)[:, 0] for a in (x, y, wide)))
    assert votes == (True, True, x[0, 0])
    for game in range(WIDTH):
        alone = np.zeros(7)
        entry(everything)(x[:, game].copy(), y[:, game].copy(), alone)
        assert_array_equal(wide[:, game], alone)


def test_a_branch_on_a_games_own_number_is_refused():
    @side_by_side
    def branching(x: Vector) -> None:
        if x[0] > 0:
            x[0] = 0.0

    with pytest.raises(TypeError, match=r"if x\[0\] > 0"):
        entry(branching, wide=True)


def test_python_is_called_from_a_kernel_and_its_error_passes_through():
    @kernel
    def relay(function: int, argument: int) -> None:
        call_python(function, argument)

    lookup = {3: None}.__getitem__
    assert entry(relay)(id(lookup), 3) is None
    with pytest.raises(KeyError, match="4"):
        entry(relay)(id(lookup), 4)
