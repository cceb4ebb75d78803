"""What checks are written with. Each raises `Wrong` with a message for the student."""

import copy
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import FrameType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from expert_agents.compiled import Floats

#: Whatever a student wrote, or what it returned. Nothing is known of its type.
Answer: TypeAlias = Any

BLANK = "no answer yet: a `...` is left, or a `return` is missing"


class Wrong(Exception):
    """What is wrong with an answer."""


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise Wrong(otherwise)


def close(got: ArrayLike, wanted: ArrayLike, tolerance: float = 1e-6) -> bool:
    return bool(np.allclose(got, wanted, rtol=1e-9, atol=tolerance))


def call(function: Callable[..., Answer], *arguments: object) -> Answer:
    """Call a student's function, which must return something and leave its arrays alone."""
    given = [copy.copy(a) if isinstance(a, np.ndarray) else a for a in arguments]
    result = function(*given)
    expect(result is not None and result is not ..., BLANK)
    for before, after in zip(arguments, given, strict=True):
        changed = isinstance(before, np.ndarray) and not np.array_equal(before, np.asarray(after))
        expect(not changed, "your function changes an array that it was given. Work on a copy")
    return result


@contextmanager
def without(what: str, *modules: str) -> Iterator[Counter[str]]:
    """Expect the code inside to call nothing in the modules whose names start like these.

    It yields the count of calls into each module, which fills as the code runs.
    """
    calls: Counter[str] = Counter()

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event == "call":
            calls[str(frame.f_globals.get("__name__"))] += 1

    profiler = sys.getprofile()
    sys.setprofile(watch)
    try:
        yield calls
    finally:
        sys.setprofile(profiler)
    borrowed = any(module.startswith(modules) for module in calls)
    expect(not borrowed, f"your answer runs the package's {what}. Write your own")


def numbers(value: Answer, shape: tuple[int, ...], when: str = "") -> Floats:
    """A result as an array of this shape, with no NaN."""
    try:
        array = np.array(value, dtype=float)
    except (TypeError, ValueError):
        raise Wrong(f"your result should be numbers, not a {type(value).__name__}") from None
    wanted = f"have shape {shape}" if shape else "be a single number"
    expect(array.shape == shape, f"your result should {wanted} here, but has shape {array.shape}")
    expect(not np.isnan(array).any(), f"your result has a NaN {when}".rstrip())
    return array


def result(shape: tuple[int, ...], function: Callable[..., Answer], *arguments: object) -> Floats:
    return numbers(call(function, *arguments), shape)


def weights(value: Answer, n_experts: int, when: str) -> Floats:
    """A result as a probability vector."""
    array = numbers(value, (n_experts,), when)
    expect((array >= 0).all(), f"one of your weights is negative {when}")
    expect(close(array.sum(), 1), f"your weights do not sum to 1 {when}")
    return array


def losses(value: Answer, shape: tuple[int, ...]) -> Floats:
    array = numbers(value, shape)
    expect(((array >= 0) & (array <= 1)).all(), "every loss must lie between 0 and 1")
    return array


def compare(
    got: ArrayLike, wanted: ArrayLike, otherwise: str, slips: Mapping[str, ArrayLike] | None = None
) -> None:
    """Expect the wanted values. `slips` has the message and the values of each usual mistake."""
    if not close(got, wanted):
        made = (message for message, values in (slips or {}).items() if close(got, values))
        raise Wrong(next(made, otherwise))
