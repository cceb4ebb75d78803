"""A user's frame as numbers and labels, oldest row first."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .labels import sort_columns
from .order import Order, arrange
from .schedule import Ints, Timeline


@dataclass(frozen=True)
class Layout:
    #: The experts' columns and the rows' labels, both still in the given order.
    numbers: pd.DataFrame
    index: pd.Index
    #: How to take the rows to put them in order, or `None` if they are.
    positions: Ints | None
    timeline: Timeline
    #: The reason for each column that is neither an expert nor a label.
    left_out: dict[Hashable, str]


def lay_out(
    frame: pd.DataFrame,
    outcome: Hashable | None = None,
    by: Sequence[Hashable] = (),
    order: Order | None = None,
    experts: Sequence[Hashable] = (),
    only: bool = False,
    has_flags: bool = False,
) -> Layout:
    """`experts` are experts whatever their names and, with `only`, there are no others.

    With `has_flags`, columns of True and False are left out.
    """
    for argument, names, known in (
        ("by", by, [*frame.columns, *frame.index.names]),
        ("experts", experts if only else (), frame.columns),
    ):
        for name in names:
            if name not in known or name == outcome:
                fault = "is the outcome" if name == outcome else "forecasts lacks"
                raise ValueError(f"{argument} names the column {name!r}, which {fault}")
    found, labels, left_out = sort_columns(frame, [outcome, *experts], by)
    if has_flags and (numeric := [k for k in found if frame.dtypes.iloc[k].kind != "b"]):
        left_out |= {k: "no numbers" for k in found if k not in numeric}
        found = numeric
    chosen = frame.columns.get_indexer_for(experts).tolist() if len(experts) else []
    kept = chosen if only else sorted({*found, *chosen} - {-1})
    index = frame.index
    is_numbering = index.name is None and index.dtype.kind in "iu"
    row_names = index if is_numbering else pd.RangeIndex(len(frame))
    if labels:
        levels = [] if is_numbering else [index.get_level_values(k) for k in range(index.nlevels)]
        named = set(frame.columns[labels])
        levels = [level for level in levels if level.name not in named]
        index = joined([*levels, *(frame.iloc[:, k] for k in labels)])
    arranged = arrange(index, row_names, by, order)
    numbers = frame if kept == list(range(frame.shape[1])) else frame.iloc[:, kept]
    reasons = {frame.columns[k]: reason for k, reason in left_out.items()}
    return Layout(numbers, index, arranged.positions, arranged.timeline, reasons)


def timeline_of(index: pd.Index) -> Timeline:
    """The timeline of rows with these labels, which stay where they are."""
    arranged = arrange(index, pd.RangeIndex(len(index)))
    if arranged.positions is None:
        return arranged.timeline
    return replace(arranged.timeline, rows=arranged.positions[arranged.timeline.rows])


def joined(columns: Sequence[pd.Index | pd.Series]) -> pd.Index:
    """One index of these labels. With ids of text, `MultiIndex.from_arrays` takes twice as long."""
    if len(columns) == 1:
        return pd.Index(columns[0])
    levels, codes = [], []
    for column in columns:
        values = np.asarray(column) if column.dtype.kind == "O" else column
        own, distinct = pd.factorize(values, size_hint=2**12)
        in_order = pd.MultiIndex.from_arrays([distinct])
        levels.append(in_order.levels[0])
        codes.append(np.append(in_order.codes[0], np.int8(-1))[own])  # −1 is a missing label.
    names = [column.name for column in columns]
    return pd.MultiIndex(levels, codes, names=names, verify_integrity=False)
