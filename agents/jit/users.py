"""Compiling a user's kernel: never from stale values, and with errors that point at their line."""

import linecache
import re
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from .cache import is_built_in

# Their attributes are functions and true constants.
LIBRARIES = ("numpy", "numba", "math", "cmath", "operator", "scipy")


def compile_current(compiled: Any, signature: tuple[Any, ...]) -> Any:
    """Numba's result for this signature, with the values that the kernel's globals have now."""
    if not isinstance(compiled, Dispatcher):
        name = getattr(compiled, "__name__", compiled)
        raise TypeError(f"{name} must be a kernel: put @kernel above it")
    try:
        _refresh(compiled, set())
        compiled.compile(signature)
    except (NumbaError, UnsupportedBytecodeError, TypeError) as error:
        raise TypeError(_explain(compiled.py_func, error)) from None
    return compiled.overloads[signature]


def _refresh(compiled: Any, visited: set[int]) -> object:
    """Numba freezes what a kernel reads from outside. Forget code that holds outdated values."""
    if is_built_in(compiled) or id(compiled) in visited:
        return compiled
    visited = visited | {id(compiled)}
    function = compiled.py_func
    frozen = function.__code__, [_freeze(value, visited) for value in _outside_values(function)]
    if getattr(compiled, "frozen_values", None) != frozen:
        if compiled.overloads:
            # Games that are under way still run the old code, so it is kept alive.
            compiled.outdated = [*getattr(compiled, "outdated", []), *compiled.overloads.values()]
            compiled._reset_overloads()
            compiled._compiler._failed_cache.clear()
        compiled._cache.disable()  # A helper's own `cache=True` would bring the old values back.
        compiled.frozen_values = frozen
    return frozen


def _freeze(value: object, visited: set[int]) -> object:
    if isinstance(value, Dispatcher):
        return _refresh(value, visited)
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype, value.tobytes()
    if isinstance(value, tuple):
        return [_freeze(item, visited) for item in value]
    return repr(value) if isinstance(value, int | float | complex | str | np.generic) else id(value)


def _outside_values(function: FunctionType) -> Iterator[object]:
    """Its closure, its defaults, the globals that it names, and their modules' attributes."""
    names = sorted(set(_names(function.__code__)))
    values = [cell.cell_contents for cell in function.__closure__ or ()]
    values += [function.__defaults__, *map(function.__globals__.get, names)]
    opened = set()
    while values:
        yield (value := values.pop())
        if isinstance(value, ModuleType) and value not in opened:
            opened.add(value)
            if value.__name__.partition(".")[0] not in LIBRARIES:
                values += map(vars(value).get, names)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _explain(function: FunctionType, error: Exception) -> str:
    """Numba's pages, cut to the cause and the line."""
    code, report = function.__code__, re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    lines = [line.strip() for line in report.splitlines()]
    cause = " ".join([line for line in lines if line and not line.startswith("Failed in")][:2])
    cause = re.split(r" (?:File \"|During: |Raised from )", cause)[0][:300]
    name = re.escape(code.co_filename.replace("\\", "/").rpartition("/")[2])
    found = re.search(rf'{name}(?:", line | \()(\d+)', report)
    number = int(found[1]) if found else code.co_firstlineno
    source = linecache.getline(code.co_filename, number).strip()
    return (
        f"the kernel {function.__name__} cannot be compiled: {cause}\n"
        f'  File "{code.co_filename}", line {number}\n    {source}'
    ).rstrip()
