"""The minimax value of the game on show, or a bracket around it."""

import math
from functools import lru_cache
from typing import NamedTuple

from ..experiments.exact.minimax import minimax
from .background import stop_if_unwanted
from .game import Game

# About a second: more would solve larger games, but keep the visitor waiting.
MAX_WORK = 10**9
CODE = f"print(ee.minimax(**game, max_work={MAX_WORK:_}))"


class Value(NamedTuple):
    lower: float
    upper: float
    exact: bool

    def __str__(self) -> str:
        if self.exact:
            return f"{self.upper:z.1f}"
        # Rounded outwards, so that the bracket shown still holds.
        return f"{math.floor(10 * self.lower) / 10:z.1f} to {math.ceil(10 * self.upper) / 10:z.1f}"


@lru_cache(256)
def value_of(game: Game) -> Value:
    found = minimax(max_work=MAX_WORK, progress=stop_if_unwanted, **game.arguments)
    return Value(found.lower, found.upper, found.exact)
