"""CSV and xlsx files, as people save them, into frames of floats."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from expert_agents import checks
from expert_agents.files import PathLike
from expert_agents.forecasting.frames import joined
from expert_agents.forecasting.labels import is_missing, is_time, sort_columns
from expert_agents.forecasting.order import Order, arrange
from expert_agents.forecasting.schedule import Timeline
from expert_agents.forecasting.series import Arrangement
from expert_agents.forecasting.times import are_dates, looks_like_date

from .cells import Cells, read_cells
from .numbers import GROUPS, decimal_mark, is_truth, to_numbers

# A time zone, or a span.
NOT_PLAIN = re.compile(r":\d\d(\.\d+)? ?(Z|[A-Z]{3,4}|[-+]\d\d(:?\d\d)?)$| - ")
LISTED = 12


@dataclass(frozen=True)
class Choices:
    """What the user says of a file. See `read_table`."""

    #: The names that the first column may have, the likeliest first.
    first: Sequence[str] = ()
    only: Sequence[str] = ()
    exclude: Sequence[str] = ()
    by: Sequence[str] = ()
    order: Order | None = None
    decimal: str | None = None
    complete: bool = False
    unit: bool = False


@dataclass(frozen=True)
class Reading:
    table: pd.DataFrame
    #: The number in the file of each row of the table.
    rows: pd.Index
    timeline: Timeline
    #: The columns of `by`, as the file spells them.
    by: list[str]
    #: The reason for each column that was passed over unasked.
    left_out: dict[str, str]
    #: What a user should know of the reading, a line each.
    notes: list[str]


def read_table(
    path: PathLike,
    *,
    first: str | None = None,
    only: Sequence[str] = (),
    exclude: Sequence[str] = (),
    by: Sequence[str] = (),
    order: Order | None = None,
    decimal: str | None = None,
    complete: bool = False,
    unit: bool = False,
) -> pd.DataFrame:
    """Read a CSV or xlsx file as the commands do. Names match in any letter case.

    Args:
        path: The file.
        first: A column that must be there, and comes first.
        only: The other columns to keep; by default all that hold numbers.
        exclude: Columns to ignore.
        by: The columns that name each series; by default `unique_id`, if there is one.
        order: "oldest-first" or "newest-first", where the labels cannot be read as times.
        decimal: The decimal mark, "." or ",", where the file does not show it.
        complete: Whether an empty cell is an error. Otherwise it is NaN.
        unit: Whether a number outside [0, 1] is an error.

    Returns:
        The numbers, with each series oldest row first, and the times and ids as the index.
        `attrs["left_out"]` lists the columns that were passed over unasked.

    Raises:
        ValueError: If the file is not such a table. The message names the row and column.
        OSError: If the file cannot be opened.

    Examples:
        >>> _ = Path("sales.csv").write_text("week;y;a\\nW2;1,5;2\\nW1;2,5;3\\n")
        >>> read_table("sales.csv")["y"].to_dict()
        {'W1': 2.5, 'W2': 1.5}
    """
    only, exclude, by = (
        [names] if isinstance(names, str) else names for names in (only, exclude, by)
    )
    choices = Choices([first] if first else [], only, exclude, by, order, decimal, complete, unit)
    reading = read_file(path, choices)
    reading.table.attrs["left_out"] = list(reading.left_out)
    return reading.table


def read_losses(path: PathLike) -> pd.DataFrame:
    """A table with a row for each round, a column for each expert, and every cell in [0, 1]."""
    return read_table(path, complete=True, unit=True)


def read_file(path: PathLike, choices: Choices) -> Reading:
    if choices.decimal is not None:
        checks.choice("decimal", choices.decimal, GROUPS)
    try:
        return _read(read_cells(Path(path)), choices)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    except OSError as error:
        raise type(error)(f"cannot read {path}: {error.strerror or error}") from None


def listed(items: Iterable[object]) -> str:
    words = [str(item) for item in items]
    more = f" and {len(words) - LISTED} more" if len(words) > LISTED else ""
    return ", ".join(words[:LISTED]) + more


def _read(cells: Cells, choices: Choices) -> Reading:
    by = [_find(name, cells.frame, "by") for name in choices.by]
    numbers, labels, left_out = _sort_columns(cells, choices, by)
    mark = choices.decimal or decimal_mark(numbers, cells.separator)
    table = pd.DataFrame({c.name: to_numbers(c, mark) for c in numbers}, index=cells.frame.index)
    if choices.complete:
        _refuse_cells(table.isna(), "has no value")
    if choices.unit:
        _refuse_cells((table < 0) | (table > 1), "is outside [0, 1], where losses must lie")
    rows, levels = table.index, [_level(column) for column in labels]
    arranged = arrange(joined(levels) if levels else rows, rows, by, choices.order)
    for k, readings in arranged.times.items():
        # Labels that read two ways, such as 01/02/2024, or say more than a date, stay as written.
        agree = are_dates(readings[0]) and all(map(readings[0].equals, readings))
        if agree and not any(NOT_PLAIN.search(str(levels[j][0])) for j in arranged.times):
            levels[k] = readings[0].rename(levels[k].name)
    table.index = joined(levels) if levels else pd.RangeIndex(len(table))
    if arranged.positions is not None:
        table, rows = table.iloc[arranged.positions], rows[arranged.positions]
    notes = _notes(cells, labels, left_out) + (
        [] if choices.order else _time_notes(levels, arranged)
    )
    return Reading(table, rows, arranged.timeline, by, left_out, notes)


def _sort_columns(
    cells: Cells, choices: Choices, by: list[str]
) -> tuple[list[pd.Series], list[pd.Series], dict[str, str]]:
    """The columns of numbers and of row labels, and the reason for leaving out each other one."""
    frame = cells.frame
    excluded = {_find(name, frame, "exclude") for name in choices.exclude}
    for name, times in Counter(frame.columns).items():
        if times > 1 and name and name not in excluded:
            raise ValueError(f"{times} columns are named {name!r}")
    known = [name for name in choices.first if name.casefold() in map(str.casefold, frame.columns)]
    first = [_find(name, frame) for name in (known or choices.first)[:1]]
    asked = list(dict.fromkeys([*first, *(_find(name, frame) for name in choices.only)]))
    for name in [*asked, *by]:
        if name in excluded or (name in asked and name in by):
            raise ValueError(f"column {name!r} is given two roles by the options")
    # A hidden column of dates still tells the order.
    hidden = [n for n in cells.hidden_columns if n not in {*asked, *by, *excluded}]
    hidden = [name for name in hidden if not is_time(frame[name])]
    used = [
        k
        for k, (name, column) in enumerate(frame.items())
        if name not in {*excluded, *hidden} and (name or not all(map(is_missing, column)))
    ]
    columns = [frame.iloc[:, k] for k in used]
    # TRUE and FALSE are forecasts of such an outcome, and otherwise flags, like "holiday".
    binary = not choices.only and (is_truth(frame[first[0]]) if first else choices.complete)
    votes = [column.name for column in columns if binary and column.name and is_truth(column)]
    experts, labels, reasons = sort_columns(frame.iloc[:, used], [*asked, *votes], by)
    for k in experts:
        if not columns[k].name:
            row = next(row for row, cell in columns[k].items() if not is_missing(cell))
            raise ValueError(f"row {row} has a value in column {used[k] + 1}, which has no name")
    others = [c.name for k, c in enumerate(columns) if k in experts or c.name in votes]
    kept = list(dict.fromkeys([*asked, *(() if choices.only else others)]))
    if len(kept) <= len(first):
        besides = f" besides {first[0]!r}" if first else ""
        raise ValueError(f"no column{besides} holds numbers; the columns are {_names(frame)}")
    left_out = {str(columns[k].name): reason for k, reason in reasons.items() if columns[k].name}
    left_out |= dict.fromkeys(hidden, "hidden")
    return [frame[name] for name in kept], [columns[k] for k in labels], left_out


def _level(column: pd.Series) -> pd.Index:
    text = column.astype(str).str.strip()
    is_whole = text.str.fullmatch(r"-?(0|[1-9]\d{0,17})").all()
    return pd.Index(text.astype(np.int64) if is_whole else text).rename(column.name or None)


def _notes(cells: Cells, labels: list[pd.Series], left_out: dict[str, str]) -> list[str]:
    summaries = [f"{number} ({word})" for number, word in cells.summaries.items()]
    # Of several labels, or of numbers, one may have been meant as an expert.
    doubtful = len(labels) > 1 or not all(map(is_time, labels))
    lists: dict[str, Sequence[object]] = {
        "Taken as row labels, not as experts": [c.name for c in labels if doubtful and c.name],
        **{
            f"Columns left out ({reason})": [name for name in left_out if left_out[name] == reason]
            for reason in dict.fromkeys(left_out.values())
        },
        "Rows left out (hidden)": cells.hidden_rows,
        "Rows left out (summaries)": summaries,
    }
    return [f"{title}: {listed(items)}" for title, items in lists.items() if items]


def _time_notes(levels: list[pd.Index], arranged: Arrangement) -> list[str]:
    if not arranged.times:
        has_words = any(level.dtype.kind == "O" for level in levels)
        return ["No column tells the time, so the rows are taken to be oldest first"] * has_words
    unused = [own for k, own in enumerate(levels) if k not in arranged.times and is_time(own)]
    if arranged.timeline.cutoffs is None and any(looks_like_date(own[0]) for own in unused):
        name = levels[next(iter(arranged.times))].name or "the first column"
        return [
            f"The time of each outcome is read from {name!r}. If a column says when the forecasts "
            "were made, name it cutoff"
        ]
    return []


def _refuse_cells(bad: pd.DataFrame, fault: str) -> None:
    if bad.any(axis=None):
        row = bad.any(axis=1).idxmax()
        raise ValueError(f"row {row}, column {bad.loc[row].idxmax()!r} {fault}")


def _find(wanted: str, frame: pd.DataFrame, option: str = "") -> str:
    alike = [name for name in frame.columns if name.casefold() == wanted.strip().casefold()]
    if not wanted or (wanted not in frame.columns and len(alike) != 1):
        purpose = f" for --{option}" if option else ""
        raise ValueError(f"there is no column {wanted!r}{purpose}; the columns are {_names(frame)}")
    return wanted if wanted in frame.columns else alike[0]


def _names(frame: pd.DataFrame) -> str:
    return listed(repr(name) for name in frame.columns if name)
