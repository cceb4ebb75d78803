"""A second process, for work that cannot be stopped and would hold up the page's own Python."""

import atexit
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from functools import cache
from multiprocessing.pool import Pool
from threading import Lock
from typing import TypeVar

from .background import stop_if_unwanted

T = TypeVar("T")

# A lower priority than the page's, yet not so low that a busy computer starves it.
NICENESS = 5
_busy = Lock()


@cache
def start_worker() -> Pool:
    """Call it before the app runs: marimo replaces `__main__`, which a new process imports."""
    pool = multiprocessing.get_context("spawn").Pool(1, _give_way)
    atexit.register(pool.terminate)
    return pool


def in_worker(job: Callable[..., T], *arguments: object) -> T:
    """The job's result or error. A job that is no longer wanted when its turn comes is dropped."""
    with _busy:
        stop_if_unwanted()
        return start_worker().apply(job, arguments)


def _give_way() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which ends this too.
    if sys.platform != "win32":
        os.nice(NICENESS)
