"""The benchmarks of one series, chosen with every outcome known."""

from typing import NamedTuple

import numpy as np
from scipy import optimize

from ..compiled import Floats
from .losses import CUSTOM, PERCENTAGE, SQUARE, Loss
from .protocol import DIFFERENCE


class Benchmarks(NamedTuple):
    best_expert: int
    best_mix: Floats
    #: The predictions of the best expert, the plain mean and the best mix, shape (T, 3).
    predictions: Floats


def benchmarks(forecasts: Floats, outcomes: Floats, loss: Loss) -> Benchmarks:
    """Every row has an outcome and a forecast. In a mix, the row's mean stands in for a sleeper."""
    asleep = np.isnan(forecasts)
    losses = loss.table(forecasts, outcomes)
    if asleep.any():
        mean = np.nanmean(forecasts, axis=1)
        rows = len(outcomes) - asleep.sum(axis=0)
        # Measured against the plain mean, an expert gains nothing by missing the hard rows.
        excess = np.nansum(losses - loss.table(mean[:, None].copy(), outcomes), axis=0)
        best = np.where(2 * rows > rows.max(), excess / np.maximum(rows, 1), np.inf).argmin()
        filled = np.where(asleep, mean[:, None], forecasts).compress(rows > 0, axis=1)
        mix = np.zeros(len(rows))
        mix[rows > 0] = weights = best_mix(filled, outcomes, loss)
    else:
        mean, best, filled = forecasts.mean(axis=1), losses.sum(axis=0).argmin(), forecasts
        mix = weights = best_mix(forecasts, outcomes, loss)
    return Benchmarks(int(best), mix, np.column_stack([forecasts[:, best], mean, filled @ weights]))


def best_mix(forecasts: Floats, outcomes: Floats, loss: Loss) -> Floats:
    """The probability vector w with the least Σ loss(w·x, y). Exact for the named losses."""
    targets = outcomes
    if loss.kind != SQUARE:
        # Beyond the row's forecasts, a piecewise linear loss rises alike for every mix.
        targets = np.clip(outcomes, forecasts.min(axis=1), forecasts.max(axis=1))
    errors = forecasts - targets[:, None]
    if loss.kind == PERCENTAGE:
        errors /= np.abs(outcomes[:, None])
    sizes = np.abs(errors).mean(axis=0)
    if loss.kind == CUSTOM:
        weights = _descend(forecasts, outcomes, loss)
    elif sizes.min() == 0:
        weights = (sizes == 0).astype(np.float64)
    elif loss.kind == SQUARE:
        weights = _least_squares(errors / sizes.min())
    else:
        weights = _least_pinball(errors / sizes, sizes.min() / sizes, loss.quantile)
    weights = np.maximum(weights, 0.0)
    return weights / weights.sum()


def _least_squares(errors: Floats) -> Floats:
    """‖E u‖² is homogeneous, so the least ‖E u‖² + (Σu − 1)² over u ≥ 0 points at the best w."""
    reduced = np.linalg.qr(errors, mode="r") / np.sqrt(len(errors))
    system = np.vstack([reduced, np.ones(errors.shape[1])])
    target = np.append(np.zeros(len(reduced)), 1.0)
    return optimize.nnls(system, target, maxiter=100 * errors.shape[1])[0]


def _least_pinball(errors: Floats, scales: Floats, quantile: float) -> Floats:
    """The dual programme, max of z with z ≤ d·Eᵢ and −τ ≤ d ≤ 1 − τ, has only N constraints.

    Each comes multiplied by its scale, since the solver refuses very large entries.
    """
    rows, experts = errors.shape
    solution = optimize.linprog(
        np.append(np.zeros(rows), -1.0),
        A_ub=np.column_stack([-errors.T, scales]),
        b_ub=np.zeros(experts),
        bounds=[(-quantile, 1 - quantile)] * rows + [(None, None)],
        method="highs-ipm",
        options={"presolve": False},
    )
    if not solution.success:
        raise ValueError(f"cannot find the best fixed mix of forecasts: {solution.message}")
    return -solution.ineqlin.marginals * scales


def _descend(forecasts: Floats, outcomes: Floats, loss: Loss) -> Floats:
    """A local search from the best expert, which finds the best mix if the loss is convex."""
    totals = loss.table(forecasts, outcomes).sum(axis=0)
    start = (np.arange(len(totals)) == totals.argmin()).astype(np.float64)
    low, high = forecasts.min(axis=1, keepdims=True), forecasts.max(axis=1, keepdims=True)
    steps = DIFFERENCE * (high - low) * np.array([-1.0, 0.0, 1.0])
    unit = abs(totals.min()) or 1.0

    def value_and_gradient(weights: Floats) -> tuple[float, Floats]:
        predictions = (forecasts @ weights / weights.sum())[:, None]
        points = np.clip(predictions + steps, low, high)
        below, at, above = loss.table(points, outcomes).T
        widths = points[:, 2] - points[:, 0]
        slopes = (above - below) / np.where(widths > 0, widths, 1.0)
        return at.sum() / unit, slopes @ (forecasts - predictions) / unit

    found = optimize.minimize(
        value_and_gradient,
        start,
        jac=True,
        method="SLSQP",
        bounds=optimize.Bounds(0, 1),
        constraints=optimize.LinearConstraint(np.ones(len(start)), 1, 1),
        options={"ftol": 1e-10, "maxiter": 300},
    )
    return found.x if found.fun < totals.min() / unit else start
