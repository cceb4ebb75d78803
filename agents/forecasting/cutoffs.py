"""The order of a table whose rows say when they were forecast."""

import numpy as np
import pandas as pd

from .schedule import Ints, falls
from .series import Arrangement, Series
from .times import are_dates, ranks, ticks


def arrange_by_cutoff(
    series: Series, index: pd.Index, time: int, cutoff: int, trusted: bool
) -> Arrangement:
    """`time` and `cutoff` are levels of the index. Unless `trusted`, disorder is an error."""
    labels, limits = index.get_level_values(time), index.get_level_values(cutoff)
    pairs = _paired_readings(series, labels, limits)
    pairs = [pair for pair in pairs if (pair[0] > pair[1]).all()] or pairs[:1]
    if (early := np.flatnonzero(pairs[0][0] <= pairs[0][1])).size:
        raise ValueError(
            f"{series.place(labels, early[0])} is not later than its cutoff, "
            f"{str(limits[early[0]])!r} in column {limits.name!r}, so its outcome was known when "
            "it was forecast"
        )
    counted = [(ticks(times)[series.rows], ticks(limit)[series.rows]) for times, limit in pairs]
    trials = [_try_order(series, *pair) for pair in counted]
    fitting = [k for k, (_, fits) in enumerate(trials) if fits or trusted]
    if not fitting:
        raise series.disorder(labels, None, counted[0][0])
    if len(fitting) > 1 and (ranks(np.append(*counted[0])) != ranks(np.append(*counted[1]))).any():
        raise ValueError(
            f"columns {labels.name!r} and {limits.name!r} may have the day or the month first; "
            "write the dates as 2024-01-31"
        )
    moves, (times, cutoffs) = trials[fitting[0]][0], counted[fitting[0]]
    if moves is not None:
        times, cutoffs = times[moves], cutoffs[moves]
    found = {time: [pairs[k][0] for k in fitting], cutoff: [pairs[k][1] for k in fitting]}
    return series.arranged(moves, times, cutoffs, found)


def _try_order(series: Series, times: Ints, cutoffs: Ints) -> tuple[Ints | None, bool]:
    """Windows of forecasts may overlap, so the rows may follow either their times or cutoffs."""
    for key in times, cutoffs:
        moves = series.reversal(series.ends_earlier(key))
        is_sorted = not falls(key if moves is None else key[moves], series.bounds).any()
        # One cutoff for all the rows says nothing of their order.
        if is_sorted and (key is times or np.ptp(key)):
            return moves, True
    return None, False


def _paired_readings(
    series: Series, labels: pd.Index, limits: pd.Index
) -> list[tuple[pd.Index, pd.Index]]:
    """Times and cutoffs, read alike and in one unit."""
    pairs, remedy = [], "remove the row"
    for times in series.read(labels, remedy):
        for cutoffs in series.read(limits, remedy):
            if are_dates(times) != are_dates(cutoffs):
                raise ValueError(
                    f"{series.place(limits, 0)} is not the same kind of time as {str(labels[0])!r}"
                )
            pairs.append((times, cutoffs))
    if len(pairs) == 4:  # Both have the month first, or both the day.
        pairs = pairs[::3]
    return [_in_one_unit(*pair) for pair in pairs]


def _in_one_unit(times: pd.Index, cutoffs: pd.Index) -> tuple[pd.Index, pd.Index]:
    if isinstance(times, pd.DatetimeIndex) and isinstance(cutoffs, pd.DatetimeIndex):
        if (times.tz is None) != (cutoffs.tz is None):
            raise ValueError("the times and the cutoffs must both have a time zone, or neither")
        if times.unit != cutoffs.unit:
            return times.as_unit("us"), cutoffs.as_unit("us")
    elif "f" in (times.dtype.kind, cutoffs.dtype.kind):
        both = pd.Index(ranks(np.concatenate([times, cutoffs])))
        return both[: len(times)], both[len(times) :]
    return times, cutoffs
