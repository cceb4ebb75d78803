"""A regulariser, and the table of (f′)⁻¹ from which FTRL's kernel reads its weights."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import make_interp_spline
from scipy.special import erfc, expit, xlogy

from .. import checks
from ..compiled import Floats

Function = Callable[[Any], Any]

# The grid is even in log(x / (1 − x)), so that it resolves both tiny and dominant weights.
LOGITS = np.arange(-60, 20, 0.04)
DEGREE = 5
# A sixth-order central difference, and its step in the same units.
STENCIL, STEP = np.array([-1, 9, -45, 0, 45, -9, 1]) / 60, 0.02
# A knot is kept once f′ has risen by this many times its rounding error.
CLEAR_RISE = 1e5


class Regularizer:
    """A smooth f with f″ > 0 on (0, 1). FTRL adds Σ f(wᵢ) / η to the summed losses.

    Args:
        f: A function of one weight, or of an array of them.
        derivative: f′. Without it f is differenced, which costs about two of fourteen digits.

    Raises:
        ValueError: If f is not smooth and strictly convex, or `derivative` is not its derivative.

    Attributes:
        pieces: (f′)⁻¹ as polynomials. A row is an origin, then coefficients by rising power. Row k
            holds from origin k to origin k + 1; the first and last run on as straight lines.

    Examples:
        >>> Regularizer(lambda x: x * x, lambda x: 2 * x)([0.5])
        array([0.25])
    """

    def __init__(self, f: Function, derivative: Function | None = None) -> None:
        self.f = _over_arrays("regularizer", f)
        x, slope, error = self._slopes(derivative)
        knots = _rising(x, slope, error)
        spline = make_interp_spline(slope[knots], x[knots], k=DEGREE)
        # Half the knots must predict the other half, or the whole table cannot be trusted.
        coarse, between = knots[::2], knots[3:-3:2]
        missed = make_interp_spline(slope[coarse], x[coarse], k=DEGREE)(slope[between]) - x[between]
        if np.abs(missed).max() > 1e-5:
            where = x[between][np.abs(missed).argmax()]
            raise ValueError(f"regularizer's curvature vanishes or jumps near x = {where:.3g}")
        origins = slope[[knots[0], *knots]]
        terms = [spline(origins, nu=k) / math.factorial(k) for k in range(DEGREE + 1)]
        self.pieces = np.column_stack([origins, *terms])
        self.pieces[[0, -1], 3:] = 0

    def __call__(self, weights: ArrayLike) -> Floats:
        """f, taken at 0 and 1 by its limits."""
        return self.f(np.clip(weights, 1e-300, 1 - 2**-53))

    def _slopes(self, derivative: Function | None) -> tuple[Floats, Floats, Floats]:
        """The grid, f′ on it, and the rounding error of f′."""
        x = expit(LOGITS)
        nearby = self.f(expit(LOGITS[:, None] + STEP * np.arange(-3, 4)))
        if not np.isfinite(nearby).all():
            raise ValueError("regularizer must be finite between 0 and 1")
        width = STEP * x * expit(-LOGITS)
        slope = nearby @ STENCIL / width
        # A formula such as (1 + x) log(1 + x) rounds more than its size suggests, so also look.
        close = self.f(expit(LOGITS[:, None] + STEP / 10 * np.arange(-3, 4)))
        roughness = np.abs(np.diff(close, 6)[:, 0])
        error = 2e-16 * (np.abs(nearby[:, 3]) + x * np.abs(slope)) + _widest(roughness) / 500
        error /= width
        if derivative is None:
            return x, slope, error
        given = _over_arrays("derivative", derivative)(x)
        middle = np.abs(LOGITS) < 4
        scale = np.abs(slope[middle]).max()
        if not (
            np.isfinite(given).all() and np.allclose(given[middle], slope[middle], 0, 1e-3 * scale)
        ):
            raise ValueError("derivative is not the derivative of the regularizer")
        return x, given, 2e-16 * (np.abs(given) + scale)


def _widest(values: Floats) -> Floats:
    return np.lib.stride_tricks.sliding_window_view(np.pad(values, 10), 21).max(axis=1)


def _rising(x: Floats, slope: Floats, error: Floats) -> list[int]:
    """Grid points along which f′ clearly rises, found outwards from 1/2."""
    middle = int(np.searchsorted(x, 0.5))
    knots = [middle]
    for way, end in ((1, len(x)), (-1, -1)):
        last = middle
        for k in range(middle + way, end, way):
            rise, doubt = way * (slope[k] - slope[last]), CLEAR_RISE * (error[k] + error[last])
            if rise < -doubt and 1e-6 < x[k] < 1 - 1e-6:
                raise ValueError(f"regularizer is not convex: its slope falls near x = {x[k]:.3g}")
            if rise > doubt:
                knots.append(last := k)
            elif not 1e-6 < x[k] < 1 - 1e-6 and abs(k - last) > 25:
                break  # From here on, f′ is lost in rounding.
    knots.sort()
    if np.diff([0, *x[knots], 1]).max() > 0.05:
        raise ValueError("regularizer is not strictly convex: its slope does not keep rising")
    return knots


def _over_arrays(name: str, function: Function) -> Function:
    if not callable(function):
        raise TypeError(f"{name} must be a function, got {function!r}")
    try:
        if np.shape(function(np.array([0.25, 0.5]))) == (2,):
            return function
    except (TypeError, ValueError):  # It is written for one number, as with `math.log`.
        pass
    return partial(_one_by_one, function)


def _one_by_one(function: Function, x: Floats) -> Floats:
    return np.vectorize(function, otypes=[float])(x)


def _entropy(x: Floats) -> Floats:
    return xlogy(x, x)


def _entropy_slope(x: Floats) -> Floats:
    return np.log(x) + 1


def _carl(x: Floats) -> Floats:
    """−∫₀ˣ √(log(1/u)) du"""
    root = np.sqrt(-np.log(x))
    return -x * root - math.sqrt(math.pi) / 2 * erfc(root)


def _carl_slope(x: Floats) -> Floats:
    return -np.sqrt(-np.log(x))


#: "hedge" or "carl" for theirs, a function f, or a `Regularizer`.
RegularizerLike = str | Function | Regularizer
NAMED = {"hedge": (_entropy, _entropy_slope), "carl": (_carl, _carl_slope)}


@cache
def _named(name: str) -> Regularizer:
    return Regularizer(*NAMED[name])


def as_regularizer(regularizer: RegularizerLike) -> Regularizer:
    if isinstance(regularizer, str):
        return _named(checks.choice("regularizer", regularizer, NAMED))
    return regularizer if isinstance(regularizer, Regularizer) else Regularizer(regularizer)
