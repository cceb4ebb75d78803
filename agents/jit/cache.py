"""The disk cache of the package's own kernels.

Numba stamps a kernel with its own file alone, and so misses a change in a helper that it calls.
Here the stamp covers every source file. A user's kernel is never cached.
"""

import hashlib
import importlib.util
import pickle
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.compiler import CompileResult
from numba.core.dispatcher import Dispatcher
from numba.core.serialize import dumps

#: Each package, with those whose source its kernels can reach.
SOURCES = {"expert_agents": ["expert_agents"], "expert_envs": ["expert_agents", "expert_envs"]}


def is_built_in(thing: object) -> bool:
    """Whether a function, kernel or class is the package's own."""
    return str(getattr(thing, "__module__", "")).partition(".")[0] in SOURCES


@cache
def source_hash(package: str) -> bytes:
    spec = importlib.util.find_spec(package)
    assert spec and spec.origin
    digest = hashlib.sha256()
    for path in sorted(Path(spec.origin).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.digest()


class Entries:
    """A file for each signature, which vouches for itself. No index can fall out of step."""

    def __init__(self, folder: str, function: Callable[..., Any]) -> None:
        self.folder, self.name = Path(folder), f"{function.__module__}.{function.__qualname__}"
        # Read on import, so that the stamp is that of the code which this process runs.
        hashes = map(source_hash, SOURCES[function.__module__.partition(".")[0]])
        tools = numba.__version__, np.__version__, numba.config.BOUNDSCHECK, numba.config.OPT
        self.stamp = b"".join(hashes) + repr(tools).encode()

    def load(self, key: tuple[Any, ...]) -> Any:
        try:
            stored = self._path(key).read_bytes()
        except OSError:
            return None
        return pickle.loads(stored[32:]) if stored[:32] == self._seal(stored[32:]) else None

    def save(self, key: tuple[Any, ...], compiled: object) -> None:
        code, draft = dumps(compiled), self.folder / f"{uuid.uuid4().hex}.draft"
        try:
            draft.write_bytes(self._seal(code) + code)
            draft.replace(self._path(key))
        finally:
            draft.unlink(missing_ok=True)

    def flush(self) -> None:
        """Nothing here is ever stale, so there is nothing to forget."""

    def _seal(self, code: bytes) -> bytes:
        return hashlib.sha256(self.stamp + code).digest()

    def _path(self, key: tuple[Any, ...]) -> Path:
        signature, processor, _ = key
        name = repr((signature, processor, importlib.util.MAGIC_NUMBER))
        return self.folder / f"{self.name}-{hashlib.sha256(name.encode()).hexdigest()[:16]}.nbc"


class KernelCache(FunctionCache):
    """Numba chooses the folder. A damaged entry is a miss, and a failed write is passed over."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = Entries(self.cache_path, function)

    def save_overload(self, signature: object, compiled: CompileResult) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


def enable_cache(compiled: Dispatcher) -> None:
    with suppress(RuntimeError):  # Neither the package's folder nor the user's cache is writable.
        compiled._cache = KernelCache(compiled.py_func)
