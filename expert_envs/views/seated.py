"""What every view has in common: the facts of its game, and a screen."""

import copy
from typing import Any, Self

from gymnasium.error import ResetNeeded

from expert_agents import checks
from expert_agents.copies import memo_for

from ..game.ids import SHOWN
from ..game.options import GameOptions
from ..game.seats import Seat

RENDER_MODES = SHOWN["render_mode"]
# A game is built from these once, so setting one later could change only what is reported.
FIXED = {
    *GameOptions.__annotations__,
    *SHOWN,
    "rules",
    "seat",
    "learner",
    "num_envs",
    "autoreset_mode",
}


class StepAfterEnd(ResetNeeded, RuntimeError, ValueError):
    """A step when no game is under way."""

    def __init__(self, message: str = "step needs a game under way: call reset first") -> None:
        super().__init__(message)


class SeatedView:
    """Attributes: `n_experts`, `horizon`, `constraint` and `rules`. All are read-only."""

    render_mode: Any

    def __setattr__(self, name: str, value: object) -> None:
        if name in FIXED and "_screen" in vars(self):
            raise AttributeError(
                f"{name} is fixed when the environment is made: make another to change it"
            )
        super().__setattr__(name, value)

    def _sit(self, seat: Seat, render_mode: str | None) -> None:
        if render_mode is not None:
            checks.choice("render_mode", render_mode, RENDER_MODES)
        self.seat, self.rules = seat, seat.game.rules
        self.n_experts, self.horizon = self.rules.n_experts, self.rules.horizon
        self.constraint = self.rules.constraint
        self.render_mode = render_mode
        self._screen: Any = None  # From here on, `FIXED` names are refused.
        if render_mode is not None:
            from .rendering.screen import Screen

            self._screen = Screen(seat, render_mode)

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        # The game, and Gymnasium's record of its arguments, may hold a trained model.
        memo.update(memo_for(self) | memo)
        twin = memo[id(self)] = copy.copy(self)
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    def _played(self) -> None:
        """Tell the screen of a reset or a step."""
        self._screen.record()

    def _frame(self, game: int) -> Any:
        return None if self._screen is None else self._screen.frame(game)

    def _close_screen(self) -> None:
        if self._screen is not None:
            self._screen.close()
