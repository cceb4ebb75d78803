"""The full protocol, compiled. A table and a single row both go through `predict` and `learn`."""

import math

import numpy as np
from numba import types
from numpy.typing import NDArray

from ..compiled import MATRIX, VECTOR, Floats, call_python, inline, kernel, reduction
from ..learner import call_rule
from ..vectors import copy, fill, least, normalise, smaller, total
from .inputs import MAX_VALUE
from .losses import CUSTOM, PERCENTAGE, score, slope
from .outliers import EARLIER_OUTLIER, N_RECORDS, ORDINARY, OUTLIER, screen
from .schedule import Ints

# The head of `scalars`; the learner's own follow, and then their initial values.
KIND, QUANTILE, GRADIENT, SIGNED, ROBUST, ROUNDS, SCREENED, SCALE, OUTCOME, N_SCALARS = range(10)
# The first rows of `vectors`; the learner's own follow.
WEIGHTS, PLAYED, POINTS, LOSSES, RECORDS = range(5)
N_VECTORS = RECORDS + N_RECORDS
# What a kernel may ask of the Python side of a learner.
UPDATE, RESET, CHECK = range(3)

# A difference this small beside its terms is rounding, which would depend on the unit.
ROUNDING = 1e-13
# The step of a user's loss's central difference, as a share of the spread of the forecasts.
DIFFERENCE = 1e-5
REFUSED = math.inf

# The first three arguments are the learner's rule, or 0, and the `id` of the Python functions that
# stand in for it and for a user's loss.
_COMBINER = (types.intp, types.intp, types.intp, VECTOR, MATRIX)
STEP = (*_COMBINER, VECTOR, types.float64)
LEARN = (*STEP, VECTOR, types.float64)
RUN = (*_COMBINER, MATRIX, VECTOR, *[types.int64[::1]] * 6, VECTOR, MATRIX, types.int8[::1])


@inline
def extremes(values: Floats) -> tuple[float, float]:
    """The least and the greatest value that is not NaN."""
    low = high = np.inf
    for i in range(len(values)):
        present = values[i] == values[i]
        low = smaller(low, values[i] if present else np.inf)
        high = smaller(high, -values[i] if present else np.inf)
    return low, -high


@reduction
def awake_dot(weights: Floats, values: Floats, forecasts: Floats) -> float:
    result = 0.0
    for i in range(len(weights)):
        result += weights[i] * values[i] if forecasts[i] == forecasts[i] else 0.0
    return result


@inline
def wake(weights: Floats, forecasts: Floats, least_mass: float, played: Floats) -> None:
    """Share the weight among the experts that gave a forecast, evenly if they have none."""
    for i in range(len(weights)):
        played[i] = weights[i] if forecasts[i] == forecasts[i] else 0.0
    if normalise(played) < least_mass:
        for i in range(len(weights)):
            played[i] = 1.0 if forecasts[i] == forecasts[i] else 0.0
        normalise(played)


@inline
def derivative(
    python_loss: int, scalars: Floats, vectors: Floats, prediction: float, low: float, high: float
) -> float:
    kind, outcome = int(scalars[KIND]), scalars[OUTCOME]
    error, spread = prediction - outcome, high - low
    if spread == 0.0 or (kind != CUSTOM and abs(error) <= ROUNDING * (abs(outcome) + spread)):
        return 0.0
    if kind != CUSTOM:
        return slope(kind, scalars[QUANTILE], error, outcome)
    points, losses = vectors[POINTS], vectors[LOSSES]  # A spread takes two experts.
    step = max(DIFFERENCE * spread, ROUNDING * abs(prediction))
    # Beyond the forecasts the loss may be undefined, as a logarithm is below 0.
    points[0], points[1] = max(prediction - step, low), min(prediction + step, high)
    call_python(python_loss, 2)
    return (losses[1] - losses[0]) / (points[1] - points[0])


@inline
def rescale(scalars: Floats, losses: Floats) -> None:
    """Divide by the largest loss so far, which brings the losses into [0, 1].

    A learner that takes any losses gets them in units of the first spread, for fear of overflow.
    """
    if scalars[SIGNED] and scalars[SCALE] > 0.0:
        floor = 0.0
    else:
        low, high = extremes(losses)
        floor = low if scalars[SIGNED] or scalars[GRADIENT] else min(low, 0.0)
        if high - floor > ROUNDING * abs(high):
            scalars[SCALE] = max(scalars[SCALE], high - floor)
    scale = scalars[SCALE] if scalars[SCALE] > 0.0 else np.inf
    for i in range(len(losses)):
        losses[i] = (losses[i] - floor) / scale


@inline
def restart(rule: int, python_rule: int, scalars: Floats, vectors: Floats) -> None:
    """Make the learner forget."""
    scalars[ROUNDS] = scalars[SCALE] = 0.0
    if not rule:
        call_python(python_rule, RESET)
        return
    middle = (N_SCALARS + len(scalars)) // 2
    copy(scalars[middle:], scalars[N_SCALARS:middle])
    fill(vectors[WEIGHTS], 1.0 / vectors.shape[1])
    for k in range(N_VECTORS, len(vectors)):
        fill(vectors[k], 0.0)


@kernel
def predict(scalars: Floats, weights: Floats, forecasts: Floats, played: Floats) -> float:
    """Set the weights that are `played` on a row, and return its prediction."""
    low, high = extremes(forecasts)
    if -low > MAX_VALUE or high > MAX_VALUE:
        return REFUSED
    if low > high:
        fill(played, 0.0)
        return np.nan
    wake(weights, forecasts, ROUNDING if scalars[SIGNED] else 1e-300, played)
    return min(max(awake_dot(played, forecasts, forecasts), low), high)


@kernel
def learn(
    rule: int,
    python_rule: int,
    python_loss: int,
    scalars: Floats,
    vectors: Floats,
    forecasts: Floats,
    outcome: float,
    played: Floats,
    prediction: float,
) -> int:
    """Learn from a row that was predicted, perhaps long ago. Returns the verdict on its errors."""
    if outcome != outcome or prediction != prediction:
        return ORDINARY
    weights, losses = vectors[WEIGHTS], vectors[LOSSES]
    kind, verdict = int(scalars[KIND]), ORDINARY
    if scalars[ROBUST]:
        unit, rounding = abs(outcome) if kind == PERCENTAGE else 1.0, ROUNDING * abs(outcome)
        verdict = screen(vectors[RECORDS:], forecasts, outcome, unit, rounding, scalars[SCREENED])
        scalars[SCREENED] += 1.0
        if verdict == OUTLIER:
            return verdict
        if verdict == EARLIER_OUTLIER:
            restart(rule, python_rule, scalars, vectors)

    scalars[OUTCOME] = outcome
    if scalars[GRADIENT]:
        low, high = extremes(forecasts)
        gradient = derivative(python_loss, scalars, vectors, prediction, low, high)
        for i in range(len(losses)):
            losses[i] = gradient * (forecasts[i] - prediction)
    elif kind == CUSTOM:
        copy(forecasts, vectors[POINTS])
        call_python(python_loss, len(forecasts))
    else:
        score(kind, scalars[QUANTILE], forecasts, outcome, losses)
    # A sleeping expert is charged the learner's own loss, so the regret to it stands still.
    own = awake_dot(played, losses, forecasts)
    for i in range(len(losses)):
        losses[i] = losses[i] if forecasts[i] == forecasts[i] else own
    rescale(scalars, losses)
    if scalars[SIGNED] and scalars[SCALE] > 0.0:
        # These learners work out their weights anew from the regrets of the weights they played.
        copy(played, weights)

    rounds = int(scalars[ROUNDS]) + 1
    if rule:
        own_scalars = scalars[N_SCALARS : (N_SCALARS + len(scalars)) // 2]
        call_rule(rule, (rounds, own_scalars, vectors[N_VECTORS:], losses, weights))
        if not (scalars[SIGNED] or (abs(total(weights) - 1.0) <= 1e-9 and least(weights) >= 0.0)):
            call_python(python_rule, CHECK)
    else:
        call_python(python_rule, UPDATE)
    scalars[ROUNDS] = rounds
    return verdict


@kernel
def step(
    rule: int,
    python_rule: int,
    python_loss: int,
    scalars: Floats,
    vectors: Floats,
    forecasts: Floats,
    outcome: float,
) -> float:
    """Return the prediction, and then learn unless the outcome is NaN. Bad data is `REFUSED`."""
    if abs(outcome) > MAX_VALUE or (scalars[KIND] == PERCENTAGE and outcome == 0.0):
        return REFUSED
    played = vectors[PLAYED]
    prediction = predict(scalars, vectors[WEIGHTS], forecasts, played)
    if prediction != REFUSED:
        learn(
            rule, python_rule, python_loss, scalars, vectors, forecasts, outcome, played, prediction
        )
    return prediction


@kernel
def run(
    rule: int,
    python_rule: int,
    python_loss: int,
    scalars: Floats,
    vectors: Floats,
    forecasts: Floats,
    outcomes: Floats,
    predicted: Ints,
    issued_at: Ints,
    observed: Ints,
    known_at: Ints,
    starts: Ints,
    stops: Ints,
    predictions: Floats,
    weights: Floats,
    verdicts: NDArray[np.int8],
) -> None:
    """Follow a `Schedule` from each start to its stop, with a fresh learner after the first."""
    for series in range(len(starts)):
        if series:
            restart(rule, python_rule, scalars, vectors)
            scalars[SCREENED] = 0.0
            for k in range(RECORDS, N_VECTORS):
                fill(vectors[k], 0.0)
        issued, stop = starts[series], stops[series]
        for k in range(issued, stop):
            while issued < stop and issued_at[issued] < known_at[k]:
                t = predicted[issued]
                predictions[t] = predict(scalars, vectors[WEIGHTS], forecasts[t], weights[t])
                issued += 1
            t = observed[k]
            verdicts[t] = learn(
                rule, python_rule, python_loss, scalars, vectors, forecasts[t], outcomes[t],
                weights[t], predictions[t],
            )  # fmt: skip
