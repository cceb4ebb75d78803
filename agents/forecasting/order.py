"""The rows of a frame or a file in order of time, so that nothing looks ahead."""

from collections.abc import Hashable, Sequence
from typing import Literal, get_args

import numpy as np
import pandas as pd

from .. import checks
from .cutoffs import arrange_by_cutoff
from .labels import (
    COUNTS,
    CUTOFF,
    DATE_NAME,
    ORIGIN,
    SERIES,
    UNITS,
    is_time,
    looks_like_time,
    plain_name,
)
from .schedule import Ints, falls
from .series import SAY_THE_ORDER, Arrangement, Series, group_rows
from .times import looks_like_date, ranks, ticks

Order = Literal["oldest-first", "newest-first"]


def arrange(
    index: pd.Index, row_names: pd.Index, by: Sequence[Hashable] = (), order: Order | None = None
) -> Arrangement:
    """Read the times in an index, and turn each series that runs newest first.

    `by` names the levels that tell the series apart; by default `unique_id`, if there is one.
    Any other disorder, and labels that look like time but cannot be read, are a `ValueError`.
    """
    if order is not None:
        checks.choice("order", order, get_args(Order))
    ids = [index.names.index(name) for name in by]
    ids = ids or [k for k, name in enumerate(index.names) if str(name).casefold() == SERIES]
    series = group_rows(index, ids, row_names)
    labels = {k: index.get_level_values(k) for k in range(index.nlevels) if k not in ids}
    cutoff = _cutoff_level(labels)
    levels = _time_levels({k: own for k, own in labels.items() if k != cutoff and is_time(own)})
    if cutoff is not None:
        if len(levels) != 1:
            raise ValueError(
                "a cutoff column needs one column, such as ds, with each row's time; "
                "join a date and an hour into one"
            )
        return arrange_by_cutoff(series, index, levels[0], cutoff, trusted=order is not None)
    if order is None and levels:
        return _by_time(series, {k: labels[k] for k in levels})
    return _as_stated(series, [labels[k] for k in levels], order == "newest-first")


def _cutoff_level(labels: dict[int, pd.Index]) -> int | None:
    """Other names than cutoff count only beside another time, which is then the outcome's."""
    named = [k for k, own in labels.items() if str(own.name).casefold() == CUTOFF]
    dated = [k for k, own in labels.items() if looks_like_time(own)]
    if len(dated) > 1:
        named += [k for k in dated if ORIGIN.fullmatch(str(labels[k].name))]
    return named[0] if named else None


def _time_levels(candidates: dict[int, pd.Index]) -> list[int]:
    """The levels that make up the time, from coarse to fine: a date and an hour, say."""
    if len(candidates) < 2:
        return list(candidates)
    varying = {k: labels for k, labels in candidates.items() if labels.nunique() > 1}
    names = {k: plain_name(labels.name) for k, labels in (varying or candidates).items()}
    units = [*UNITS, *COUNTS]
    fineness = {k: units.index(name) if name in units else 1.5 for k, name in names.items()}
    dates = [k for k, name in names.items() if DATE_NAME.fullmatch(name)]
    dates += [k for k in names if names[k] not in units and looks_like_date(candidates[k][0])]
    if not dates:
        return sorted(fineness, key=fineness.__getitem__)
    clock = [k for k in names if names[k] in UNITS[UNITS.index("hour") :]]
    date = next((k for k in dates if names[k] == "ds"), dates[0])
    return [date, *sorted(clock, key=fineness.__getitem__)]


def _as_stated(series: Series, labels: list[pd.Index], backwards: bool) -> Arrangement:
    """Whatever the labels mean, neighbours with the same one share a time."""
    moves = series.reversal(np.full(len(series.bounds) - 1, backwards))
    is_new = np.full(len(series.rows), not labels)
    for own in labels:
        codes = own.factorize()[0][series.rows if moves is None else series.rows[moves]]
        is_new[1:] |= codes[1:] != codes[:-1]
    steps = is_new.cumsum()
    return series.arranged(moves, steps - series.each_row(steps[series.bounds[:-1]]), None, {})


def _by_time(series: Series, levels: dict[int, pd.Index]) -> Arrangement:
    """The first level may read in several ways, of which the order of the rows rules some out."""
    found = {k: series.read(labels) for k, labels in levels.items()}
    (first, labels), *_ = levels.items()
    finer = [ticks(found[k][0])[series.rows] for k in list(levels)[1:]]
    trials = [_try_order(series, reading, finer) for reading in found[first]]
    fitting = [k for k, (_, times) in enumerate(trials) if not falls(times, series.bounds).any()]
    if not fitting:
        raise series.disorder(labels, *trials[0])
    moves, times = trials[fitting[0]]
    if not all(np.array_equal(moves, trials[k][0]) for k in fitting):  # type: ignore[arg-type]
        raise ValueError(
            f"column {labels.name!r} runs forwards or backwards, according to whether the day or "
            f"the month comes first; write the dates as 2024-01-31, or {SAY_THE_ORDER}"
        )
    found[first] = [found[first][k] for k in fitting]
    return series.arranged(moves, times, None, found)


def _try_order(series: Series, reading: pd.Index, finer: list[Ints]) -> tuple[Ints | None, Ints]:
    """The moves that turn the series that end before they start, and the times after them."""
    coarse = times = ticks(reading)[series.rows]
    for part in finer:
        times = ranks(times) * len(times) + ranks(part)
    moves = series.reversal(series.ends_earlier(times))
    if moves is not None and finer and not falls(coarse[moves], series.bounds).any():
        # Days that run backwards may hold hours that run forwards.
        by_day = np.lexsort((coarse, series.each_row(series.bounds[:-1])))
        moves = by_day if falls(times[moves], series.bounds).any() else moves
    rows = series.rows
    if moves is not None:
        times, rows = times[moves], rows[moves]
    if isinstance(reading, pd.DatetimeIndex) and reading.tz is None and not finer:
        _hold_while_clocks_go_back(times, reading, rows, series.bounds)
    return moves, times


def _hold_while_clocks_go_back(times: Ints, dates: pd.Index, rows: Ints, bounds: Ints) -> None:
    """Local times repeat an hour early on an autumn Sunday. That hour counts as one time step."""
    for k in np.flatnonzero(falls(times, bounds)):
        before, after = dates[rows[k - 1]], dates[rows[k]]
        is_night = after.weekday() == 6 and after.hour < 4 and after.month in (3, 4, 9, 10, 11)
        if not (is_night and before.floor("h") == after.floor("h")):
            return
        rest = times[k - 1 : bounds[np.searchsorted(bounds, k, "right")]]
        passed = np.append(rest > rest[0], True).argmax()
        rest[:passed][rest[:passed] >= rest[1]] = rest[0]
