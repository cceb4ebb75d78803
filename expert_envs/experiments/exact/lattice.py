"""A game with finitely many moves and outcomes, whose summed losses lie on a lattice."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from expert_agents import checks
from expert_agents.compiled import Floats

from ...game.rules import Rules
from ...parts.constraints.ball import ContaminationBall
from ...parts.constraints.box import Box
from ...parts.constraints.constraint import Constraint
from ...parts.constraints.mixture import Mixture
from ...parts.noise import Bernoulli, Correlated, Noise, NoNoise

MAX_OUTCOMES = 4096
# The most numbers in a table with a row for each move and a column for each expert.
MAX_TABLE = 4 * 10**7


class TooLarge(ValueError):
    """The game is beyond a limit on time or memory."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"the game is too large to solve: {reason}")


@dataclass
class Lattice:
    """After t rounds the summed losses are t · base + position @ basis."""

    base: Floats
    basis: Floats
    steps: Floats  # What each outcome adds to the position.
    points: Floats  # The means of each move.
    chances: Floats  # Of each outcome, given each move.
    exact: bool  # Whether these moves are known to include the best.
    #: The expert that each coordinate counts for, where coordinates stand for experts.
    experts: NDArray[np.intp]
    groups: Floats
    shifts: Floats

    @cached_property
    def outcomes(self) -> Floats:
        """The losses of each outcome."""
        return self.base + self.steps @ self.basis

    @property
    def random(self) -> bool:
        """Whether some move leaves the outcome to chance."""
        return np.count_nonzero(self.chances) > len(self.chances)

    def size(self, rounds: int) -> int:
        """At least the number of positions that this many rounds can reach."""
        if not len(self.experts):
            return math.comb(rounds + len(self.basis), len(self.basis))
        top, sizes = rounds * int(self.steps.max()), np.unique(self.groups, return_counts=True)[1]
        shifted = [self.shifts[self.groups == group][0] for group in np.unique(self.groups)]

        def count(lowered: int) -> int:
            tops = (top - lowered * int(shift) for shift in shifted)
            return math.prod(
                math.comb(t + int(n), int(n)) for t, n in zip(tops, sizes, strict=True)
            )

        return count(0) - (count(1) if any(shifted) else 0)

    def check_size(self, horizon: int, max_work: float, cost: float, kept: float = 0) -> None:
        """Refuse a game whose positions each take `cost` more nanoseconds and `kept` numbers."""
        moves, n = self.points.shape
        # Far past any limit, a count may not fit a float.
        sizes = [float(min(self.size(horizon * k // 32), 10**200)) for k in range(33)]
        positions = max(np.trapezoid(sizes, dx=horizon / 32), horizon)
        each = cost + np.count_nonzero(self.chances) + moves * n / 8
        work = positions * each + 20_000 * horizon + 50 * sizes[-1] * len(self.steps)
        numbers = positions * (kept + 0.5)
        numbers += sizes[-1] * (len(self.steps) / 2 + 2 * len(self.basis) + 10)
        if work > max_work or numbers > checks.MAX_CELLS:
            raise TooLarge(
                f"about {positions:.1e} positions, which take {work:.1e} steps (max_work is "
                f"{max_work:.1e}) and {8e-9 * numbers:.2g} GB "
                f"(the limit is {8e-9 * checks.MAX_CELLS:g})"
            )


def make_lattice(rules: Rules, resolution: int | None, symmetric: bool, shiftable: bool) -> Lattice:
    """`symmetric`: the learner treats experts alike. `shiftable`: it sees only differences."""
    constraint, noise = rules.constraint, rules.noise
    low, high = constraint.extent
    if resolution is None:
        resolution = 1 if isinstance(constraint, Box) else 4
    if isinstance(constraint, Mixture):
        sources = _distinct(constraint.sources)
        if isinstance(noise, NoNoise) or not (sources % 1).any():
            return _source_counts(sources)
    if not isinstance(noise, Bernoulli | Correlated | NoNoise):
        raise ValueError(f"worst_case needs finitely many outcomes, and noise {noise!r} has not")
    fixed = (low == high) & (isinstance(noise, NoNoise) | (low % 1 == 0))
    if fixed.all():
        return _source_counts(low[None])
    free = np.flatnonzero(~fixed)
    # The experts of a box are exchangeable when their intervals agree.
    kinds = np.arange(len(free))
    if symmetric and isinstance(constraint, Box):
        kinds = np.unique(constraint.extent[:, free], axis=1, return_inverse=True)[1].ravel()
    free, groups = free[kinds.argsort(kind="stable")], np.sort(kinds).astype(float)
    if isinstance(noise, NoNoise):
        lattice = _grid(constraint, free, groups, resolution)
    else:
        lattice = _coins(constraint, noise, free, groups, resolution)
    rise = lattice.basis[: len(free)].sum(axis=0)
    lattice.shifts[: len(free)] = shiftable and np.ptp(rise) < 1e-14
    return lattice


def _source_counts(sources: Floats) -> Lattice:
    """A position counts how often each source but the first was emitted."""
    k = len(sources)
    _check_moves(*sources.shape)
    steps, apart = np.eye(k)[:, 1:].copy(), np.arange(k - 1.0)
    basis = sources[1:] - sources[0]
    return Lattice(
        sources[0], basis, steps, sources, np.eye(k), True, np.arange(0), apart, 0 * apart
    )


def _grid(
    constraint: Constraint, free: NDArray[np.intp], groups: Floats, resolution: int
) -> Lattice:
    """No noise: each mean is played at `resolution` + 1 levels."""
    low, high = constraint.extent
    steps = _cube(resolution, free, constraint)
    basis = _axes(constraint, free) * (high - low) / resolution
    points = (low + steps @ basis).clip(low, high)
    inside = [constraint.contains(point) for point in points]
    if not any(inside):
        raise ValueError(f"no point of the grid of resolution {resolution} is in the constraint")
    steps, points = steps[inside], points[inside]
    chances, base = np.eye(len(steps)), low
    if isinstance(constraint, ContaminationBall):
        # The adversary's own losses span [0, 1]. A last coordinate counts draws of the centre.
        basis = np.vstack([_axes(constraint, free) / resolution, constraint.means])
        steps = np.vstack([np.pad(steps, ((0, 0), (0, 1))), np.eye(len(basis))[-1]])
        chances = np.column_stack(
            [constraint.radius * chances, [1 - constraint.radius] * len(points)]
        )
        base, groups = np.zeros_like(low), np.append(groups, groups[-1] + 1)
    return Lattice(base, basis, steps, points, chances, False, free, groups, np.zeros(len(basis)))


def _coins(
    constraint: Constraint, noise: Noise, free: NDArray[np.intp], groups: Floats, resolution: int
) -> Lattice:
    """Losses of 0 or 1. The value is linear in a mixture's probabilities, and with independent
    losses in each mean, so sources and a box's corners are then the only moves that matter.
    """
    low, high = constraint.extent
    steps, basis = _cube(1, free, constraint), _axes(constraint, free)
    exact = isinstance(constraint, Mixture) or np.array_equal(low, high)
    exact |= isinstance(constraint, Box) and noise.parameter == 0
    if isinstance(constraint, Mixture):
        points = constraint.sources
    elif isinstance(constraint, Box):
        levels = 1 if exact else resolution
        shares = _cube(levels, free, constraint) @ basis / levels
        points = (1 - shares) * low + shares * high
    else:
        directions = (2 * _cube(resolution, free, constraint) - resolution) @ basis
        points = np.array([constraint._furthest(direction) for direction in directions])
        if 2 * len(points) <= MAX_OUTCOMES:  # An inner point can be the better move: it is noisier.
            inner = [constraint.place(direction / resolution) for direction in directions]
            points = np.vstack([points, inner])
    points = _distinct(points)
    _check_moves(len(points), constraint.n_experts)
    if isinstance(constraint, ContaminationBall) and constraint.radius > 0:
        own = ((points - low) / (high - low)).clip(0, 1)
        chances = constraint.radius * _chances(own[:, free], steps, noise)
        chances += (1 - constraint.radius) * _chances(constraint.means[None, free], steps, noise)
    else:
        chances = _chances(points[:, free], steps, noise)
    base = np.where(basis.any(axis=0), 0, low)
    return Lattice(base, basis, steps, points, chances, exact, free, groups, np.zeros(len(free)))


def _chances(means: Floats, outcomes: Floats, noise: Noise) -> Floats:
    """The probability of each outcome of 0s and 1s, for each row of means."""
    independent = np.ones((len(means), len(outcomes)))
    # One uniform draw gives the outcome when it falls below every mean that lost, and no other.
    ceiling, floor = independent.copy(), 0 * independent
    for mean, lost in zip(means.T[:, :, None], outcomes.T == 1, strict=True):
        independent *= np.where(lost, mean, 1 - mean)
        ceiling = np.minimum(ceiling, np.where(lost, mean, 1))
        floor = np.maximum(floor, np.where(lost, 0, mean))
    return (1 - noise.parameter) * independent + noise.parameter * np.maximum(ceiling - floor, 0)


def _cube(resolution: int, free: NDArray[np.intp], constraint: Constraint) -> Floats:
    """Every choice of a level for each free expert, once it is known that they will fit."""
    if len(free) * math.log2(resolution + 1) > math.log2(MAX_OUTCOMES):
        _refuse(f"{resolution + 1}^{len(free)}")
    _check_moves((resolution + 1) ** len(free), constraint.n_experts)
    return np.array(list(itertools.product(range(resolution + 1), repeat=len(free))), float)


def _distinct(points: Floats) -> Floats:
    # `np.unique` would make a field of each column, which takes minutes for a million experts.
    return np.array(list({point.tobytes(): point for point in points}.values()))


def _axes(constraint: Constraint, experts: NDArray[np.intp]) -> Floats:
    return (experts[:, None] == np.arange(constraint.n_experts)).astype(float)


def _check_moves(count: int, n_experts: int) -> None:
    if count > MAX_OUTCOMES:
        _refuse(f"{count:,}")
    if count * n_experts > MAX_TABLE:
        raise TooLarge(
            f"{count:,} moves for {n_experts:,} experts come to more than {MAX_TABLE:,} numbers"
        )


def _refuse(size: str) -> None:
    raise TooLarge(f"a round has {size} moves or outcomes, and the limit is {MAX_OUTCOMES}")
