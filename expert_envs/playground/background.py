"""Slow work that fills in a cell later, so that the controls stay quick."""

import time
from collections.abc import Callable
from contextlib import suppress
from threading import current_thread

import marimo as mo

from .markup import attempt

# A slider on its way somewhere starts no work.
PAUSE = 0.5


class _Unwanted(BaseException):
    """No `except Exception` may take this for a learner's fault."""


def show_later(meanwhile: mo.Html, job: Callable[[], mo.Html]) -> None:
    """Show `meanwhile` in the running cell, and then what the job returns, or why it failed."""

    def run() -> None:
        time.sleep(PAUSE)
        with suppress(_Unwanted):
            stop_if_unwanted()
            shown, refusal = attempt(job)
            stop_if_unwanted()
            mo.output.replace(shown or refusal)

    mo.output.replace(meanwhile)
    mo.Thread(target=run, daemon=True).start()


def stop_if_unwanted(_progress: int = 0) -> None:
    """End a job whose cell has run again since. Pass it to a long call as `progress=`."""
    if getattr(current_thread(), "should_exit", False):
        raise _Unwanted
