"""The rows of a frame or a file in order of time, so that nothing looks ahead."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from .. import checks
from .labels import COUNTS, CUTOFF, DATE_NAME, SERIES, UNITS, is_missing, is_time, plain_name
from .schedule import Ints, Timeline, falls
from .times import are_dates, looks_like_date, readings

Order = Literal["oldest-first", "newest-first"]
ORDERS = ("oldest-first", "newest-first")
SAY_THE_ORDER = "state their order with order= or --order (oldest-first or newest-first)"


@dataclass(frozen=True)
class Arrangement:
    #: The positions of the given rows in their new order, or `None` if they stay.
    positions: Ints | None
    #: The timeline of the rows in their new order.
    timeline: Timeline
    #: The labels that told the time, by their level of the index, and what they read as.
    times: dict[int, list[pd.Index]]


@dataclass(frozen=True)
class _Series:
    """The rows grouped by series, as in a `Timeline`, and what an error calls each."""

    rows: Ints
    bounds: Ints
    ids: pd.Index | None
    row_names: pd.Index

    def place(self, labels: pd.Index, row: int) -> str:
        column = "" if labels.name is None else f", column {labels.name!r}"
        return f"row {self.row_names[row]}{column}: {str(labels[row])[:40]!r}"

    def each_row(self, values: np.ndarray) -> np.ndarray:
        return np.repeat(values, np.diff(self.bounds))


def arrange(
    index: pd.Index, row_names: pd.Index, by: Sequence[Hashable] = (), order: Order | None = None
) -> Arrangement:
    """Read the times in an index, and turn each series that runs newest first.

    `by` names the levels that tell the series apart; by default `unique_id`, if there is one.
    Any other disorder, and labels that look like time but cannot be read, are a `ValueError`.
    """
    if order is not None:
        checks.choice("order", order, ORDERS)
    names = [str(name).casefold() for name in index.names]
    ids = [index.names.index(name) for name in by] or [
        k for k, n in enumerate(names) if n == SERIES
    ]
    series = _group(index, ids, row_names)
    cutoff = names.index(CUTOFF) if CUTOFF in names and names.index(CUTOFF) not in ids else None
    others = {k: index.get_level_values(k) for k in range(len(names)) if k not in (*ids, cutoff)}
    levels = _time_levels({k: labels for k, labels in others.items() if is_time(labels)})
    if cutoff is not None:
        if len(levels) != 1:
            raise ValueError("a cutoff column needs one column, such as ds, with each row's time")
        return _by_cutoff(series, index, levels[0], cutoff, trusted=order is not None)
    if order is None and levels:
        return _by_time(series, {k: others[k] for k in levels})
    count = len(index)
    moves = _reversal(series, np.full(len(series.bounds) - 1, order == "newest-first"))
    is_new = np.full(count, not levels)
    for k in levels:  # Whatever the labels mean, neighbours with the same one share a time.
        codes = others[k].factorize()[0][series.rows if moves is None else series.rows[moves]]
        is_new[1:] |= codes[1:] != codes[:-1]
    steps = is_new.cumsum()
    return _arranged(series, moves, steps - series.each_row(steps[series.bounds[:-1]]), None, {})


def _group(index: pd.Index, levels: list[int], row_names: pd.Index) -> _Series:
    if not levels:
        return _Series(np.arange(len(index)), np.array([0, len(index)]), None, row_names)
    labels = index if isinstance(index, pd.MultiIndex) else pd.MultiIndex.from_arrays([index])
    for k in levels:
        blank = np.append([label == "" for label in labels.levels[k]], True)[labels.codes[k]]
        if blank.any():
            raise ValueError(
                f"row {row_names[blank.argmax()]}, column {labels.names[k]!r} names no series"
            )
    codes = labels.codes[levels[0]]
    for k in levels[1:]:
        codes = pd.factorize(codes.astype(np.int64) * len(labels.levels[k]) + labels.codes[k])[0]
    is_first = np.append(True, codes[1:] != codes[:-1])
    rows = np.arange(len(codes))
    if is_first.sum() > codes.max() + 1 or not pd.Index(codes[is_first]).is_unique:
        rows = codes.argsort(kind="stable")
        is_first = np.append(True, np.diff(codes[rows]) != 0)
    starts = np.flatnonzero(is_first)
    ids = labels[rows[starts]].droplevel([k for k in range(labels.nlevels) if k not in levels])
    ids = ids.get_level_values(0) if len(levels) == 1 else ids
    return _Series(rows, np.append(starts, len(rows)), ids, row_names)


def _time_levels(candidates: dict[int, pd.Index]) -> list[int]:
    """The levels that make up the time, from coarse to fine: a date and an hour, say."""
    if len(candidates) < 2:
        return list(candidates)
    varying = {k: labels for k, labels in candidates.items() if labels.nunique() > 1}
    names = {k: plain_name(labels.name) for k, labels in (varying or candidates).items()}
    units = [*UNITS, *COUNTS]
    ranks = {k: units.index(name) if name in units else 1.5 for k, name in names.items()}
    dates = [k for k, name in names.items() if DATE_NAME.fullmatch(name)]
    dates += [k for k in names if names[k] not in units and looks_like_date(candidates[k][0])]
    if not dates:
        return sorted(ranks, key=ranks.__getitem__)
    clock = [k for k in names if names[k] in UNITS[UNITS.index("hour") :]]
    date = next((k for k in dates if names[k] == "ds"), dates[0])
    return [date, *sorted(clock, key=ranks.__getitem__)]


def _by_time(series: _Series, levels: dict[int, pd.Index]) -> Arrangement:
    """The first level may read in several ways, of which the order of the rows rules some out."""
    found = {k: _complete_readings(series, labels) for k, labels in levels.items()}
    (first, labels), *_ = levels.items()
    finer = [_ticks(found[k][0])[series.rows] for k in list(levels)[1:]]
    trials = [_try_order(series, reading, finer) for reading in found[first]]
    fitting = [k for k, (_, times) in enumerate(trials) if not falls(times, series.bounds).any()]
    if not fitting:
        raise _disorder(series, labels, *trials[0])
    moves, times = trials[fitting[0]]
    if not all(np.array_equal(moves, trials[k][0]) for k in fitting):  # type: ignore[arg-type]
        raise ValueError(
            f"column {labels.name!r} runs forwards or backwards, according to whether the day or "
            f"the month comes first; write the dates as 2024-01-31, or {SAY_THE_ORDER}"
        )
    found[first] = [found[first][k] for k in fitting]
    return _arranged(series, moves, times, None, found)


def _try_order(series: _Series, reading: pd.Index, finer: list[Ints]) -> tuple[Ints | None, Ints]:
    """The moves that turn the series that end before they start, and the times after them."""
    coarse = times = _ticks(reading)[series.rows]
    for ticks in finer:
        times = _ranks(times) * len(times) + _ranks(ticks)
    moves = _reversal(series, _ends_earlier(series, times))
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


def _by_cutoff(
    series: _Series, index: pd.Index, time: int, cutoff: int, trusted: bool
) -> Arrangement:
    """Windows of forecasts may overlap, so the rows may follow either their times or cutoffs."""
    labels, limits = index.get_level_values(time), index.get_level_values(cutoff)
    count, pairs = len(labels), _paired_readings(series, labels, limits)
    pairs = [pair for pair in pairs if (pair[0] > pair[1]).all()] or pairs[:1]
    if (early := np.flatnonzero(pairs[0][0] <= pairs[0][1])).size:
        raise ValueError(
            f"{series.place(labels, early[0])} is not later than its cutoff, "
            f"{str(limits[early[0]])!r}, so its outcome was known when it was forecast"
        )
    fitting, trial = [], None
    for pair in pairs:
        times, cutoffs = (_ticks(reading)[series.rows] for reading in pair)
        for key in times, cutoffs:
            moves = _reversal(series, _ends_earlier(series, key))
            moved = key if moves is None else key[moves]
            trial = trial or (moves, moved)
            # One cutoff for all the rows says nothing of their order.
            if trusted or (not falls(moved, series.bounds).any() and (key is times or np.ptp(key))):
                fitting.append((pair, moves, times, cutoffs))
                break
    if trial and not fitting:
        raise _disorder(series, labels, *trial)
    ranks = (_ranks(np.concatenate(fit[2:])).tobytes() for fit in fitting)
    if len(fitting) > 1 and len(set(ranks)) > 1:
        raise ValueError(
            f"columns {labels.name!r} and {limits.name!r} may have the day or the month first; "
            "write the dates as 2024-01-31"
        )
    _, moves, times, cutoffs = fitting[0]
    kept = slice(count) if moves is None else moves
    found = {level: [fit[0][k] for fit in fitting] for k, level in enumerate((time, cutoff))}
    return _arranged(series, moves, times[kept], cutoffs[kept], found)


def _paired_readings(
    series: _Series, labels: pd.Index, limits: pd.Index
) -> list[tuple[pd.Index, pd.Index]]:
    """Times and cutoffs, read alike and in one unit."""
    pairs = []
    for times in _complete_readings(series, labels):
        for cutoffs in _complete_readings(series, limits):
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
        ranks = pd.Index(_ranks(np.concatenate([times, cutoffs])))
        return ranks[: len(times)], ranks[len(times) :]
    return times, cutoffs


def _complete_readings(series: _Series, labels: pd.Index) -> list[pd.Index]:
    found = readings(labels)
    if complete := [reading for reading in found if not reading.hasnans]:
        return complete
    if labels.nunique(dropna=False) == 1 and not is_missing(str(labels[0])):
        return [pd.Index(np.zeros(len(labels), dtype=np.int64))]
    row = max((int(reading.isna().argmax()) for reading in found), default=0)
    raise ValueError(
        f"{series.place(labels, row)} cannot be read as a time{' like the others' * bool(row)}, "
        f"so the order of the rows is unknown; correct it, or {SAY_THE_ORDER}"
    )


def _disorder(series: _Series, labels: pd.Index, moves: Ints | None, times: Ints) -> ValueError:
    """Blame the first row that goes against the direction of most."""
    rows, wrong = series.rows, falls(times, series.bounds)
    if moves is not None:
        as_given = falls(times[moves.argsort()], series.bounds)
        is_forwards = 0 < as_given.sum() <= wrong.sum()
        rows, wrong = (rows, as_given) if is_forwards else (rows[moves], wrong)
    k = int(wrong.argmax())
    several = "if the table holds several series, name their column with by= or --by; "
    return ValueError(
        f"{series.place(labels, rows[k])} is out of order with row "
        f"{series.row_names[rows[k - 1]]}, so later outcomes would inform earlier rows; "
        f"{several if series.ids is None and labels.has_duplicates else ''}"
        "sort the rows by time. Only if the labels mislead, " + SAY_THE_ORDER
    )


def _ends_earlier(series: _Series, times: Ints) -> np.ndarray:
    return times[series.bounds[1:] - 1] < times[series.bounds[:-1]]


def _reversal(series: _Series, backwards: np.ndarray) -> Ints | None:
    """Positions in `series.rows` that reverse the chosen series, or `None` if there are none."""
    if not backwards.any():
        return None
    positions = np.arange(len(series.rows))
    mirrored = series.each_row(series.bounds[:-1] + series.bounds[1:] - 1) - positions
    return np.where(series.each_row(backwards), mirrored, positions)


def _arranged(
    series: _Series,
    moves: Ints | None,
    times: Ints,
    cutoffs: Ints | None,
    found: dict[int, list[pd.Index]],
) -> Arrangement:
    """Each series keeps the places that its rows had in the table."""
    positions = None
    if moves is not None:
        positions = np.empty_like(series.rows)
        positions[series.rows] = series.rows[moves]
    timeline = Timeline(series.rows, series.bounds, times, cutoffs, series.ids)
    return Arrangement(positions, timeline, found)


def _ticks(reading: pd.Index) -> Ints:
    """Whole numbers in the same order."""
    if reading.dtype.kind in "Mm":
        return reading.asi8
    values = reading.to_numpy()
    return values.astype(np.int64) if values.dtype.kind in "iu" else _ranks(values)


def _ranks(values: np.ndarray) -> Ints:
    return np.unique(values, return_inverse=True)[1]
