"""Typos: an error far beyond an expert's earlier ones teaches nothing, unless it comes again.

Under the square loss, one extra zero would otherwise outweigh thousands of ordinary rows.
"""

import math

import numpy as np

from ..compiled import Floats, inline, kernel
from ..vectors import copy, fill, smaller
from .schedule import Ints
from .state import CombinerState

ORDINARY, OUTLIER, EARLIER_OUTLIER = range(3)
# An outlier is this many times the largest earlier error. Whole numbers cannot tie with it.
FACTOR = 4.0001
# One that is at most this many times the last on its side is that one again, and so is real.
REPEAT = 2.0001
# After this many outliers in a row, the errors have really grown.
LONGEST_STREAK = 2
# The first rows have too little before them, so they are also judged by those that follow.
FIRST_ROWS = 10


@inline
def limit(own: float, typical: float, count: float) -> float:
    """The largest ordinary error after `count` of them.

    A few errors say little, so it starts wide, and leans on what is typical of all the experts.
    """
    count = max(count, 1.0)
    usual = max(own, typical * min(1.0, 2.0 / math.sqrt(count)))
    return FACTOR * (1.0 + 6.0 / (count * count)) * usual if usual > 0.0 else np.inf


@inline
def typical_size(sizes: Floats, rows: float) -> float:
    """The geometric mean of the sizes that are not 0, which one hopeless expert moves little.

    One lucky expert moves it much, so after very few rows their plain mean also counts.
    """
    total = logs = count = 0.0
    for size in sizes:
        if size > 0.0:
            total, logs, count = total + size, logs + math.log(size), count + 1.0
    return max(math.exp(logs / count), total / count / max(rows, 1.0)) if count else 0.0


@kernel
def screen(
    state: CombinerState, forecasts: Floats, outcome: float, unit: float, rounding: float
) -> int:
    """Judge a row's errors, measured in `unit`, and remember them."""
    counts, largest, second = state.counts, state.largest, state.second
    above, below, earlier_rows = state.above, state.below, state.screened
    streak, state.streak = state.streak, 0.0
    state.screened += 1.0
    early = earlier_rows < FIRST_ROWS
    new_records = suspects = 0
    for i in range(len(forecasts)):
        counts[i] += forecasts[i] == forecasts[i]
        new_records += abs(forecasts[i] - outcome) > largest[i] * unit
        suspects += abs(forecasts[i] - outcome) > FACTOR * largest[i] * unit
    if not (new_records or early):
        return ORDINARY

    if suspects and streak < LONGEST_STREAK:
        verdict, typical = ORDINARY, typical_size(largest, earlier_rows)
        for i in range(len(forecasts)):
            size = abs(forecasts[i] - outcome) / unit
            earlier = above if forecasts[i] > outcome else below
            if size > max(limit(largest[i], typical, counts[i] - 1.0), REPEAT * earlier[i]):
                verdict = OUTLIER
        if verdict == OUTLIER:
            # Every expert remembers it, or each in turn could take one shift for a new outlier.
            for i in range(len(forecasts)):
                size = abs(forecasts[i] - outcome) / unit
                earlier = above if forecasts[i] > outcome else below
                if size > max(largest[i], earlier[i]):
                    largest[i], earlier[i] = max(largest[i], earlier[i]), size
            state.streak = streak + 1.0
            return verdict

    suspects = 0
    for i in range(len(forecasts)):
        size = abs(forecasts[i] - outcome)
        size = size / unit if size > rounding else 0.0
        second[i] = -smaller(-second[i], -smaller(largest[i], size))
        largest[i] = -smaller(-largest[i], -size)
        suspects += largest[i] > FACTOR * second[i]
    if early and suspects:
        typical = typical_size(second, earlier_rows)
        for i in range(len(forecasts)):
            repeated = REPEAT * max(above[i], below[i], abs(forecasts[i] - outcome) / unit)
            ordinary = limit(second[i], typical, counts[i] - 1.0)
            if counts[i] > 1.0 and largest[i] > max(ordinary, repeated):
                copy(second, largest)
                return EARLIER_OUTLIER
    return ORDINARY


@inline
def forget_errors(state: CombinerState) -> None:
    state.screened = state.streak = 0.0
    for record in state.counts, state.largest, state.second, state.above, state.below:
        fill(record, 0.0)


def outlying_cells(forecasts: Floats, outcomes: Floats, verdicts: Ints) -> list[tuple[int, int]]:
    """The row and column to blame for each verdict in one series. The outcome is column N."""
    if not verdicts.any():
        return []
    errors = np.ma.masked_invalid(forecasts - outcomes[:, None])
    biases = np.ma.median(errors, axis=0)
    scales = np.ma.median(abs(errors - biases), axis=0)
    scales = np.ma.maximum(scales, 0.1 * np.ma.median(scales) or 1.0)
    cells = []
    for row in np.flatnonzero(verdicts):
        if verdicts[row] == EARLIER_OUTLIER:
            row = (abs(errors[:row]).max(axis=1) * (verdicts[:row] != OUTLIER)).argmax()
        values = np.ma.append(errors[row] - biases, 0.0)
        distances = abs(values - np.ma.median(values)) / np.ma.append(scales, scales.min())
        if values.count() == 2:  # Of one forecast and the outcome, the one that left its range.
            pairs = np.ma.masked_invalid(np.column_stack([forecasts, outcomes]))
            distances = abs(pairs[row] - np.ma.median(pairs, axis=0))
        cells.append((int(row), int(distances.argmax())))
    return list(dict.fromkeys(cells))
