"""The rows of a table grouped by series, and the steps that put each series in order."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .labels import is_missing
from .schedule import Ints, Timeline, falls
from .times import readings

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
class Series:
    """`rows` and `bounds` are as in a `Timeline`. Moves are positions in `rows`, reordered."""

    rows: Ints
    bounds: Ints
    ids: pd.Index | None
    #: What an error calls each row of the table.
    row_names: pd.Index

    def each_row(self, values: np.ndarray) -> np.ndarray:
        """A value for each series, repeated for each of its rows."""
        return np.repeat(values, np.diff(self.bounds))

    def read(self, labels: pd.Index, remedy: str = SAY_THE_ORDER) -> list[pd.Index]:
        """The readings that fit every label."""
        found = readings(labels)
        if complete := [reading for reading in found if not reading.hasnans]:
            return complete
        if labels.nunique(dropna=False) == 1 and not is_missing(str(labels[0])):
            return [pd.Index(np.zeros(len(labels), dtype=np.int64))]
        row = max((int(reading.isna().argmax()) for reading in found), default=0)
        raise ValueError(
            f"{self.place(labels, row)} cannot be read as a time{' like the others' * bool(row)}, "
            f"so the order of the rows is unknown; correct it, or {remedy}"
        )

    def ends_earlier(self, times: Ints) -> np.ndarray:
        return times[self.bounds[1:] - 1] < times[self.bounds[:-1]]

    def reversal(self, backwards: np.ndarray) -> Ints | None:
        """The moves that reverse the chosen series, or `None` if there are none."""
        if not backwards.any():
            return None
        positions = np.arange(len(self.rows))
        mirrored = self.each_row(self.bounds[:-1] + self.bounds[1:] - 1) - positions
        return np.where(self.each_row(backwards), mirrored, positions)

    def arranged(
        self,
        moves: Ints | None,
        times: Ints,
        cutoffs: Ints | None,
        found: dict[int, list[pd.Index]],
    ) -> Arrangement:
        """Each series keeps the places that its rows had in the table."""
        positions = None
        if moves is not None:
            positions = np.empty_like(self.rows)
            positions[self.rows] = self.rows[moves]
        return Arrangement(
            positions, Timeline(self.rows, self.bounds, times, cutoffs, self.ids), found
        )

    def disorder(self, labels: pd.Index, moves: Ints | None, times: Ints) -> ValueError:
        """Blame the first row that goes against the direction of most."""
        rows, wrong = self.rows, falls(times, self.bounds)
        if moves is not None:
            as_given = falls(times[moves.argsort()], self.bounds)
            is_forwards = 0 < as_given.sum() <= wrong.sum()
            rows, wrong = (rows, as_given) if is_forwards else (rows[moves], wrong)
        k = int(wrong.argmax())
        several = (
            "if the table holds several series, name their column with by= or --by; otherwise "
        )
        return ValueError(
            f"{self.place(labels, rows[k])} is out of order with row "
            f"{self.row_names[rows[k - 1]]}, so later outcomes would inform earlier rows; "
            f"{several if self.ids is None and labels.has_duplicates else ''}"
            f"sort the rows by time. Only if the labels mislead, {SAY_THE_ORDER}"
        )

    def place(self, labels: pd.Index, row: int) -> str:
        column = "" if labels.name is None else f", column {labels.name!r}"
        return f"row {self.row_names[row]}{column}: {str(labels[row])[:40]!r}"


def group_rows(index: pd.Index, levels: list[int], row_names: pd.Index) -> Series:
    """Group by these levels of the index, or take the whole table for one series."""
    if not levels:
        return Series(np.arange(len(index)), np.array([0, len(index)]), None, row_names)
    labels = index if isinstance(index, pd.MultiIndex) else pd.MultiIndex.from_arrays([index])
    for k in levels:
        if (blank := np.isin(labels.codes[k], [-1, *np.flatnonzero(labels.levels[k] == "")])).any():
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
    return Series(rows, np.append(starts, len(rows)), ids, row_names)
