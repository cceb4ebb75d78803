"""Optional dependencies, imported on use."""

import importlib
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Import a module that an extra provides, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error.name} is missing; it comes with expert-envs[{extra}]. "
            f'In a clone, run: pip install ".[{extra}]"',
            name=error.name,
        ) from None
