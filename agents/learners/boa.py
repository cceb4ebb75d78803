"""Bernstein online aggregation, of Wintenberger (2017), as the opera package tunes it."""

import math

import numpy as np

from .. import checks
from ..compiled import Real, State, Vector, shared, side_by_side, where
from ..elementary import exp
from ..jit.primitives import from_bits, to_bits
from ..learner import Learner
from ..vectors import dot, greatest, normalise

# An expert that has always matched the learner would have an infinite rate.
NARROWEST = 2.0**-20
MANTISSA, EXPONENT = np.uint64(2**52 - 1), np.uint64(2**64 - 2**52)


class BoaState(State):
    dyadic: Real
    regrets: Vector
    squares: Vector
    ranges: Vector
    rates: Vector


@side_by_side
def next_power_of_two(x: Real) -> Real:
    return from_bits((to_bits(x) + MANTISSA) & EXPONENT)


@side_by_side
def boa(rounds: int, state: BoaState, losses: Vector, weights: Vector) -> None:
    regrets, squares, ranges, rates = state.regrets, state.squares, state.ranges, state.rates
    own = dot(weights, losses)
    for i in range(len(losses)):
        r = own - losses[i]
        squares[i] += r * r
        ranges[i] = max(ranges[i], abs(r))
    narrowest = NARROWEST * greatest(ranges)
    apart = narrowest >= 1e-290  # Until something tells the experts apart, the weights stay even.
    dyadic, inverse_log = shared(state.dyadic) > 0.0, 1.0 / math.log(max(len(losses), 2))
    for i in range(len(losses)):
        r, width = own - losses[i], max(ranges[i], narrowest)
        width = where(dyadic, next_power_of_two(width), width)
        inverse = max(width, math.sqrt(squares[i] * inverse_log))
        rates[i] = where(apart, 1.0 / inverse, 0.0)
        gain = r - rates[i] * r * r + where(2.0 * r > inverse, width, 0.0)
        regrets[i] += where(apart, 0.5 * gain, 0.0)
    for i in range(len(losses)):
        weights[i] = rates[i] * regrets[i]
    top = greatest(weights)
    for i in range(len(losses)):
        weights[i] = narrowest * rates[i] * exp(weights[i] - top)
    normalise(weights)


class BOA(Learner):
    """w ∝ η exp(η R), with a rate η = min(1 / E, √(log N / Σ r²)) for each expert.

    r is a round's regret to the expert, E its largest size so far, and R sums
    (r − η r² + E · 1[η r > 1/2]) / 2. The paper bounds the regret by about √(log N · Σ r²). With
    this tuning one change of leader can cost several times Hedge's worst case. Choose it for real
    forecasts, or to match the opera package.

    Wintenberger (2017), "Optimal learning with Bernstein online aggregation".

    Args:
        n_experts: The number of experts, N.
        dyadic: Round E up to a power of two, as opera does. Otherwise the unit of the losses
            does not matter.

    Raises:
        ValueError: If there are no experts.

    Examples:
        >>> learner = BOA(2)
        >>> learner.update([1, 0])
        >>> learner.weights.round(4)
        array([0.2229, 0.7771])
    """

    rule = boa

    def __init__(self, n_experts: int, dyadic: bool = False) -> None:
        self.dyadic = checks.flag("dyadic", dyadic)
        super().__init__(n_experts, BoaState(dyadic=self.dyadic))
