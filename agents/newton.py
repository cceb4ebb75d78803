"""Newton's method for learners that solve an equation each round, starting from the last root."""

from .compiled import Real, side_by_side, where

# A step this short leaves an error below rounding, and one Taylor term carries it to the weights.
SHORT_STEP = 1e-9
MAX_PASSES = 200
PATIENCE = 8


@side_by_side
def next_guess(x: Real, step: Real, low: Real, high: Real, passes: int) -> tuple[Real, Real, Real]:
    """Take a step towards the root of a monotone function. Returns x and the narrower bracket.

    Newton's method can cycle, so once it has been slow every other step is a bisection. A game
    that has converged stays where it is, however long its neighbours go on.
    """
    low, high = where(step > 0.0, x, low), where(step > 0.0, high, x)
    guess = min(max(x + step, low), high)
    if passes >= PATIENCE and passes % 2 == 0:
        guess = (low + high) / 2.0
    return where(abs(step) < SHORT_STEP, x, guess), low, high
