"""`check(name, answer)`, which says what is wrong with an answer and never what is right."""

import importlib
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from expert_agents import checks

from ..console import printable
from .expecting import BLANK, Wrong

LABS = {
    1: "lab1_regret",
    2: "lab2_hedge",
    3: "lab3_spectrum",
    4: "lab4_carl",
    5: "lab5_adversary",
    6: "lab6_forecasts",
}
VERDICT_TYPE = "application/vnd.expert-envs.verdict+json"


@dataclass(frozen=True)
class Verdict:
    """True if the answer passed. A notebook shows it as one line."""

    exercise: str
    passed: bool
    message: str

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return printable(f"{'✅' if self.passed else '❌'} {self.exercise}: {self.message}")

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {VERDICT_TYPE: vars(self)}


@cache
def exercises(lab: int) -> dict[str, Callable[[Any], None]]:
    """A lab's checks in order, by the name that the student defines."""
    return importlib.import_module(f"{__package__}.checks.{LABS[lab]}").EXERCISES


def check(exercise: str, answer: Any) -> Verdict:
    """Try a student's answer. A wrong one is reported, not raised, so that the notebook runs on.

    Examples:
        >>> check("leader_weights", lambda totals: 1.0 * (totals == totals.min()))
        ❌ leader_weights: your weights do not sum to 1 when two experts tie.
    """
    known = {name: test for lab in LABS for name, test in exercises(lab).items()}
    test = known[checks.choice("exercise", exercise, known)]
    if answer is ... or answer is None:
        return Verdict(exercise, False, f"{BLANK}.")
    try:
        with np.errstate(all="ignore"):  # An overflow gets a message of its own.
            test(answer)
    except Wrong as wrong:
        return Verdict(exercise, False, f"{wrong}.")
    except Exception as error:
        return Verdict(exercise, False, _crash(error, answer))
    return Verdict(exercise, True, "correct.")


def _crash(error: Exception, answer: Any) -> str:
    """The error, with the last line of the student's own code that it came through."""
    own = [
        f", at line {line} of the cell with {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == getattr(answer, "__module__", None)
    ]
    said = " ".join(str(error).split()).rstrip(".")
    return f"trying your answer raised {type(error).__name__}: {said}{own[-1] if own else ''}."
