"""Run a notebook's cells in a kernel of their own, and survive those that hang or kill it."""

import subprocess
import tempfile
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..extras import require
from .checking import VERDICT_TYPE

if TYPE_CHECKING:
    import nbclient
else:
    nbclient = require("nbclient", "labs")

# After this many restarts a notebook keeps the marks that it has.
MAX_RESTARTS = 8
# `exit()` ends a kernel a moment later, and an innocent cell would take the blame.
IGNORE_EXIT = "get_ipython().ask_exit = lambda: None"


@dataclass
class Cell:
    """Code to run, and what came of it.

    Attributes:
        exercise: For a check, its exercise. Once that has passed, its other checks are skipped.
        problem: What went wrong, to follow the words "Cell 3".
        stuck: Whether it ran out of time or killed the kernel.
        passed: For a check, whether the answer passed.
        message: For a check, what it said.
    """

    source: str
    exercise: str = ""
    problem: str = "was not reached"
    stuck: bool = False
    passed: bool = False
    message: str = ""


def run_cells(cells: list[Cell], timeout: int) -> None:
    """Fill in what came of each. If one is stuck, a new kernel starts from the top without it."""
    for _ in range(MAX_RESTARTS + 1):
        if _run_until_stuck([cell for cell in cells if not cell.stuck], timeout):
            break


class _Client(nbclient.NotebookClient):
    """Keeps verdicts and errors, and drops the rest, since a loop may print without end."""

    running = Cell("")

    def output(self, outs: object, msg: dict, display_id: object, cell_index: int) -> None:
        content = msg["content"]
        if msg["msg_type"] == "error":
            self.running.problem = f"raised {content['ename']}: {content['evalue'][:100]}"
        elif self.running.exercise and (verdict := content.get("data", {}).get(VERDICT_TYPE)):
            self.running.passed, self.running.message = verdict["passed"], verdict["message"]


def _run_until_stuck(cells: list[Cell], timeout: int) -> bool:
    """Says whether the end was reached."""
    from jupyter_client.kernelspec import KernelSpecManager
    from nbformat.v4 import new_code_cell, new_notebook

    require("ipykernel", "labs")
    sources = IGNORE_EXIT, *(cell.source for cell in cells)
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    client = _Client(notebook, timeout=timeout, allow_errors=True, shutdown_kernel="immediate")
    client.log.disabled = True  # It would repeat what the cells say.
    # With no folder of kernels to search, the kernel is this very Python.
    client.create_kernel_manager().kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with (
        tempfile.TemporaryDirectory() as folder,
        client.setup_kernel(cwd=folder, cleanup_kc=True, **silent),
    ):
        client.execute_cell(notebook.cells[0], 0)
        for k, cell in enumerate(cells, 1):
            if cell.exercise and any(c.passed and c.exercise == cell.exercise for c in cells):
                continue
            client.running, cell.problem = cell, ""
            try:
                client.execute_cell(notebook.cells[k], k)
            except nbclient.exceptions.CellTimeoutError:
                cell.problem, cell.stuck = f"ran for more than {timeout} s", True
            except nbclient.exceptions.DeadKernelError:
                cell.problem, cell.stuck = "killed the kernel", True
            if cell.stuck:
                return False
    return True
