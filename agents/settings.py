"""Settings that are compiled into an object when it is made, and so cannot change afterwards."""

import inspect
from typing import Any

import numpy as np


class Fixed:
    """An attribute that is set once. Another value would be printed, and not played."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: object, owner: type) -> Any:
        if instance is None or self.name not in vars(instance):
            raise AttributeError(f"{owner.__name__} has no {self.name}")
        return vars(instance)[self.name]

    def __set__(self, instance: object, value: Any) -> None:
        old = vars(instance).get(self.name, value)
        if old is not value and self.is_settled(instance) and not np.array_equal(old, value):
            kind = type(instance).__name__
            raise AttributeError(f"{kind}.{self.name} cannot be changed: make a new {kind}")
        vars(instance)[self.name] = value

    def is_settled(self, instance: object) -> bool:
        return True


def settings_repr(thing: object) -> str:
    """The call that makes this object again, with each setting that is not the default."""
    shown = [
        f"{name}={value!r}"
        for name, parameter in inspect.signature(type(thing).__init__).parameters.items()
        if (value := vars(thing).get(name)) is not None
        and not np.array_equal(value, parameter.default)
    ]
    return f"{type(thing).__name__}({', '.join(shown)})"
