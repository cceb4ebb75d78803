"""Simulated annealing of schedules, for games with no chance in them."""

import math
from collections.abc import Iterator

import numpy as np

from expert_agents.compiled import Floats

from ...parts.adversaries.schedule import Schedule
from .candidates import BATCH, Candidates
from .edits import edit_schedules
from .target import new_seeds

MAX_CHAINS = 32
# A chain should have this many steps at least; with less work there are fewer chains.
STEPS = 4000
# The temperature falls between these shares of the regret.
HOT, COLD = 2e-3, 1e-4
# So many times, the worse half of the chains is replaced by the better.
CULLS = 80
# The work of one step, and of each number in a schedule, in nominal seconds.
STEP, NUMBER = 15e-6, 1e-9


class Annealing:
    """Chains of schedules, each of which tries one edit a step, side by side.

    Args:
        starts: The schedules to start from, best first, shape (count, rounds, actions).
        by_expert: Whether an action's entries can be changed one by one.
        inner: Whether an entry may lie strictly between −1 and 1.

    Attributes:
        best: The best schedule so far.
    """

    def __init__(
        self,
        candidates: Candidates,
        starts: Floats,
        by_expert: bool,
        inner: bool,
        rng: np.random.Generator,
    ) -> None:
        self.candidates, self.starts, self.rng = candidates, starts, rng
        self.by_expert, self.inner = by_expert, inner
        self.best = Schedule(starts[0])

    def run(self, work: float) -> Iterator[float]:
        """Spend this much work, and yield the best regret now and then."""
        candidates, rng = self.candidates, self.rng
        each = candidates.cost(Schedule) + NUMBER * self.starts[0].size
        count = 2 ** int(math.log2(np.clip(work / each / STEPS, 1, MAX_CHAINS)))
        count = max(count, candidates.width)
        steps = int(work / (count * each + STEP + BATCH))
        # Half of the chains start from the best.
        chains = self.starts[np.arange(count) // 2 % len(self.starts) * (np.arange(count) % 2)]
        regrets, edited, key = self._play(chains), np.empty_like(chains), new_seeds(rng)
        highest = regrets.max()
        for step in range(steps):
            edit_schedules(chains, edited, self.by_expert, self.inner, key + step)
            tried = self._play(edited)
            candidates.spent += STEP + NUMBER * edited.size
            temperature = abs(highest) * HOT * (COLD / HOT) ** (step / steps)
            taken = tried >= regrets - temperature * rng.standard_exponential(count)
            chains[taken], regrets[taken] = edited[taken], tried[taken]
            if regrets.max() > highest + 1e-12:
                highest, self.best = regrets.max(), Schedule(chains[regrets.argmax()].copy())
            if step * CULLS // steps < (step + 1) * CULLS // steps:
                worse, better = np.array_split(np.argsort(regrets), [count // 2])
                better = better[: len(worse)]
                chains[worse], regrets[worse] = chains[better], regrets[better]
            yield float(highest)

    def _play(self, schedules: Floats) -> Floats:
        return self.candidates.play(Schedule, schedules.reshape(len(schedules), -1))[:, 0]
