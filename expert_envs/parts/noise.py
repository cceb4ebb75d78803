"""Noise models. Each turns a mean vector into a draw of losses in [0, 1] with exactly that mean."""

import math
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

from expert_agents import checks
from expert_agents.compiled import Kernel, Real, Vector, any_game, side_by_side, where
from expert_agents.elementary import exp, log
from expert_agents.jit.calls import caller
from expert_agents.jit.layout import Key
from expert_agents.vectors import copy, fill

from .draws import subkey, uniform

REJECTED = -1.0
# Beta draws are tried again in groups of this many experts.
GROUP = 16


def any_noise(parameter: float, key: Key, means: Vector, losses: Vector) -> None:
    """What every noise's kernel looks like to its caller."""


call_noise = caller(any_noise)


@side_by_side
def noiseless(parameter: float, key: Key, means: Vector, losses: Vector) -> None:
    copy(means, losses)


@side_by_side
def bernoulli(parameter: float, key: Key, means: Vector, losses: Vector) -> None:
    for i in range(len(means)):
        losses[i] = where(uniform(key, i) < means[i], 1.0, 0.0)


@side_by_side
def correlated(correlation: float, key: Key, means: Vector, losses: Vector) -> None:
    together, common = uniform(key, -2) < correlation, uniform(key, -3)
    for i in range(len(means)):
        losses[i] = where(where(together, common, uniform(key, i)) < means[i], 1.0, 0.0)


@side_by_side
def beta_trial(a: Real, b: Real, u: Real, v: Real) -> Real:
    """One trial of Cheng's (1978) rejection sampler BA, arranged so that nothing overflows."""
    size, smaller = a + b, min(a, b)
    spread = where(smaller <= 1.0, smaller, math.sqrt(abs((2.0 * a * b - size) / (size - 2.0))))
    logit = log(u / (1.0 - u))
    z = logit / spread
    shrink = exp(-abs(z))
    high, low = where(z > 0.0, a, a * shrink), where(z > 0.0, b * shrink, b)
    density = size * log(size / (high + low)) + where(z > 0.0, -b, a) * z + logit
    return where(density >= log(4.0 * u * u * v), high / (high + low), REJECTED)


@side_by_side
def beta(concentration: float, key: Key, means: Vector, losses: Vector) -> None:
    fill(losses, REJECTED)
    # A group is tried again as a whole, which vectorises, until each of its draws is accepted.
    for start in range(0, len(means), GROUP):
        centres, draws = means[start : start + GROUP], losses[start : start + GROUP]
        stream, pending = subkey(key, start), True
        while any_game(pending):
            stream, pending = subkey(stream, -2), False
            for i in range(len(draws)):
                a, b = concentration * centres[i], concentration * (1.0 - centres[i])
                trial = beta_trial(a, b, uniform(stream, i), uniform(stream, GROUP + i))
                trial = where(min(a, b) > 1e-200, trial, centres[i])
                draws[i] = where(draws[i] == REJECTED, trial, draws[i])
                pending |= draws[i] == REJECTED


class Noise:
    """A kernel `draw(parameter, key, means, losses)`, and its parameter."""

    draw: ClassVar[Kernel]

    @property
    def parameter(self) -> float:
        return 0.0


@dataclass(frozen=True)
class NoNoise(Noise):
    """The losses are the means."""

    draw = noiseless


@dataclass(frozen=True)
class Bernoulli(Noise):
    """Independent losses of 0 or 1."""

    draw = bernoulli


@dataclass(frozen=True)
class Beta(Noise):
    """Independent Beta(κm, κ(1 − m)) losses, of variance m(1 − m) / (1 + κ). Pass it as `noise=`.

    Args:
        concentration: κ. The larger it is, the closer the losses keep to their means.

    Raises:
        ValueError: If κ is outside [1e-6, 1e9].

    Examples:
        >>> Beta(concentration=20)
        Beta(concentration=20)
    """

    concentration: float = 4.0
    draw = beta

    def __post_init__(self) -> None:
        checks.number("concentration", self.concentration, 1e-6, 1e9)

    @property
    def parameter(self) -> float:
        return float(self.concentration)


@dataclass(frozen=True)
class Correlated(Noise):
    """Losses of 0 or 1 that, with probability `correlation`, all come from one uniform draw.

    Pass it as `noise=`.

    Args:
        correlation: Two experts of equal mean have exactly this correlation.

    Raises:
        ValueError: If it is outside [0, 1].

    Examples:
        >>> Correlated(0.9)
        Correlated(correlation=0.9)
    """

    correlation: float = 0.5
    draw = correlated

    def __post_init__(self) -> None:
        checks.number("correlation", self.correlation, 0, 1)

    @property
    def parameter(self) -> float:
        return float(self.correlation)


NOISES = {"bernoulli": Bernoulli, "none": NoNoise, "beta": Beta, "correlated": Correlated}
#: A name in `NOISES`, or a noise with its setting.
NoiseLike: TypeAlias = str | Noise


def as_noise(noise: NoiseLike) -> Noise:
    return noise if isinstance(noise, Noise) else NOISES[checks.choice("noise", noise, NOISES)]()
