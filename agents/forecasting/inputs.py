"""Forecasts and outcomes as checked arrays. pandas objects are known by their `iloc`."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..compiled import Floats
from .losses import PERCENTAGE, Loss
from .schedule import Timeline

if TYPE_CHECKING:
    import pandas as pd

    from .order import Order

TableLike: TypeAlias = "pd.DataFrame | ArrayLike"
ColumnLike: TypeAlias = "str | pd.Series | ArrayLike"

# Squares of such values can still be summed.
MAX_VALUE = 1e100


@dataclass(frozen=True)
class Table:
    """Forecasts (T, N) and outcomes (T,), with NaN where missing, and a frame's labels if any."""

    forecasts: Floats
    outcomes: Floats
    timeline: Timeline
    index: "pd.Index | None" = None
    columns: "pd.Index | None" = None
    outcome_name: Hashable = "outcome"
    left_out: dict[Hashable, str] = field(default_factory=dict)


def as_table(
    forecasts: TableLike,
    outcomes: ColumnLike,
    loss: Loss,
    *,
    by: Hashable | list[Hashable] | None = None,
    order: "Order | None" = None,
    experts: Sequence[Hashable] = (),
    only: bool = False,
) -> Table:
    """Check and copy the data. A frame's labels become its index, and its rows are put in order.

    `experts` are experts whatever their names and, with `only`, there are no others.
    """
    name = outcomes if isinstance(outcomes, str) else None
    if name is not None and not is_frame(forecasts):
        raise ValueError(f"outcomes names the column {name!r}, so forecasts must be a pandas frame")
    if name is not None and name not in getattr(forecasts, "columns", ()):
        raise ValueError(f"outcomes names the column {name!r}, which forecasts lacks")
    if not (is_frame(forecasts) and len(forecasts)):
        if by is not None or order is not None or only:
            raise ValueError("by, order and experts need forecasts to be a frame with rows")
        x, y = checked_numbers(forecasts, outcomes, loss)
        if not _is_pandas(outcomes):
            return Table(x, y, Timeline.plain(len(y)))
        from .frames import timeline_of

        return Table(x, y, timeline_of(outcomes.index))
    from .frames import lay_out

    check_distinct("forecasts", forecasts.columns.tolist())
    if isinstance(by, tuple) and by not in forecasts.columns:
        by = list(by)
    series = by if isinstance(by, list) else [] if by is None else [by]
    if not all(isinstance(own, Hashable) for own in series):
        raise TypeError(f"by must name a column or list some, got {type(by).__name__}")
    column = outcomes if name is None else forecasts[name]
    # True and False are forecasts of a probability, and otherwise flags, like "holiday".
    has_flags = any(dtype.kind == "b" for dtype in forecasts.dtypes)
    has_flags = has_flags and bool((abs(as_numbers("outcomes", column) - 0.5) > 0.5).any())
    layout = lay_out(forecasts, name, series, order, experts, only, has_flags)
    x, y = checked_numbers(layout.numbers, column, loss)
    if _is_pandas(column) and not column.index.equals(forecasts.index):
        raise ValueError(
            "forecasts and outcomes have different indexes; align them, "
            "or pass outcomes.to_numpy() to pair the rows by position"
        )
    index = layout.index
    if layout.positions is not None:
        x, y, index = x[layout.positions], y[layout.positions], index[layout.positions]
    name = getattr(column, "name", None) or "outcome"
    return Table(x, y, layout.timeline, index, layout.numbers.columns, name, layout.left_out)


def checked_numbers(forecasts: object, outcomes: object, loss: Loss) -> tuple[Floats, Floats]:
    x = as_numbers("forecasts", forecasts)
    if x.ndim != 2 or not x.size:
        raise ValueError(
            "forecasts must have a row for each round and a column for each expert, "
            f"and at least one of each, got shape {x.shape}"
        )
    y = as_numbers("outcomes", outcomes)
    if y.shape not in ((len(x),), (len(x), 1)):
        raise ValueError(
            f"outcomes must have one value for each of the {len(x)} rows of forecasts, "
            f"got shape {y.shape}"
        )
    if loss.kind == PERCENTAGE and (y == 0).any():
        where = cell_name(np.argwhere(y == 0)[0], getattr(outcomes, "axes", ()))
        raise ValueError(f"outcomes is 0 in {where}, where the percentage loss is undefined")
    return x, y.ravel()


def as_numbers(name: str, given: object) -> Floats:
    """A float64 copy with NaN where a value is missing. An error names the row and column."""
    values, axes = given, getattr(given, "axes", ())
    if _is_pandas(given):
        values = given.to_numpy()
        if values.dtype.kind != "f":
            values = given.astype(object).to_numpy(na_value=np.nan)
    try:
        numbers = checks.floats(name, values)
    except (TypeError, ValueError):
        checks.cells(name, getattr(values, "size", 0))
        cells = np.array(values, dtype=object)
        _refuse_text(name, cells, axes)
        absent = np.vectorize(is_absent, otypes=[bool])(cells)
        if not absent.any():
            raise
        numbers = checks.floats(name, np.where(absent, np.nan, cells))
    if np.may_share_memory(numbers, values):
        numbers = numbers.copy()
    largest = np.fmax.reduce(numbers, axis=None, initial=0.0)
    if max(largest, -np.fmin.reduce(numbers, axis=None, initial=0.0)) > MAX_VALUE:
        where = np.argwhere(np.abs(np.atleast_1d(numbers)) > MAX_VALUE)[0]
        raise ValueError(
            f"{name} must be NaN or at most {MAX_VALUE:g} in size, "
            f"but {cell_name(where, axes)} is {np.atleast_1d(numbers)[tuple(where)]}"
        )
    return numbers


def check_distinct(name: str, experts: Iterable[Hashable]) -> None:
    for expert, times in Counter(experts).items():
        if times > 1:
            raise ValueError(f"{name} has {times} experts named {expert!r}")


def is_absent(value: object) -> bool:
    """Whether it is `None` or `pandas.NA`, without importing pandas."""
    return value is None or type(value).__name__ == "NAType"


def _refuse_text(name: str, cells: Any, axes: Any) -> None:
    for position, cell in np.ndenumerate(cells):
        try:
            float(math.nan if is_absent(cell) else cell)
        except (TypeError, ValueError, OverflowError):
            if position and np.ndim(cell) == 0:
                raise ValueError(
                    f"{name} must hold numbers, but {cell_name(position, axes)} is {cell!r}"
                ) from None


def is_frame(value: object) -> "TypeGuard[pd.DataFrame]":
    return _is_pandas(value) and hasattr(value, "columns")


def _is_pandas(value: object) -> "TypeGuard[pd.Series | pd.DataFrame]":
    return hasattr(value, "iloc")


def cell_name(position: Any, axes: Any) -> str:
    """A cell in words, by its labels if it has any."""
    labels = [axis[i] for axis, i in zip(axes, position, strict=True)] if axes else position
    return ", ".join(
        f"{word} {label!r}" if isinstance(label, str) else f"{word} {label}"
        for word, label in zip(("row", "column"), labels, strict=False)
    )
