"""When each row is predicted, and when its outcome becomes known."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Ints = NDArray[np.int64]
NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Timeline:
    """The rows of a table by series and time. Only the order of the times matters."""

    #: The rows of the first series, oldest first, then those of the second, and so on.
    rows: Ints
    #: Where each series starts in `rows`, and the total.
    bounds: Ints
    #: For each entry of `rows`, the time of its outcome and, if known, of its forecasts.
    times: Ints
    cutoffs: Ints | None = None
    #: The name of each series, if there is a column of them.
    series: "pd.Index | None" = None

    @classmethod
    def plain(cls, n_rows: int) -> "Timeline":
        """One series, with a time step for each row."""
        rows = np.arange(n_rows)
        return cls(rows, np.array([0, n_rows]), rows)

    def each_series(self) -> list[Ints]:
        return np.split(self.rows, self.bounds[1:-1])


class Schedule(NamedTuple):
    """Two queues of rows for each series: an outcome bears on forecasts issued at or after it."""

    predicted: Ints
    issued_at: Ints
    observed: Ints
    known_at: Ints


def make_schedule(timeline: Timeline, delay: int) -> Schedule:
    rows, bounds, times = timeline.rows, timeline.bounds, timeline.times
    if timeline.cutoffs is None:
        steps = _steps(times, bounds) if delay else times
        return Schedule(rows, steps, rows, steps + (1 + delay))
    by_cutoff, by_time = _sorter(timeline.cutoffs, bounds), _sorter(times, bounds)
    known_at = times[by_time]
    if delay:
        later = np.searchsorted(steps := _steps(known_at, bounds), steps + delay)
        in_series = later < np.repeat(bounds[1:], np.diff(bounds))
        known_at = np.where(in_series, known_at.take(later, mode="clip"), NEVER)
    return Schedule(rows[by_cutoff], timeline.cutoffs[by_cutoff], rows[by_time], known_at)


def falls(values: Ints, bounds: Ints) -> NDArray[np.bool_]:
    """Whether each value is below the one before it in its series."""
    below = np.zeros(len(values), dtype=bool)
    np.less(values[1:], values[:-1], out=below[1:])
    below[bounds[:-1]] = False
    return below


def _steps(times: Ints, bounds: Ints) -> Ints:
    """A count that rises by one at each new time and each new series."""
    is_new = np.append(True, times[1:] != times[:-1])
    is_new[bounds[:-1]] = True
    return is_new.cumsum()


def _sorter(values: Ints, bounds: Ints) -> Ints | slice:
    if not falls(values, bounds).any():
        return slice(None)
    return np.lexsort((values, np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))))
