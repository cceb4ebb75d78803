"""Ratios of best times, from runs that alternate so that both sides meet the same machine."""

import os
import sys
import time
from contextlib import contextmanager
from pathlib import Path

# The plain NumPy learners are the tests' oracle.
TESTS = Path(__file__).parents[1] / "tests"
sys.path += [str(TESTS), str(TESTS / "agents" / "learners")]

SIZES = (2, 10, 37, 100, 1000, 100_000)


@contextmanager
def one_core():
    """JAX has no setting that keeps it to one thread, so the process is held to one core."""
    if not hasattr(os, "sched_setaffinity"):  # Off Linux, JAX keeps every core.
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def best_times(*jobs, repeats=5):
    """Seconds for each job. A first, untimed call compiles what it needs."""
    best = [float("inf")] * len(jobs)
    for repeat in range(repeats + 1):
        for k, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            if repeat:
                best[k] = min(best[k], time.perf_counter() - start)
    return best


def times_faster(ours, theirs, repeats=5):
    mine, other = best_times(ours, theirs, repeats=repeats)
    return other / mine
