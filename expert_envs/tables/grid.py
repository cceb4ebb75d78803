"""A file's rows of cells, before anything is known of their meaning."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from .numbers import is_number

MAX_BYTES = 500 * 10**6
MAX_CELLS = 5 * 10**7
# The separator and the header are looked for in this many rows.
TOP = 50

Row = list[object]


@dataclass
class Grid:
    #: The rows that are not empty, by their number in the file.
    rows: dict[int, Row]
    #: `None` for a workbook.
    separator: str | None = None
    #: The numbers of the hidden rows, which are not in `rows`, and the hidden columns' positions.
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: set[int] = field(default_factory=set)


def filled_rows(rows: Iterable[Row]) -> dict[int, Row]:
    kept, size = {}, 0
    for number, row in enumerate(rows, start=1):
        check_cells(size := size + len(row))
        if any(str(cell).strip(" \t\xa0-`:") for cell in row):  # Dashes and fences are rules.
            kept[number] = row
    return kept


def holds_data(row: Row) -> bool:
    return sum(map(is_number, row)) >= 2


def trimmed(row: Row) -> Row:
    while row and row[-1] == "":
        row.pop()
    return row


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"the file holds {size:,} bytes; the limit is {MAX_BYTES:,}")


def check_cells(size: int) -> None:
    if size > MAX_CELLS:
        raise ValueError(f"the table has more than {MAX_CELLS:,} cells, which is the limit")
