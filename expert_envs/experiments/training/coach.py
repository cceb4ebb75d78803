"""A training run: warm start, reinforcement learning, and the choice among its checkpoints."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ...parts.adversaries.network import TrainedAdversary, endgame_at
from ...parts.adversaries.ranks import EVEN
from ...parts.adversaries.report import TRAINED, Checkpoint, Report
from ..attack.comparison import compare
from ..attack.target import SHORT, Target, score
from ..progress import progress_bar
from .arena import Arena
from .lesson import Lesson, endings, lessons
from .model import BetweenRollouts, export_layers, imitate, import_layers, make_model, own_globals
from .recipes import recipe_for

CHECKPOINTS, WIDEST_SPACING, FINALISTS = 20, 100_000, 3
# A network that falls this share below the best, beyond chance, is set back to it.
SETBACK = 0.02
# The work that a rehearsal may take. Costly games are played fewer at a time.
REHEARSAL, FEWEST_GAMES = 1_000_000, 8


class Coach:
    """One training. `curve` scores each of `networks` on the same seeds, the `heats`."""

    def __init__(
        self, target: Target, seed: int, algorithm: Any, settings: dict[str, Any], steps: int | None
    ) -> None:
        self.target, self.seed, self.settings = target, seed, settings
        self.recipe = recipe_for(algorithm)
        self.steps = int(self.recipe.steps / (0.8 + target.cost / 6)) if steps is None else steps
        self.rng = np.random.default_rng(seed)
        self.curve: list[Checkpoint] = []
        self.networks: list[TrainedAdversary] = []
        self.heats = self._new_seeds()

    def train(self, progress: bool) -> TrainedAdversary:
        interrupted, title = False, f"Attacking {self.target.label}"
        try:
            with own_globals(), progress_bar(title, self.steps, progress) as report:
                self.target.progress = lambda _: report(0)  # A slow learner's warm start is long.
                self._warm_up()
                self.target.progress = False
                self._learn(report)
                best = self._play_final()
        except KeyboardInterrupt:
            if not self.curve:
                raise
            interrupted, best = True, self._ranking()[0]
        settings = {
            "env_id": self.target.env_id,
            "learner": self.target.label,
            "seed": self.seed,
            "algorithm": self.recipe.algorithm.__name__,
            "steps": self.steps,
        }
        network = self.networks[best]
        record = Report(settings, self.curve, self.curve[best].steps, interrupted)
        rivals = {TRAINED: network} | self.target.scripts(self._new_seeds())
        record = compare(self.target, rivals, self._new_seeds(), record)
        return replace(network, report=record)

    def _new_seeds(self) -> int:
        """The start of a block of seeds that lies far from any other in use."""
        return int(self.rng.integers(2**62))

    def _choose_lesson(self) -> Lesson:
        target = self.target
        self.escape = target.best_escape(self._new_seeds())
        choices = lessons(target.rules.constraint, self.escape + 0.5)
        lesson = self._winner(endings(self._winner(choices)))
        if target.best_of([lesson, "lift_leader"], self.heats):
            # Pushes in proportion to weight hardly move an expert that the learner has dropped.
            even = self._winner([replace(choice, feather=EVEN) for choice in choices])
            return self._winner([lesson, even, replace(even, endgame=0.5)])
        return lesson

    def _winner(self, choices: list[Lesson]) -> Lesson:
        return choices[self.target.best_of(choices, self._new_seeds())]

    def _warm_up(self) -> None:
        target = self.target
        lesson = self._choose_lesson()
        self.lesson, self.record = lesson, target.record()
        horizon = min(target.horizon, SHORT)  # A long game is still judged at its own length.
        games = min(self.recipe.games, max(int(REHEARSAL / target.cost / horizon), FEWEST_GAMES))
        lesson = replace(lesson, endgame=endgame_at(horizon, lesson.endgame, target.horizon))
        games = 2 ** (games.bit_length() - 1)  # So that a rollout divides into whole batches.
        arena = Arena(target, games, horizon, lesson)
        self.model = make_model(self.recipe, arena, self._new_seeds() % 2**31, self.settings)
        imitate(self.model, *arena.rehearse(self.rng))
        self._checkpoint()

    def _learn(self, report: Callable[[int], None]) -> None:
        def between_rollouts(done: int) -> None:
            report(done)
            if done >= len(self.curve) * min(self.steps / CHECKPOINTS, WIDEST_SPACING):
                self._checkpoint()

        if self.steps:
            self.model.learn(self.steps, callback=BetweenRollouts(between_rollouts))
            self._checkpoint()

    def _checkpoint(self) -> None:
        """Score the network. If it has clearly lost its way, go back to the best so far."""
        layers, squash = export_layers(self.model), self.model.policy.squash_output
        network = TrainedAdversary(
            layers, squash, self.lesson.endgame, self.lesson.feather, record=self.record
        )
        regret, margin = score(self.target.sample(network, self.heats))
        self.networks.append(network)
        self.curve.append(Checkpoint(self.model.num_timesteps, regret, margin))
        best = self._ranking()[0]
        if self.curve[best].regret > regret + margin + SETBACK * abs(regret):
            import_layers(self.model, self.networks[best].layers)

    def _ranking(self) -> list[int]:
        return sorted(range(len(self.curve)), key=lambda k: -self.curve[k].regret)

    def _play_final(self) -> int:
        """The best of noisy scores is partly luck. The leaders meet the first and the last."""
        finalists = list(dict.fromkeys([*self._ranking()[:FINALISTS], len(self.curve) - 1, 0]))
        networks = [self.networks[k] for k in finalists]
        return finalists[self.target.best_of(networks, self._new_seeds())]
