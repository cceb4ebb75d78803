"""What the commands that read a user's table share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from .output import check_paths

if TYPE_CHECKING:
    from expert_agents.forecasting.losses import LossLike

    from ..tables.reading import Choices, Reading

File = Annotated[Path, Argument(help="A CSV or xlsx file with a row for each round.")]
Experts = Annotated[
    list[str] | None,
    Option("--expert", "-e", help="A column to use. Repeat it. Default: every column of numbers."),
]
Exclude = Annotated[
    list[str] | None, Option("--exclude", "-x", help="A column to ignore. Repeat it.")
]
By = Annotated[
    list[str] | None, Option(help="A column that names each series. Default: unique_id, if any.")
]
RowOrder = Annotated[
    Literal["oldest-first", "newest-first"] | None,
    Option(help="The order of the rows, where their labels cannot be read as times."),
]
LossName = Annotated[str, Option(help="square, absolute, pinball, percentage or module:function.")]
Quantile = Annotated[float | None, Option(help="The pinball loss's quantile. Default: 0.5.")]
Decimal = Annotated[str | None, Option(help="The decimal mark, where the file does not show it.")]


def read_input(file: Path, plot: Path | None, output: Path | None, choices: "Choices") -> "Reading":
    """Read the table, once it is clear that the results can be saved, and say what it lacks."""
    from ..tables.reading import read_file

    check_paths(plot, output)
    if output and output.exists() and file.exists() and output.samefile(file):
        raise ValueError(f"--output would overwrite the input, {file}")
    reading = read_file(file, choices)
    for line in reading.notes:
        note(line)
    return reading


def note(line: str) -> None:
    print(line, file=sys.stderr)


def parse_loss(loss: str) -> "LossLike":
    from expert_agents import checks

    return checks.imported("loss", loss) if ":" in loss else loss
