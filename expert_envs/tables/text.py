"""A text file as a grid of cells."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import chardet

from .grid import MAX_BYTES, TOP, Grid, Row, filled_rows

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def read_text(path: Path) -> Grid:
    data = path.read_bytes()
    encoding = chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise ValueError("the file is not text; save it as .csv or .xlsx")
    text = io.StringIO(data.decode(encoding), newline=None)
    lines = list(islice(filter(str.strip, text), TOP))
    # Commas come after the others, since they may be decimal marks. R writes spaces.
    common = (s for s in "\t;|," if 2 * sum(s in line for line in lines) > len(lines))
    separator = next(common, " " if lines and '" "' in lines[0] else ",")
    text.seek(0)
    return Grid(filled_rows(_records(text, separator)), separator)


def _records(text: io.StringIO, separator: str) -> Iterator[Row]:
    # Strictly, or a quote that is never closed would swallow the rows below it unseen.
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    done = 0
    try:
        for record in reader:
            yield [*record]
            done += 1
    except csv.Error as error:
        raise ValueError(f"row {done + 1} is not CSV; check its quotes ({error})") from None
