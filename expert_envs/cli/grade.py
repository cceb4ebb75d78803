"""`expert-envs grade`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from .options import OutputPath
from .output import check_paths, print_table, save_table


def command(
    folder: Annotated[
        Path, Argument(help="A folder of notebooks, or a zip as Moodle or Canvas gives it.")
    ],
    timeout: Annotated[int, Option(help="Seconds that one cell may take.")] = 60,
    count: Annotated[
        Literal["best", "latest"], Option(help="Which of a student's attempts counts.")
    ] = "best",
    output: OutputPath = None,
    answers: Annotated[
        Path | None, Option(help="Save the written answers, question by question, as a table.")
    ] = None,
) -> None:
    """Grade a class's labs into one table. This runs the students' code."""
    from ..labs.grading import grade, written_answers

    for path in (output, answers):
        check_paths(output=path)
    if output and answers and output.resolve() == answers.resolve():
        raise ValueError("--output and --answers must be different files")
    table = grade(folder, timeout, count=count)
    shown = table[["student", "lab", "marks", "out of", "attempt", "counts", "submission"]]
    shown = shown.assign(counts=table["counts"].map({True: "yes", False: "no"}))
    print_table("Marks", list(shown), shown.astype("string").fillna("").itertuples(index=False))
    for name, notes in zip(table["submission"], table["notes"], strict=True):
        if notes:
            print(f"\n{name}: {notes}")
    if passed_over := table.attrs["passed over"]:
        print("\nPassed over")
        for name, why in passed_over.items():
            print(f"  {name}: {why}")
    about = {"folder": folder, "timeout": timeout, "count": count}
    if output:
        save_table(table, output, about | {f"passed over: {n}": w for n, w in passed_over.items()})
    if answers:
        save_table(written_answers(table), answers, about)
