"""Say why the first run waits."""

import sys
from contextlib import AbstractContextManager
from typing import Any


def explain_first_compile() -> AbstractContextManager[Any]:
    from numba.core import event

    class Notice(event.Listener):
        given = False

        def on_start(self, started: event.Event) -> None:
            # A user's kernel compiles in every run, so the notice would be untrue of it.
            if not self.given and started.data["dispatcher"].stats.cache_path:
                print("Compiling kernels. They are cached, so this happens once.", file=sys.stderr)
                self.given = True

        def on_end(self, _: object) -> None:
            pass

    return event.install_listener("numba:compile", Notice())
