"""The students' and the teacher's notebooks, from one text source."""

import re
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

from expert_agents.files import PathLike, replacing

from ..extras import require
from .checking import LABS, versions

if TYPE_CHECKING:
    from nbformat import NotebookNode

PROMPT = "*Your answer:*"
BLOCK = re.compile(r"^( *)### BEGIN SOLUTION\n(.*?)\n *### END SOLUTION$", re.MULTILINE | re.DOTALL)
LINE = re.compile(r"^(\w+ = )(.*?) *# SOLUTION$", re.MULTILINE)
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def make_notebook(lab: int, solutions: bool = False) -> "NotebookNode":
    """A lab as the students get it, or with its solutions and model answers."""
    source = resources.files(f"{__package__}.sources").joinpath(f"{LABS[lab]}.py")
    notebook = require("jupytext", "labs").reads(source.read_text("utf-8"), "py:percent")
    notebook.metadata = {
        "kernelspec": KERNEL,
        "expert_envs": {"format_version": max(versions(lab)), "lab": lab},
    }
    for k, cell in enumerate(notebook.cells):
        tags = cell.metadata.get("tags", [])
        cell.id, cell.metadata = f"lab{lab}-{k}", {"tags": tags}
        if "answer" in tags:
            cell.source = f"*Answer.* {cell.source}" if solutions else PROMPT
        elif solutions:
            cell.source = LINE.sub(r"\1\2", BLOCK.sub(r"\2", cell.source))
        else:
            cell.source = LINE.sub(r"\1...", BLOCK.sub(r"\1...", cell.source))
    return notebook


def write_labs(folder: PathLike, solutions: bool = False) -> dict[Path, bool]:
    """Write the six notebooks. One that is already there is kept.

    Args:
        folder: Where to write them. It is made if need be.
        solutions: Whether to write the teacher's copies, whose names end in `_solution`.

    Returns:
        For each notebook's path, whether it was written.

    Raises:
        OSError: If the folder cannot be made or written to.
    """
    nbformat = require("nbformat", "labs")
    suffix = "_solution.ipynb" if solutions else ".ipynb"
    notebooks = {Path(folder, LABS[lab] + suffix): make_notebook(lab, solutions) for lab in LABS}
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise type(error)(f"cannot make the folder {folder}: {error.strerror}") from None
    written = {path: not path.exists() for path in notebooks}
    for path in filter(written.get, notebooks):
        with replacing(path) as draft:
            nbformat.write(notebooks[path], draft)
    return written
