"""Learners against one adversary inside a setting, and the Python that repeats it."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from ..experiments.simulate import simulate
from ..experiments.simulation import Simulation
from ..parts.adversaries.storage import StoredAdversary, load_adversary
from .setting import Setting

HORIZONS = (100, 200, 500, 1000, 2000, 5000, 10_000)
POINTS = 100
# Rounds times experts that can be played before a slider feels slow.
BUDGET = 2 * 10**7
MAX_RUNS = 50


@dataclass(frozen=True)
class Upload:
    name: str
    adversary: StoredAdversary


def read_upload(name: str, contents: bytes) -> Upload:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "adversary.npz")
        path.write_bytes(contents)
        try:
            return Upload(name, load_adversary(path))
        except ValueError as error:
            raise ValueError(str(error).replace(str(path), name)) from None


@dataclass(frozen=True)
class Contest:
    setting: Setting
    adversary: str | Upload = "split_escape"
    learners: tuple[str, ...] = ("hedge", "carl")
    bounds: tuple[str, ...] = ("minimax_rate",)
    horizon: int = 2000

    @property
    def runs(self) -> int:
        """As many as can be played at once. It depends on the controls alone, so runs repeat."""
        n, kind = self.setting.n_experts, self.setting.kind
        width = n + 150
        if self.adversary == "lift_leader" and kind in ("l2", "l1", "mixture"):
            width += min(n * n, 4096)  # There it tries the experts one by one.
        return min(max(BUDGET // (width * self.horizon * len(self.learners)), 2), MAX_RUNS)

    def play(self) -> list[Simulation]:
        if not self.learners:
            raise ValueError("choose at least one learner")
        adversary = self.adversary if isinstance(self.adversary, str) else self.adversary.adversary
        game: dict = {"constraint": self.setting.constraint(), "adversary": adversary}
        return [
            simulate("Experts-v0", learner, progress=False, **game, **self._options())
            for learner in self.learners
        ]

    def code(self) -> str:
        adversary = self.adversary if isinstance(self.adversary, str) else self.adversary.name
        options = ", ".join(f"{name}={value}" for name, value in self._options().items())
        return f"""\
import numpy as np
import expert_envs as ee

{self.setting.code()}
print(constraint.hardness())

game = dict(constraint=constraint, adversary={adversary!r})
results = [
    ee.simulate("Experts-v0", learner, **game, {options})
    for learner in {list(self.learners)}
]
print(*results, sep="\\n")
weights_on_expert_0 = [result.weights[0, :, 0] for result in results]
ee.plot_regret(results, bounds={list(self.bounds)}).savefig("regret.png")
"""

    def _options(self) -> dict:
        return {"horizon": self.horizon, "runs": self.runs, "record": POINTS, "history": True}
